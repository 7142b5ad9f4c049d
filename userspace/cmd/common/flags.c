// SPDX-License-Identifier: GPL-2.0-only
/* Single flags that several commands share. */
#include "cmd/common/args.h"
#include "util/json.h"
#include "util/memory.h"

enum { OPTION_FORCE = 256, OPTION_MEMORY = 0x5e0, OPTION_JSON = 0x4a53 };

static error_t parse_switch(int key, char *arg, struct argp_state *state)
{
	(void)arg;
	if (key != OPTION_JSON && key != OPTION_FORCE)
		return ARGP_ERR_UNKNOWN;
#ifdef BLOOMWALL_MINIMAL
	if (key == OPTION_JSON)
		bw_without_jansson(0);
#endif
	*(bool *)state->input = true;
	return 0;
}

const struct argp bw_json_argp = {
	.options = (const struct argp_option[]){
		{ .name = "json", .key = OPTION_JSON, .doc = "Print the result as JSON" },
		{}
	},
	.parser = parse_switch,
};

const struct argp bw_ssh_force_argp = {
	.options = (const struct argp_option[]){
		{ .name = "force", .key = OPTION_FORCE,
		  .doc = "Make the change even if it blocks your SSH connection" },
		{}
	},
	.parser = parse_switch,
};

static error_t parse_memory(int key, char *arg, struct argp_state *state)
{
	u64 bytes, minimum;

	if (key != OPTION_MEMORY)
		return ARGP_ERR_UNKNOWN;
	if (!bw_parse_size(arg, &bytes) || bytes < 64 << 10)
		argp_error(state, "--memory takes a size with its unit, such as 64M or 2G");
	minimum = bw_memory_set_bound(bytes);
	if (bytes < minimum)
		bw_notice("--memory %s is less than the program needs: it will take about %s", arg,
			  bw_size_text(minimum).text);
	return 0;
}

const struct argp bw_memory_argp = {
	.options = (const struct argp_option[]){
		{ .name = "memory", .key = OPTION_MEMORY, .arg = "SIZE",
		  .doc = "Use at most SIZE of memory (default 1G, or half of the available memory if that is less). Other data goes to temporary files in $TMPDIR or /var/tmp" },
		{}
	},
	.parser = parse_memory,
};
