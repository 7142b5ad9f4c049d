/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading a list in any format, from a path, standard input or a URL, as a stream of entries. */
#ifndef BLOOMWALL_READ_H
#define BLOOMWALL_READ_H

#include "read/parser/options.h"
#include "read/parser/result.h"

/**
 * bw_with_format_names() - append the names of all formats to a text, as "a, b or c"
 * @text: the start of the result
 *
 * Return: a string for the caller to free, or NULL if memory ran out.
 */
char *bw_with_format_names(const char *text);

/**
 * bw_read_option() - set one option by the name of its long flag
 * @options: the options to change
 * @name: "format", "column", "where", "subdomains" or "strict"
 * @value: its value, which must outlive @options
 *
 * Return: 1, 0 if there is no such option, or -1 after reporting a bad value.
 */
int bw_read_option(struct bw_read_options *options, const char *name, const char *value);

/**
 * bw_read_file() - read the entries of one FILE
 * @path: a path, "-" or an http(s) URL
 * @options: how to read it
 * @sinks: these get the entries
 * @nr_sinks: their number
 * @summary: is overwritten with what was read
 *
 * A large list whose lines are independent is parsed by one thread for each sink, unless the
 * options have --strict or --where.
 *
 * Return: 0, or -1 after reporting.
 */
int bw_read_file(const char *path, const struct bw_read_options *options,
		 const struct bw_sink *sinks, unsigned int nr_sinks, struct bw_summary *summary);

#endif
