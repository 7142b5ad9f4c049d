// SPDX-License-Identifier: GPL-2.0-only
#include <float.h>
#include <math.h>

#include "bloom/sizing.h"
#include "cmd/commands.h"
#include "util/json.h"

#define OPTION_MEMORY 0x100
/* The limit of jansson's integers. */
#define MOST_BITS 0x1p63L

struct question {
	u64 keys, memory;
	double rate;
	bool json;
};

/*
 * The filter that --approximate builds for these keys and this rate. It has no blocks if none can
 * be built.
 */
struct plan {
	u64 keys;
	double rate;
	struct bw_geometry geometry;
};

struct answer {
	u64 keys, bits, hashes;
	double rate, true_rate;
	struct plan allocated;
	struct plan fitting;	/* the best filter that --approximate builds within --memory */
};

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct question *question = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &question->json;
		return 0;
	case 'n':
		if (!bw_parse_count(text, &question->keys) || !question->keys)
			argp_error(state, "-n takes a whole number above 0, such as 1e10 or 10G");
		return 0;
	case 'p':
		if (!bw_parse_rate(text, &question->rate))
			argp_error(state, "-p takes a rate between 0 and 1, such as 0.0001 or 1e-4");
		return 0;
	case OPTION_MEMORY:
		if (!bw_parse_size(text, &question->memory) || !question->memory ||
		    question->memory >= MOST_BITS / 8)
			argp_error(state, "--memory takes a size such as 512M or 16GiB, below 1024P");
		return 0;
	case ARGP_KEY_END:
		if (!!question->keys + !!question->rate + !!question->memory != 2)
			argp_error(state, "give two of -n, -p and --memory");
		return 0;
	}
	return ARGP_ERR_UNKNOWN;
}

static const struct argp argp = {
	.options = (const struct argp_option[]){
		{ "capacity", 'n', "N", 0,
		  "The number of entries, such as 1000000, 1e10 or 10G", 0 },
		{ "rate", 'p', "P", 0, "The false positive rate per lookup", 0 },
		{ "memory", OPTION_MEMORY, "SIZE", 0,
		  "The size of the filter. Give it instead of -n or -p, and the missing value is calculated",
		  0 },
		{}
	},
	.parser = parse_option,
	.children = (const struct argp_child[]){ { .argp = &bw_json_argp }, {} },
	.doc = "Calculate the size of a standard (textbook) Bloom filter, and of the filter that --approximate P really allocates.\vExamples:\n"
	       "  bloomwall size -n 1e10 -p 0.0001      # the memory for ten billion URLs\n"
	       "  bloomwall size --memory 4G -p 1e-6    # how many entries fit\n"
	       "  bloomwall size --memory 4G -n 1G      # the false positive rate",
};

static struct plan plan(u64 keys, double rate)
{
	struct plan plan = { .keys = keys, .rate = rate };

	bw_filter_plan(keys, rate, &plan.geometry);
	return plan;
}

static bool fits(struct plan plan, u64 memory)
{
	return plan.geometry.blocks && bw_filter_bytes(&plan.geometry) <= memory;
}

static struct plan most_keys(u64 too_many, double rate, u64 memory)
{
	struct plan best = {};

	while (best.keys + 1 < too_many) {
		struct plan next = plan(best.keys + (too_many - best.keys) / 2, rate);

		if (fits(next, memory))
			best = next;
		else
			too_many = next.keys;
	}
	return best;
}

/*
 * Searches only rates with two significant digits (0.99, 0.98...), so that the printed rate can be
 * typed as an option.
 */
static struct plan lowest_rate(u64 keys, u64 memory)
{
	int fitting = -1, too_low = 90 * 20;
	struct plan best = {};

	while (fitting + 1 < too_low) {
		int step = (fitting + too_low) / 2;
		struct plan next = plan(keys, (99 - step % 90) / pow(10, 2 + step / 90));

		if (fits(next, memory)) {
			best = next;
			fitting = step;
		} else {
			too_low = step;
		}
	}
	return best;
}

static int solve_for_keys(const struct question *question, struct answer *answer)
{
	long double keys = floorl(question->memory * 8 / bw_textbook_bits(1, question->rate));

	if (keys < 1 || keys >= MOST_BITS)
		return bw_error("at a rate of %g, %s holds %s; change -p or --memory",
				question->rate, bw_size_text(question->memory).text,
				keys < 1 ? "not even one entry" : "more entries than can be counted");
	answer->keys = keys;
	answer->fitting = most_keys(answer->keys + 1, question->rate, question->memory);
	return 0;
}

