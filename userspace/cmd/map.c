// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/commands.h"
#include "extras/map/islands.h"
#include "extras/map/picture.h"
#include "input/collect.h"
#include "set/set.h"
#include "util/json.h"
#include "util/memory.h"

struct request {
	struct bw_read_options read;
	const char *output;
	u64 shown;
	bool json;
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct request *request = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &request->read;
		state->child_inputs[1] = &request->json;
		return 0;
	case 'o':
		request->output = value;
		return 0;
	case 'k':
		request->shown = bw_positive_option(state, "-k", value);
		return 0;
	case ARGP_KEY_NO_ARGS:
		argp_error(state, "name at least one FILE, or - for standard input");
		return 0;
	case ARGP_KEY_SUCCESS:
		if (!request->output || !strcmp(request->output, "-"))
			argp_error(state, "name a file for the picture, with -o OUT.png");
		return 0;
	}
	return ARGP_ERR_UNKNOWN;
}

static const struct argp argp = {
	.options = (const struct argp_option[]){
		{ "output", 'o', "OUT.png", 0, "Write the picture to this file", 0 },
		{ "largest", 'k', "K", 0, "Print the K largest islands (default 5)", 0 },
		{}
	},
	.parser = parse_option,
	.args_doc = "FILE... -o OUT.png",
	.doc = "Draw the IPv4 addresses of lists on a Hilbert curve, with one pixel for each /24, and print the largest islands. An island is a group of listed pixels that touch horizontally or vertically.\vExamples:\n"
	       "  bloomwall map firehol_level1.netset -o abuse.png\n"
	       "  sudo bloomwall dump abuse | bloomwall map - -o abuse.png -k 20 --json",
	.children = (const struct argp_child[]){
		{ .argp = &bw_read_argp }, { .argp = &bw_json_argp }, {}
	},
};

static int collect(void *set, const struct bw_entry *entry)
{
	return entry->kind == BW_IPV4 ? bw_set_add(set, entry) : 0;
}

static int plot(void *grid, const struct bw_entry *entry)
{
	if (!entry->exception)
		bw_grid_add(grid, entry->v4);
	return 0;
}

static int read_grid(const struct request *request, char *const *paths, unsigned int nr_paths,
		     struct bw_grid *grid)
{
	struct bw_set *set = bw_set_new();
	struct bw_summary summary = {};
	int error = set ? bw_input_lists(paths, nr_paths, &request->read, collect, set, &summary) : -1;

	error = error ?: bw_set_walk(set, BW_VIEW_SUBTRACTED, plot, grid);
	bw_set_free(set);
	if (error)
		return -1;
	bw_summary_print("map", &summary);
	if (bw_summary_entries(&summary) > summary.ipv4)
		bw_notice("map: only IPv4 entries are drawn");
	return 0;
}

static void append_prefix(void *array, const char *prefix)
{
	json_array_append_new(array, json_string(prefix));
}

static int print_json(const struct bw_grid *grid, const struct bw_islands *islands, u32 shown)
{
	json_t *largest = json_array();

	for (u32 i = 0; i < shown; i++) {
		const struct bw_strip *island = islands->by_size[i];
		json_t *prefixes = json_array();

		bw_island_prefixes(islands, island, append_prefix, prefixes);
		json_array_append_new(largest, json_pack("{si so so}", "cells", island->cells,
							 "addresses", bw_json_count(island->addresses),
							 "prefixes", prefixes));
	}
	return bw_json_print(json_pack("{s:o, s:i, s:i, s:o}",
				       "addresses", bw_json_count(grid->addresses),
				       "cells", grid->cells, "islands", islands->count,
				       "largest", largest));
}

static void print_prefix(void *out, const char *prefix)
{
	fprintf(out, " %s", prefix);
}

static int print_text(const struct bw_grid *grid, const struct bw_islands *islands, u32 shown)
{
	printf("%s island%s: %s address%s in %s of the /24s\n", bw_count_text(islands->count).text,
	       islands->count == 1 ? "" : "s", bw_count_text(grid->addresses).text,
	       grid->addresses == 1 ? "" : "es", bw_count_text(grid->cells).text);
	if (shown)
		printf("%10s %14s  PREFIXES\n", "/24s", "ADDRESSES");
	for (u32 i = 0; i < shown; i++) {
		const struct bw_strip *island = islands->by_size[i];

		printf("%10s %14s ", bw_count_text(island->cells).text,
		       bw_count_text(island->addresses).text);
		bw_island_prefixes(islands, island, print_prefix, stdout);
		putchar('\n');
	}
	return 0;
}

int bw_cmd_map(int argc, char **argv)
{
	struct request request = { .shown = 5 };
	int first = bw_parse_args(&argp, argc, argv, &request), error;
	struct bw_grid *grid = bw_memory_new(sizeof(*grid));
	struct bw_islands islands = {};
	struct bw_atomic file = {};

	error = !grid || bw_atomic_open(&file, request.output, 0666) ||
		read_grid(&request, argv + first, argc - first, grid) ||
		bw_islands_find(&islands, grid) || bw_picture_write(&file, grid) ||
		bw_atomic_commit(&file) ||
		(request.json ? print_json : print_text)(grid, &islands,
							 min_t(u64, request.shown, islands.count));
	bw_atomic_abort(&file);
	bw_islands_release(&islands);
	free(grid);
	return error ? BW_EXIT_ERROR : 0;
}
