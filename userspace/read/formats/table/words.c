// SPDX-License-Identifier: GPL-2.0-only
#include "read/formats/table/words.h"
#include "read/parser/phrase.h"
#include "read/parser/vocabulary.h"

#define NAME_MAX_LEN 48

/* A word in these lists stands for its plural too. */
#define URL_WORDS "url uri"
#define NAME_WORDS "domain domainname subdomain host hostname fqdn site website"
#define ADDRESS_WORDS "ip ipv4 ipv6 ip4 ip6 ipaddr ipaddress dstip srcip address addr cidr prefix subnet netblock network range"
#define INDICATOR_WORDS "indicator ioc observable value entry pattern"
#define LIST_WORDS "list item entries data result record payload rule attribute object blocklist blacklist denylist"
#define SUFFIX_WORDS "name list block set value suffix v4 v6 4 6 in out"
#define NOTE_WORDS "description desc comment note title summary message text version date time timestamp uuid license licence copyright term author maintainer contact email homepage schema tag galaxy org orgc meta metadata file filename path signature hash by gateway nameserver resolver ns mx rdns ptr reverse whois registrar isp type category status logo icon image doc documentation readme mirror next previous self family families credit contributor thanks technique campaign alias relatedevent shadowattribute"
#define LINK_WORDS "link permalink href detail ref reference referer referrer report reporter source info target screenshot publisher provider upstream vendor owner feed home repo repository download update support help about see contact license licence term doc documentation logo icon image"

#define ACTION_HEADINGS "action verdict policy decision disposition outbound outboundtag"
#define STATUS_HEADINGS "status state rule list listtype category class classification mode result label effect access permission default severity"
#define ON_FLAGS "toids enabled enable active block blocked deny blacklisted blocklisted malicious"
#define OFF_FLAGS "disabled disable inactive deleted removed revoked expired delisted"
#define OFF_DATES "deletedate deleteddate deletedat deletedon removaldate removeddate removedat removedon revokedat delistedat"
#define OFF_STATUSES "removed deleted delisted revoked disabled"
#define YES "1 true yes y t on x wahr vrai"
#define NO "0 false no n f off falsch faux"

#define NETWORK_TYPES NAME_WORDS " " ADDRESS_WORDS " net"
#define OTHER_TYPES "file filename filepath path hash filehash md5 sha1 sha256 sha512 imphash ssdeep email mail link comment text mutex regkey registry cve vulnerability yara sigma snort asn as mac bitcoin btc ja3 whois target process other"

/* Words end at punctuation, and before a capital that follows a small letter or a digit. */
static struct bw_span next_word(struct bw_span *name)
{
	static const char punctuation[] = " \t_-./()[]:|#*=+'\"";
	struct bw_span word = bw_span_from(*name, bw_span_within(*name, punctuation));

	*name = word;
	word.len = bw_span_until(word, punctuation);
	for (size_t at = 1; at < word.len; at++)
		if ((word.text[at - 1] >= 'a' || bw_is_digit(word.text[at - 1])) &&
		    word.text[at] >= 'A' && word.text[at] <= 'Z')
			word.len = at;
	*name = bw_span_from(*name, word.len);
	return word;
}

static bool is_among(struct bw_span word, const char *words)
{
	if (bw_span_among(word, words))
		return true;
	return word.len > 2 && bw_span_chop(&word, "s") &&
	       (bw_span_among(word, words) || (bw_span_chop(&word, "e") && bw_span_among(word, words)));
}

bool bw_has_word(struct bw_span name, const char *words)
{
	if (name.len > 40)
		return false;
	while (name.len)
		if (bw_span_among(next_word(&name), words))
			return true;
	return false;
}

/* "to_ids" and "False positive" as one word, without a first word "is" or "should". */
static struct bw_span joined(struct bw_span name, char to[NAME_MAX_LEN])
{
	size_t len = 0;

	while (name.len && name.len <= NAME_MAX_LEN) {
		struct bw_span word = next_word(&name);

		if (len || !bw_span_among(word, "is should"))
			len = (char *)mempcpy(to + len, word.text, word.len) - to;
	}
	return (struct bw_span){ to, len };
}

/* A plural means the same as its singular. */
static struct bw_word find_word(struct bw_span text)
{
	struct bw_word word = bw_word_find(text);

	if (word.class || word.scope || text.len <= 2 || !bw_span_chop(&text, "s"))
		return word;
	word = bw_word_find(text);
	return word.class || word.scope || !bw_span_chop(&text, "e") ? word : bw_word_find(text);
}

static enum bw_intent intent_of_word(struct bw_word word, enum bw_word_scope scope)
{
	if (word.scope < scope)
		return BW_INTENT_NONE;
	return bw_word_blocks(word) ? BW_INTENT_BLOCK : BW_INTENT_ALLOW;
}

static bool is_negation(struct bw_span text, struct bw_word word)
{
	return word.class == BW_WORD_NOT || bw_span_is(text, "without");
}

