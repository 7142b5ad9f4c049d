// SPDX-License-Identifier: GPL-2.0-only
#include <linux/interrupt.h>
#include <linux/local_lock.h>
#include <linux/slab.h>

#include "packet/bulk.h"
#include "packet/inspect.h"
#include "packet/transmit.h"
#include "packet/verdict.h"

struct scratch {
	u8 room[BW_READER_ROOM];
	u8 datagram[BW_QUIC_DATAGRAM_MAX];
};

static_assert(sizeof(struct scratch) <= PCPU_MIN_UNIT_SIZE);

static struct scratch __percpu *scratch;
static DEFINE_PER_CPU(local_lock_t, scratch_lock) = INIT_LOCAL_LOCK(scratch_lock);

int bw_inspect_init(void)
{
	int error = bw_flows_check_limit();

	if (error)
		return error;
	scratch = alloc_percpu(struct scratch);
	return scratch ? 0 : -ENOMEM;
}

void bw_inspect_exit(void)
{
	free_percpu(scratch);
}

struct bw_inspector *bw_inspector_new(void)
{
	struct bw_inspector *inspector = kvmalloc(sizeof(*inspector), GFP_KERNEL | __GFP_NOWARN);

	if (!inspector)
		return NULL;
	inspector->tally = alloc_percpu_gfp(struct bw_tally, GFP_KERNEL | __GFP_NOWARN);
	if (inspector->tally && !bw_flows_init(&inspector->flows))
		return inspector;
	free_percpu(inspector->tally);
	kvfree(inspector);
	return NULL;
}

void bw_inspector_free(struct bw_inspector *inspector)
{
	if (!inspector)
		return;
	bw_flows_destroy(&inspector->flows);
	free_percpu(inspector->tally);
	kvfree(inspector);
}

size_t bw_inspector_bytes(const struct bw_inspector *inspector)
{
	return atomic_long_read(&inspector->flows.bytes) +
	       num_possible_cpus() * sizeof(struct bw_tally);
}

static bool blocks(struct bw_reader *reader)
{
	struct bw_inspection *in = container_of(reader, struct bw_inspection, reader);
	const struct bw_list *list;

	if (likely(!bw_suspects_request(in->packet->snapshot, &reader->request)))
		return false;
	list = bw_judge_request(in->packet, reader);
	if (!list)
		return false;
	if (list->settings->action == BLOOMWALL_MARK)
		bw_apply_mark(in->packet->skb, list);
	if (!bw_list_blocks(list) || (list->settings->action == BLOOMWALL_BLOCK && in->packet->refused))
		return false;
	in->silent = list->settings->action == BLOOMWALL_DROP;
	return true;
}

static void expect(struct bw_reader *reader)
{
	struct bw_inspection *in = container_of(reader, struct bw_inspection, reader);
	const struct bw_key_index *keys = in->packet->snapshot->keys;

	if (keys)
		bw_key_index_prefetch(keys, &reader->request);
}

static bool wants_url(struct bw_reader *reader)
{
	struct bw_inspection *in = container_of(reader, struct bw_inspection, reader);

	return bw_wants_url(in->packet->snapshot, &reader->request);
}

void bw_inspection_begin(struct bw_inspection *in)
{
	local_bh_disable();
	local_lock(&scratch_lock);
	in->reader.blocks = blocks;
	in->reader.expect = expect;
	in->reader.wants_url = wants_url;
	in->reader.may_decrypt = bw_may_decrypt;
	in->reader.heap = &in->flows->heap;
	in->reader.room = this_cpu_ptr(scratch)->room;
	in->reader.dns_type = 0;
	in->reader.causes = 0;
	in->datagram = this_cpu_ptr(scratch)->datagram;
}

void bw_inspection_end(struct bw_inspection *in)
{
	unsigned long causes;

	for (causes = in->reader.causes; causes; causes &= causes - 1)
		bw_count(in->bw, __ffs(causes));
	if (unlikely(bw_flows_are_full(in->flows)))
		this_cpu_add(in->bw->inspector->tally->causes[BW_FLOW_EVICTED],
			     bw_flows_trim(in->flows));
	local_unlock(&scratch_lock);
	local_bh_enable();
}

struct bw_flow *bw_follow(struct bw_inspection *in, const struct bw_flow_key *key)
{
	struct bw_flow *flow = bw_flow_add(in->flows, key);

	if (!flow)
		bw_reader_fail(&in->reader, BW_NO_MEMORY);
	return flow;
}

void bw_block_flow(struct bw_inspection *in, struct bw_flow *flow)
{
	const struct bw_request *request = &in->reader.request;

	flow->blocked = true;
	flow->seen_in = in->reader.seen_in;
	flow->dns_type = in->reader.dns_type;
	flow->host_len = request->host_len;
	bw_buffer_append(&flow->request, &in->reader, request->key, request->len);
}

void bw_unblock_flow(struct bw_inspection *in, struct bw_flow *flow)
{
	flow->blocked = false;
	bw_buffer_free(&flow->request, in->reader.heap);
}

bool bw_still_blocked(struct bw_inspection *in, struct bw_flow *flow)
{
	/* There was no memory for the request, so the verdict stands. */
	if (!flow->request.len) {
		in->silent = true;
		return true;
	}
	in->reader.request = (struct bw_request){ flow->request.bytes, flow->host_len,
						  flow->request.len };
	in->reader.seen_in = flow->seen_in;
	in->reader.dns_type = flow->dns_type;
	if (blocks(&in->reader))
		return true;
	bw_unblock_flow(in, flow);
	return false;
}

static __always_inline unsigned int inspect(struct bw_net *bw, struct bw_packet *packet)
{
	if (packet->protocol != IPPROTO_TCP && packet->protocol != IPPROTO_UDP && !packet->hidden)
		return NF_ACCEPT;
	if (unlikely(packet->fragment || !packet->has_ports)) {
		bw_count(bw, packet->fragment ? BW_FRAGMENT : BW_MALFORMED_PACKET);
		return NF_ACCEPT;
	}
	return packet->protocol == IPPROTO_TCP ? bw_inspect_tcp(bw, packet) :
						 bw_inspect_udp(bw, packet);
}

unsigned int bw_inspect(struct bw_net *bw, struct sk_buff *skb, const struct nf_hook_state *state,
			const struct bw_snapshot *snapshot)
{
	struct bw_packet packet __uninitialized;

	bw_packet_parse(&packet, skb, state, snapshot);
	return bw_is_bulk(bw, &packet) || bw_is_own_reply() ? NF_ACCEPT : inspect(bw, &packet);
}

bool bw_dropped_by_name(struct bw_net *bw, struct bw_packet *packet)
{
	/* A connection that is refused needs no record. */
	if (packet->tcp_syn && !bw_payload_len(packet))
		return false;
	packet->refused = true;
	return !bw_is_bulk(bw, packet) && inspect(bw, packet) == NF_DROP;
}
