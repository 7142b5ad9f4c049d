// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "read/parser/phrase.h"

#define WORDS_MAX 12
#define WORD_ROOM 12

enum class {
	OTHER,
	ALLOW_LIST,	/* a noun or verb */
	ALLOWED,	/* an adjective */
	HARMLESS,	/* as those, but it has other meanings too: "safe search", "VPN bypass" */
	BLOCK,
	THREAT,
	NOT,
	MISTAKEN,	/* these two make "false positive" */
	POSITIVE,
	END,
	ROUTE,
	FILLER,
	SENTENCE,
};

/* In alphabetical order. */
static const struct word {
	char text[WORD_ROOM];
	enum class class;
} words[] = {
	{ "a", FILLER }, { "abuse", THREAT }, { "accept", HARMLESS }, { "accepted", HARMLESS },
	{ "add", SENTENCE }, { "added", SENTENCE }, { "address", FILLER }, { "addresses", FILLER },
	{ "ads", THREAT }, { "advertising", THREAT }, { "adware", THREAT }, { "after", SENTENCE },
	{ "against", SENTENCE }, { "all", FILLER }, { "allow", ALLOW_LIST }, { "allowed", ALLOWED },
	{ "allowlist", ALLOW_LIST }, { "allowlisted", ALLOWED }, { "allowlists", ALLOW_LIST },
	{ "also", SENTENCE }, { "always", FILLER }, { "and", FILLER }, { "any", FILLER },
	{ "applied", SENTENCE }, { "are", SENTENCE }, { "attackers", THREAT }, { "bad", THREAT },
	{ "ban", BLOCK }, { "banlist", BLOCK }, { "banned", BLOCK }, { "be", FILLER },
	{ "before", SENTENCE }, { "begin", FILLER }, { "below", FILLER }, { "benign", HARMLESS },
	{ "black", BLOCK }, { "blacklist", BLOCK }, { "blacklisted", BLOCK },
	{ "blacklists", BLOCK }, { "block", BLOCK }, { "blocked", BLOCK }, { "blocking", BLOCK },
	{ "blocklist", BLOCK }, { "blocklists", BLOCK }, { "blocks", BLOCK }, { "botnet", THREAT },
	{ "botnets", THREAT }, { "bruteforce", THREAT }, { "by", SENTENCE }, { "bypass", HARMLESS },
	{ "bypassed", HARMLESS }, { "can", SENTENCE }, { "cannot", NOT }, { "check", SENTENCE },
	{ "checked", SENTENCE }, { "cidr", FILLER }, { "cidrs", FILLER }, { "contact", SENTENCE },
	{ "contains", SENTENCE }, { "custom", FILLER }, { "denied", BLOCK }, { "deny", BLOCK },
	{ "denylist", BLOCK }, { "direct", ROUTE }, { "disallow", BLOCK }, { "disallowed", BLOCK },
	{ "do", FILLER }, { "domain", FILLER }, { "domains", FILLER }, { "don", NOT },
	{ "dont", NOT }, { "drop", BLOCK }, { "end", END }, { "entries", FILLER },
	{ "exception", HARMLESS }, { "exceptions", ALLOW_LIST }, { "exclude", HARMLESS },
	{ "excluded", HARMLESS }, { "exclusions", ALLOW_LIST }, { "exempt", ALLOWED },
	{ "exempted", ALLOWED }, { "exemptions", ALLOW_LIST }, { "false", MISTAKEN },
	{ "filtered", SENTENCE }, { "following", FILLER }, { "for", FILLER },
	{ "forbidden", BLOCK }, { "fraud", THREAT }, { "from", SENTENCE }, { "global", FILLER },
	{ "good", HARMLESS }, { "has", SENTENCE }, { "have", SENTENCE }, { "here", FILLER },
	{ "host", FILLER }, { "hostnames", FILLER }, { "hosts", FILLER }, { "if", SENTENCE },
	{ "ignore", HARMLESS }, { "ignored", HARMLESS }, { "in", SENTENCE }, { "inbound", FILLER },
	{ "includes", SENTENCE }, { "ip", FILLER }, { "ips", FILLER }, { "ipv", FILLER },
	{ "is", SENTENCE }, { "it", FILLER }, { "items", FILLER }, { "known", FILLER },
	{ "legit", HARMLESS }, { "legitimate", HARMLESS }, { "list", FILLER }, { "listed", FILLER },
	{ "lists", FILLER }, { "local", FILLER }, { "malicious", THREAT }, { "malware", THREAT },
	{ "manual", FILLER }, { "manually", FILLER }, { "may", SENTENCE }, { "me", FILLER },
	{ "must", FILLER }, { "my", FILLER }, { "names", FILLER }, { "networks", FILLER },
	{ "never", NOT }, { "no", NOT }, { "non", NOT }, { "not", NOT }, { "of", FILLER },
	{ "on", SENTENCE }, { "or", SENTENCE }, { "our", FILLER }, { "outbound", FILLER },
	{ "pass", HARMLESS }, { "passlist", ALLOW_LIST }, { "permit", ALLOW_LIST },
	{ "permitted", ALLOWED }, { "phish", THREAT }, { "phishing", THREAT }, { "please", FILLER },
	{ "positive", POSITIVE }, { "positives", POSITIVE }, { "prefixes", FILLER },
	{ "proxy", ROUTE }, { "ranges", FILLER }, { "ransomware", THREAT }, { "reject", BLOCK },
	{ "rejected", BLOCK }, { "removed", SENTENCE }, { "report", SENTENCE },
	{ "request", SENTENCE }, { "requests", SENTENCE }, { "rules", FILLER },
	{ "safe", HARMLESS }, { "safelist", ALLOW_LIST }, { "safelisted", ALLOWED },
	{ "scam", THREAT }, { "scams", THREAT }, { "scanner", THREAT }, { "scanners", THREAT },
	{ "section", FILLER }, { "see", SENTENCE }, { "servers", FILLER }, { "should", FILLER },
	{ "site", FILLER }, { "sites", FILLER }, { "spam", THREAT }, { "spammers", THREAT },
	{ "spyware", THREAT }, { "start", FILLER }, { "subnets", FILLER }, { "suspicious", THREAT },
	{ "t", FILLER }, { "telemetry", THREAT }, { "the", FILLER }, { "them", FILLER },
	{ "these", FILLER }, { "this", FILLER }, { "threats", THREAT }, { "to", FILLER },
	{ "tracker", THREAT }, { "trackers", THREAT }, { "tracking", THREAT }, { "trojan", THREAT },
	{ "trusted", ALLOWED }, { "unblock", ALLOW_LIST }, { "unblocked", ALLOWED },
	{ "updated", SENTENCE }, { "url", FILLER }, { "urls", FILLER }, { "use", SENTENCE },
	{ "used", SENTENCE }, { "uses", SENTENCE }, { "using", SENTENCE }, { "v", FILLER },
	{ "via", SENTENCE }, { "was", SENTENCE }, { "we", SENTENCE }, { "websites", FILLER },
	{ "were", SENTENCE }, { "white", HARMLESS }, { "whitelist", ALLOW_LIST },
	{ "whitelisted", ALLOWED }, { "whitelists", ALLOW_LIST }, { "will", SENTENCE },
	{ "with", SENTENCE }, { "without", SENTENCE }, { "you", SENTENCE }, { "your", SENTENCE },
};

