// SPDX-License-Identifier: GPL-2.0-only
#include "core/util/local.h"
#include "core/util/prefix.h"
#include "host/host.h"
#include "host/resolvers.h"
#include "util/util.h"

static bool same_address(const struct bw_entry *a, const struct bw_entry *b)
{
	return a->kind == b->kind && (a->kind == BW_IPV4 ? a->v4.first == b->v4.first :
				      bw_ip6_equal(a->v6.first, b->v6.first));
}

struct bw_entry bw_entry_of_address(const struct bw_address *address)
{
	struct bw_entry entry = { .kind = address->len == 4 ? BW_IPV4 : BW_IPV6 };

	if (entry.kind == BW_IPV4)
		entry.v4 = bw_prefix4(get_unaligned_be32(address->bytes), 32);
	else
		entry.v6 = bw_prefix6(bw_ip6_load(address->bytes), 128);
	return entry;
}

static void add(struct bw_upstreams *upstreams, const char *role, const struct bw_address *address)
{
	struct bw_entry entry = bw_entry_of_address(address);

	if (entry.kind == BW_IPV4 ? bw_is_local4(entry.v4.first) : bw_is_local6(entry.v6.first))
		return;
	for (unsigned int i = 0; i < upstreams->count; i++) {
		if (same_address(&upstreams->items[i].address, &entry))
			return;
	}
	if (upstreams->count < ARRAY_SIZE(upstreams->items))
		upstreams->items[upstreams->count++] = (struct bw_upstream){ role, entry };
	else
		upstreams->overflowed = true;
}

static void add_gateway(void *upstreams, const struct bw_address *gateway)
{
	add(upstreams, "gateway", gateway);
}

static void add_resolver(void *upstreams, const struct bw_address *resolver)
{
	add(upstreams, "resolver", resolver);
}

static void add_resolver_name(void *context, const struct bw_request *name)
{
	struct bw_upstreams *upstreams = context;
	struct bw_exact_name new = { .len = name->host_len + 1 }, *names = upstreams->names;
	unsigned int at = 0;
	int order = 1;

	if (new.len > sizeof(new.key))
		return;
	memcpy(new.key, name->key, name->host_len);
	new.key[name->host_len] = BLOOMWALL_KEY_EXACT;
	while (at < upstreams->name_count &&
	       (order = memcmp(new.key, names[at].key, sizeof(new.key))) > 0)
		at++;
	if (!order)
		return;
	if (upstreams->name_count == ARRAY_SIZE(upstreams->names)) {
		upstreams->overflowed = true;
		return;
	}
	memmove(&names[at + 1], &names[at], (upstreams->name_count++ - at) * sizeof(*names));
	names[at] = new;
}

int bw_upstreams_find(struct bw_upstreams *upstreams)
{
	*upstreams = (struct bw_upstreams){};
	if (bw_each_gateway(add_gateway, upstreams))
		return -1;
	bw_each_resolver(add_resolver, add_resolver_name, upstreams);
	if (upstreams->overflowed)
		bw_notice("only the first %d addresses and %d names of this machine's gateways and resolvers are protected; put the others on an allow list",
			  BLOOMWALL_MAX_SETTINGS, BW_MAX_RESOLVER_NAMES);
	return 0;
}

static bool loaded_matches(struct bw_kernel *kernel, const char *list,
			   const struct bw_question *question)
{
	const struct bw_match *matches;
	int count = bw_kernel_check(kernel, question, NULL, true, &matches);

	for (int i = 0; i < count; i++) {
		if (!strcmp(matches[i].list, list))
			return !matches[i].added && matches[i].waived != BLOOMWALL_WAIVED_EXCEPTION;
	}
	return false;
}

bool bw_list_matches_upstream(const char *list)
{
	struct bw_upstreams upstreams;
	struct bw_kernel *kernel = bw_upstreams_find(&upstreams) ? NULL : bw_kernel_open();
	bool found = false;

	for (unsigned int i = 0; kernel && !found && i < upstreams.count; i++) {
		struct bw_question question = {
			.has_address = true, .address = upstreams.items[i].address,
		};

		found = loaded_matches(kernel, list, &question);
	}
	for (unsigned int i = 0; kernel && !found && i < upstreams.name_count; i++) {
		const struct bw_exact_name *name = &upstreams.names[i];
		struct bw_question question = {
			.has_request = true, .request = { name->key, name->len - 1, name->len - 1 },
		};

		found = loaded_matches(kernel, list, &question);
	}
	bw_kernel_close(kernel);
	return found;
}
