// SPDX-License-Identifier: GPL-2.0-only
#include <search.h>

#include "entry/parts.h"
#include "util/util.h"
#include "write/output.h"
#include "write/target.h"
#include "write/write.h"

static const struct bw_target *const targets[] = {
	&bw_nft_target, &bw_ipset_target, &bw_hosts_target, &bw_dnsmasq_target, &bw_unbound_target,
	&bw_rpz_target, &bw_adblock_target,
};

struct loss {
	u64 count;
	char example[80];
};

struct job {
	const struct bw_target *target;
	struct bw_writer writer;
	void *excepted;			/* a tree of the names of exact exceptions */
	struct loss left_out[2][BW_SHAPES];	/* entries, then exceptions */
	struct loss narrowed;
};

/**
 * bw_target_find() - find a target by name
 * @name: the value of --to
 *
 * Return: the target, or NULL after reporting.
 */
const struct bw_target *bw_target_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(targets); i++)
		if (!strcmp(name, targets[i]->name))
			return targets[i];
	bw_error("unknown target \"%s\"; --to takes " BW_WRITE_TARGETS, name);
	return NULL;
}

static struct bw_written describe(const struct bw_entry *entry, char *text)
{
	struct bw_span bare = { text, bw_format_entry(entry, text) };
	enum bw_shape shape = entry->kind == BW_KEY ? BW_SHAPE_NAME : BW_SHAPE_ADDRESSES;

	bw_span_eat(&bare, "@@");
	bw_span_eat(&bare, "*.");
	if (bw_span_eat(&bare, "="))
		shape = BW_SHAPE_EXACT_NAME;
	else if (bw_span_eat(&bare, "http://"))
		shape = BW_SHAPE_URL;
	return (struct bw_written){ .entry = entry, .shape = shape, .text = bare.text };
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(a, b);
}

static int first_pass(void *context, const struct bw_entry *entry)
{
	char text[BW_TEXT_MAX], *name;
	struct job *job = context;

	if (entry->kind != BW_KEY) {
		job->writer.prefixes[entry->kind] += bw_count_prefixes(entry);
	} else if (entry->exception && bw_key_is_exact(entry->key)) {
		name = strdup(describe(entry, text).text);
		if (!name || !tsearch(name, &job->excepted, compare_names)) {
			free(name);
			return bw_error("out of memory");
		}
	}
	return 0;
}

static void put_one(struct job *job, const struct bw_entry *entry)
{
	char text[BW_TEXT_MAX];
	struct bw_written item = describe(entry, text);
	struct loss *loss;
	enum bw_fit fit;

	item.self_excepted = item.shape == BW_SHAPE_NAME && !entry->exception &&
			     tfind(item.text, &job->excepted, compare_names);
	fit = job->target->put(&job->writer, &item);
	if (fit == BW_EXPRESSED)
		return;
	loss = fit == BW_LEFT_OUT ? &job->left_out[entry->exception][item.shape] : &job->narrowed;
	if (!loss->count++)
		memccpy(loss->example, text, '\0', sizeof(loss->example) - 1);
}

static int put(void *context, const struct bw_entry *entry)
{
	struct bw_entry prefix;

	bw_for_each_prefix(&prefix, entry) {
		/* A target may write a name twice, with its own words around it. */
		if (bw_output_claim(128 + (entry->kind == BW_KEY ? 2 * entry->key.len : 0)))
			return -1;
		put_one(context, &prefix);
	}
	return 0;
}

static void report_loss(const struct job *job, const struct loss *loss, const char *what,
			const char *outcome)
{
	if (loss->count)
		bw_notice("%s cannot express %s: %s %s, such as %s", job->target->name, what,
			  bw_count_text(loss->count).text, outcome, loss->example);
}

static void report_losses(const struct job *job)
{
	static const char *const shapes[2][BW_SHAPES] = {
		{ "addresses", "these names", "these exact names", "these URLs" },
		{ "exceptions for addresses", "exceptions for these names",
		  "exceptions for these exact names", "exceptions for these URLs" },
	};

	for (int exception = 0; exception < 2; exception++)
		for (int shape = 0; shape < BW_SHAPES; shape++)
			report_loss(job, &job->left_out[exception][shape], shapes[exception][shape],
				    "left out");
	report_loss(job, &job->narrowed, "subdomains", "written without their subdomains");
}

/**
 * bw_write() - write a set in the format of another program
 * @target: the format
 * @out: the caller flushes it and checks it for errors
 * @set: the set
 *
 * A notice says which entries the format cannot express.
 *
 * Return: 0, or -1 after reporting.
 */
int bw_write(const struct bw_target *target, FILE *out, struct bw_set *set)
{
	struct job job = { .target = target, .writer = { .out = out, .open = BW_KINDS } };
	int err = bw_set_walk(set, target->view, first_pass, &job);

	if (!err && target->begin)
		target->begin(&job.writer);
	err = err ?: bw_set_walk(set, target->view, put, &job);
	if (!err && target->end)
		target->end(&job.writer);
	if (!err)
		report_losses(&job);
	tdestroy(job.excepted, free);
	return err;
}
