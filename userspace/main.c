// SPDX-License-Identifier: GPL-2.0-only
#include <signal.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "util/util.h"

/* A row without a name is a heading. */
static const struct command {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *summary;
} commands[] = {
	{ NULL, NULL, "Lists in the kernel (as root)" },
	{ "load", bw_cmd_load, "create a list from files or URLs, or replace its content" },
	{ "unload", bw_cmd_unload, "remove a list" },
	{ "add", bw_cmd_add, "add entries at once, for good or for a time" },
	{ "del", bw_cmd_del, "delete added entries" },
	{ "flush", bw_cmd_flush, "delete everything that was added to a list" },
	{ "pause", bw_cmd_pause, "stop matching, keeping the content" },
	{ "resume", bw_cmd_resume, "start matching again" },
	{ "save", bw_cmd_save, "write every list to disk" },
	{ "restore", bw_cmd_restore, "bring back what was saved" },
	{ "update", bw_cmd_update, "fetch the configured feeds, and load those that changed" },
	{ NULL, NULL, "Asking" },
	{ "check", bw_cmd_check, "say whether addresses, names or URLs are blocked, and why" },
	{ "stats", bw_cmd_stats, "show entries, memory and hits (the default command)" },
	{ "dump", bw_cmd_dump, "print a list's entries" },
	{ "watch", bw_cmd_watch, "print matches as they happen" },
	{ "metrics", bw_cmd_metrics, "print statistics for Prometheus" },
	{ "squid-helper", bw_cmd_squid_helper, "answer Squid's external ACL requests" },
	{ "serve", bw_cmd_serve, "answer lookups over HTTP, for nginx and others" },
	{ NULL, NULL, "Files (no root, no module)" },
	{ "merge", bw_cmd_merge, "print the union of lists as minimal text" },
	{ "intersect", bw_cmd_intersect, "print what two lists both cover" },
	{ "subtract", bw_cmd_subtract, "print what only the first list covers" },
	{ "count", bw_cmd_count, "print entries by how often they occur" },
	{ "top", bw_cmd_top, "print the most frequent addresses in logs" },
	{ "compile", bw_cmd_compile, "write a binary list, which loads without parsing" },
	{ "size", bw_cmd_size, "work out the memory of an approximate list" },
	{ "shard", bw_cmd_shard, "split a list among nodes" },
	{ "map", bw_cmd_map, "draw a list's IPv4 addresses as a picture" },
};

static int print_help(void)
{
	puts("Usage: bloomwall [COMMAND [OPTION...] [ARGUMENT...]]\n"
	     "Blocks addresses, domain names and URLs in the kernel, from lists of any size.");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (commands[i].name)
			printf("  %-14s%s\n", commands[i].name, commands[i].summary);
		else
			printf("\n%s:\n", commands[i].summary);
	}
	puts("\nExamples:\n"
	     "  sudo bloomwall load abuse firehol_level1.netset\n"
	     "  sudo bloomwall load ads hosts.txt\n"
	     "  sudo bloomwall add abuse 203.0.113.7 --timeout 1h\n"
	     "  sudo bloomwall check tracker.example\n"
	     "  bloomwall size -n 1e10 -p 0.0001\n\n"
	     "\"bloomwall COMMAND --help\" explains a command, and \"man bloomwall\" all of them.\n"
	     "\"bloomwall --version\" prints the version.");
	return 0;
}

static int dispatch(const char *name, int argc, char **argv)
{
	static char title[32];

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (commands[i].name && !strcmp(commands[i].name, name)) {
			snprintf(title, sizeof(title), "bloomwall %s", commands[i].name);
			argv[0] = title;
			return commands[i].run(argc, argv);
		}
	}
	bw_error("\"%s\" is not a command; \"bloomwall --help\" lists them", name);
	return BW_EXIT_ERROR;
}

/* At exit, because argp exits by itself after printing help. */
static void check_output(void)
{
	if (bw_flush_output())
		_exit(BW_EXIT_ERROR);
}

static bool is_either(const char *word, const char *one, const char *other)
{
	return !strcmp(word, one) || !strcmp(word, other);
}

int main(int argc, char **argv)
{
	/* Passing the limit on a file's size is then an error like any other failed write. */
	signal(SIGXFSZ, SIG_IGN);
	atexit(check_output);

	if (argc < 2 || !strcmp(argv[1], "--json"))
		return dispatch("stats", argc, argv);
	if (is_either(argv[1], "--version", "-V")) {
		puts("bloomwall " BLOOMWALL_VERSION);
		return 0;
	}
	if (argc > 2 && is_either(argv[1], "--help", "help"))
		return dispatch(argv[2], 2, (char *[]){ NULL, "--help", NULL });
	if (is_either(argv[1], "--help", "help") || is_either(argv[1], "-h", "-?"))
		return print_help();
	return dispatch(argv[1], argc - 1, argv + 1);
}
