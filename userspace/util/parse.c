// SPDX-License-Identifier: GPL-2.0-only
/* Parsing the numbers, sizes and durations in flags and configuration files. */
#include <ctype.h>
#include <math.h>
#include <strings.h>

#include "util/util.h"

/* strtold() alone would also take spaces, signs, hexadecimal, "inf" and "nan". */
static bool read_number(const char **text, long double *number)
{
	const char *start = *text;
	char *end;

	*number = strtold(start, &end);
	*text = end;
	return (isdigit((u8)*start) || *start == '.') && end > start &&
	       strspn(start, "0123456789.eE+-") >= (size_t)(end - start);
}

static long double read_multiplier(const char **text, unsigned int base)
{
	static const char letters[] = "KMGTP";
	const char *letter = **text ? strchr(letters, toupper((u8)**text)) : NULL;

	if (!letter)
		return 1;
	++*text;
	return powl(base, letter - letters + 1);
}

static bool round_to_u64(long double number, u64 *result)
{
	if (roundl(number) >= 0x1p64L)
		return false;
	*result = roundl(number);
	return true;
}

/**
 * bw_parse_count() - parse a count such as 1000, 1e10 or 10G
 * @text: the text
 * @count: receives the count
 *
 * Return: true if it is valid. The caller prints any message.
 */
bool bw_parse_count(const char *text, u64 *count)
{
	long double number;

	if (!read_number(&text, &number))
		return false;
	number *= read_multiplier(&text, 1000);
	/* 1.1k is a whole number, so allow for the rounding error of binary fractions. */
	return !*text && fabsl(number - roundl(number)) <= number * 1e-15L &&
	       round_to_u64(number, count);
}

/**
 * bw_parse_size() - parse a size such as 512M or 1GiB
 * @text: the text
 * @bytes: receives the size
 *
 * Return: true if it is valid. The caller prints any message.
 */
bool bw_parse_size(const char *text, u64 *bytes)
{
	long double number, multiplier;

	if (!read_number(&text, &number))
		return false;
	multiplier = read_multiplier(&text, 1024);
	if (multiplier > 1 && *text == 'i')
		text++;
	return (!*text || !strcasecmp(text, "B")) && round_to_u64(number * multiplier, bytes);
}

static u64 read_time_unit(const char **text)
{
	static const struct {
		const char *name;
		u64 milliseconds;
	} units[] = {
		{ "ms", 1 }, { "s", 1000 }, { "m", 60000 }, { "h", 3600000 }, { "d", 86400000 },
		{ "w", 604800000 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		if (!strncmp(*text, units[i].name, strlen(units[i].name))) {
			*text += strlen(units[i].name);
			return units[i].milliseconds;
		}
	}
	return 0;
}

/**
 * bw_parse_duration() - parse a duration such as 90, 10m, 1h30m or 500ms
 * @text: the text
 * @milliseconds: receives the duration
 *
 * Return: true if it is valid. The caller prints any message.
 */
bool bw_parse_duration(const char *text, u64 *milliseconds)
{
	long double number, total = 0;

	do {
		if (!read_number(&text, &number))
			return false;
		/*
		 * A number without a unit is seconds, but only if it is alone: 1h30 is ambiguous.
		 */
		u64 unit = *text || total ? read_time_unit(&text) : 1000;

		if (!unit)
			return false;
		total += number * unit;
	} while (*text);
	/* Zero often means "for ever", so a very short time must not be rounded to zero. */
	return round_to_u64(total > 0 && total < 1 ? 1 : total, milliseconds);
}

/**
 * bw_parse_rate() - parse a number that is above 0 and below 1
 * @text: the text
 * @rate: receives the number
 *
 * Return: true if it is valid. The caller prints any message.
 */
bool bw_parse_rate(const char *text, double *rate)
{
	long double number;

	if (!read_number(&text, &number) || *text)
		return false;
	*rate = number;
	return *rate > 0 && *rate < 1;
}

/**
 * bw_parse_switch() - parse "yes" or "no" in a configuration file
 * @key: the key, for the message
 * @text: the value
 * @on: receives the result
 *
 * Return: 0, or -1 after reporting.
 */
int bw_parse_switch(const char *key, const char *text, bool *on)
{
	static const char *const words[] = { "no", "yes", "false", "true", "off", "on", "0", "1" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (!strcasecmp(text, words[i])) {
			*on = i % 2;
			return 0;
		}
	}
	return bw_error("%s takes yes or no, not \"%s\"", key, text);
}
