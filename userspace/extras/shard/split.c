// SPDX-License-Identifier: GPL-2.0-only
/*
 * A set joins neighbouring addresses into prefixes, and a prefix would go to every node. So entries
 * that have a shard key are kept in a separate set, whose ranges are split into addresses again.
 */
#include <sys/stat.h>

#include "entry/range.h"
#include "extras/shard/split.h"
#include "input/collect.h"
#include "set/set.h"
#include "util/atomic.h"
#include "util/memory.h"

struct job {
	struct bw_split *split;
	struct bw_set *keyed, *everywhere;
	char *paths[BW_MAX_NODES];
	struct bw_atomic files[BW_MAX_NODES];

	/* A set returns the entries of one key consecutively, so the last result is cached. */
	struct bw_shard_key key;
	unsigned int node;
	struct bw_shard_counters *move;
};

static int collect(void *context, const struct bw_entry *entry)
{
	struct job *job = context;

	return bw_set_add(bw_shard_everywhere(entry) ? job->everywhere : job->keyed, entry);
}

static int read_files(struct job *job, char *const *paths, unsigned int nr_paths)
{
	struct bw_summary summary = {};

	job->keyed = bw_set_new();
	job->everywhere = bw_set_new();
	if (!job->keyed || !job->everywhere ||
	    bw_input_lists(paths, nr_paths, &job->split->read, collect, job, &summary))
		return -1;
	bw_summary_print("shard", &summary);
	/* If the program that feeds a pipe has failed, lists in use must not be emptied. */
	if (!bw_summary_entries(&summary) && !summary.exceptions)
		return bw_error("the input holds no entries, so no file was written; check the input files");
	return 0;
}

static int open_files(struct job *job)
{
	const struct bw_split *split = job->split;

	if (mkdir(split->directory, 0777) && errno != EEXIST)
		return bw_error("cannot make the directory %s: %m", split->directory);
	for (unsigned int i = 0; i < split->ring.nr_nodes; i++) {
		char *path;

		if (asprintf(&path, "%s/%s", split->directory, split->ring.nodes[i].name) < 0)
			return bw_error("out of memory");
		job->paths[i] = path;
		if (bw_atomic_open(&job->files[i], path, 0666))
			return -1;
	}
	return 0;
}

static int write_line(struct job *job, const struct bw_entry *entry, unsigned int first,
		      unsigned int end)
{
	char line[BW_TEXT_MAX];
	size_t len = bw_format_entry(entry, line);

	line[len++] = '\n';
	for (unsigned int node = first; node < end; node++)
		if (bw_atomic_write(&job->files[node], line, len))
			return -1;
	return 0;
}

static int write_to_all(void *context, const struct bw_entry *entry)
{
	struct bw_entry prefix;
	struct job *job = context;

	bw_for_each_prefix(&prefix, entry) {
		job->split->everywhere++;
		if (write_line(job, &prefix, 0, job->split->ring.nr_nodes))
			return -1;
	}
	return 0;
}

static void find_node(struct job *job)
{
	const struct bw_split *split = job->split;
	unsigned int from;

	job->node = bw_ring_find(&split->ring, &job->key);
	job->move = NULL;
	if (!split->old.nr_nodes)
		return;
	from = bw_ring_find(&split->old, &job->key);
	if (strcmp(split->old.nodes[from].name, split->ring.nodes[job->node].name))
		job->move = bw_split_move(split, from, job->node);
}

static void count(struct bw_shard_counters *counters, bool new_key)
{
	counters->keys += new_key;
	counters->entries++;
}

static int write_to_node(struct job *job, const struct bw_entry *entry)
{
	struct bw_split *split = job->split;
	struct bw_shard_key key;
	bool new_key;

	bw_shard_key_of_entry(entry, &key);
	new_key = strcmp(key.text, job->key.text);
	if (new_key) {
		strcpy(job->key.text, key.text);
		find_node(job);
	}
	/* An exception comes after all entries, and its key was counted with theirs. */
	new_key &= !entry->exception;
	count(&split->total, new_key);
	count(&split->assigned[job->node], new_key);
	if (job->move) {
		count(&split->moved, new_key);
		count(job->move, new_key);
	}
	if (!(split->total.entries % 65536))
		bw_progress("entries written", split->total.entries, 0);
	return write_line(job, entry, job->node, job->node + 1);
}

static int write_keyed(void *job, const struct bw_entry *entry)
{
	struct bw_entry address = *entry;
	struct bw_range6 range;

	if (entry->kind == BW_KEY)
		return write_to_node(job, entry);
	for (range = bw_range_of(entry);; range.first = bw_ip6_next(range.first)) {
		bw_range_put(&address, range.first, range.first);
		if (write_to_node(job, &address))
			return -1;
		if (bw_ip6_equal(range.first, range.last))
			return 0;
	}
}

/* Flushes all files first, so that a full disk is noticed before any old file is replaced. */
static int commit_files(struct job *job)
{
	unsigned int nr_nodes = job->split->ring.nr_nodes;

	for (unsigned int i = 0; i < nr_nodes; i++)
		if (fflush(job->files[i].stream))
			return bw_error("cannot write %s: %m", job->paths[i]);
	for (unsigned int i = 0; i < nr_nodes; i++)
		if (bw_atomic_commit(&job->files[i]))
			return -1;
	return 0;
}

static int close_rings(struct bw_split *split)
{
	if (bw_ring_close(&split->ring))
		return -1;
	if (!split->old.nr_nodes)
		return 0;
	split->moves = bw_memory_new(split->old.nr_nodes * split->ring.nr_nodes *
				     sizeof(*split->moves));
	return split->moves ? bw_ring_close(&split->old) : -1;
}

/**
 * bw_split() - read lists, and write one file for each node
 * @split: the rings and options; it also receives the counters
 * @paths: the lists
 * @nr_paths: the number of @paths
 *
 * Return: 0, or -1 after reporting.
 */
int bw_split(struct bw_split *split, char *const *paths, unsigned int nr_paths)
{
	struct job job = { .split = split };
	int result;

	result = close_rings(split) ?: open_files(&job) ?: read_files(&job, paths, nr_paths) ?:
		 bw_set_walk(job.everywhere, BW_VIEW_MINIMAL, write_to_all, &job) ?:
		 bw_set_walk(job.keyed, BW_VIEW_SUBTRACTED, write_keyed, &job) ?:
		 commit_files(&job);
	bw_progress_end();
	for (unsigned int i = 0; i < split->ring.nr_nodes; i++) {
		bw_atomic_abort(&job.files[i]);
		free(job.paths[i]);
	}
	bw_set_free(job.keyed);
	bw_set_free(job.everywhere);
	return result;
}

/**
 * bw_split_release() - free the rings and counters of a split
 * @split: the split
 */
void bw_split_release(struct bw_split *split)
{
	bw_ring_release(&split->ring);
	bw_ring_release(&split->old);
	free(split->moves);
}
