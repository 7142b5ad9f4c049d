// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/commands.h"
#include "cmd/common/two_lists.h"
#include "core/util/record.h"
#include "extras/algebra/algebra.h"
#include "extras/algebra/prefilter.h"
#include "input/collect.h"
#include "util/util.h"

#define OPTION_APPROXIMATE 0x100

struct request {
	struct bw_binary binary;
	double rate;
	struct bw_prefilter prefilter;
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct request *request = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &request->binary;
		return 0;
	case OPTION_APPROXIMATE:
		if (!bw_parse_rate(value, &request->rate))
			argp_error(state, "--approximate takes a false positive rate between 0 and 1, such as 0.0001");
		return 0;
	}
	return ARGP_ERR_UNKNOWN;
}

static const struct argp argp = {
	.options = (const struct argp_option[]){
		{ "approximate", OPTION_APPROXIMATE, "P", 0,
		  "Use a Bloom filter of A instead of sorting names and URLs. Those of B that A covers are printed. Any other is printed with a probability of at most P. Give the list with the more general entries as A",
		  0 },
		{}
	},
	.parser = parse_option,
	.doc = "Print what both lists cover. A prefix covers its addresses, and a name covers its subdomains and URLs.\vExamples:\n"
	       "  bloomwall intersect firehol_level1.netset visitors.txt\n"
	       "  bloomwall intersect --memory 256M urls-a.txt urls-b.txt\n"
	       "  zcat crawl.gz | bloomwall intersect --approximate 1e-6 phishing.txt -",
	.children = (const struct argp_child[]){ { .argp = &bw_binary_argp }, {} },
};

static int intersect(struct bw_binary *binary)
{
	return bw_binary_read(binary) ?: bw_set_intersect(binary->a, binary->b, binary->result);
}

static int take_from_a(void *context, const struct bw_entry *entry)
{
	struct request *request = context;

	if (bw_section_of(entry) == BLOOMWALL_SECTION_KEYS)
		return bw_prefilter_add(&request->prefilter, entry->key);
	return bw_set_add(request->binary.a, entry);
}

static int take_from_b(void *context, const struct bw_entry *entry)
{
	struct request *request = context;

	if (bw_section_of(entry) == BLOOMWALL_SECTION_KEYS)
		return bw_prefilter_pass(&request->prefilter, entry->key, request->binary.result);
	return bw_set_add(request->binary.b, entry);
}

/* Addresses and exceptions still go into the two sets, and stay exact. */
static int intersect_approximately(struct bw_binary *binary)
{
	struct request *request = container_of(binary, struct request, binary);
	int error = bw_input_list(binary->paths[0], &binary->read, take_from_a, request,
				  &binary->summaries[0]) ?:
		    bw_prefilter_finish(&request->prefilter, request->rate) ?:
		    bw_input_list(binary->paths[1], &binary->read, take_from_b, request,
				  &binary->summaries[1]);

	bw_prefilter_release(&request->prefilter);
	return error ?: bw_set_intersect(binary->a, binary->b, binary->result);
}

int bw_cmd_intersect(int argc, char **argv)
{
	struct request request = {};

	bw_parse_args(&argp, argc, argv, &request);
	return bw_binary_run(&request.binary, request.rate ? intersect_approximately : intersect);
}
