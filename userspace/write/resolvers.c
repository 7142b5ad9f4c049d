// SPDX-License-Identifier: GPL-2.0-only
/* Names, for hosts files and DNS servers. A name's bytes need no quoting in any of them. */
#include "read/formats/dns/sinkhole.h"
#include "write/target.h"

/* "0.0.0.0 localhost" would break the machine that reads it. */
static bool can_sinkhole(const struct bw_written *item)
{
	return (item->shape == BW_SHAPE_NAME || item->shape == BW_SHAPE_EXACT_NAME) &&
	       !item->entry->exception && !bw_is_local_name(item->entry->key);
}

static enum bw_fit hosts_put(struct bw_writer *writer, const struct bw_written *item)
{
	if (!can_sinkhole(item) || item->self_excepted)
		return BW_LEFT_OUT;
	fprintf(writer->out, "0.0.0.0 %s\n", item->text);
	return item->shape == BW_SHAPE_NAME ? BW_WITHOUT_SUBDOMAINS : BW_EXPRESSED;
}

const struct bw_target bw_hosts_target = {
	.name = "hosts",
	.put = hosts_put,
};

static enum bw_fit dnsmasq_put(struct bw_writer *writer, const struct bw_written *item)
{
	if (item->shape == BW_SHAPE_NAME)
		fprintf(writer->out, item->entry->exception ? "server=/%s/#\n" : "local=/%s/\n",
			item->text);
	else if (can_sinkhole(item))
		fprintf(writer->out, "host-record=%s,0.0.0.0,::\n", item->text);
	else
		return BW_LEFT_OUT;
	return BW_EXPRESSED;
}

const struct bw_target bw_dnsmasq_target = {
	.name = "dnsmasq",
	.put = dnsmasq_put,
};

static void unbound_begin(struct bw_writer *writer)
{
	fputs("server:\n", writer->out);
}

static enum bw_fit unbound_put(struct bw_writer *writer, const struct bw_written *item)
{
	if (item->shape == BW_SHAPE_NAME)
		fprintf(writer->out, "local-zone: \"%s.\" %s\n", item->text,
			item->entry->exception ? "always_transparent" : "always_nxdomain");
	else if (can_sinkhole(item))
		fprintf(writer->out, "local-data: \"%s. A 0.0.0.0\"\n", item->text);
	else
		return BW_LEFT_OUT;
	return BW_EXPRESSED;
}

const struct bw_target bw_unbound_target = {
	.name = "unbound",
	.begin = unbound_begin,
	.put = unbound_put,
};

static void rpz_begin(struct bw_writer *writer)
{
	fputs("$TTL 300\n"
	      "@ SOA localhost. root.localhost. 1 43200 3600 86400 300\n"
	      "@ NS localhost.\n", writer->out);
}

static enum bw_fit rpz_put(struct bw_writer *writer, const struct bw_written *item)
{
	const char *policy = item->entry->exception ? "rpz-passthru." : ".";

	if (item->shape != BW_SHAPE_NAME && item->shape != BW_SHAPE_EXACT_NAME)
		return BW_LEFT_OUT;
	/* In RPZ, "1.0.0.0.0.rpz-client-ip" is not a name. It matches half of all clients. */
	if (item->entry->key.len > 4 && !memcmp(item->entry->key.bytes, "rpz-", 4))
		return BW_LEFT_OUT;
	/* The zone's name is appended, and one name that is too long makes the zone invalid. */
	if (strlen(item->text) > BLOOMWALL_MAX_NAME - BW_LABEL_MAX)
		return BW_LEFT_OUT;
	if (!item->self_excepted)
		fprintf(writer->out, "%s CNAME %s\n", item->text, policy);
	if (item->shape == BW_SHAPE_NAME)
		fprintf(writer->out, "*.%s CNAME %s\n", item->text, policy);
	return BW_EXPRESSED;
}

const struct bw_target bw_rpz_target = {
	.name = "rpz",
	.begin = rpz_begin,
	.put = rpz_put,
};
