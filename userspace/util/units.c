// SPDX-License-Identifier: GPL-2.0-only
#include "util/util.h"

/**
 * bw_count_text() - format a count for people
 * @count: the count
 *
 * Return: a text such as "1,234,567".
 */
struct bw_short_text bw_count_text(u64 count)
{
	struct bw_short_text result = {};
	char digits[24], *to = result.text;
	int len = sprintf(digits, "%llu", count);

	for (int i = 0; i < len; i++) {
		if (i && (len - i) % 3 == 0)
			*to++ = ',';
		*to++ = digits[i];
	}
	return result;
}

/**
 * bw_size_text() - format a size for people
 * @bytes: the size
 *
 * Return: a text such as "22.3 GiB".
 */
struct bw_short_text bw_size_text(u64 bytes)
{
	struct bw_short_text result;
	const char *letter = "KMGTPE";
	double size = bytes / 1024.0;

	for (; size >= 1023.95; letter++)
		size /= 1024;
	if (bytes < 1024)
		sprintf(result.text, "%llu B", bytes);
	else
		snprintf(result.text, sizeof(result.text), "%.1f %ciB", size, *letter);
	return result;
}

/**
 * bw_duration_text() - format a duration for people
 * @milliseconds: the duration
 *
 * Return: a text such as "1h30m".
 */
struct bw_short_text bw_duration_text(u64 milliseconds)
{
	static const unsigned int unit_seconds[] = { 86400, 3600, 60, 1 };
	struct bw_short_text result = { "0s" };
	u64 seconds = milliseconds / 1000;
	char *to = result.text;

	if (milliseconds && !seconds)
		sprintf(to, "%llums", milliseconds);
	for (size_t i = 0; seconds; seconds %= unit_seconds[i++]) {
		if (seconds >= unit_seconds[i])
			to += sprintf(to, "%llu%c", seconds / unit_seconds[i], "dhms"[i]);
	}
	return result;
}
