/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Classes of ASCII bytes, one at a time or eight in a little-endian word. A test on a word sets
 * the top bit of each byte that passes, and is right up to the first byte that is not ASCII.
 */
#ifndef BLOOMWALL_CORE_UTIL_ASCII_H
#define BLOOMWALL_CORE_UTIL_ASCII_H

#include "core/util/shim.h"

#define BW_EACH(byte) (0x0101010101010101ULL * (byte))
#define BW_TOPS BW_EACH(0x80)

static inline bool bw_is_digit(u8 c)
{
	return c >= '0' && c <= '9';
}

static inline u8 bw_lower(u8 c)
{
	return c >= 'A' && c <= 'Z' ? c | 0x20 : c;
}

/* 16 if it is no hexadecimal digit. */
static inline unsigned int bw_hex_value(u8 c)
{
	if (bw_is_digit(c))
		return c - '0';
	c |= 0x20;
	return c >= 'a' && c <= 'f' ? c - 'a' + 10 : 16;
}

/* The byte that "%XX" stands for, or -EINVAL if these three bytes are something else. */
static inline int bw_escape_value(const u8 *three)
{
	unsigned int high, low;

	if (three[0] != '%')
		return -EINVAL;
	high = bw_hex_value(three[1]);
	low = bw_hex_value(three[2]);
	return (high | low) < 16 ? (int)(high << 4 | low) : -EINVAL;
}

/* Whether a canonical URL has this byte only as "%XX". */
static inline bool bw_needs_escape(u8 c)
{
	return c <= ' ' || c >= 0x7f || c == '#' || c == '%';
}

static inline void bw_put_escape(u8 c, u8 *to)
{
	to[0] = '%';
	to[1] = "0123456789ABCDEF"[c >> 4];
	to[2] = "0123456789ABCDEF"[c & 15];
}

static inline u64 bw_word_between(u64 word, u8 first, u8 last)
{
	return (word + BW_EACH(0x80 - first)) & ~(word + BW_EACH(0x7f - last)) & BW_TOPS;
}

static inline u64 bw_word_equals(u64 word, u8 byte)
{
	return ~((word ^ BW_EACH(byte)) + BW_EACH(0x7f)) & BW_TOPS;
}

static inline u64 bw_word_needs_escape(u64 word)
{
	return ((word | ~bw_word_between(word, '!', '~')) & BW_TOPS) |
	       bw_word_equals(word, '#') | bw_word_equals(word, '%');
}

/* The bytes of names in canonical text: a-z, 0-9, '-', '_' and the dot. */
static inline u64 bw_word_in_name(u64 word)
{
	return ~word & (bw_word_between(word, 'a', 'z') | bw_word_between(word, '0', '9') |
			bw_word_between(word, '-', '.') | bw_word_equals(word, '_'));
}

/* The result of a test as eight bits, the first byte's lowest. */
static inline u64 bw_word_bits(u64 tops)
{
	return (tops >> 7) * 0x0102040810204080ULL >> 56;
}

/* The eight bytes from text[at], where at < len, with the letter 'a' for those past the end. */
static inline u64 bw_word_at(const u8 *text, size_t at, size_t len)
{
	size_t left = len - at;
	u64 word = BW_EACH('a');

	if (likely(left >= 8))
		return get_unaligned_le64(text + at);
	if (len >= 8)
		return get_unaligned_le64(text + len - 8) >> (64 - 8 * left) | word << 8 * left;
	while (len > at)
		word = word << 8 | text[--len];
	return word;
}

#endif
