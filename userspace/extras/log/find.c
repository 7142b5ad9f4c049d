// SPDX-License-Identifier: GPL-2.0-only
#include <arpa/inet.h>
#include <strings.h>

#include "extras/log/find.h"

#define IPV6_TEXT_MAX (INET6_ADDRSTRLEN - 1)

enum {
	DIGIT = 1,
	LETTER = 2,
	TOKEN = 4,		/* what addresses are made of */
	WORD = DIGIT | LETTER,
};

static const u8 classes[256] = {
	['0' ... '9'] = DIGIT | TOKEN, ['.'] = TOKEN, [':'] = TOKEN, ['_'] = LETTER,
	['a' ... 'f'] = LETTER | TOKEN, ['g' ... 'z'] = LETTER,
	['A' ... 'F'] = LETTER | TOKEN, ['G' ... 'Z'] = LETTER,
};

static bool is(char c, unsigned int class)
{
	return classes[(u8)c] & class;
}

typedef char __attribute__((vector_size(16), aligned(1), may_alias)) block;

/*
 * Finds the first dot or colon that is soon followed by another, which is true of the first one in
 * every address. Most of a log has none, and is skipped sixteen bytes at a time.
 */
static const char *find_separator(const char *text, const char *end)
{
	for (; text < end; text += sizeof(block)) {
		block at0 = *(const block *)text, at1 = *(const block *)(text + 1);
		block at2 = *(const block *)(text + 2), at3 = *(const block *)(text + 3);
		block at4 = *(const block *)(text + 4), at5 = *(const block *)(text + 5);
		block dots = (at0 == '.') & ((at2 == '.') | (at3 == '.') | (at4 == '.'));
		block colons = (at1 == ':') | (at2 == ':') | (at3 == ':') | (at4 == ':') | (at5 == ':');
		block found = dots | ((at0 == ':') & colons);
		u64 low = get_unaligned_le64(&found), high = get_unaligned_le64((u8 *)&found + 8);

		if (low | high)
			return text + (low ? __ffs64(low) / 8 : 8 + __ffs64(high) / 8);
	}
	return end;
}

/* Returns the end of four decimal octets, or NULL. */
static const char *read_quad(const char *text, u32 *address)
{
	for (int i = 0; i < 4; i++) {
		unsigned int octet = 0, digits = 0;

		if (i && *text++ != '.')
			return NULL;
		for (; digits < 3 && is(*text, DIGIT); digits++)
			octet = octet * 10 + *text++ - '0';
		if (!digits || octet > U8_MAX)
			return NULL;
		*address = *address << 8 | octet;
	}
	return text;
}

/* As in version 1.2.3.4, "app_version": "1.2.3.4", and the rv:1.9.2.3 of a browser. */
static bool follows_version_label(const char *start)
{
	const char *end = start;

	while (start - end < 6 && end[-1] && strchr(" =:\"'", end[-1]))
		end--;
	if ((end[-1] | ' ') == 'n')
		return !strncasecmp(end - 7, "version", 7);
	return !memcmp(start - 3, "rv:", 3) && !is(start[-4], WORD);
}

static bool stands_alone(const char *start, const char *end)
{
	/* JSON may write a slash as \/. */
	char before_slash = start[-2] == '\\' ? start[-3] : start[-2];

	if (is(start[-1], WORD) || is(*end, WORD))
		return false;
	/* Part of a name or of a longer number: 4.3.2.1.in-addr.arpa, 1.3.6.1.4.1. */
	if ((start[-1] == '.' && is(start[-2], WORD)) || (*end == '.' && is(end[1], WORD)))
		return false;
	/* A version number has no port: name/192.0.2.1:1194, "version 192.0.2.1 port 22". */
	if ((*end == ':' && is(end[1], DIGIT)) || !memcmp(end, " port ", 6))
		return true;
	/* Chrome/120.0.0.0, tool-1.2.3.4, 1.2.3.4-beta. */
	return !(start[-1] == '/' && is(before_slash, WORD)) &&
	       !(start[-1] == '-' && is(start[-2], LETTER)) && !(*end == '-' && is(end[1], LETTER)) &&
	       !follows_version_label(start);
}

