// SPDX-License-Identifier: GPL-2.0-only
/* Sets of addresses, one for each family. The administrator writes the rules that use them. */
#include "core/util/prefix.h"
#include "write/target.h"

#define IPSET_DEFAULT_MAXELEM 65536

static int version_of(enum bw_kind kind)
{
	return kind == BW_IPV4 ? 4 : 6;
}

/* nft -f is one transaction, so this replaces the sets' content atomically. */
static void nft_begin(struct bw_writer *writer)
{
	fputs("add table inet bloomwall\n", writer->out);
	for (int version = 4; version <= 6; version += 2)
		fprintf(writer->out,
			"add set inet bloomwall blocked%d { type ipv%d_addr; flags interval; }\n"
			"flush set inet bloomwall blocked%d\n", version, version, version);
}

static void nft_end(struct bw_writer *writer)
{
	if (writer->open != BW_KINDS)
		fputs("}\n", writer->out);
}

static enum bw_fit nft_put(struct bw_writer *writer, const struct bw_written *item)
{
	if (item->shape != BW_SHAPE_ADDRESSES)
		return BW_LEFT_OUT;
	/* The exception has already been subtracted from the entries. */
	if (item->entry->exception)
		return BW_EXPRESSED;
	if (writer->open != item->entry->kind) {
		nft_end(writer);
		writer->open = item->entry->kind;
		fprintf(writer->out, "add element inet bloomwall blocked%d {\n",
			version_of(writer->open));
	}
	fprintf(writer->out, "\t%s,\n", item->text);
	return BW_EXPRESSED;
}

const struct bw_target bw_nft_target = {
	.name = "nft",
	.view = BW_VIEW_SUBTRACTED,
	.begin = nft_begin,
	.put = nft_put,
	.end = nft_end,
};

static void ipset_begin(struct bw_writer *writer)
{
	for (enum bw_kind kind = BW_IPV4; kind <= BW_IPV6; kind++)
		fprintf(writer->out, "create bloomwall%d hash:net family inet%s maxelem %llu\n",
			version_of(kind), kind == BW_IPV6 ? "6" : "",
			max_t(u64, writer->prefixes[kind] + 1, IPSET_DEFAULT_MAXELEM));
}

static void ipset_add(struct bw_writer *writer, const struct bw_entry *entry, const char *text)
{
	fprintf(writer->out, "add bloomwall%d %s%s\n", version_of(entry->kind), text,
		entry->exception ? " nomatch" : "");
}

/* The longest prefix decides in ipset. In a minimal set, no entry lies within an exception. */
static enum bw_fit ipset_put(struct bw_writer *writer, const struct bw_written *item)
{
	const struct bw_entry *entry = item->entry;

	if (item->shape != BW_SHAPE_ADDRESSES)
		return BW_LEFT_OUT;
	if (bw_prefix_length(entry)) {
		ipset_add(writer, entry, item->text);
		return BW_EXPRESSED;
	}
	/* ipset does not accept a /0, so write its two halves. */
	ipset_add(writer, entry, entry->kind == BW_IPV4 ? "0.0.0.0/1" : "::/1");
	ipset_add(writer, entry, entry->kind == BW_IPV4 ? "128.0.0.0/1" : "8000::/1");
	return BW_EXPRESSED;
}

const struct bw_target bw_ipset_target = {
	.name = "ipset",
	.begin = ipset_begin,
	.put = ipset_put,
};
