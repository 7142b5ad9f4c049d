// SPDX-License-Identifier: GPL-2.0-only
/*
 * Entries go to a set, which sorts them, or to the filter of an approximate list. A compiled file
 * that is the only input needs neither, and its blocks pass straight through.
 */
#include <pthread.h>
#include <sched.h>

#include "bloom/build.h"
#include "core/util/record.h"
#include "fileformat/compiled.h"
#include "input/input.h"
#include "input/source.h"
#include "read/compiled.h"
#include "read/parser/rules.h"
#include "read/parser/where.h"
#include "set/set.h"

#define MAX_THREADS 64

struct job {
	const struct bw_source *source;
	bw_records_fn *each;
	void *context;

	struct bw_filter_builder *filter;
	pthread_mutex_t lock;		/* of both sets */
	struct bw_set *exact;
	struct bw_set *undecided;	/* an allow-list's exceptions, until their FILE ends */
	struct bw_where *matches;	/* NULL if there is one FILE */
	struct bw_rules *rules;		/* NULL for an allow-list, whose FILEs are each decided alone */

	unsigned int nr_threads;
	struct bw_sink sinks[MAX_THREADS];
	struct thread {
		struct job *job;
		unsigned int number;
	} threads[MAX_THREADS];

	bool took_entries, passed_through, passed_entries;
	const char *compiled_name;
	struct bw_summary compiled;	/* entries of compiled files that did not pass through */
};

struct batch {
	struct job *job;
	unsigned int section;
	size_t len;
	u8 records[BW_BLOCK_ROOM];
};

static int flush(struct batch *batch)
{
	size_t len = batch->len;

	batch->len = 0;
	return len ? batch->job->each(batch->job->context, batch->section, batch->records, len) : 0;
}

static int batch_entry(void *context, const struct bw_entry *entry)
{
	struct batch *batch = context;

	if ((bw_section_of(entry) != batch->section ||
	     batch->len + BW_RECORD_MAX > sizeof(batch->records)) && flush(batch))
		return -1;
	batch->section = bw_section_of(entry);
	batch->len += bw_record_write(entry, batch->records + batch->len);
	return 0;
}

static int emit_set(struct job *job, struct bw_set *set)
{
	struct batch batch = { .job = job };

	return bw_set_walk(set, BW_VIEW_SUBTRACTED, batch_entry, &batch) ?: flush(&batch);
}

static int refuse_company(void)
{
	return bw_error("an archive that starts with a compiled list may hold nothing else; unpack it");
}

static bool for_filter(const struct job *job, const struct bw_entry *entry)
{
	const struct bw_source *source = job->source;

	return job->filter && bw_filter_takes(entry) &&
	       (entry->kind != BW_IPV6 || !source->keep6 ||
		source->keep6(source->keep6_context, entry->v6.first));
}

static int add_exact(struct job *job, const struct bw_entry *entry)
{
	if (job->passed_through)
		return refuse_company();
	job->took_entries = true;
	return bw_set_add(entry->exception && job->undecided ? job->undecided : job->exact, entry);
}

static int take(void *context, const struct bw_entry *entry)
{
	const struct thread *thread = context;
	struct job *job = thread->job;
	int result;

	if (for_filter(job, entry)) {
		if (job->source->filtered)
			job->source->filtered(job->source->listener, entry);
		return bw_filter_add(job->filter, thread->number, entry);
	}
	if (job->nr_threads == 1)
		return add_exact(job, entry);
	pthread_mutex_lock(&job->lock);
	result = add_exact(job, entry);
	pthread_mutex_unlock(&job->lock);
	return result;
}

static bool holds_exceptions(unsigned int section)
{
	return section >= BLOOMWALL_SECTION_EXCEPT_IPV4 && section <= BLOOMWALL_SECTION_EXCEPT_KEYS;
}

static int take_records(void *context, unsigned int section, const void *records, size_t len)
{
	struct job *job = context;

	if (!job->passed_through && job->undecided) {
		if (holds_exceptions(section))
			return bw_compiled_take(job->compiled_name, section, records, len,
						job->sinks, &job->compiled);
		/* It has entries after all, if only in a filter. */
		if (emit_set(job, job->undecided))
			return -1;
	}
	job->passed_through = true;
	job->passed_entries |= !holds_exceptions(section);
	return job->each(job->context, section, records, len);
}

static int take_compiled(void *context, struct bw_infile *stream)
{
	struct job *job = ((struct thread *)context)->job;

	if (job->passed_through)
		return refuse_company();
	if (job->took_entries)
		return bw_compiled_entries(stream, job->sinks, &job->compiled);
	job->compiled_name = bw_infile_name(stream);
	return bw_compiled_read(stream, take_records, job);
}

static int keep_exception(void *context, const struct bw_entry *entry)
{
	return bw_set_add(((struct job *)context)->exact, entry);
}