static int compare(const void *text, const void *word)
{
	const u8 *a = text, *b = word;

	return a[0] - b[0] ?: a[1] - b[1] ?: memcmp(a, b, WORD_ROOM);
}

static bool is_letter(char c)
{
	return bw_lower(c) >= 'a' && bw_lower(c) <= 'z';
}

/* Takes off the next word. A capital after a small letter starts one too: "allowedHosts". */
static bool take_word(struct bw_span *text, enum class *class)
{
	char word[WORD_ROOM] = {};
	const struct word *known;
	size_t len = 0;

	while (text->len && !is_letter(*text->text))
		*text = bw_span_from(*text, 1);
	for (; len < text->len && is_letter(text->text[len]); len++) {
		if (len && text->text[len - 1] >= 'a' && text->text[len] < 'a')
			break;
		word[min_t(size_t, len, WORD_ROOM - 1)] = bw_lower(text->text[len]);
	}
	*text = bw_span_from(*text, len);
	known = bsearch(word, words, ARRAY_SIZE(words), sizeof(*words), compare);
	*class = known ? known->class : OTHER;
	return len;
}

struct bw_phrase bw_phrase_read(struct bw_span text)
{
	bool negated = false, threat = false, together = !bw_span_has(text, '/');
	struct bw_phrase phrase = {};
	enum class class, first = OTHER, previous = OTHER;

	together &= !bw_span_contains(text, " and ") && !bw_span_has(text, '&');
	while (phrase.words < WORDS_MAX && take_word(&text, &class)) {
		bool allows;

		if (class == POSITIVE) {
			phrase.false_positive = previous == MISTAKEN;
			class = phrase.false_positive ? HARMLESS : OTHER;
		}
		previous = class;
		allows = class >= ALLOW_LIST && class <= HARMLESS;
		if (negated && (allows || class == BLOCK)) {
			class = allows ? BLOCK : ALLOW_LIST;
			allows = !allows;
			negated = false;
		}
		if (!phrase.words++)
			first = class;
		phrase.allows |= allows;
		phrase.blocks |= class == BLOCK;
		phrase.definite |= class == ALLOW_LIST || class == ALLOWED || class == BLOCK;
		if (class != FILLER)
			phrase.at_edge = class == ALLOW_LIST || class == ALLOWED || first == ALLOWED;
		phrase.ends |= class == END;
		phrase.routes |= class == ROUTE;
		phrase.mentions |= class == SENTENCE;
		phrase.others += class == OTHER || class == ROUTE;
		negated |= class == NOT;
		threat |= class == THREAT;
	}
	phrase.others += negated + (phrase.words == WORDS_MAX);
	/* "Blocklist exceptions" are allowed, and so are "allowed ads". */
	if (phrase.allows && together)
		phrase.blocks = false;
	phrase.blocks |= threat && !phrase.allows && !negated;
	return phrase;
}

/* Most notes are ruled out by their start: a date, a ticket's number, or a word that we lack. */
static bool may_be_verdict(struct bw_span text)
{
	enum class class;

	for (size_t at = 0; at < min_t(size_t, text.len, 8); at++)
		if (bw_is_digit(text.text[at]))
			return false;
	return take_word(&text, &class) && class != OTHER && !bw_span_opens(text, ".");
}

bool bw_phrase_allows(struct bw_span text)
{
	struct bw_phrase phrase;

	if (!may_be_verdict(text))
		return false;
	phrase = bw_phrase_read(text);
	return phrase.allows && !phrase.blocks && !phrase.others && !phrase.mentions;
}

bool bw_comment_allows(struct bw_span text)
{
	struct bw_phrase phrase;

	if (!bw_phrase_allows(text))
		return false;
	phrase = bw_phrase_read(text);
	return phrase.definite || phrase.false_positive;
}

bool bw_phrase_blocks(struct bw_span text)
{
	struct bw_phrase phrase;

	if (!may_be_verdict(text))
		return false;
	phrase = bw_phrase_read(text);
	return phrase.blocks && !phrase.allows && !phrase.others && !phrase.mentions;
}
