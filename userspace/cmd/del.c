// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/commands.h"
#include "core/key.h"
#include "load/entries.h"
#include "load/machine.h"
#include "report/verdict.h"

/* Entries that get a notice each. Past that, only a list that is news gets one. */
#define NOTICES 10

struct deletion {
	const char *list;
	struct bw_entries entries;
	struct bw_read_options read;
	bool force;

	size_t still_blocked, named_count;
	char named[BLOOMWALL_MAX_LISTS][BLOOMWALL_MAX_LIST_NAME + 1];
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct deletion *deletion = state->input;

	(void)arg;
	if (key != ARGP_KEY_INIT)
		return ARGP_ERR_UNKNOWN;
	state->child_inputs[0] = &deletion->force;
	state->child_inputs[1] = &deletion->read;
	return 0;
}

static const struct argp argp = {
	.parser = parse_option,
	.args_doc = "LIST ENTRY...",
	.doc = "Undo an add, and name any list that still blocks the entry. What was loaded cannot be deleted: overrule it with \"bloomwall add LIST @@ENTRY\". An ENTRY of - reads standard input.\vExamples:\n"
	       "  bloomwall del banned 203.0.113.7\n"
	       "  bloomwall del ads @@cdn.shop.example",
	.children = (const struct argp_child[]){
		{ .argp = &bw_ssh_force_argp },
		{ &bw_read_argp, 0, "Reading standard input:", 1 },
		{}
	},
};

static void report_absent(const struct deletion *deletion, const bool *present)
{
	char text[BW_TEXT_MAX];
	size_t absent = 0;

	for (size_t i = 0; i < deletion->entries.count; i++) {
		if (present[i] || absent++ >= NOTICES)
			continue;
		bw_format_entry(&deletion->entries.items[i].entry, text);
		bw_notice("%s is not among the entries added to %s", text, deletion->list);
	}
	if (absent > NOTICES)
		bw_notice("nor are %s more", bw_count_text(absent - NOTICES).text);
}

/* The name or URL that an entry is, or the first address of a prefix. */
static struct bw_question question_about(const struct bw_entry *entry)
{
	struct bw_key key;

	if (entry->kind != BW_KEY)
		return (struct bw_question){ .has_address = true, .address = *entry };
	key = entry->key;
	key.len -= key.bytes[key.len - 1] == BLOOMWALL_KEY_EXACT;
	return (struct bw_question){
		.has_request = true,
		.request = { key.bytes, bw_key_host_len(key), key.len },
	};
}

static bool is_news(struct deletion *deletion, const char *list)
{
	for (size_t i = 0; i < deletion->named_count; i++) {
		if (!strcmp(deletion->named[i], list))
			return false;
	}
	if (deletion->named_count < ARRAY_SIZE(deletion->named))
		strcpy(deletion->named[deletion->named_count++], list);
	return true;
}

static int report_blockers(struct bw_kernel *kernel, struct deletion *deletion,
			   struct bw_entry entry)
{
	struct bw_question question = question_about(&entry);
	char text[BW_TEXT_MAX], room[BW_TEXT_MAX];
	const struct bw_match *matches;
	int count = bw_kernel_check(kernel, &question, NULL, true, &matches);
	bool among_first;

	if (count < 0)
		return -1;
	if (!bw_match_blocks(bw_deciding(matches, count)))
		return 0;
	among_first = deletion->still_blocked++ < NOTICES;
	entry.exception = false;
	bw_format_entry(&entry, text);
	for (int i = 0; i < count; i++) {
		const struct bw_match *match = &matches[i];

		if (!bw_match_blocks(match) || (!is_news(deletion, match->list) && !among_first))
			continue;
		bw_notice("%s is still blocked by %s (%s); \"bloomwall add %s @@%s\" overrules that",
			  text, match->list, bw_match_entry(match, room) ?: "inverted", match->list,
			  text);
	}
	return 0;
}

static int delete(struct bw_kernel *kernel, struct deletion *deletion, bool *present)
{
	const struct bw_entries *entries = &deletion->entries;

	if (bw_change_begin(kernel) ||
	    bw_change_list(kernel, &(struct bw_list_change){ .name = deletion->list }) ||
	    bw_change_del(kernel, entries->items, entries->count, present) ||
	    bw_commit_guarded(kernel, deletion->force))
		return -1;
	report_absent(deletion, present);
	for (size_t i = 0; i < entries->count; i++) {
		if (report_blockers(kernel, deletion, entries->items[i].entry))
			return -1;
	}
	if (deletion->still_blocked > NOTICES)
		bw_notice("in all, %s of them are still blocked",
			  bw_count_text(deletion->still_blocked).text);
	return 0;
}

int bw_cmd_del(int argc, char **argv)
{
	struct deletion deletion = {};
	int first = bw_parse_args(&argp, argc, argv, &deletion), result = -1;
	struct bw_kernel *kernel = NULL;
	bool *present;

	if (argc - first < 2)
		return bw_usage_error(argv, "name a list, and then at least one entry");
	deletion.list = argv[first];
	if (!bw_entries_read(&deletion.entries, argv + first + 1, argc - first - 1, &deletion.read,
			     deletion.force))
		kernel = bw_kernel_open();
	if (kernel) {
		present = calloc(deletion.entries.count + 1, sizeof(*present));
		result = present ? delete(kernel, &deletion, present) : bw_error("out of memory");
		free(present);
	}
	bw_kernel_close(kernel);
	bw_entries_free(&deletion.entries);
	return result ? BW_EXIT_ERROR : 0;
}
