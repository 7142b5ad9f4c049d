// SPDX-License-Identifier: GPL-2.0-only
/* The XDP programs of instructions.py: the sender, the floor, and the peer with a hash map. */
#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <linux/ip.h>
#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

/* As in instructions.py. Both are multiples of the 64 frames that the kernel sends at once. */
#define WARM_UP 512
#define COUNTED 8192
#define FRAMES (WARM_UP + COUNTED + 1)

struct {
	__u64 start, end;
	__u32 sent;
	__u32 ifindex;
	__u32 header_sum;	/* of the IP header's 16-bit words, without the source */
	__be32 sources[FRAMES];
} job;

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__uint(max_entries, 1);	/* set before loading */
	__type(key, __be32);
	__type(value, __u8);
} listed SEC(".maps");

/* The kernel reuses the frames, so each gets its source and its checksum anew. */
SEC("xdp")
int send(struct xdp_md *ctx)
{
	struct iphdr *ip = (void *)(long)ctx->data + ETH_HLEN;
	__u64 number = job.sent++;
	__u32 sum;

	if ((void *)(ip + 1) > (void *)(long)ctx->data_end || number >= FRAMES)
		return XDP_ABORTED;
	ip->saddr = job.sources[number];
	sum = job.header_sum + (ip->saddr >> 16) + (ip->saddr & 0xffff);
	sum = (sum >> 16) + (sum & 0xffff);
	ip->check = ~(sum + (sum >> 16));

	if (number == WARM_UP)
		job.start = bpf_ktime_get_ns();
	if (number == WARM_UP + COUNTED)
		job.end = bpf_ktime_get_ns();
	return bpf_redirect(job.ifindex, 0);
}

SEC("xdp")
int drop_all(struct xdp_md *ctx)
{
	return XDP_DROP;
}

/* The least that such a filter can do: it knows no VLANs and no IPv6, and counts nothing. */
SEC("xdp")
int drop_listed(struct xdp_md *ctx)
{
	struct ethhdr *eth = (void *)(long)ctx->data;
	struct iphdr *ip = (void *)(eth + 1);

	if ((void *)(ip + 1) > (void *)(long)ctx->data_end || eth->h_proto != bpf_htons(ETH_P_IP))
		return XDP_PASS;
	return bpf_map_lookup_elem(&listed, &ip->saddr) ? XDP_DROP : XDP_PASS;
}

char _license[] SEC("license") = "GPL";
