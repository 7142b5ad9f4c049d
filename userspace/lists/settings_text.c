// SPDX-License-Identifier: GPL-2.0-only
#include <arpa/inet.h>

#include "lists/settings.h"

#define VALUE_MAX 64

static void each_prefix(const struct bw_prefixes *prefixes, const char *key, bw_setting_fn *each,
			void *context)
{
	char value[VALUE_MAX];

	for (unsigned int i = 0; i < prefixes->count; i++) {
		const struct bloomwall_prefix *prefix = &prefixes->items[i];

		inet_ntop(prefix->version == 4 ? AF_INET : AF_INET6, prefix->address, value,
			  sizeof(value));
		if (prefix->length < (prefix->version == 4 ? 32 : 128))
			sprintf(value + strlen(value), "/%u", prefix->length);
		each(context, key, value);
	}
}

static void each_port(const struct bw_list_settings *settings, bw_setting_fn *each, void *context)
{
	char value[VALUE_MAX];

	for (unsigned int i = 0; i < settings->ports.count; i++) {
		const struct bloomwall_ports *ports = &settings->ports.items[i];
		int len = sprintf(value, "%s/%u", ports->protocol == IPPROTO_TCP ? "tcp" : "udp",
				  ports->first);

		if (ports->last != ports->first)
			sprintf(value + len, "-%u", ports->last);
		each(context, "port", value);
	}
}

void bw_settings_each(const struct bw_list_settings *settings, bw_setting_fn *each, void *context)
{
	if (settings->action != BLOOMWALL_BLOCK)
		each(context, "action", bw_action_text(settings).text);
	if (settings->side != BLOOMWALL_SIDE_BOTH)
		each(context, "match", bw_side_name(settings->side));
	if (settings->invert)
		each(context, "invert", "yes");
	for (unsigned int i = 0; i < settings->interfaces.count; i++)
		each(context, "interface", settings->interfaces.items[i].name);
	each_port(settings, each, context);
	each_prefix(&settings->clients, "client", each, context);
	each_prefix(&settings->except_clients, "except-client", each, context);
}

struct bw_short_text bw_action_text(const struct bw_list_settings *settings)
{
	struct bw_short_text result;
	char *end = stpcpy(result.text, bw_action_name(settings->action));

	if (settings->action != BLOOMWALL_MARK)
		return result;
	end += sprintf(end, "=%#x", settings->mark);
	if (settings->mark_mask != U32_MAX)
		sprintf(end, "/%#x", settings->mark_mask);
	return result;
}
