/* SPDX-License-Identifier: GPL-2.0-only */
/* From a partial restore until the lists are whole again: lock nobody out, and lose nothing. */
#ifndef BLOOMWALL_STATE_RECOVERY_H
#define BLOOMWALL_STATE_RECOVERY_H

#include "state/boot.h"
#include "state/store.h"

/* A hundred years, in milliseconds. Its length tells it from a pause that the owner asked for. */
#define BW_SAFETY_PAUSE (36500 * 86400000ULL)

/* Whether a list that lacks what flags say, beside those pending, could stop innocent traffic. */
bool bw_recovery_must_pause(const struct bw_pending *pending,
			    const struct bw_list_settings *settings,
			    unsigned int flags);

void bw_recovery_pause_new_list(const char *name, struct bw_list_settings *settings);

/*
 * Reads what is whole in this namespace's damaged state file, into saved, which starts zeroed. The
 * lists that are unsafe without the rest are paused in it. With report, it says what is lost.
 */
int bw_recovery_salvage(struct bw_saved *saved, const struct bw_store *store, bool report);

/* Gives the damaged state file a second name, under which it outlasts the next save. */
int bw_recovery_keep_damaged(const struct bw_store *store, bool report);

/* Whether an allow list may have been lost permanently, and the owner has not saved since. */
bool bw_recovery_allow_is_lost(void);
void bw_recovery_accept_loss(void);

/*
 * Takes out of pending the lists that were loaded again or unloaded, and resumes the lists that
 * waited for them. With give_up it takes out all, and those that still wait stay paused for ever.
 */
int bw_recovery_review(struct bw_kernel *kernel, struct bw_pending *pending,
		       const struct bw_saved *old, bool give_up);

/* Puts into fresh, which describes the kernel, what old has of the pending lists. */
int bw_recovery_merge(struct bw_saved *fresh, const struct bw_pending *pending,
		      const struct bw_saved *old);

#endif
