// SPDX-License-Identifier: GPL-2.0-only
/* Making untrusted text safe to print. */
#include "util/util.h"

/* The C1 controls, line separators, and the marks that reverse the direction of text. */
static bool is_control(u32 code)
{
	return code < 0xa0 || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

/**
 * bw_printable_length() - measure the first character of a text
 * @text: the text
 * @len: its length, at least 1
 *
 * Return: the length of its first UTF-8 character, or 0 if that must be escaped.
 */
size_t bw_printable_length(const char *text, size_t len)
{
	static const u32 least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	u8 lead = *text;
	size_t size = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
	u32 code = lead & (0x7f >> size);

	if (lead < 0x80)
		return lead >= ' ' && lead != 0x7f;
	if (lead < 0xc0 || lead > 0xf4 || size > len)
		return 0;
	for (size_t i = 1; i < size; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3f);
	}
	if (code < least[size] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return 0;
	return is_control(code) ? 0 : size;
}

/**
 * bw_put_escaped() - write a text, with control characters and invalid UTF-8 as \xNN
 * @out: where to write
 * @text: the text
 * @len: its length
 */
void bw_put_escaped(FILE *out, const char *text, size_t len)
{
	const char *end = text + len, *run = text;

	while (text < end) {
		size_t size = bw_printable_length(text, end - text);

		if (size) {
			text += size;
			continue;
		}
		fwrite(run, 1, text - run, out);
		fprintf(out, "\\x%02x", (u8)*text);
		run = ++text;
	}
	fwrite(run, 1, text - run, out);
}
