/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether the kernel's lists were restored from the saved ones. If not, a save could lose some. */
#ifndef BLOOMWALL_STATE_BOOT_H
#define BLOOMWALL_STATE_BOOT_H

#include "core/util/shim.h"
#include "uapi/bloomwall.h"

enum bw_descent {
	BW_NOT_RESTORED,	/* since this module was loaded, into this namespace */
	BW_RESTORE_FAILED,
	BW_IN_STEP,		/* restored from the default directory, or saved to it */
	BW_PARTLY_RESTORED,	/* the same, except for some lists that are pending */
};

/* These numbers are written to /run, where the next release may read them. */
enum bw_pending_flag {
	BW_PENDING_CONTENT = 1,		/* the kernel lacks what was loaded */
	BW_PENDING_ADDED = 2,		/* it lacks what was added */
	BW_PENDING_ABSENT = 4,		/* it lacks the list itself */
	BW_PENDING_ALLOW = 8,		/* it is an allow list, and other lists wait for it */
};

/* The saved lists that the kernel does not have whole. */
struct bw_pending {
	bool state_damaged;	/* and no save has replaced that file yet */
	size_t count;
	struct bw_pending_list {
		char name[BLOOMWALL_MAX_LIST_NAME + 1];
		unsigned int flags;
	} lists[BLOOMWALL_MAX_LISTS];
};

enum bw_descent bw_descent_get(void);
enum bw_descent bw_descent_read(struct bw_pending *pending);

/* pending is NULL, except for BW_PARTLY_RESTORED. */
void bw_descent_set(enum bw_descent descent, const struct bw_pending *pending);

/* Adds a list, or adds flags to a list that is pending already. */
void bw_pending_add(struct bw_pending *pending, const char *name, unsigned int flags);

/* It differs each time that the module is loaded, and is 0 while it is not. */
u64 bw_module_instance(void);

/* Whether the kernel's command line has bloomwall.off. */
bool bw_switched_off(void);

#endif
