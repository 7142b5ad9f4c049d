// SPDX-License-Identifier: GPL-2.0-only
#include "core/local.h"
#include "core/prefix.h"
#include "load/machine.h"
#include "load/settings.h"

/* Where the first names a local stub, one of the others names the servers behind it. */
static const char *const resolver_files[] = {
	"/etc/resolv.conf",
	"/run/systemd/resolve/resolv.conf",
	"/run/NetworkManager/no-stub-resolv.conf",
	"/run/dnsmasq/resolv.conf",
};

static bool same_address(const struct bw_entry *a, const struct bw_entry *b)
{
	return a->kind == b->kind && (a->kind == BW_IPV4 ? a->v4.first == b->v4.first :
				      bw_ip6_equal(a->v6.first, b->v6.first));
}

static void add(struct bw_lifelines *lifelines, const char *role, const struct bw_address *address)
{
	struct bw_entry entry = { .kind = address->len == 4 ? BW_IPV4 : BW_IPV6 };

	if (entry.kind == BW_IPV4)
		entry.v4 = bw_prefix4(get_unaligned_be32(address->bytes), 32);
	else
		entry.v6 = bw_prefix6(bw_ip6_load(address->bytes), 128);
	if (entry.kind == BW_IPV4 ? bw_is_local4(entry.v4.first) : bw_is_local6(entry.v6.first))
		return;
	for (unsigned int i = 0; i < lifelines->count; i++) {
		if (same_address(&lifelines->items[i].address, &entry))
			return;
	}
	if (lifelines->count < ARRAY_SIZE(lifelines->items))
		lifelines->items[lifelines->count++] = (struct bw_lifeline){ role, entry };
}

static void add_gateway(void *lifelines, const struct bw_address *gateway)
{
	add(lifelines, "gateway", gateway);
}

static void add_resolvers(struct bw_lifelines *lifelines, const char *path)
{
	FILE *file = fopen(path, "re");
	struct bw_address address;
	char line[1024], text[64];

	if (!file)
		return;
	while (fgets(line, sizeof(line), file)) {
		if (sscanf(line, " nameserver %63[0-9a-fA-F:.]", text) == 1 &&
		    bw_address_of_text(text, &address))
			add(lifelines, "resolver", &address);
	}
	fclose(file);
}

int bw_lifelines_find(struct bw_lifelines *lifelines)
{
	lifelines->count = 0;
	for (size_t i = 0; i < ARRAY_SIZE(resolver_files); i++)
		add_resolvers(lifelines, resolver_files[i]);
	return bw_each_gateway(add_gateway, lifelines);
}

void bw_lifelines_spare(const struct bw_lifelines *lifelines, struct bw_settings *settings)
{
	settings->named |= BW_SET_SPARED;
	settings->spared.count = 0;
	for (unsigned int i = 0; i < lifelines->count; i++)
		bw_prefixes_add(&settings->spared, &lifelines->items[i].address);
}
