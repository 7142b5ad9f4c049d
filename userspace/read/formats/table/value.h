/* SPDX-License-Identifier: GPL-2.0-only */
/* The entry in a table's cell or a document's string, with what the rest of its row says. */
#ifndef BLOOMWALL_READ_FORMATS_TABLE_VALUE_H
#define BLOOMWALL_READ_FORMATS_TABLE_VALUE_H

#include "read/formats/table/words.h"
#include "read/parser/reader.h"

/* Emits, as an exception if that is the intent, or returns why it does not. */
enum bw_parse_error bw_read_value(struct bw_reader *reader, struct bw_span text,
				  enum bw_value_type type,
				  enum bw_intent intent);

/* The same for the two fields that bw_parse_pair() takes. */
enum bw_parse_error bw_read_pair(struct bw_reader *reader, struct bw_span first,
				 struct bw_span second,
				 enum bw_field_role role, enum bw_intent intent);

/*
 * For a row or rule with no action of its own: sets what its section says, and adds the conditions
 * that the section's name meets. Returns false after refusing the file.
 */
bool bw_apply_section(struct bw_reader *reader, enum bw_intent *intent, u32 *met);

/* Whether it is "24", "/24" or "255.255.255.0". */
bool bw_is_mask(struct bw_span text);

/* Whether two addresses start and end on the boundaries of networks, which two hosts seldom do. */
bool bw_looks_like_range(struct bw_span first, struct bw_span last);

/* An address, which may be an IPv4 address written as one number, as in geolocation tables. */
bool bw_parse_bound(struct bw_span text, struct bw_entry *entry);

/* Two fields: a first address, and by its role a last one, or a mask or prefix length. */
enum bw_parse_error bw_parse_pair(struct bw_span first, struct bw_span second,
				  enum bw_field_role role,
				  struct bw_parsed *parsed);

#endif
