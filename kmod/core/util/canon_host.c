// SPDX-License-Identifier: GPL-2.0-only
#include "core/util/address_text.h"
#include "core/util/ascii.h"
#include "core/util/canon.h"

#define NAME_ROOM (BLOOMWALL_MAX_NAME + 1)

/* Room for a label, plus the digits of an escape that is nested a few times, such as "%252541". */
#define LABEL_SCRATCH (BW_LABEL_MAX + 9)

/*
 * The fast path, for a host of up to 63 bytes whose labels have only letters, digits, '-' and '_'.
 * Returns the length of the key, or 0 for any other host.
 */
static u32 reverse_clean(const u8 *text, u32 len, u8 *to)
{
	u8 lowered[BW_LABEL_MAX + 1 + 8] __uninitialized;
	u64 dots = 0, good = BW_TOPS;
	u32 at, end, out = 0;

	for (at = 0; at < len; at += 8) {
		u64 word = bw_word_at(text, at, len);

		word |= bw_word_between(word, 'A', 'Z') >> 2;
		good &= bw_word_in_name(word);
		dots |= bw_word_bits(bw_word_equals(word, '.')) << at;
		put_unaligned_le64(word, lowered + at);
	}
	if (good != BW_TOPS || dots & (dots >> 1 | 1 | BIT_ULL(len - 1)))
		return 0;
	put_unaligned_le64(0, lowered + at);

	for (end = len;;) {
		u32 start = fls64(dots);

		for (at = 0; at < end - start; at += 8)
			put_unaligned_le64(get_unaligned_le64(lowered + start + at), to + out + at);
		out += end - start;
		to[out++] = '.';
		if (!start)
			return out;
		end = start - 1;
		dots ^= BIT_ULL(end);
	}
}

/*
 * Takes the last label off text[0..*len), and unescapes it to the end of scratch. Because it reads
 * backwards, an escape is complete as soon as its '%' is read, even if another escape produced it.
 * Returns where the label starts in scratch, which is 0 if it did not fit.
 */
static u32 take_label(const u8 *text, size_t *len, u8 *scratch)
{
	u32 at = LABEL_SCRATCH;

	while (*len && at) {
		u8 c = text[--*len];

		if (c == '\t' || c == '\r' || c == '\n')
			continue;
		scratch[--at] = c;
		while (at + 3 <= LABEL_SCRATCH && bw_escape_value(scratch + at) >= 0) {
			scratch[at + 2] = bw_escape_value(scratch + at);
			at += 2;
		}
		if (scratch[at] == '.')
			return at + 1;
	}
	return at;
}

/* Returns the key's new length, or 0 if the label does not fit. */
static u32 put_label(const u8 *label, u32 len, u8 *to, u32 out)
{
	u32 at;

	for (at = 0; at < len; at++) {
		u8 c = bw_lower(label[at]);
		/*
		 * A name must not look like an address, or be printed as if it had a path or port.
		 */
		bool escape = bw_needs_escape(c) || c == '[' || c == ']' || c == '/' || c == '?' ||
			      c == ':' || c == '@';

		if (out + (escape ? 3 : 1) >= NAME_ROOM)
			return 0;
		if (escape)
			bw_put_escape(c, to + out);
		else
			to[out] = c;
		out += escape ? 3 : 1;
	}
	to[out] = '.';
	return out + 1;
}

static u32 reverse_any(const u8 *text, size_t len, u8 *to)
{
	u8 scratch[LABEL_SCRATCH];
	u32 out = 0;

	while (len) {
		u32 start = take_label(text, &len, scratch), longer;

		if (start == LABEL_SCRATCH)
			continue;
		longer = start ? put_label(scratch + start, LABEL_SCRATCH - start, to, out) : 0;
		if (!longer) {
			to[out++] = '%';
			to[out++] = '.';
			break;
		}
		out = longer;
	}
	return out;
}

/*
 * Parses a label that is a decimal, octal or hexadecimal number in C syntax. Returns what follows
 * its dot, or NULL if it is not a number.
 */
static const u8 *scan_number(const u8 *label, u32 *number)
{
	unsigned int base = *label == '0' ? 8 : 10;
	u64 value = 0;

	if (base == 8 && label[1] == 'x') {
		base = 16;
		label += 2;
	}
	for (; *label != '.'; label++) {
		value = value * base + bw_hex_value(*label);
		if (bw_hex_value(*label) >= base || value > U32_MAX)
			return NULL;
	}
	*number = value;
	return label + 1;
}

/* As in inet_aton(), an address is up to four numbers, and the last fills all remaining bytes. */
static bool key_is_ip4(const u8 *key, u32 len, u32 *address)
{
	const u8 *end = key + len;
	u32 last, octet, high = 0, octets = 0;

	key = scan_number(key, &last);
	for (; key && key < end; octets++) {
		key = scan_number(key, &octet);
		if (!key || octet > 255 || octets == 3)
			return false;
		high = high >> 8 | octet << 24;
	}
	if (!key || last > U32_MAX >> 8 * octets)
		return false;
	*address = high | last;
	return true;
}

static u32 close_bracket(u8 *to, size_t address_len)
{
	to[0] = '[';
	to[address_len + 1] = ']';
	to[address_len + 2] = '.';
	return address_len + 3;
}

/* text starts after the '['. A zone, as in "[fe80::1%25eth0]", is ignored. */
static u32 bracketed(const u8 *text, size_t len, u8 *to)
{
	struct bw_ip6 address;
	size_t end = bw_ip6_scan(text, len, &address);

	if (!end || end == len || (text[end] != ']' && text[end] != '%'))
		return 0;
	if (bw_ip6_is_mapped(address))
		return close_bracket(to, bw_ip4_write(address.lo, to + 1));
	return close_bracket(to, bw_ip6_write(address, to + 1));
}

static noinline u32 any_host(const u8 *text, size_t len, u8 *to)
{
	size_t start = len;
	const u8 *port;

	while (start && text[start - 1] != '@')
		start--;
	text += start;
	len -= start;
	if (len && *text == '[')
		return bracketed(text + 1, len - 1, to);
	port = memchr(text, ':', len);
	return reverse_any(text, port ? (size_t)(port - text) : len, to);
}

static size_t without_port(const u8 *text, size_t len)
{
	size_t end = len;

	while (end && bw_is_digit(text[end - 1]))
		end--;
	return end && text[end - 1] == ':' ? end - 1 : len;
}

/**
 * bw_canon_host() - convert the authority of a URL to the key of its host
 * @text: the text, which need not end with a zero
 * @len: its length
 * @to: receives the key, and has room for BW_HOST_ROOM bytes
 *
 * "user@WWW.Host.example.:8080" gives "example.host.www.", and "0xc0.0.513" gives "[192.0.2.1].".
 *
 * Return: the length of the key, or 0 if the text contains no host.
 */
u32 bw_canon_host(const u8 *text, size_t len, u8 *to)
{
	size_t name_len = without_port(text, len);
	u32 address, out = 0;

	if (name_len && name_len <= BW_LABEL_MAX)
		out = reverse_clean(text, name_len, to);
	if (!out)
		out = any_host(text, len, to);
	if (out && bw_is_digit(*to) && key_is_ip4(to, out, &address))
		return close_bracket(to, bw_ip4_write(address, to + 1));
	return out;
}
