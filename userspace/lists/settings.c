// SPDX-License-Identifier: GPL-2.0-only
#include <arpa/inet.h>
#include <ctype.h>

#include "core/util/prefix.h"
#include "entry/text.h"
#include "lists/settings.h"
#include "util/util.h"

static const char *const action_names[] = {
	[BLOOMWALL_ALLOW] = "allow", [BLOOMWALL_DROP] = "drop", [BLOOMWALL_BLOCK] = "block",
	[BLOOMWALL_MARK] = "mark", [BLOOMWALL_LOG] = "log",
};

static const char *const side_names[] = {
	[BLOOMWALL_SIDE_BOTH] = "both", [BLOOMWALL_SIDE_SRC] = "src", [BLOOMWALL_SIDE_DST] = "dst",
	[BLOOMWALL_SIDE_INBOUND] = "inbound",
};

const char *bw_action_name(enum bloomwall_action action)
{
	return action < ARRAY_SIZE(action_names) ? action_names[action] : "unknown";
}

const char *bw_side_name(enum bloomwall_side side)
{
	return side < ARRAY_SIZE(side_names) ? side_names[side] : "unknown";
}

static int find_name(const char *const *names, int count, const char *name)
{
	while (--count >= 0 && strcmp(names[count], name))
		;
	return count;
}

/* Decimal, or hexadecimal after 0x. */
static bool read_number(const char **text, u32 most, u32 *number)
{
	unsigned long long value;
	char *end;

	if (!isdigit((u8)**text))
		return false;
	value = strtoull(*text, &end, strncasecmp(*text, "0x", 2) ? 10 : 16);
	*text = end;
	*number = value;
	return value <= most;
}

static bool skip(const char **text, const char *word)
{
	if (strncmp(*text, word, strlen(word)))
		return false;
	*text += strlen(word);
	return true;
}

static int set_mark(struct bw_list_settings *settings, const char *text)
{
	const char *rest = text;

	settings->action = BLOOMWALL_MARK;
	settings->mark_mask = U32_MAX;
	if (!skip(&rest, "mark=") || !read_number(&rest, U32_MAX, &settings->mark) ||
	    (skip(&rest, "/") && !read_number(&rest, U32_MAX, &settings->mark_mask)) || *rest)
		return bw_error("\"%s\" is not a mark: write mark=7 or mark=0x100/0xff00", text);
	if (!settings->mark_mask || settings->mark & ~settings->mark_mask)
		return bw_error("\"%s\": the mask must not be 0, and must hold every bit of the mark",
				text);
	return 0;
}

static int set_action(struct bw_list_settings *settings, const char *text)
{
	int action = find_name(action_names, ARRAY_SIZE(action_names), text);

	if (!strncmp(text, "mark", strlen("mark")))
		return set_mark(settings, text);
	if (action < 0)
		return bw_error("\"%s\" is not an action: use allow, drop, block, mark=N[/MASK] or log",
				text);
	settings->action = action;
	settings->mark = 0;
	settings->mark_mask = 0;
	return 0;
}

static int set_side(struct bw_list_settings *settings, const char *text)
{
	int side = find_name(side_names, ARRAY_SIZE(side_names), text);

	if (side < 0)
		return bw_error("cannot match \"%s\": use src, dst, both or inbound", text);
	settings->side = side;
	return 0;
}

static int set_invert(struct bw_list_settings *settings, const char *text)
{
	return bw_parse_switch("invert", text, &settings->invert);
}

static int append_item(void *items, unsigned int *count, const void *item, size_t size)
{
	for (unsigned int i = 0; i < *count; i++) {
		if (!memcmp(items + i * size, item, size))
			return 0;
	}
	if (*count == BLOOMWALL_MAX_SETTINGS)
		return bw_error("a setting takes at most %d values", BLOOMWALL_MAX_SETTINGS);
	memcpy(items + (*count)++ * size, item, size);
	return 0;
}

#define append(array, item) append_item((array)->items, &(array)->count, item, sizeof(*(item)))

static int add_interface(struct bw_list_settings *settings, const char *text)
{
	struct bloomwall_interface interface = {};

	if (strlen(text) >= sizeof(interface.name) || strpbrk(text, "/:\n\v\f\r"))
		return bw_error("\"%s\" cannot name an interface: use at most 15 bytes, without / or :",
				text);
	/* A name need not exist yet, so a pattern would match nothing, and silently. */
	if (strchr("*+", text[strlen(text) - 1]))
		return bw_error("\"%s\": an interface is named in full, so repeat --interface for each",
				text);
	strcpy(interface.name, text);
	return append(&settings->interfaces, &interface);
}

static int add_ports(struct bw_list_settings *settings, const char *text)
{
	const char *rest = text;
	bool tcp = skip(&rest, "tcp/"), udp = !tcp && skip(&rest, "udp/");
	struct bloomwall_ports ports;
	u32 first = 0, last;
	bool valid = read_number(&rest, U16_MAX, &first);

	last = first;
	if (!valid || (skip(&rest, "-") && !read_number(&rest, U16_MAX, &last)) || *rest ||
	    !first || last < first)
		return bw_error("\"%s\" is not a port: write tcp/22, udp/5000-5099, or 53 for both protocols",
				text);
	ports = (struct bloomwall_ports){ IPPROTO_TCP, first, last };
	if (!udp && append(&settings->ports, &ports))
		return -1;
	ports.protocol = IPPROTO_UDP;
	return tcp ? 0 : append(&settings->ports, &ports);
}

