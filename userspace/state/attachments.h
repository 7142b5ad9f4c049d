/* SPDX-License-Identifier: GPL-2.0-only */
/* The interfaces of this namespace that have the XDP program, or that are to get it. */
#ifndef BLOOMWALL_STATE_ATTACHMENTS_H
#define BLOOMWALL_STATE_ATTACHMENTS_H

#include "xdp/links.h"

#define BW_MAX_ATTACHMENTS 256

struct bw_attachment {
	char name[IF_NAMESIZE];
	bool generic;		/* the owner asked for generic XDP */

	/* These are never saved. */
	enum bw_xdp_mode mode;	/* BW_XDP_NONE while the attachment is pending */
	u32 program;
};

/* Starts zeroed. */
struct bw_attachments {
	size_t count;
	struct bw_attachment items[BW_MAX_ATTACHMENTS];
};

bool bw_is_interface_name(const char *name, size_t len);
struct bw_attachment *bw_attachments_find(struct bw_attachments *set, const char *name);
struct bw_attachment *bw_attachments_add(struct bw_attachments *set, const char *name, bool generic);
void bw_attachments_remove(struct bw_attachments *set, struct bw_attachment *attachment);
bool bw_attachments_equal(const struct bw_attachments *a, const struct bw_attachments *b);
int bw_attachments_get(struct bw_attachments *set);
unsigned int bw_module_references(void);

static inline const char *bw_attachment_mode_name(const struct bw_attachment *attachment)
{
	if (attachment->mode == BW_XDP_NONE)
		return "pending";
	return attachment->mode == BW_XDP_NATIVE ? "native" : "generic";
}

/* A change to the attachments. One process at a time can make one. */
struct bw_attach_change {
	struct bw_attachments set;
	struct bw_links links;
	int lock;
};

int bw_attach_change_begin(struct bw_attach_change *change);
int bw_attach_change_write(const struct bw_attach_change *change);
void bw_attach_change_end(struct bw_attach_change *change);

#endif