static int turn_into_entry(void *context, const struct bw_entry *exception)
{
	struct bw_entry entry = *exception;

	entry.exception = false;
	return take(((struct job *)context)->threads, &entry);
}

static int read_file(struct job *job, const char *path, const char *label,
		     struct bw_summary *summary)
{
	const struct bw_source *source = job->source;
	struct bw_read_options options = source->read;

	options.label = label;
	options.rules = job->rules;
	options.matches = job->matches;
	options.ignore_headings = source->allow;
	if (source->allow) {
		bw_set_free(job->undecided);
		job->undecided = bw_set_new();
		if (!job->undecided)
			return -1;
	}
	if (bw_read_file(path, &options, job->sinks, job->nr_threads, summary))
		return -1;
	bw_summary_add(summary, &job->compiled);
	if (bw_summary_mostly_unreadable(summary) && !source->force)
		return bw_refuse_unreadable(label ?: path, summary,
					    ", or load or compile it with --force");
	if (source->file_read)
		source->file_read(source->listener, summary);
	if (!job->undecided || job->passed_through)
		return 0;
	return bw_set_walk(job->undecided, BW_VIEW_MINIMAL,
			   bw_summary_only_exceptions(summary) ? turn_into_entry : keep_exception,
			   job);
}

static int refuse_if_empty(const struct job *job, const struct bw_summary *summary)
{
	const struct bw_source *source = job->source;

	if (job->passed_entries || bw_summary_entries(summary) ||
	    (source->allow && summary->exceptions))
		return 0;
	if (source->force || (source->may_be_empty && !job->filter))
		return 0;
	bw_summary_print_skipped(summary);
	if (summary->exceptions || job->passed_through)
		return bw_error("the input holds no entries, only exceptions; \"load --action allow\" makes an allow-list of it, and --force takes it as it is");
	return bw_error("the input holds no entries; --force takes it all the same");
}

static unsigned int count_cores(void)
{
	cpu_set_t cpus;

	return sched_getaffinity(0, sizeof(cpus), &cpus) ? MAX_THREADS :
							   min(CPU_COUNT(&cpus), MAX_THREADS);
}

static int start(struct job *job, size_t file_count)
{
	const struct bw_source *source = job->source;
	bool may_pass = file_count == 1 && !source->rate && !source->read.subdomains;

	if (source->capacity && !source->rate)
		return bw_error("-n sizes the filter of an approximate list: add --approximate P");
	job->nr_threads = source->rate ? count_cores() : 1;
	for (unsigned int i = 0; i < job->nr_threads; i++) {
		job->threads[i] = (struct thread){ job, i };
		job->sinks[i] = (struct bw_sink){
			.take = take,
			.take_compiled = may_pass ? take_compiled : NULL,
			.context = &job->threads[i],
		};
	}
	if (source->rate) {
		job->filter = bw_filter_begin(source->rate, source->capacity, job->nr_threads);
		if (!job->filter)
			return -1;
	}
	if (!source->allow) {
		job->rules = bw_rules_new();
		if (!job->rules)
			return -1;
	}
	job->exact = bw_set_new();
	return job->exact ? 0 : -1;
}

static int run(struct job *job, char *const *files, size_t count, struct bw_summary *total)
{
	char *const *labels = job->source->labels;
	struct bw_read_options options = job->source->read;

	for (size_t i = 0; i < count; i++) {
		struct bw_summary summary;

		if (read_file(job, files[i], labels ? labels[i] : NULL, &summary))
			return -1;
		if (!job->passed_through)
			bw_summary_add(total, &summary);
	}
	if (job->matches && bw_where_check(job->matches, NULL))
		return -1;
	options.rules = job->rules;
	if (job->rules && bw_rules_finish(&options, job->sinks, total))
		return -1;
	if (refuse_if_empty(job, total) || (job->filter && bw_filter_finish(job->filter)) ||
	    emit_set(job, job->exact))
		return -1;
	bw_set_tell(job->exact, total);
	return job->filter ? bw_filter_emit(job->filter, job->each, job->context) : 0;
}

int bw_source_read(const struct bw_source *source, char *const *files, size_t count,
		   bw_records_fn *each, void *context, struct bw_summary *summary)
{
	struct bw_where matches;
	struct job job = {
		.matches = count > 1 ? &matches : NULL,
		.source = source,
		.each = each,
		.context = context,
		.lock = PTHREAD_MUTEX_INITIALIZER,
	};
	int result;

	*summary = (struct bw_summary){};
	bw_where_init(&matches, &source->read);
	result = bw_input_check(files, count) ?: start(&job, count) ?:
		 run(&job, files, count, summary);
	bw_progress_end();
	bw_filter_free(job.filter);
	bw_rules_free(job.rules);
	bw_set_free(job.exact);
	bw_set_free(job.undecided);
	return result ? -1 : 0;
}
