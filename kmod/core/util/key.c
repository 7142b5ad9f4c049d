// SPDX-License-Identifier: GPL-2.0-only
#include "core/util/address_text.h"
#include "core/util/ascii.h"
#include "core/util/canon.h"
#include "core/util/key.h"

/* Like name_len(), for a key that starts with '['. The address must be in canonical form. */
static u32 address_len(struct bw_key key)
{
	u8 again[BW_ADDRESS_TEXT_MAX];
	const u8 *text = key.bytes + 1;
	struct bw_ip6 v6;
	size_t len;
	u32 v4;

	if (bw_ip4_scan(text, key.len - 1, &v4))
		len = bw_ip4_write(v4, again);
	else if (bw_ip6_scan(text, key.len - 1, &v6) && !bw_ip6_is_mapped(v6))
		len = bw_ip6_write(v6, again);
	else
		return 0;
	if (key.len < len + 3 || memcmp(text, again, len) || memcmp(text + len, "].", 2))
		return 0;
	return len + 3;
}

/* Returns the length of the valid name that a key starts with, or 0. */
static u32 name_len(struct bw_key key, u32 *labels)
{
	u32 at, end = 0;

	for (at = 0; at < key.len && at <= BLOOMWALL_MAX_NAME; at += 8) {
		u64 word = bw_word_at(key.bytes, at, key.len);
		u64 others = ~bw_word_in_name(word) & BW_TOPS;
		u64 dots = bw_word_equals(word, '.') & ((others & -others) - 1);

		for (; dots; dots &= dots - 1) {
			u32 dot = at + __ffs64(dots) / 8;

			if (dot == end || dot - end > BW_LABEL_MAX)
				return 0;
			end = dot + 1;
			++*labels;
		}
		if (others)
			break;
	}
	return end <= BLOOMWALL_MAX_NAME + 1 ? end : 0;
}

/* No top-level domain is a number: such a name is a mistyped address. */
static bool starts_with_number(const u8 *name)
{
	while (bw_is_digit(*name))
		name++;
	return *name == '.';
}

static bool escape_valid(const u8 *at, const u8 *end)
{
	u8 again[3];
	int value;

	value = end - at >= 3 ? bw_escape_value(at) : -EINVAL;
	if (value < 0 || !bw_needs_escape(value))
		return false;
	/* "%2541" would have been unescaped once more. */
	if (value == '%' && end - at >= 5 && (bw_hex_value(at[3]) | bw_hex_value(at[4])) < 16)
		return false;
	bw_put_escape(value, again);
	return !memcmp(at, again, sizeof(again));
}

/* Skips canonical text. In a path, it also stops at '/' and '?', which should have been markers. */
static u32 skip_text(struct bw_key key, u32 at, bool in_path)
{
	while (at < key.len) {
		u64 word = bw_word_at(key.bytes, at, key.len);
		u64 stops = bw_word_needs_escape(word);

		if (in_path)
			stops |= bw_word_equals(word, '/') | bw_word_equals(word, '?');
		if (!stops) {
			at += 8;
			continue;
		}
		at += __ffs64(stops) / 8;
		if (!escape_valid(key.bytes + at, key.bytes + key.len))
			return at;
		at += 3;
	}
	return key.len;
}

static bool tail_valid(struct bw_key key, u32 at)
{
	u32 segments = 0;

	if (key.bytes[at] != BLOOMWALL_KEY_PATH)
		return false;
	while (key.bytes[at] == BLOOMWALL_KEY_PATH) {
		u32 start = at + 1;

		at = skip_text(key, start, true);
		if (at == start) {
			if (at == key.len || key.bytes[at] != BLOOMWALL_KEY_QUERY)
				return false;
			break;
		}
		if (at - start <= 2 && key.bytes[start] == '.' && key.bytes[at - 1] == '.')
			return false;
		if (++segments > BLOOMWALL_MAX_URL_SEGMENTS)
			return false;
		if (at == key.len)
			return true;
	}
	return key.bytes[at] == BLOOMWALL_KEY_QUERY && skip_text(key, at + 1, false) == key.len;
}

/**
 * bw_key_valid() - validate untrusted bytes as the key of an entry
 * @key: the key
 *
 * Return: true if the key is canonical and within every limit.
 */
bool bw_key_valid(struct bw_key key)
{
	u32 host_len, labels = 0;

	if (!key.len || key.len > BLOOMWALL_MAX_KEY)
		return false;
	host_len = key.bytes[0] == '[' ? address_len(key) : name_len(key, &labels);
	if (!host_len || starts_with_number(key.bytes))
		return false;
	if (host_len == key.len)
		return true;
	if (key.bytes[host_len] == BLOOMWALL_KEY_EXACT)
		return labels && host_len + 1 == key.len;
	return labels <= BLOOMWALL_MAX_URL_LABELS && tail_valid(key, host_len);
}
