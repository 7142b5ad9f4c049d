// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/commands.h"
#include "extras/shard/split.h"
#include "util/json.h"
#include "util/memory.h"

enum { OPTION_NODE = 0x100, OPTION_OLD_NODE };

struct request {
	struct bw_split split;
	bool json;
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct request *request = state->input;
	struct bw_split *split = &request->split;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &split->read;
		state->child_inputs[1] = &request->json;
		return 0;
	case OPTION_NODE:
		return bw_ring_add(&split->ring, value) ? EINVAL : 0;
	case OPTION_OLD_NODE:
		return bw_ring_add(&split->old, value) ? EINVAL : 0;
	case 'o':
		split->directory = value;
		return 0;
	case ARGP_KEY_NO_ARGS:
		argp_error(state, "name at least one FILE, or - for standard input");
		return 0;
	case ARGP_KEY_SUCCESS:
		if (!split->ring.nr_nodes)
			argp_error(state, "name each node, with --node HOST:PORT[=WEIGHT]");
		if (!split->directory || !strcmp(split->directory, "-"))
			argp_error(state, "name a directory for the nodes' lists, with -o DIR");
		return 0;
	}
	return ARGP_ERR_UNKNOWN;
}

static const struct argp argp = {
	.options = (const struct argp_option[]){
		{ "node", OPTION_NODE, "HOST:PORT[=WEIGHT]", 0,
		  "Add a node. Write the nodes exactly as in nginx's server lines, and in the same order. The default weight is 1; a weight of 63 distributes the keys evenly", 0 },
		{ "old-node", OPTION_OLD_NODE, "HOST:PORT[=WEIGHT]", 0,
		  "Give this for each node that is in use now, to see how many keys move", 0 },
		{ "output", 'o', "DIR", 0, "Write each list to DIR/HOST:PORT", 0 },
		{}
	},
	.parser = parse_option,
	.args_doc = "FILE... --node HOST:PORT[=WEIGHT]... -o DIR",
	.doc = "Split the entries into one list for each node. Each entry goes to the node that nginx chooses for its key with \"hash $key consistent\". The key is the last two labels of a host name, or a whole IP address. Prefixes and top-level domains go to every node.\vExamples:\n"
	       "  bloomwall shard urls.txt -o shards --node=192.0.2.{1,2,3}:8053=63\n"
	       "  bloomwall shard urls.txt -o shards --node=192.0.2.{1,2,3,4}:8053=63 \\\n"
	       "      --old-node=192.0.2.{1,2,3}:8053=63\n"
	       "  bloomwall serve --listen 192.0.2.1:8053 --file shards/192.0.2.1:8053",
	.children = (const struct argp_child[]){
		{ .argp = &bw_read_argp }, { .argp = &bw_json_argp }, { .argp = &bw_memory_argp }, {}
	},
};

static json_t *moved_json(const struct bw_split *split)
{
	json_t *moves = json_array();

	for (unsigned int from = 0; from < split->old.nr_nodes; from++) {
		for (unsigned int to = 0; to < split->ring.nr_nodes; to++) {
			const struct bw_shard_counters *move = bw_split_move(split, from, to);

			if (!move->entries)
				continue;
			json_array_append_new(moves, json_pack("{ss ss so so}",
							       "from", split->old.nodes[from].name,
							       "to", split->ring.nodes[to].name,
							       "keys", bw_json_count(move->keys),
							       "entries", bw_json_count(move->entries)));
		}
	}
	return json_pack("{so so so}", "keys", bw_json_count(split->moved.keys),
			 "entries", bw_json_count(split->moved.entries), "moves", moves);
}

static int print_json(const struct bw_split *split)
{
	json_t *nodes = json_array();

	for (unsigned int i = 0; i < split->ring.nr_nodes; i++) {
		const struct bw_ring_node *node = &split->ring.nodes[i];
		const struct bw_shard_counters *assigned = &split->assigned[i];

		json_array_append_new(nodes, json_pack("{ss so sf so so}", "node", node->name,
						       "weight", bw_json_count(node->weight),
						       "ring_share", node->share,
						       "keys", bw_json_count(assigned->keys),
						       "entries",
						       bw_json_count(assigned->entries)));
	}
	return bw_json_print(json_pack("{s:o, s:o, s:o, s:o, s:o}",
				       "keys", bw_json_count(split->total.keys),
				       "entries", bw_json_count(split->total.entries),
				       "on_every_node", bw_json_count(split->everywhere),
				       "nodes", nodes,
				       "moved", split->moves ? moved_json(split) : json_null()));
}

static int name_width(const struct bw_ring *ring)
{
	size_t width = strlen("NODE");

	for (unsigned int i = 0; i < ring->nr_nodes; i++)
		width = max(width, strlen(ring->nodes[i].name));
	return width;
}

static double percent(u64 part, u64 whole)
{
	return whole ? 100.0 * part / whole : 0;
}

#define COUNTERS_HEADING "           KEYS   SHARE        ENTRIES   SHARE"

static void print_counters(const struct bw_shard_counters *counters,
			   const struct bw_shard_counters *total)
{
	printf(" %14s %6.1f%% %14s %6.1f%%\n", bw_count_text(counters->keys).text,
	       percent(counters->keys, total->keys), bw_count_text(counters->entries).text,
	       percent(counters->entries, total->entries));
}

static void print_balance(const struct bw_split *split)
{
	int width = name_width(&split->ring);

	printf("%-*s  WEIGHT    RING" COUNTERS_HEADING "\n", width, "NODE");
	for (unsigned int i = 0; i < split->ring.nr_nodes; i++) {
		const struct bw_ring_node *node = &split->ring.nodes[i];

		printf("%-*s %7llu %6.1f%%", width, node->name, node->weight, 100 * node->share);
		print_counters(&split->assigned[i], &split->total);
	}
	if (split->everywhere)
		printf("Every node holds %s more: prefixes and top-level domains.\n",
		       bw_count_text(split->everywhere).text);
}

static void print_moves(const struct bw_split *split)
{
	int from_width = name_width(&split->old), to_width = name_width(&split->ring);

	printf("\n%-*s  %-*s" COUNTERS_HEADING "\n", from_width, "FROM", to_width, "TO");
	for (unsigned int from = 0; from < split->old.nr_nodes; from++) {
		for (unsigned int to = 0; to < split->ring.nr_nodes; to++) {
			if (!bw_split_move(split, from, to)->entries)
				continue;
			printf("%-*s  %-*s", from_width, split->old.nodes[from].name, to_width,
			       split->ring.nodes[to].name);
			print_counters(bw_split_move(split, from, to), &split->total);
		}
	}
	printf("%-*s", from_width + 2 + to_width, "All moves");
	print_counters(&split->moved, &split->total);
}

static int print_text(const struct bw_split *split)
{
	print_balance(split);
	if (split->moves)
		print_moves(split);
	return 0;
}

int bw_cmd_shard(int argc, char **argv)
{
	struct request request = {};
	int first = bw_parse_args(&argp, argc, argv, &request), error;

	error = bw_split(&request.split, argv + first, argc - first) ?:
		(request.json ? print_json : print_text)(&request.split);
	bw_split_release(&request.split);
	return error ? BW_EXIT_ERROR : 0;
}
