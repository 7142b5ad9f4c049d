/* SPDX-License-Identifier: GPL-2.0-only */
/* Things to look up in a list that came from the input. */
#ifndef BLOOMWALL_FUZZ_ITEMS_H
#define BLOOMWALL_FUZZ_ITEMS_H

#include "core/set/content.h"
#include "entry/text.h"

static const char *const items[] = {
	"192.0.2.1", "198.51.100.77", "0.0.0.0", "255.255.255.255", "2001:db8::1", "ffff::",
	"ads.example", "a.good.ads.example", "exact.example", "zzz.zzz",
	"http://host.example/dir/page?id=7", "http://www.host.example/dir/",
};

/* It lasts until the next call. */
static inline struct bw_item item_at(size_t index)
{
	static struct bw_question question;
	static struct bw_key_buffer buffer;

	bw_parse_question(items[index], strlen(items[index]), &question, &buffer);
	if (question.has_request)
		return (struct bw_item){ .kind = BW_KEY, .request = &question.request };
	if (question.address.kind == BW_IPV4)
		return (struct bw_item){ .kind = BW_IPV4, .v4 = question.address.v4.first };
	return (struct bw_item){ .kind = BW_IPV6, .v6 = question.address.v6.first };
}

#endif