int bw_prefixes_add(struct bw_prefixes *prefixes, const struct bw_entry *range)
{
	struct bw_entry entry;

	bw_for_each_prefix(&entry, range) {
		struct bloomwall_prefix prefix = { .version = range->kind == BW_IPV4 ? 4 : 6 };

		prefix.length = bw_prefix_length(&entry);
		if (entry.kind == BW_IPV4)
			put_unaligned_be32(entry.v4.first, prefix.address);
		else
			bw_ip6_store(entry.v6.first, prefix.address);
		if (append(prefixes, &prefix))
			return -1;
	}
	return 0;
}

static int add_prefix(struct bw_prefixes *prefixes, const char *text)
{
	struct bw_key_buffer buffer;
	struct bw_entry entry;

	if (bw_parse_entry(text, strlen(text), &entry, &buffer) || entry.kind == BW_KEY ||
	    entry.exception)
		return bw_error("\"%s\" is not a client: write an address or a prefix, such as 192.168.1.0/24",
				text);
	return bw_prefixes_add(prefixes, &entry);
}

static int add_client(struct bw_list_settings *settings, const char *text)
{
	return add_prefix(&settings->clients, text);
}

static int add_except_client(struct bw_list_settings *settings, const char *text)
{
	return add_prefix(&settings->except_clients, text);
}

static void clear(struct bw_list_settings *settings, unsigned int which)
{
	if (which & BW_SET_ACTION)
		set_action(settings, "block");
	if (which & BW_SET_SIDE)
		settings->side = BLOOMWALL_SIDE_BOTH;
	if (which & BW_SET_INVERT)
		settings->invert = false;
	if (which & BW_SET_INTERFACES)
		settings->interfaces.count = 0;
	if (which & BW_SET_PORTS)
		settings->ports.count = 0;
	if (which & BW_SET_CLIENTS)
		settings->clients.count = 0;
	if (which & BW_SET_EXCEPT_CLIENTS)
		settings->except_clients.count = 0;
	settings->named |= which;
}

/* An option's key is its enum bw_setting, moved clear of the characters. */
#define KEY_SHIFT 8

static const struct argp_option options[] = {
	{ "action", BW_SET_ACTION << KEY_SHIFT, "ACTION", 0,
	  "allow, drop, block (a new list's), mark=N[/MASK] or log", 0 },
	{ "match", BW_SET_SIDE << KEY_SHIFT, "SIDE", 0,
	  "Judge the src address, the dst, both (a new list's), or only the source of an inbound TCP SYN",
	  0 },
	{ "invert", BW_SET_INVERT << KEY_SHIFT, "yes|no", OPTION_ARG_OPTIONAL,
	  "Match the addresses that the list does not cover", 0 },
	{ "interface", BW_SET_INTERFACES << KEY_SHIFT, "NAME", 0,
	  "Only packets that arrive there, or local ones that leave there", 0 },
	{ "port", BW_SET_PORTS << KEY_SHIFT, "PROTOCOL/PORT", 0,
	  "Only that destination port: tcp/22, udp/5000-5099, or 53 for both", 0 },
	{ "client", BW_SET_CLIENTS << KEY_SHIFT, "PREFIX", 0, "Only requests from there", 0 },
	{ "except-client", BW_SET_EXCEPT_CLIENTS << KEY_SHIFT, "PREFIX", 0,
	  "Not requests from there", 0 },
	{}
};

/* In the order of the options. */
static int (*const setters[])(struct bw_list_settings *settings, const char *text) = {
	set_action, set_side, set_invert, add_interface, add_ports, add_client, add_except_client,
};

static int set_words(struct bw_list_settings *settings, size_t row, char *words)
{
	unsigned int which = options[row].key >> KEY_SHIFT, count = 0;
	bool repeats = which >= BW_SET_INTERFACES;
	char *word, *rest = words;

	while ((word = strtok_r(rest, repeats ? ", \t" : "", &rest))) {
		count++;
		if (!strcmp(word, "any"))
			clear(settings, which);
		else if (setters[row](settings, word))
			return -1;
	}
	settings->named |= which;
	return count ? 0 : bw_error("%s needs a value; \"any\" clears it", options[row].name);
}

int bw_settings_set(struct bw_list_settings *settings, const char *key, const char *value)
{
	for (size_t row = 0; options[row].name; row++) {
		char *words;
		int result;

		if (strcmp(options[row].name, key))
			continue;
		words = strdup(value);
		result = words ? set_words(settings, row, words) : bw_error("out of memory");
		free(words);
		return result ?: 1;
	}
	return 0;
}

void bw_settings_default_the_rest(struct bw_list_settings *settings)
{
	clear(settings, BW_SET_ALL & ~(settings->named | BW_SET_EXEMPT | BW_SET_PAUSE));
}

/* argp takes an optional value only after "=", but "any" must clear this like any setting. */
static const char *invert_value(struct argp_state *state)
{
	static const char *const values[] = { "any", "no", "yes" };

	if (state->next < state->argc &&
	    find_name(values, ARRAY_SIZE(values), state->argv[state->next]) >= 0)
		return state->argv[state->next++];
	return "yes";
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	for (const struct argp_option *option = options; option->name; option++) {
		if (option->key == key)
			return bw_settings_set(state->input, option->name,
					       arg ?: invert_value(state)) < 0 ? EINVAL : 0;
	}
	return ARGP_ERR_UNKNOWN;
}

const struct argp bw_settings_argp = { .options = options, .parser = parse_option };
