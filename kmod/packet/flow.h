/* SPDX-License-Identifier: GPL-2.0-only */
/* The records of the connections that a namespace follows, in a table that is bounded in bytes. */
#ifndef BLOOMWALL_PACKET_FLOW_H
#define BLOOMWALL_PACKET_FLOW_H

#include <linux/hash.h>
#include <linux/siphash.h>
#include <linux/sizes.h>
#include <linux/workqueue.h>

#include "core/proto/quic.h"
#include "core/proto/stream.h"
#include "packet/packet.h"

#define BW_FLOW_LOCKS 256

/* Kept free, so that no packet has to evict while it holds a lock. */
#define BW_FLOW_HEADROOM SZ_128K

/* The same in both directions, but for side. */
struct bw_flow_key {
	u64 words[5];
	u32 hash;
	bool side;
	bool quic;
};

struct bw_flow {
	struct hlist_node chain;
	struct bw_flow_key key;		/* its side is the client's */
	u32 index;			/* in the array */
	u32 expires;

	/* The request that was blocked, to be judged again on each retransmission. */
	bool blocked;
	u8 seen_in;
	u16 host_len;
	u16 dns_type;
	struct bw_buffer request;

	union {
		struct {
			struct bw_stream stream;
			u32 first;	/* the sequence number after the SYN */
			u32 passed;	/* what the server has been sent without a gap */
			u8 closed;	/* a bit for each side that has sent a FIN */
		};
		struct bw_quic quic;
	};
};

struct bw_flows {
	struct hlist_head *buckets;
	atomic_t *clients;		/* as many: records, by the ports that their clients send with */
	u32 mask;
	hsiphash_key_t secret;
	long limit;
	struct bw_heap heap;
	struct delayed_work sweep;

	/* Every record once, without gaps, in pages: so a random one is found in constant time. */
	spinlock_t array_lock ____cacheline_aligned;	/* inside a bucket's lock */
	struct bw_flow ***array;
	u32 count;
	atomic_long_t bytes;

	struct {
		spinlock_t lock ____cacheline_aligned;	/* guards buckets, and their records */
	} stripes[BW_FLOW_LOCKS];
};

/* -EINVAL if the module parameter is out of range. */
int bw_flows_check_limit(void);

int bw_flows_init(struct bw_flows *flows);
void bw_flows_destroy(struct bw_flows *flows);

/* id is NULL for TCP. QUIC connections may share their ports, so it is the client's ID. */
void bw_flow_key(const struct bw_flows *flows, const struct bw_packet *packet,
		 const struct bw_quic_id *id, struct bw_flow_key *key);

static inline u32 bw_flow_ports(const struct bw_packet *packet)
{
	return (u32)packet->sport << 16 | packet->dport;
}

/* The hash is weak, but a sender who makes it collide only costs others a proper lookup. */
static inline atomic_t *bw_flow_clients(const struct bw_flows *flows, u32 ports)
{
	return &flows->clients[hash_64(ports, 32) & flows->mask];
}

/* These two take no lock. */
static inline bool bw_flows_may_have_client(const struct bw_flows *flows,
					    const struct bw_packet *packet)
{
	return atomic_read(bw_flow_clients(flows, bw_flow_ports(packet)));
}

static inline bool bw_flows_may_hold(const struct bw_flows *flows, const struct bw_flow_key *key)
{
	return !hlist_empty(&flows->buckets[key->hash & flows->mask]);
}

/* Everything below runs with bottom halves off. The key is locked even if there is no record. */
struct bw_flow *bw_flow_lock(struct bw_flows *flows, const struct bw_flow_key *key);
void bw_flow_unlock(struct bw_flows *flows, const struct bw_flow_key *key);

/* A zeroed record for a key that is locked and has none, or NULL. */
struct bw_flow *bw_flow_add(struct bw_flows *flows, const struct bw_flow_key *key);
void bw_flow_remove(struct bw_flows *flows, struct bw_flow *flow);

static inline bool bw_flows_are_full(const struct bw_flows *flows)
{
	return atomic_long_read(&flows->bytes) > flows->limit - BW_FLOW_HEADROOM;
}

/* With no key locked: makes room for the next packets. Returns how many records that took. */
unsigned int bw_flows_trim(struct bw_flows *flows);

static inline void bw_flow_keep(struct bw_flow *flow, unsigned int seconds)
{
	flow->expires = jiffies + seconds * HZ;
}

#endif
