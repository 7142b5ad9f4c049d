/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Tests of ASCII bytes, either one at a time or eight at a time in a little-endian word. A test on
 * a word sets the top bit of each byte that passes. Its result is valid only up to the first byte
 * that is not ASCII.
 */
#ifndef BLOOMWALL_CORE_UTIL_ASCII_H
#define BLOOMWALL_CORE_UTIL_ASCII_H

#include "core/util/shim.h"

#define BW_EACH(byte) (0x0101010101010101ULL * (byte))
#define BW_TOPS BW_EACH(0x80)

/**
 * bw_is_digit() - test for a decimal digit
 * @c: a byte
 *
 * Return: true for '0' to '9'.
 */
static inline bool bw_is_digit(u8 c)
{
	return c >= '0' && c <= '9';
}

/**
 * bw_lower() - convert an ASCII letter to lower case
 * @c: a byte
 *
 * Return: the lower-case letter, or @c if it is not a capital letter.
 */
static inline u8 bw_lower(u8 c)
{
	return c >= 'A' && c <= 'Z' ? c | 0x20 : c;
}

/**
 * bw_hex_value() - convert a hexadecimal digit
 * @c: a byte
 *
 * Return: its value, or 16 if @c is not such a digit.
 */
static inline unsigned int bw_hex_value(u8 c)
{
	if (bw_is_digit(c))
		return c - '0';
	c |= 0x20;
	return c >= 'a' && c <= 'f' ? c - 'a' + 10 : 16;
}

/**
 * bw_escape_value() - decode a percent escape
 * @three: three bytes
 *
 * Return: the byte that they stand for, or -EINVAL if they are not an escape.
 */
static inline int bw_escape_value(const u8 *three)
{
	unsigned int high, low;

	if (three[0] != '%')
		return -EINVAL;
	high = bw_hex_value(three[1]);
	low = bw_hex_value(three[2]);
	return (high | low) < 16 ? (int)(high << 4 | low) : -EINVAL;
}

/* Whether this byte must be written as "%XX" in a canonical URL. */
static inline bool bw_needs_escape(u8 c)
{
	return c <= ' ' || c >= 0x7f || c == '#' || c == '%';
}

/**
 * bw_put_escape() - write a byte as a percent escape, in upper case
 * @c: a byte
 * @to: receives three bytes
 */
static inline void bw_put_escape(u8 c, u8 *to)
{
	to[0] = '%';
	to[1] = "0123456789ABCDEF"[c >> 4];
	to[2] = "0123456789ABCDEF"[c & 15];
}

/**
 * bw_word_between() - find the bytes of a word that are in a range
 * @word: eight bytes, in little-endian order
 * @first: the lowest value
 * @last: the highest value
 *
 * Return: a word with the top bit set in each such byte.
 */
static inline u64 bw_word_between(u64 word, u8 first, u8 last)
{
	return (word + BW_EACH(0x80 - first)) & ~(word + BW_EACH(0x7f - last)) & BW_TOPS;
}

/**
 * bw_word_equals() - find the bytes of a word that have a value
 * @word: eight bytes, in little-endian order
 * @byte: the value
 *
 * Return: a word with the top bit set in each such byte.
 */
static inline u64 bw_word_equals(u64 word, u8 byte)
{
	return ~((word ^ BW_EACH(byte)) + BW_EACH(0x7f)) & BW_TOPS;
}

static inline u64 bw_word_needs_escape(u64 word)
{
	return ((word | ~bw_word_between(word, '!', '~')) & BW_TOPS) |
	       bw_word_equals(word, '#') | bw_word_equals(word, '%');
}

/**
 * bw_word_in_name() - find the bytes of a word that a canonical name may contain
 * @word: eight bytes, in little-endian order
 *
 * Those are a-z, 0-9, '-', '_' and the dot.
 *
 * Return: a word with the top bit set in each such byte.
 */
static inline u64 bw_word_in_name(u64 word)
{
	return ~word & (bw_word_between(word, 'a', 'z') | bw_word_between(word, '0', '9') |
			bw_word_between(word, '-', '.') | bw_word_equals(word, '_'));
}

/* Packs the result of a test into eight bits. The lowest bit is for the first byte. */
static inline u64 bw_word_bits(u64 tops)
{
	return (tops >> 7) * 0x0102040810204080ULL >> 56;
}

/**
 * bw_word_at() - load eight bytes of a text without reading past its end
 * @text: the text, which need not end with a zero
 * @at: the offset, which is less than @len
 * @len: its length
 *
 * Return: the bytes in little-endian order, with the letter 'a' for each one past the end.
 */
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
