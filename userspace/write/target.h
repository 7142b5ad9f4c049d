/* SPDX-License-Identifier: GPL-2.0-only */
/* The interface of a target, which writes a set in the format of one other program. */
#ifndef BLOOMWALL_WRITE_TARGET_H
#define BLOOMWALL_WRITE_TARGET_H

#include <stdio.h>

#include "core/util/entry.h"
#include "set/view.h"

enum bw_shape {
	BW_SHAPE_ADDRESSES,
	BW_SHAPE_NAME,		/* with its subdomains */
	BW_SHAPE_EXACT_NAME,
	BW_SHAPE_URL,
	BW_SHAPES
};

/* One prefix, name or URL. */
struct bw_written {
	const struct bw_entry *entry;
	enum bw_shape shape;
	const char *text;	/* canonical, without "@@", "=", "*." or "http://" */
	bool self_excepted;	/* a name whose subdomains are blocked, but not the name itself */
};

struct bw_writer {
	FILE *out;
	u64 prefixes[2];	/* IPv4 and IPv6, with exceptions */
	enum bw_kind open;	/* for the target: the kind whose list is open, or BW_KINDS */
};

enum bw_fit {
	BW_EXPRESSED,
	BW_LEFT_OUT,
	BW_WITHOUT_SUBDOMAINS,
};

struct bw_target {
	const char *name;
	enum bw_view view;
	void (*begin)(struct bw_writer *writer);	/* optional, like end */
	enum bw_fit (*put)(struct bw_writer *writer, const struct bw_written *item);
	void (*end)(struct bw_writer *writer);
};

extern const struct bw_target bw_nft_target, bw_ipset_target, bw_hosts_target, bw_dnsmasq_target,
	bw_unbound_target, bw_rpz_target, bw_adblock_target;

#endif
