// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "cli/json.h"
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
	limits->new_tlds = !strcmp(value, "yes");
	if (!limits->new_tlds && strcmp(value, "no"))
		return bw_error("%s takes yes or no, not \"%s\"", key, value);
	return 1;
}

json_t *bw_guard_measure(const struct bw_census *census)
{
	json_t *tlds = json_object();

	for (size_t i = 0; i < census->tld_count; i++)
		json_object_set_new(tlds, census->tlds[i], json_true());
	return json_pack("{s:o, s:o, s:f, s:o}", "entries", bw_json_count(census->entries_read),
			 "ipv4_addresses", bw_json_count(census->ipv4_addresses),
			 "ipv6_addresses", census->ipv6_addresses, "tlds", tlds);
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

int bw_guard_compare(const struct bw_limits *limits, const json_t *old, const json_t *new)
{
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
