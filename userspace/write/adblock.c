// SPDX-License-Identifier: GPL-2.0-only
#include "write/target.h"

static void adblock_begin(struct bw_writer *writer)
{
	fputs("[Adblock Plus 2.0]\n", writer->out);
}

static enum bw_fit adblock_put(struct bw_writer *writer, const struct bw_written *item)
{
	const char *text = item->text, *end = "^";

	/* These characters have a meaning in Adblock syntax, which has no way to escape them. */
	if (item->shape == BW_SHAPE_ADDRESSES || strpbrk(text, "*^|$"))
		return BW_LEFT_OUT;
	/* A URL whose host has one label, such as "com/path", would be read as a pattern. */
	if (item->shape == BW_SHAPE_URL && text[strcspn(text, ".:/")] == '/')
		return BW_LEFT_OUT;
	if (strchr(text, '?'))
		end = "|";
	else if (text[strlen(text) - 1] == '/')
		end = "";
	fprintf(writer->out, "%s%s%s%s\n", item->entry->exception ? "@@" : "",
		item->shape == BW_SHAPE_EXACT_NAME ? "|" : "||", text, end);
	return BW_EXPRESSED;
}

const struct bw_target bw_adblock_target = {
	.name = "adblock",
	.begin = adblock_begin,
	.put = adblock_put,
};