static bool take_ipv4(const char **text, const char *end, struct bw_entry *entry)
{
	for (const char *start = *text; end - start >= (int)strlen("1.2.3.4"); start++) {
		u32 address = 0;
		const char *after = is(start[-1], WORD) ? NULL : read_quad(start, &address);

		if (after && stands_alone(start, after)) {
			*entry = (struct bw_entry){ .kind = BW_IPV4, .v4 = { address, address } };
			*text = after;
			return true;
		}
	}
	return false;
}

static bool read_ipv6(const char *start, const char *end, struct bw_entry *entry)
{
	char text[IPV6_TEXT_MAX + 1] = "";
	struct in6_addr bytes;
	struct bw_ip6 address;

	if (end - start > IPV6_TEXT_MAX)
		return false;
	memcpy(text, start, end - start);
	/* Without a digit it is more likely code, as in Cafe::add. */
	if (inet_pton(AF_INET6, text, &bytes) != 1 || !strpbrk(text, "0123456789"))
		return false;
	address = bw_ip6_load(&bytes);
	if (IN6_IS_ADDR_V4MAPPED(&bytes))
		*entry = (struct bw_entry){ .kind = BW_IPV4, .v4 = { address.lo, address.lo } };
	else
		*entry = (struct bw_entry){ .kind = BW_IPV6, .v6 = { address, address } };
	return true;
}

/* Eight pairs of digits are a hardware address or a fingerprint. */
static bool is_in_pairs(const char *start, const char *end)
{
	for (const char *colon = start + 2; colon < end; colon += 3) {
		if (*colon != ':' || colon[-1] == ':' || colon[1] == ':')
			return false;
	}
	return end - start >= (int)strlen("00:11:22:33:44:55:66:77");
}

static bool take_ipv6(const char *start, const char *end, struct bw_entry *entry)
{
	const char *port;

	/* A token may begin with the end of a label, as in src:2001:db8::1, or end in a word. */
	if (is(start[-1], WORD) || (start[0] == ':' && start[1] != ':'))
		start = (const char *)memchr(start, ':', end - start) + 1;
	if (is(*end, WORD)) {
		while (end > start && is(end[-1], WORD))
			end--;
		if (end - start < 2 || end[-2] == ':')
			return false;
	}
	while (end > start && (end[-1] == '.' || (end[-1] == ':' && end[-2] != ':')))
		end--;
	if (end <= start || is_in_pairs(start, end))
		return false;
	if (read_ipv6(start, end, entry))
		return true;
	for (port = end; port > start && end - port < 5 && is(port[-1], DIGIT); port--)
		;
	return port > start && port < end && !is(port[-1], WORD) && read_ipv6(start, port - 1, entry);
}

/**
 * bw_find_address() - find the next address in a text
 * @text: where to start; it is moved past the address
 * @end: the end of the text; see %BW_FIND_MARGIN
 * @address: receives the address; an IPv4-mapped IPv6 address becomes IPv4
 *
 * Return: true if there is one.
 */
bool bw_find_address(const char **text, const char *end, struct bw_entry *address)
{
	const char *separator;

	while ((separator = find_separator(*text, end)) < end) {
		const char *start = separator, *after;
		unsigned int colons = 0, dots = 0;
		bool shortened = false;

		while (start > *text && is(start[-1], TOKEN))
			start--;
		for (after = start; is(*after, TOKEN); after++) {
			/* Stop early, or 192.0.2.1:80:192.0.2.2:... would take quadratic time. */
			if (*after == ':' && dots >= 3 && after > separator)
				break;
			shortened |= after[0] == ':' && after[1] == ':';
			colons += *after == ':';
			dots += *after == '.';
		}
		*text = after;
		if ((shortened || colons >= 6) && take_ipv6(start, after, address))
			return true;
		if (dots >= 3 && take_ipv4(&start, after, address)) {
			*text = start;
			return true;
		}
	}
	return false;
}
