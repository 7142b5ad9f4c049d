/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading a list in any format, from a path, standard input or a URL, as a stream of entries. */
#ifndef BLOOMWALL_READ_H
#define BLOOMWALL_READ_H

#include <argp.h>

#include "core/util/entry.h"
#include "entry/parse_error.h"
#include "read/formats.h"

struct bw_infile;
struct bw_rules;
struct bw_where;

enum bw_subdomains {
	BW_SUBDOMAINS_AS_WRITTEN,
	BW_SUBDOMAINS_YES,
	BW_SUBDOMAINS_NO,
};

#define BW_WHERE_MAX 16

/* All zeros is the default. The strings are borrowed. */
struct bw_read_options {
	const char *format;
	const char *column;
	const char *where[BW_WHERE_MAX];	/* each is KEY=VALUE[,VALUE...] */
	unsigned int nr_where;
	struct bw_where *matches;	/* if set, a match in any FILE will do: see where.h */
	const char *label;		/* shown in place of the FILE */
	struct bw_rules *rules;		/* if set, Adblock rules wait there: see rules.h */
	enum bw_subdomains subdomains;
	bool strict;
	bool ignore_headings;		/* the FILE lists what to allow, so "Whitelist" is only its title */
};

/* --format, --column, --where, --subdomains and --strict. Its input is a bw_read_options. */
extern const struct argp bw_read_argp;

/* The same by long name: 1, 0 if the name is none of them, or -1 after reporting a bad value. */
int bw_read_option(struct bw_read_options *options, const char *name, const char *value);

struct bw_sink {
	/*
	 * Gets each entry in no particular order, duplicates too; a key lasts only for the call.
	 * Returns 0, or -1 after reporting.
	 */
	int (*take)(void *context, const struct bw_entry *entry);
	/*
	 * If set, gets a compiled file from its first byte, in place of take(). Without it, an
	 * approximate one is an error, as its entries cannot be listed.
	 */
	int (*take_compiled)(void *context, struct bw_infile *stream);
	void *context;
};

#define BW_QUOTES 3

struct bw_skipped {
	u64 lines;
	struct bw_quote {
		u64 line;
		char text[256];		/* FILE:LINE: the start of the line */
	} first[BW_QUOTES];
};

/* What was read. Entries are counted as they were given to the sink. */
struct bw_summary {
	u32 files;
	bool formats[BW_NR_FORMATS];	/* those that were met */
	bool compiled;
	u64 ipv4, ipv6, names, urls;
	u64 exceptions;			/* not counted above */
	u64 roots;			/* URLs that became exact names */
	u64 lines_read;			/* those that gave an entry */
	u64 lines_unreadable;
	u64 lines_unsupported;		/* with those that are meant to block nothing */
	u64 lines_to_scan;		/* skipped ones in which --format scan would find something */
	u64 left_out;			/* rows that --where did not keep */
	struct bw_skipped skipped[BW_NR_PARSE_ERRORS];

	/* For the caller to fill in. */
	u64 duplicates;			/* or covered by another entry */
	u64 excluded;
	u64 cancelled;			/* by exceptions */
};

/*
 * Reads one FILE, and overwrites summary with what it held. Returns 0, or -1 after reporting.
 * With several sinks, a large list whose lines stand alone is parsed on as many threads, each
 * with its own sink, unless options are strict.
 */
int bw_read_file(const char *path, const struct bw_read_options *options,
		 const struct bw_sink *sinks, unsigned int nr_sinks, struct bw_summary *summary);

void bw_summary_add(struct bw_summary *total, const struct bw_summary *part);

/* On standard error: "LABEL: hosts: 12 names...", then the skipped lines by cause. */
void bw_summary_print(const char *label, const struct bw_summary *summary);

/* Only the skipped lines, if there are any: for commands whose result is on standard output. */
void bw_summary_print_skipped(const struct bw_summary *summary);

/* The error for a FILE that is mostly unreadable, ending in any further advice. Returns -1. */
int bw_refuse_unreadable(const char *path, const struct bw_summary *summary, const char *advice);

static inline u64 bw_summary_entries(const struct bw_summary *summary)
{
	return summary->ipv4 + summary->ipv6 + summary->names + summary->urls;
}

static inline bool bw_summary_only_exceptions(const struct bw_summary *summary)
{
	return summary->exceptions && !bw_summary_entries(summary);
}

static inline bool bw_summary_mostly_unreadable(const struct bw_summary *summary)
{
	return summary->lines_unreadable > summary->lines_read + summary->lines_unsupported;
}

#endif
