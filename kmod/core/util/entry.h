/* SPDX-License-Identifier: GPL-2.0-only */
/* One entry of a list, and one request to compare with entries. */
#ifndef BLOOMWALL_CORE_UTIL_ENTRY_H
#define BLOOMWALL_CORE_UTIL_ENTRY_H

#include "core/util/shim.h"
#include "uapi/bloomwall.h"

/* Addresses are numbers in host order. */
struct bw_ip6 {
	u64 hi, lo;
};

struct bw_range4 {
	u32 first, last;
};

struct bw_range6 {
	struct bw_ip6 first, last;
};

/* A name or URL, in the form that uapi/bloomwall.h describes. The bytes are borrowed. */
struct bw_key {
	const u8 *bytes;
	u32 len;
};

enum bw_kind {
	BW_IPV4,
	BW_IPV6,
	BW_KEY,
	BW_KINDS
};

struct bw_entry {
	enum bw_kind kind;
	bool exception;
	union {
		struct bw_range4 v4;
		struct bw_range6 v6;
		struct bw_key key;
	};
};

/*
 * A name or URL that is asked for. The first host_len bytes of key are the host, with its last
 * dot. A URL goes on with its whole path, final slash included, and then any query.
 */
struct bw_request {
	const u8 *key;
	u32 host_len;
	u32 len;
};

/*
 * The entry that covers a request, without a copy: the first host_len bytes of the request's
 * host, then either BLOOMWALL_KEY_EXACT or the first tail_len bytes after the request's host.
 */
struct bw_key_match {
	u32 host_len;
	u32 tail_len;
	bool exact;
};

/* A set of lists, each known by its slot. */
struct bw_slots {
	u64 words[BLOOMWALL_MAX_LISTS / 64];
};

static inline void bw_slots_add(struct bw_slots *slots, unsigned int slot)
{
	slots->words[slot / 64] |= BIT_ULL(slot % 64);
}

static inline bool bw_slots_has(const struct bw_slots *slots, unsigned int slot)
{
	return slots->words[slot / 64] & BIT_ULL(slot % 64);
}

static inline struct bw_ip6 bw_ip6_load(const void *bytes)
{
	return (struct bw_ip6){ get_unaligned_be64(bytes), get_unaligned_be64(bytes + 8) };
}

static inline void bw_ip6_store(struct bw_ip6 address, void *bytes)
{
	put_unaligned_be64(address.hi, bytes);
	put_unaligned_be64(address.lo, bytes + 8);
}

static inline bool bw_ip6_less(struct bw_ip6 a, struct bw_ip6 b)
{
	return a.hi < b.hi || (a.hi == b.hi && a.lo < b.lo);
}

static inline bool bw_ip6_equal(struct bw_ip6 a, struct bw_ip6 b)
{
	return a.hi == b.hi && a.lo == b.lo;
}

/* Both wrap around. */
static inline struct bw_ip6 bw_ip6_next(struct bw_ip6 address)
{
	return (struct bw_ip6){ address.hi + (address.lo == U64_MAX), address.lo + 1 };
}

static inline struct bw_ip6 bw_ip6_previous(struct bw_ip6 address)
{
	return (struct bw_ip6){ address.hi - !address.lo, address.lo - 1 };
}

/* Byte order, in which a name comes straight before everything that it covers. */
static inline int bw_key_compare(struct bw_key a, struct bw_key b)
{
	return memcmp(a.bytes, b.bytes, min(a.len, b.len)) ?: (a.len > b.len) - (a.len < b.len);
}

#endif
