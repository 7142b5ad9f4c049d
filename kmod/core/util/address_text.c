// SPDX-License-Identifier: GPL-2.0-only
#include "core/util/address_text.h"
#include "core/util/ascii.h"

#define GROUPS 8

/**
 * bw_ip4_scan() - parse the IPv4 address at the start of a text
 * @text: the text, which need not end with a zero
 * @len: its length
 * @address: receives the address, in host order
 *
 * Each octet has one to three digits, and is decimal even if it starts with a zero.
 *
 * Return: the length of the address, or 0 if there is none.
 */
size_t bw_ip4_scan(const u8 *text, size_t len, u32 *address)
{
	unsigned int octets;
	size_t at = 0;
	u32 sum = 0;

	for (octets = 0; octets < 4; octets++) {
		u32 octet = 0;
		size_t start;

		if (octets && (at == len || text[at++] != '.'))
			return 0;
		for (start = at; at < len && at - start < 4 && bw_is_digit(text[at]); at++)
			octet = octet * 10 + text[at] - '0';
		if (at == start || at - start > 3 || octet > 255)
			return 0;
		sum = sum << 8 | octet;
	}
	*address = sum;
	return at;
}

/*
 * Parses groups that are separated by single colons. The last two may be written as an IPv4
 * address.
 */
static size_t scan_groups(const u8 *text, size_t len, u8 *bytes, unsigned int *groups)
{
	size_t at = 0, end = 0;

	for (*groups = 0; *groups < GROUPS; at = end + 1) {
		size_t start = at;
		u32 value = 0;

		for (; at < len && at - start < 4 && bw_hex_value(text[at]) < 16; at++)
			value = value << 4 | bw_hex_value(text[at]);
		if (at == start)
			break;
		if (at < len && text[at] == '.' && *groups <= GROUPS - 2) {
			size_t dotted = bw_ip4_scan(text + start, len - start, &value);

			if (dotted) {
				put_unaligned_be32(value, bytes + 2 * *groups);
				*groups += 2;
				return start + dotted;
			}
		}
		put_unaligned_be16(value, bytes + 2 * (*groups)++);
		end = at;
		if (at == len || text[at] != ':')
			break;
	}
	return end;
}

/**
 * bw_ip6_scan() - parse the IPv6 address at the start of a text
 * @text: the text, which need not end with a zero
 * @len: its length
 * @address: receives the address
 *
 * Return: the length of the address, or 0 if there is none.
 */
size_t bw_ip6_scan(const u8 *text, size_t len, struct bw_ip6 *address)
{
	u8 bytes[2 * GROUPS] = {}, tail[2 * GROUPS];
	unsigned int before, after;
	size_t at = scan_groups(text, len, bytes, &before);

	if (before < GROUPS) {
		if (len - at < 2 || text[at] != ':' || text[at + 1] != ':' || memchr(text, '.', at))
			return 0;
		at += 2;
		at += scan_groups(text + at, len - at, tail, &after);
		if (before + after >= GROUPS)
			return 0;
		memcpy(bytes + 2 * (GROUPS - after), tail, 2 * after);
	}
	*address = bw_ip6_load(bytes);
	return at;
}

/**
 * bw_ip4_write() - format an IPv4 address
 * @address: the address, in host order
 * @to: receives the text, with no final zero
 *
 * Return: the length, which is less than BW_ADDRESS_TEXT_MAX.
 */
size_t bw_ip4_write(u32 address, u8 *to)
{
	size_t len = 0;
	int shift;

	/* Leading zeros are written and then overwritten: a branch would be mispredicted. */
	for (shift = 24; shift >= 0; shift -= 8) {
		u32 octet = address >> shift & 255;

		to[len] = '0' + octet / 100;
		len += octet >= 100;
		to[len] = '0' + octet / 10 % 10;
		len += octet >= 10;
		to[len++] = '0' + octet % 10;
		if (shift)
			to[len++] = '.';
	}
	return len;
}

static u32 group_of(struct bw_ip6 address, unsigned int group)
{
	return (u16)((group < 4 ? address.hi : address.lo) >> (48 - group % 4 * 16));
}

/**
 * bw_ip6_write() - format an IPv6 address as in RFC 5952, using only hexadecimal
 * @address: the address, in host order
 * @to: receives the text, with no final zero
 *
 * Return: the length, which is less than BW_ADDRESS_TEXT_MAX.
 */
size_t bw_ip6_write(struct bw_ip6 address, u8 *to)
{
	unsigned int group, run = 0, gap = GROUPS, gap_len = 1;
	size_t len = 0;

	for (group = 0; group < GROUPS; group++) {
		run = group_of(address, group) ? 0 : run + 1;
		if (run > gap_len) {
			gap = group + 1 - run;
			gap_len = run;
		}
	}
	for (group = 0; group < GROUPS; group++) {
		u32 value = group_of(address, group);
		int shift;

		if (group == gap) {
			to[len++] = ':';
			to[len++] = ':';
			group += gap_len - 1;
			continue;
		}
		if (len && to[len - 1] != ':')
			to[len++] = ':';
		for (shift = (fls64(value | 1) - 1) & ~3; shift >= 0; shift -= 4)
			to[len++] = "0123456789abcdef"[value >> shift & 15];
	}
	return len;
}
