/* SPDX-License-Identifier: GPL-2.0-only */
/* One list, as one snapshot sees it. Snapshots share whatever did not change between them. */
#ifndef BLOOMWALL_LISTS_LIST_H
#define BLOOMWALL_LISTS_LIST_H

#include <linux/kref.h>
#include <linux/timekeeping.h>

#include "core/set/content.h"
#include "lists/settings.h"

/* Counted, because a dump goes on after the list has been loaded again. */
struct bw_loaded {
	struct bw_content content;
	struct kref kref;
	u64 id;
	u64 time;
};

struct bw_hits {
	u64 packets;
	u64 bytes;
};

struct bw_list {
	u8 slot;			/* its own for as long as it exists */
	bool holds[BW_KINDS];		/* entries, whether loaded or added */
	struct bw_settings *settings;
	struct bw_loaded *loaded;
	struct bw_hits __percpu *hits;
	u64 paused_until;		/* on bw_now()'s clock, or 0 */
	char name[BLOOMWALL_MAX_LIST_NAME + 1];
};

/* With no content yet, or NULL. */
struct bw_loaded *bw_loaded_new(void);
void bw_loaded_put(struct bw_loaded *loaded);

size_t bw_list_bytes(const struct bw_list *list);

/* Nanoseconds, on a clock that also runs while the machine is suspended. */
static inline u64 bw_now(void)
{
	return ktime_get_boottime_ns();
}

/* U64_MAX if that is further off than the clock goes. */
static inline u64 bw_deadline(u64 now, u64 milliseconds)
{
	return milliseconds > S64_MAX / NSEC_PER_MSEC ? U64_MAX :
	       now + milliseconds * NSEC_PER_MSEC;
}

/* Rounded up, so that only what is over has none left. */
static inline u64 bw_milliseconds_left(u64 now, u64 deadline)
{
	if (deadline == U64_MAX)
		return U64_MAX;
	return deadline > now ? DIV_ROUND_UP_ULL(deadline - now, NSEC_PER_MSEC) : 0;
}

static inline bool bw_list_paused(const struct bw_list *list)
{
	return list->paused_until && bw_now() < list->paused_until;
}

/*
 * Behind NAT, whom a packet is for is not known when it arrives. A list that exempts clients
 * judges sources later, so that they get their replies.
 */
static inline bool bw_list_matches_after_nat(const struct bw_list *list)
{
	return list->settings->except_clients.size &&
	       list->settings->action != BLOOMWALL_ALLOW &&
	       list->settings->action != BLOOMWALL_MARK;
}

#endif
