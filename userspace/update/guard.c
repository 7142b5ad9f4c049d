// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <pthread.h>

#include "cli/json.h"
#include "core/key.h"
#include "update/guard.h"

#define ACCEPT "run \"bloomwall update --force\" for this list if that is right"

/* Nothing doubles from zero, so a family that a list lacked may arrive with a /24 or a /48. */
static const struct family {
	const char *key, *name;
	double first_allowance;
} families[] = {
	{ "ipv4_addresses", "IPv4", 0x1p8 },
	{ "ipv6_addresses", "IPv6", 0x1p80 },
};

static int set_factor(double *factor, const char *key, const char *value)
{
	char *end;

	if (!strcmp(value, "off")) {
		*factor = INFINITY;
		return 1;
	}
	*factor = strtod(value, &end);
	if (*end || !(*factor > 1))
		return bw_error("%s takes a factor above 1, or \"off\", not \"%s\"", key, value);
	return 1;
}

int bw_limits_set(struct bw_limits *limits, const char *key, const char *value)
{
	if (!strcmp(key, "shrink-limit"))
		return set_factor(&limits->shrink, key, value);
	if (!strcmp(key, "growth-limit"))
		return set_factor(&limits->growth, key, value);
	if (strcmp(key, "new-tlds"))
		return 0;
	return bw_parse_switch(key, value, &limits->new_tlds) ?: 1;
}

static void measure_source(void *measure, const struct bw_summary *summary)
{
	json_array_append_new(json_object_get(measure, "sources"),
			      bw_json_count(bw_summary_entries(summary) + summary->exceptions));
}

/* The census cannot see into an approximate list's filter. */
static void measure_filtered(void *measure, const struct bw_entry *entry)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	const struct bw_key *key = &entry->key;

	if (entry->kind != BW_KEY || !bw_key_is_tld(*key))
		return;
	pthread_mutex_lock(&lock);
	json_object_setn_new(json_object_get(measure, "tlds"), (const char *)key->bytes,
			     key->len - 1, json_true());
	pthread_mutex_unlock(&lock);
}

json_t *bw_measure_begin(struct bw_source *source)
{
	source->file_read = measure_source;
	source->filtered = measure_filtered;
	source->listener = json_pack("{s:[], s:{}}", "sources", "tlds");
	return source->listener;
}

void bw_measure_finish(json_t *measure, const struct bw_census *census)
{
	for (size_t i = 0; i < census->tld_count; i++)
		json_object_set_new(json_object_get(measure, "tlds"), census->tlds[i], json_true());
	json_object_set_new(measure, "entries", bw_json_count(census->entries_read));
	json_object_set_new(measure, "ipv4_addresses", bw_json_count(census->ipv4_addresses));
	json_object_set_new(measure, "ipv6_addresses", json_real(census->ipv6_addresses));
}

static double figure(const json_t *measure, const char *key)
{
	return json_number_value(json_object_get(measure, key));
}

static int compare_entries(double limit, double old, double new)
{
	if (isinf(limit) || !old || new * limit > old)
		return 0;
	return bw_error("its entries fell from %.0f to %.0f (shrink-limit is %g): " ACCEPT,
			old, new, limit);
}

static int compare_addresses(double limit, const struct family *family, double old, double new)
{
	if (isinf(limit) || (old ? new < old * limit : new <= family->first_allowance))
		return 0;
	return bw_error("its %s addresses grew from %.10g to %.10g (growth-limit is %g): " ACCEPT,
			family->name, old, new, limit);
}

static int compare_tlds(const json_t *old, json_t *new)
{
	const char *tld;
	json_t *present;

	json_object_foreach(new, tld, present) {
		if (!json_object_get(old, tld))
			return bw_error("it now lists the whole top-level domain *.%s: " ACCEPT, tld);
	}
	return 0;
}

/* Beside a large source, a small one could vanish without moving the total. */
static int compare_sources(const json_t *old, const json_t *new, char *const *labels)
{
	for (size_t i = 0; json_array_size(new) > 1 && i < json_array_size(new); i++) {
		if (json_number_value(json_array_get(old, i)) &&
		    !json_number_value(json_array_get(new, i)))
			return bw_error("%s now holds no entries: " ACCEPT, labels[i]);
	}
	return 0;
}

int bw_guard_compare(const struct bw_limits *limits, const json_t *old, const json_t *new,
		     char *const *labels)
{
	if (!isinf(limits->shrink) &&
	    compare_sources(json_object_get(old, "sources"), json_object_get(new, "sources"), labels))
		return -1;
	if (!limits->new_tlds &&
	    compare_tlds(json_object_get(old, "tlds"), json_object_get(new, "tlds")))
		return -1;
	for (const struct family *each = families; each < families + ARRAY_SIZE(families); each++) {
		if (compare_addresses(limits->growth, each, figure(old, each->key),
				      figure(new, each->key)))
			return -1;
	}
	return compare_entries(limits->shrink, figure(old, "entries"), figure(new, "entries"));
}