static enum bw_intent intent_of_words(struct bw_span name, enum bw_word_scope scope)
{
	bool allows = false, blocks = false, negated = false;
	struct bw_span last = {};

	while (name.len) {
		struct bw_span text = next_word(&name);
		struct bw_word word = find_word(text);
		enum bw_intent intent = intent_of_word(word, scope);

		negated |= is_negation(text, word);
		allows |= intent == BW_INTENT_ALLOW ||
			  (word.class == BW_WORD_POSITIVE && bw_span_is(last, "false"));
		/* In "allowed_cidr_blocks", a block is a prefix. */
		blocks |= intent == BW_INTENT_BLOCK &&
			  !(is_among(text, "block") && bw_span_among(last, ADDRESS_WORDS));
		last = text;
	}
	if (allows)
		return blocks || negated ? BW_INTENT_UNCLEAR : BW_INTENT_ALLOW;
	return !blocks ? BW_INTENT_NONE : negated ? BW_INTENT_ALLOW : BW_INTENT_BLOCK;
}

enum bw_intent bw_intent_of_name(struct bw_span name)
{
	return intent_of_words(name, BW_SCOPE_KEY);
}

enum bw_intent bw_intent_of_title(struct bw_span title)
{
	if (title.len > 2 * NAME_MAX_LEN)
		return BW_INTENT_NONE;
	for (struct bw_span rest = title; rest.len;) {
		struct bw_span text = next_word(&rest);
		struct bw_word word = find_word(text);

		if (text.len && word.scope < BW_SCOPE_KEY && !is_negation(text, word) &&
		    word.class != BW_WORD_FILLER && word.class != BW_WORD_FALSE &&
		    word.class != BW_WORD_POSITIVE)
			return BW_INTENT_NONE;
	}
	return bw_intent_of_name(title);
}

static enum bw_content_kind content_of_word(struct bw_span word)
{
	if (is_among(word, ADDRESS_WORDS))
		return BW_HOLDS_ADDRESSES;
	if (is_among(word, NAME_WORDS))
		return BW_HOLDS_NAMES;
	if (is_among(word, URL_WORDS))
		return BW_HOLDS_URLS;
	if (is_among(word, INDICATOR_WORDS))
		return BW_HOLDS_INDICATORS;
	if (is_among(word, LIST_WORDS))
		return BW_HOLDS_LIST;
	return is_among(word, "name id label key") ? BW_HOLDS_LABELS : BW_HOLDS_UNKNOWN;
}

/* The last word says most: "url_status" holds no URLs. But "domain_name" holds names. */
static enum bw_content_kind content_of(struct bw_span name)
{
	enum bw_content_kind holds = BW_HOLDS_UNKNOWN;
	bool links = false, notes = false;

	/* Tor gives a relay's reverse names, and Privacy Badger the sites that use a tracker. */
	if (bw_span_among(name, "verified_host_names unverified_host_names snitch_map"))
		return BW_HOLDS_NOTES;
	while (name.len) {
		struct bw_span word = next_word(&name);

		if (!word.len || (holds >= BW_HOLDS_INDICATORS &&
				  is_among(word, SUFFIX_WORDS)))
			continue;
		links |= is_among(word, LINK_WORDS);
		notes = is_among(word, NOTE_WORDS) || (notes && is_among(word, "name id"));
		holds = content_of_word(word);
	}
	if (notes)
		return BW_HOLDS_NOTES;
	return links && holds != BW_HOLDS_ADDRESSES ? BW_HOLDS_LINKS : holds;
}

static enum bw_field_role role_of(struct bw_span name)
{
	char buffer[NAME_MAX_LEN];
	struct bw_span whole = joined(name, buffer);

	if (bw_span_among(whole, ON_FLAGS))
		return BW_ROLE_ON_FLAG;
	if (bw_span_among(whole, OFF_FLAGS " " OFF_DATES))
		return BW_ROLE_OFF_FLAG;
	if (intent_of_word(bw_word_find(whole), BW_SCOPE_KEY) == BW_INTENT_ALLOW)
		return BW_ROLE_ALLOW_FLAG;
	if (bw_span_among(whole, ACTION_HEADINGS " ruleaction firewallaction"))
		return BW_ROLE_ACTION;
	if (bw_span_among(whole, STATUS_HEADINGS))
		return BW_ROLE_STATUS;
	if (bw_span_among(whole, "type kind ioctype indicatortype attributetype observabletype datatype valuetype entrytype"))
		return BW_ROLE_TYPE;
	if (bw_span_among(whole, "mask wildcard wildcardmask netmask subnetmask networkmask prefixlength prefixlen masklength masklen maskbits length len bits cidr prefix subnet"))
		return BW_ROLE_MASK;
	if (bw_has_word(name, "seen date time port"))
		return BW_ROLE_NONE;
	if (bw_has_word(name, "start first from begin low min startip firstip ipstart ipfrom"))
		return BW_ROLE_FIRST;
	if (bw_has_word(name, "end last to stop high max endip lastip ipend ipto"))
		return BW_ROLE_LAST;
	return BW_ROLE_NONE;
}

