// SPDX-License-Identifier: GPL-2.0-only
#include "core/set/approx.h"
#include "core/set/content.h"
#include "core/set/ipv4_set.h"
#include "core/set/ipv6_set.h"
#include "core/set/key_set.h"
#include "core/util/counts.h"
#include "core/util/key.h"
#include "core/util/mem.h"
#include "core/util/record.h"

/* At most one of the three builders is open: that of the section being read. */
struct bw_content_builder {
	struct bw_content content;
	unsigned int section;
	struct bw_ipv4_builder *ipv4;
	struct bw_ipv6_builder *ipv6;
	struct bw_keys_builder *keys;
};

static int invalid(const char **why, const char *message)
{
	*why = message;
	return -EINVAL;
}

/**
 * bw_content_begin() - start to build the content of a list
 *
 * Return: a builder, or NULL if there is no memory.
 */
struct bw_content_builder *bw_content_begin(void)
{
	return bw_alloc(sizeof(struct bw_content_builder));
}

/**
 * bw_content_destroy() - free the sets and the filter of a list
 * @content: the content; the structure itself is not freed
 */
void bw_content_destroy(struct bw_content *content)
{
	int i;

	for (i = 0; i < 2; i++) {
		bw_ipv4_free(content->ipv4[i]);
		bw_ipv6_free(content->ipv6[i]);
		bw_keys_free(content->keys[i]);
	}
	bw_approx_free(content->approx);
}

/**
 * bw_content_abort() - free a builder and all that it has built
 * @builder: the builder, or NULL
 */
void bw_content_abort(struct bw_content_builder *builder)
{
	if (!builder)
		return;
	bw_ipv4_abort(builder->ipv4);
	bw_ipv6_abort(builder->ipv6);
	bw_keys_abort(builder->keys);
	bw_content_destroy(&builder->content);
	bw_free(builder, sizeof(*builder));
}

static int close_section(struct bw_content_builder *builder)
{
	struct bw_content *content = &builder->content;
	bool except = builder->section >= BW_KINDS;

	if (builder->ipv4) {
		content->ipv4[except] = bw_ipv4_finish(builder->ipv4);
		builder->ipv4 = NULL;
		if (!content->ipv4[except])
			return -ENOMEM;
		content->bytes += bw_ipv4_bytes(content->ipv4[except]);
	} else if (builder->ipv6) {
		content->ipv6[except] = bw_ipv6_finish(builder->ipv6);
		builder->ipv6 = NULL;
		if (!content->ipv6[except])
			return -ENOMEM;
		content->bytes += bw_ipv6_bytes(content->ipv6[except]);
	} else if (builder->keys) {
		content->keys[except] = bw_keys_finish(builder->keys);
		builder->keys = NULL;
		if (!content->keys[except])
			return -ENOMEM;
		content->bytes += bw_keys_bytes(content->keys[except]);
	}
	return 0;
}

static int add_entry(struct bw_content_builder *builder, const struct bw_entry *entry)
{
	if (entry->kind == BW_IPV4) {
		builder->ipv4 = builder->ipv4 ?: bw_ipv4_begin();
		return builder->ipv4 ? bw_ipv4_add(builder->ipv4, &entry->v4) : -ENOMEM;
	}
	if (entry->kind == BW_IPV6) {
		builder->ipv6 = builder->ipv6 ?: bw_ipv6_begin();
		return builder->ipv6 ? bw_ipv6_add(builder->ipv6, &entry->v6) : -ENOMEM;
	}
	if (entry->exception && bw_key_is_url(entry->key))
		builder->content.excepts_urls = true;
	builder->keys = builder->keys ?: bw_keys_begin();
	return builder->keys ? bw_keys_add(builder->keys, entry->key) : -ENOMEM;
}

static int feed_entries(struct bw_content_builder *builder, const u8 *records, size_t len,
			const char **why)
{
	struct bw_entry entry;
	int size, err;

	for (; len; records += size, len -= size) {
		size = bw_record_read(builder->section, records, len, &entry);
		if (size < 0)
			return invalid(why, "an entry is truncated or malformed");
		err = add_entry(builder, &entry);
		if (err)
			return err == -EINVAL ? invalid(why, "entries overlap or are out of order") :
						err;
		bw_counts_add(&builder->content.counts, &entry, 1);
	}
	return 0;
}

static int feed_filter(struct bw_content *content, const u8 *header, size_t len, const char **why)
{
	if (content->approx)
		return invalid(why, "the list has more than one filter");
	if (content->keys[0])
		return invalid(why, "the list has both a filter and exact names");
	return bw_approx_begin(header, len, &content->approx, why);
}

static int feed_bits(struct bw_content *content, const u8 *bits, size_t len, const char **why)
{
	int err = content->approx ? bw_approx_feed(content->approx, bits, len) : -EINVAL;

	return err == -EINVAL ? invalid(why, "the filter's bits do not fit its header") : err;
}

/**
 * bw_content_feed() - add records to the content
 * @builder: the builder
 * @section: an enum bloomwall_section, not lower than in the previous call
 * @records: whole records of that section, which are not trusted
 * @len: their length in bytes
 * @why: receives an error message
 *
 * After an error, the caller must call bw_content_abort().
 *
 * Return: 0, -ENOMEM, or -EINVAL with a message in @why.
 */
int bw_content_feed(struct bw_content_builder *builder, unsigned int section, const u8 *records,
		    size_t len, const char **why)
{
	if (section >= __BLOOMWALL_SECTION_COUNT)
		return invalid(why, "the list has a section that this version does not know");
	if (section < builder->section)
		return invalid(why, "the list's sections are out of order");
	if (section > builder->section && close_section(builder))
		return -ENOMEM;
	builder->section = section;

	if (section == BLOOMWALL_SECTION_FILTER)
		return feed_filter(&builder->content, records, len, why);
	if (section == BLOOMWALL_SECTION_FILTER_BITS)
		return feed_bits(&builder->content, records, len, why);
	return feed_entries(builder, records, len, why);
}

/**
 * bw_content_finish() - complete the content
 * @builder: the builder, which is freed even after an error
 * @content: receives the content
 * @why: receives an error message
 *
 * Return: 0, -ENOMEM, or -EINVAL with a message in @why.
 */
int bw_content_finish(struct bw_content_builder *builder, struct bw_content *content,
		      const char **why)
{
	struct bw_approx *approx = builder->content.approx;
	int err = close_section(builder);

	if (!err && approx && !bw_approx_complete(approx))
		err = invalid(why, "the filter's bits are truncated");
	if (err) {
		bw_content_abort(builder);
		return err;
	}
	*content = builder->content;
	if (approx) {
		bw_approx_counts(approx, &content->counts);
		content->bytes += bw_approx_bytes(approx);
	}
	bw_free(builder, sizeof(*builder));
	return 0;
}
