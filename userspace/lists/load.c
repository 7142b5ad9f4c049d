// SPDX-License-Identifier: GPL-2.0-only
/* Sections flow from the source past the /0 guard, the cut and the census to the kernel. */
#include "entry/records.h"
#include "lists/advice.h"
#include "lists/coverage.h"
#include "lists/exclude.h"
#include "lists/load.h"

struct loading {
	const struct bw_load *load;
	struct bw_list_settings settings;
	struct bw_source source;
	struct bw_kernel *kernel;
	bool excluding;
	bool has_family[BW_KINDS];
	struct bw_coverage coverage;
	struct bw_exclude exclude;
	struct bw_counters counters;
	struct bw_summary summary;
};

/* Fills in the two settings that decide what is cut and spared, where the command names none. */
static int inherit_settings(const char *name, struct bw_list_settings *settings)
{
	struct bw_lists lists = {};
	const struct bw_list_info *list;
	bool full;

	/* Asking even when both are named shows a lack of privilege or room before a long read. */
	if (bw_kernel_present() && bw_lists_fetch(NULL, &lists))
		return -1;
	list = bw_lists_find(&lists, name);
	if (!(settings->named & BW_SET_ACTION))
		settings->action = list ? list->settings.action : BLOOMWALL_BLOCK;
	if (!(settings->named & BW_SET_INVERT))
		settings->invert = list && list->settings.invert;
	full = !list && lists.count == BLOOMWALL_MAX_LISTS;
	bw_lists_free(&lists);
	return full ? bw_error("a namespace holds at most %d lists; unload one, or load several files into one list",
			       BLOOMWALL_MAX_LISTS) : 0;
}

/* Not until there is something to send, so that a missing file loads no module. */
static int begin(struct loading *loading)
{
	struct bw_list_change change = {
		.name = loading->load->list,
		.flags = BLOOMWALL_F_CREATE | BLOOMWALL_F_LOAD,
		.settings = &loading->settings,
		.content_id = loading->load->content_id,
	};

	if (loading->kernel)
		return 0;
	loading->kernel = bw_kernel_open_loading();
	if (!loading->kernel || bw_change_begin(loading->kernel))
		return -1;
	return bw_change_list(loading->kernel, &change);
}

static int send_records(void *context, unsigned int section, const void *records, size_t len)
{
	struct loading *loading = context;

	if (bw_counters_add(&loading->counters, section, records, len) || begin(loading))
		return -1;
	return bw_change_data(loading->kernel, section, records, len);
}

/* The source has taken exceptions out of the entries, so they count too, beside any entry. */
static int measure_entry(void *context, const struct bw_entry *entry)
{
	struct loading *loading = context;

	loading->has_family[entry->kind] |= !entry->exception;
	if (loading->has_family[entry->kind])
		bw_coverage_add(&loading->coverage, entry);
	return 0;
}

static int take_records(void *context, unsigned int section, const void *records, size_t len)
{
	struct loading *loading = context;

	if (!loading->load->force && section < BLOOMWALL_SECTION_FILTER &&
	    section % BW_KINDS != BW_KEY &&
	    (bw_each_record(section, records, len, measure_entry, loading) ||
	     bw_coverage_guard(&loading->coverage)))
		return -1;
	if (loading->excluding)
		return bw_exclude_take(&loading->exclude, section, records, len);
	return send_records(loading, section, records, len);
}

static int prepare(struct loading *loading, const struct bw_load *load)
{
	struct bw_upstreams upstreams = {};

	loading->load = load;
	loading->settings = load->settings;
	if (inherit_settings(load->list, &loading->settings))
		return -1;
	loading->source = load->source;
	loading->source.force = load->force;
	loading->source.allow = loading->settings.action == BLOOMWALL_ALLOW;
	loading->excluding = !loading->source.allow && !load->include_local;

	if ((loading->excluding || loading->settings.invert) && bw_upstreams_find(&upstreams))
		return -1;
	bw_upstreams_exempt(&upstreams, &loading->settings);
	if (loading->excluding) {
		bw_exclude_init(&loading->exclude, &upstreams, send_records, loading);
		loading->source.keep6 = bw_exclude_keeps6;
		loading->source.keep6_context = &loading->exclude;
	}
	return 0;
}

static void report(struct loading *loading)
{
	const char *list = loading->load->list;
	u64 entries = bw_counters_entries(&loading->counters);

	loading->summary.excluded = loading->exclude.ranges_excluded;
	if (loading->summary.files)
		bw_summary_print(list, &loading->summary);
	else
		bw_notice("%s: compiled: %s entries, %s exceptions", list,
			  bw_count_text(entries).text,
			  bw_count_text(loading->counters.exceptions).text);
	bw_exclude_report(&loading->exclude, list);
	if (!entries)
		bw_notice("%s: no entry is left, so it matches only what is added", list);
	bw_advise_on_list(loading->kernel, list);
}

static int run(struct loading *loading, const struct bw_load *load)
{
	if (prepare(loading, load) ||
	    bw_source_read(&loading->source, load->files, load->file_count, take_records, loading,
			   &loading->summary) ||
	    bw_exclude_finish(&loading->exclude) || begin(loading))
		return -1;
	loading->counters.entries_read = loading->summary.files ?
				       bw_summary_entries(&loading->summary) :
				       bw_counters_entries(&loading->counters);
	if ((load->guard && load->guard(load->context, &loading->counters)) ||
	    bw_commit_guarded(loading->kernel, load->force))
		return -1;
	report(loading);
	return 0;
}

int bw_load(const struct bw_load *load)
{
	struct loading loading = {};
	int result = bw_validate_list_name(load->list) ?: run(&loading, load);

	bw_kernel_close(loading.kernel);
	bw_counters_free(&loading.counters);
	return result;
}

int bw_load_set(struct bw_load *load, const char *key, const char *value)
{
	if (!strcmp(key, "force"))
		return bw_parse_switch(key, value, &load->force) ?: 1;
	if (!strcmp(key, "include-local"))
		return bw_parse_switch(key, value, &load->include_local) ?: 1;
	return bw_settings_set(&load->settings, key, value) ?:
	       bw_source_set(&load->source, key, value);
}
