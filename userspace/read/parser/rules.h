/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Adblock rules, which may cancel or outrank one another from file to file. A rule is counted in
 * its own file's summary, but reaches the sink only after the last file:
 *
 *	options.rules = bw_rules_new();
 *	for each FILE: bw_read_file(path, &options, ...), and add its summary to the total
 *	bw_rules_finish(&options, &sink, &total);
 *	bw_rules_free(options.rules);
 *
 * Where the options have no rules, each text is finished on its own.
 */
#ifndef BLOOMWALL_READ_PARSER_RULES_H
#define BLOOMWALL_READ_PARSER_RULES_H

#include "read/parser/options.h"
#include "read/parser/result.h"

struct bw_reader;

/* What tells two rules for one entry apart. */
#define BW_RULE_IMPORTANT	BIT(0)
#define BW_RULE_ALL		BIT(1)
#define BW_RULE_DOCUMENT	BIT(2)
#define BW_RULE_NETWORK		BIT(3)
#define BW_RULE_SUBDOMAINS	BIT(4)	/* "*.a.example", which leaves a.example out */

/* Returns NULL after reporting. */
struct bw_rules *bw_rules_new(void);
void bw_rules_free(struct bw_rules *rules);

/**
 * bw_rules_end_file() - decide what the exceptions of the last file mean in an allow list
 * @rules: the rules. Call this after every file, or after none.
 * @invert: whether the file has only exceptions, which then are the entries of the list
 *
 * Return: 0, or -1 after reporting.
 */
int bw_rules_end_file(struct bw_rules *rules, bool invert);

/**
 * bw_rules_finish() - give the rules that no other rule cancels to a sink
 * @options: those that the files were read with
 * @sink: gets the entries
 * @total: the sum of the files' summaries, in which cancelled rules become skipped lines
 *
 * Return: 0, or -1 after reporting.
 */
int bw_rules_finish(const struct bw_read_options *options, const struct bw_sink *sink,
		    struct bw_summary *total);

/* For the format. They take reader->parsed: a rule, or the rule that a $badfilter names. */
void bw_rules_add(struct bw_reader *reader, unsigned int flags);
void bw_rules_cancel(struct bw_reader *reader, unsigned int flags);

#endif