static int solve_for_rate(const struct question *question, struct answer *answer)
{
	answer->bits = question->memory * 8;
	answer->rate = expl(-M_LN2l * M_LN2l * answer->bits / question->keys);
	if (answer->rate < DBL_MIN || answer->rate >= 1)
		return bw_error("%s is far too %s memory for %s entries: the rate rounds to %.0f; change -n or --memory",
				bw_size_text(question->memory).text,
				answer->rate < 1 ? "much" : "little",
				bw_count_text(question->keys).text, answer->rate);
	answer->fitting = lowest_rate(question->keys, question->memory);
	return 0;
}

static int solve(const struct question *question, struct answer *answer)
{
	long double bits;

	*answer = (struct answer){ .keys = question->keys, .rate = question->rate };
	if ((!answer->keys && solve_for_keys(question, answer)) ||
	    (!answer->rate && solve_for_rate(question, answer)))
		return -1;
	bits = answer->bits ?: ceill(bw_textbook_bits(answer->keys, answer->rate));
	if (bits >= MOST_BITS)
		return bw_error("that filter would have more than 2^63 bits: lower -n, or raise -p");
	answer->bits = bits;
	answer->hashes = ceill(bits / answer->keys * M_LN2l);
	answer->true_rate = powl(-expm1l(-(long double)answer->hashes * answer->keys / bits),
				 answer->hashes);
	answer->allocated = plan(answer->keys, answer->rate);
	return 0;
}

static json_t *plan_json(const struct plan *plan)
{
	const struct bw_geometry *geometry = &plan->geometry;
	json_int_t bytes = bw_filter_bytes(geometry);

	if (!bytes)
		return json_null();
	return json_pack("{so sf sI si sf sI}", "n", bw_json_count(plan->keys), "p", plan->rate,
			 "bytes", bytes, "hashes", bw_filter_hashes(geometry),
			 "expected_p", bw_filter_rate(geometry, plan->keys),
			 "reload_bytes", 2 * bytes);
}

static int print_json(const struct question *question, const struct answer *answer)
{
	return bw_json_print(json_pack("{so sf sI sI sf sI so so*}",
				       "n", bw_json_count(answer->keys), "p", answer->rate,
				       "bits", (json_int_t)answer->bits,
				       "hashes", (json_int_t)answer->hashes,
				       "true_p", answer->true_rate,
				       "bytes", (json_int_t)DIV_ROUND_UP(answer->bits, 8),
				       "allocated", plan_json(&answer->allocated),
				       "fits", question->memory ? plan_json(&answer->fitting) : NULL));
}

static void print_filter(u64 keys, u64 bits, u64 hashes, double rate)
{
	u64 bytes = DIV_ROUND_UP(bits, 8);

	printf("  bits       %s (%.2f per entry)\n", bw_count_text(bits).text, (double)bits / keys);
	printf("  memory     %s (%s bytes)\n", bw_size_text(bytes).text, bw_count_text(bytes).text);
	printf("  hashes     %llu\n", hashes);
	printf("  true rate  %.3e\n", rate);
}

static void print_plan(const char *title, const struct plan *plan)
{
	const struct bw_geometry *geometry = &plan->geometry;
	u64 bytes = bw_filter_bytes(geometry);

	if (!bytes) {
		printf("\n%s: --approximate can build no such filter\n", title);
		return;
	}
	printf("\n%s: --approximate %g -n %llu\n", title, plan->rate, plan->keys);
	print_filter(plan->keys, bytes * 8, bw_filter_hashes(geometry),
		     bw_filter_rate(geometry, plan->keys));
	printf("  a reload   %s, for the old and the new\n", bw_size_text(2 * bytes).text);
}

static void print_text(const struct question *question, const struct answer *answer)
{
	printf("Textbook: %s entries at a rate of %g\n", bw_count_text(answer->keys).text,
	       answer->rate);
	print_filter(answer->keys, answer->bits, answer->hashes, answer->true_rate);
	print_plan("Allocated", &answer->allocated);
	if (question->memory)
		print_plan("Within that memory", &answer->fitting);
}

int bw_cmd_size(int argc, char **argv)
{
	struct question question = {};
	struct answer answer;

	if (bw_parse_args(&argp, argc, argv, &question) < argc) {
		bw_error("size takes only options, as in \"bloomwall size -n 1e10 -p 0.0001\"");
		return BW_EXIT_ERROR;
	}
	if (solve(&question, &answer))
		return BW_EXIT_ERROR;
	if (question.json)
		return print_json(&question, &answer) ? BW_EXIT_ERROR : 0;
	print_text(&question, &answer);
	return 0;
}
