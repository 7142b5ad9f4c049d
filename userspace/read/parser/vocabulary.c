// SPDX-License-Identifier: GPL-2.0-only
#include <pthread.h>

#include "read/parser/vocabulary.h"

/* A power of two, and several times the number of words. */
#define SLOTS 1024
#define WORD_LEN_MAX 16

static const struct group {
	struct bw_word meaning;
	const char *words;
} groups[] = {
	{ { BW_WORD_ALLOW_LIST, BW_SCOPE_CELL, false },
	  "allow allowlist allowlists exceptions exclusions exemptions passlist permit safelist" },
	{ { BW_WORD_ALLOW_LIST, BW_SCOPE_CELL, false },
	  "whitelist whitelists" },
	{ { BW_WORD_ALLOW_LIST, BW_SCOPE_CELL, true },
	  "unblock" },
	{ { BW_WORD_ALLOWED, BW_SCOPE_CELL, false },
	  "allowed allowlisted exempt exempted permitted safelisted whitelisted" },
	{ { BW_WORD_ALLOWED, BW_SCOPE_CELL, true },
	  "trusted unblocked" },
	{ { BW_WORD_HARMLESS, BW_SCOPE_CELL, false },
	  "benign bypass bypassed exception exclude excluded legitimate safe" },
	{ { BW_WORD_HARMLESS, BW_SCOPE_KEY, false },
	  "good ignore ignored legit white" },
	{ { BW_WORD_HARMLESS, BW_SCOPE_ACTION, false },
	  "accept accepted pass" },
	{ { BW_WORD_ROUTE, BW_SCOPE_KEY, false },
	  "direct" },
	{ { BW_WORD_ROUTE, BW_SCOPE_ACTION, false },
	  "proxy" },
	{ { BW_WORD_OTHER, BW_SCOPE_CELL, false },
	  "exclusion falsepositive" },
	{ { BW_WORD_OTHER, BW_SCOPE_KEY, false },
	  "blanche except fuzzylist ignorelist" },
	{ { BW_WORD_OTHER, BW_SCOPE_ACTION, false },
	  "clean harmless ok passthru route skip" },
	{ { BW_WORD_BLOCK, BW_SCOPE_KEY, false },
	  "ban banlist banned black blacklist blacklisted blacklists block blocked blocking" },
	{ { BW_WORD_BLOCK, BW_SCOPE_KEY, false },
	  "blocklist blocklisted blocklists blocks denied deny denylist disallow disallowed" },
	{ { BW_WORD_BLOCK, BW_SCOPE_KEY, false },
	  "drop forbidden reject rejected" },
	{ { BW_WORD_THREAT, BW_SCOPE_KEY, false },
	  "adblock bad blackhole dropped malicious nxdomain refuse sinkhole" },
	{ { BW_WORD_THREAT, BW_SCOPE_ACTION, false },
	  "malware phishing spam" },
	{ { BW_WORD_THREAT, BW_SCOPE_NONE, false },
	  "abuse ads advertising adware attackers botnet botnets bruteforce fraud phish" },
	{ { BW_WORD_THREAT, BW_SCOPE_NONE, false },
	  "ransomware scam scams scanner scanners spammers spyware suspicious telemetry threats" },
	{ { BW_WORD_THREAT, BW_SCOPE_NONE, false },
	  "tracker trackers tracking trojan" },
	{ { BW_WORD_NOT, BW_SCOPE_NONE, false },
	  "cannot don dont never no non not" },
	{ { BW_WORD_FALSE, BW_SCOPE_NONE, false },
	  "false" },
	{ { BW_WORD_POSITIVE, BW_SCOPE_NONE, false },
	  "positive positives" },
	{ { BW_WORD_END, BW_SCOPE_NONE, false },
	  "end" },
	{ { BW_WORD_FILLER, BW_SCOPE_NONE, false },
	  "a address addresses all always and any be begin below cidr cidrs custom do domain" },
	{ { BW_WORD_FILLER, BW_SCOPE_NONE, false },
	  "domains entries entry following for global here host hostnames hosts inbound ip ips" },
	{ { BW_WORD_FILLER, BW_SCOPE_NONE, false },
	  "ipv it items known list listed lists local manual manually me must my name names" },
	{ { BW_WORD_FILLER, BW_SCOPE_NONE, false },
	  "network networks of our outbound please prefixes range ranges rule rules section" },
	{ { BW_WORD_FILLER, BW_SCOPE_NONE, false },
	  "servers should site sites start subnets t the them these this to url urls v websites" },
	{ { BW_WORD_SENTENCE, BW_SCOPE_NONE, false },
	  "add added after against also applied are before by can check checked comments" },
	{ { BW_WORD_SENTENCE, BW_SCOPE_NONE, false },
	  "commercial contact contains distribution filtered format from has have if in" },
	{ { BW_WORD_SENTENCE, BW_SCOPE_NONE, false },
	  "includes is line lines may notation on or redistributed redistribution removed" },
	{ { BW_WORD_SENTENCE, BW_SCOPE_NONE, false },
	  "report request requests see updated updates use used uses using via was we were" },
	{ { BW_WORD_SENTENCE, BW_SCOPE_NONE, false },
	  "wildcards will with without you your" },
};

/* A hash table with linear probing. Some lists have a comment on every line to look up. */
static struct slot {
	struct bw_span text;
	struct bw_word meaning;
} slots[SLOTS];

/* Returns the slot that has the word, or else an empty one. */
static struct slot *slot_of(struct bw_span text)
{
	u32 hash = 0;

	for (size_t at = 0; at < text.len; at++)
		hash = 31 * hash + (text.text[at] | 0x20);
	for (;; hash++) {
		struct slot *slot = &slots[hash % SLOTS];

		if (!slot->text.len ||
		    (slot->text.len == text.len &&
		     !strncasecmp(slot->text.text, text.text, text.len)))
			return slot;
	}
}

static void fill_slots(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++)
		for (struct bw_span rest = bw_string_span(groups[i].words); rest.len;) {
			struct bw_span word = bw_span_cut(&rest, ' ');

			*slot_of(word) = (struct slot){ word, groups[i].meaning };
		}
}

struct bw_word bw_word_find(struct bw_span text)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	if (text.len > WORD_LEN_MAX)
		return (struct bw_word){};
	pthread_once(&once, fill_slots);
	return slot_of(text)->meaning;
}
