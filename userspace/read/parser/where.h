/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * --where KEY=VALUE[,VALUE...]. Each KEY is one condition and has one bit. A reader tests the
 * fields of a row, joins the results with OR, and asks whether to keep the row.
 */
#ifndef BLOOMWALL_READ_PARSER_WHERE_H
#define BLOOMWALL_READ_PARSER_WHERE_H

#include "entry/span.h"
#include "read/parser/options.h"

#define BW_WHERE_SAMPLES 24

struct bw_reader;

/*
 * The conditions, and what they have met. A command that reads several FILEs puts one of these in
 * its options, and calls bw_where_check() after the last. Otherwise each FILE must have a match.
 */
struct bw_where {
	struct bw_condition {
		struct bw_span key, values;
		u32 bit;		/* shared by the conditions that have this key */
		bool met;
		unsigned int nr_samples;
		char samples[BW_WHERE_SAMPLES][48];
		bool more_samples;
	} conditions[BW_WHERE_MAX];
	unsigned int count;
	u32 all;
	u64 kept;
	char keys[256];			/* some that the FILE has, for the error */
};

void bw_where_init(struct bw_where *where, const struct bw_read_options *options);

/* The bit of the condition on this key, or 0. Letter case is ignored, in values too. */
u32 bw_where_key(struct bw_reader *reader, struct bw_span key);

/* The same for the number of a column, given from 0. */
u32 bw_where_column(struct bw_reader *reader, unsigned int column);

/* Returns those of the bits whose conditions accept this value. */
u32 bw_where_value(struct bw_reader *reader, u32 bits, struct bw_span value);

/* Both in one call. */
u32 bw_where_test(struct bw_reader *reader, const char *key, struct bw_span value);

/* Whether a row that met these conditions is kept, as all are without --where. It is counted. */
bool bw_where_keep(struct bw_reader *reader, u32 met);

/**
 * bw_where_check() - check that --where has matched something
 * @where: the conditions, after reading
 * @name: the FILE, or NULL if there were several
 *
 * Return: 0, or -1 after reporting the values that do occur.
 */
int bw_where_check(const struct bw_where *where, const char *name);

#endif