static u32 hash_of(struct bw_span text)
{
	u32 hash = 0;

	for (size_t at = 0; at < text.len; at++)
		hash = 31 * hash + text.text[at];
	return hash;
}

/* A document repeats a few keys very many times, so each thread remembers the last answers. */
struct bw_heading bw_heading_of(struct bw_span name)
{
	static __thread struct known {
		struct bw_heading heading;
		size_t len;
		char name[NAME_MAX_LEN];
	} cache[251];
	struct known *known;

	if (!name.len || name.len > NAME_MAX_LEN)
		return (struct bw_heading){};
	known = &cache[hash_of(name) % ARRAY_SIZE(cache)];
	if (known->len != name.len || memcmp(known->name, name.text, name.len)) {
		known->heading = (struct bw_heading){
			content_of(name), role_of(name), bw_intent_of_name(name)
		};
		known->len = name.len;
		memcpy(known->name, name.text, name.len);
	}
	return known->heading;
}

/* Databases write "0000-00-00" or "0001-01-01" when there is no date. */
static bool is_date(struct bw_span value)
{
	return value.len >= 8 && bw_is_digit(*value.text) && !bw_span_starts(value, "000");
}

static enum bw_intent intent_of_value(enum bw_field_role role, struct bw_span value)
{
	char buffer[NAME_MAX_LEN];

	if (role == BW_ROLE_ACTION && value.len && !bw_span_contains(value, "://"))
		return intent_of_words(value, BW_SCOPE_ACTION) ?: BW_INTENT_UNCLEAR;
	if (role == BW_ROLE_ON_FLAG && bw_span_among(value, NO))
		return BW_INTENT_OFF;
	if (role == BW_ROLE_OFF_FLAG && (bw_span_among(value, YES) || is_date(value)))
		return BW_INTENT_OFF;
	if (role == BW_ROLE_ALLOW_FLAG && bw_span_among(value, YES))
		return BW_INTENT_ALLOW;
	if (role == BW_ROLE_STATUS && bw_span_among(value, OFF_STATUSES))
		return BW_INTENT_OFF;
	if (bw_span_has(value, ' ') && bw_comment_allows(value))
		return BW_INTENT_ALLOW;
	/* Under any heading, a cell that is one of these words is a verdict. */
	value = joined(value, buffer);
	if ((role == BW_ROLE_STATUS || role == BW_ROLE_TYPE) &&
	    bw_span_among(value, "accept accepted pass passthru white ignore ignored direct legit"))
		return BW_INTENT_ALLOW;
	/* In Mastodon's lists, this severity means that the server is not limited. */
	if (role == BW_ROLE_STATUS && bw_span_is(value, "noop"))
		return BW_INTENT_OFF;
	if (intent_of_word(bw_word_find(value), BW_SCOPE_CELL) == BW_INTENT_ALLOW)
		return BW_INTENT_ALLOW;
	return bw_span_among(value, "clean harmless donotblock notblocked") ? BW_INTENT_ALLOW :
									      BW_INTENT_NONE;
}

/* Nearly every cell of a table comes here, and most repeat. */
enum bw_intent bw_intent_of_value(enum bw_field_role role, struct bw_span value)
{
	static __thread struct known {
		u8 role, intent, len;
		char text[NAME_MAX_LEN];
	} cache[251];
	struct known *known;

	if (!value.len)
		return BW_INTENT_NONE;
	if (value.len > NAME_MAX_LEN)
		return role == BW_ROLE_ACTION ? intent_of_value(role, value) : BW_INTENT_NONE;
	if (!role && (bw_is_digit(*value.text) || (value.len > 16 && !bw_span_has(value, ' '))))
		return BW_INTENT_NONE;
	known = &cache[(hash_of(value) + role) % ARRAY_SIZE(cache)];
	if (known->role != role || known->len != value.len || memcmp(known->text, value.text, value.len)) {
		*known = (struct known){ role, intent_of_value(role, value), value.len, "" };
		memcpy(known->text, value.text, value.len);
	}
	return known->intent;
}

enum bw_value_type bw_type_of(struct bw_span type)
{
	if (bw_has_word(type, "regex regexp keyword substring"))
		return BW_TYPE_PATTERN;
	if (bw_has_word(type, OTHER_TYPES))
		return BW_TYPE_OTHER;
	if (bw_has_word(type, URL_WORDS))
		return BW_TYPE_URL;
	if (!bw_has_word(type, NETWORK_TYPES))
		return BW_TYPE_UNKNOWN;
	return bw_has_word(type, "port") ? BW_TYPE_WITH_PORT : BW_TYPE_NETWORK;
}
