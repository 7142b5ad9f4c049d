/* SPDX-License-Identifier: GPL-2.0-only */
/* Values for jansson that hold whatever a list or packet does. */
#ifndef BLOOMWALL_UTIL_JSON_H
#define BLOOMWALL_UTIL_JSON_H

#include <jansson.h>

#include "util/util.h"

/* A string of any bytes, escaped as by bw_put_escaped(). NULL gives null. */
json_t *bw_json_bytes(const char *text, size_t len);
json_t *bw_json_text(const char *text);

/* An integer, or a real from 2^63 up, where jansson's integers end. */
json_t *bw_json_count(u64 count);

/*
 * Prints a value as one line of standard output, and releases it. NULL, as from a json_pack()
 * that ran out of memory, is an error.
 */
int bw_json_print(json_t *value);

#endif
