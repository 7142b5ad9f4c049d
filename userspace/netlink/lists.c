// SPDX-License-Identifier: GPL-2.0-only
#include "netlink/lists.h"
#include "netlink/netlink.h"
#include "util/util.h"

#define copy_array(attribute, array)							\
	((array)->count = bw_attribute_copy(attribute, (array)->items,			\
					    sizeof((array)->items)) / sizeof(*(array)->items))

static void read_settings(const struct nlattr *const *of, struct bw_list_settings *settings)
{
	settings->named = BW_SET_ALL;
	settings->action = bw_attribute_number(of[BLOOMWALL_A_ACTION]);
	settings->mark = bw_attribute_number(of[BLOOMWALL_A_MARK]);
	settings->mark_mask = bw_attribute_number(of[BLOOMWALL_A_MARK_MASK]);
	settings->side = bw_attribute_number(of[BLOOMWALL_A_SIDE]);
	settings->invert = bw_attribute_number(of[BLOOMWALL_A_INVERT]);
	settings->pause = bw_attribute_number(of[BLOOMWALL_A_PAUSE]);
	copy_array(of[BLOOMWALL_A_INTERFACES], &settings->interfaces);
	copy_array(of[BLOOMWALL_A_PORTS], &settings->ports);
	copy_array(of[BLOOMWALL_A_CLIENTS], &settings->clients);
	copy_array(of[BLOOMWALL_A_EXCEPT_CLIENTS], &settings->except_clients);
	copy_array(of[BLOOMWALL_A_SPARED], &settings->exempt);
}

static int read_list(const struct nlattr *const *of, struct bw_list_info *list)
{
	bw_attribute_copy(of[BLOOMWALL_A_NAME], list->name, sizeof(list->name) - 1);
	read_settings(of, &list->settings);
	list->loaded_at = bw_attribute_number(of[BLOOMWALL_A_LOADED_AT]);
	list->content_id = bw_attribute_number(of[BLOOMWALL_A_CONTENT_ID]);
	list->memory = bw_attribute_number(of[BLOOMWALL_A_MEMORY]);
	list->packets = bw_attribute_number(of[BLOOMWALL_A_PACKETS]);
	list->bytes = bw_attribute_number(of[BLOOMWALL_A_BYTES]);
	bw_attribute_copy(of[BLOOMWALL_A_LOADED], &list->loaded, sizeof(list->loaded));
	bw_attribute_copy(of[BLOOMWALL_A_ADDED], &list->added, sizeof(list->added));
	bw_attribute_copy(of[BLOOMWALL_A_FILTER_FILL], &list->fill, sizeof(list->fill));
	if (!of[BLOOMWALL_A_FILTER])
		return 0;

	list->filter_len = mnl_attr_get_payload_len(of[BLOOMWALL_A_FILTER]);
	list->filter = malloc(list->filter_len);
	if (!list->filter)
		return bw_error("out of memory");
	bw_attribute_copy(of[BLOOMWALL_A_FILTER], list->filter, list->filter_len);
	return 0;
}

static int read_counters(const struct nlmsghdr *reply, struct bw_lists *lists)
{
	const struct nlattr *nest;
	struct bw_attributes inner;

	/* No attribute is smaller than its header. */
	lists->counters = calloc(reply->nlmsg_len / MNL_ATTR_HDRLEN, sizeof(*lists->counters));
	if (!lists->counters)
		return bw_error("out of memory");
	mnl_attr_for_each(nest, reply, GENL_HDRLEN) {
		struct bw_counter *counter = &lists->counters[lists->counter_count];

		if (mnl_attr_get_type(nest) != BLOOMWALL_A_COUNTER)
			continue;
		bw_attributes_in(nest, &inner);
		bw_attribute_copy(inner.of[BLOOMWALL_A_NAME], counter->name,
				  sizeof(counter->name) - 1);
		counter->packets = bw_attribute_number(inner.of[BLOOMWALL_A_PACKETS]);
		lists->counter_count++;
	}
	return 0;
}

static int take_list(void *context, const struct nlmsghdr *reply)
{
	struct bw_lists *lists = context;
	struct bw_attributes attributes;
	const struct nlattr *const *of = attributes.of;

	bw_attributes_of(reply, &attributes);
	if (lists->count == BLOOMWALL_MAX_LISTS)
		return bw_error("the module holds more lists than this tool knows of: upgrade the tool");
	if (lists->counters)
		return read_list(of, &lists->items[lists->count++]);

	lists->memory = bw_attribute_number(of[BLOOMWALL_A_MEMORY]);
	bw_attribute_copy(of[BLOOMWALL_A_FILTER_FILL], &lists->fill, sizeof(lists->fill));
	return read_counters(reply, lists);
}

int bw_lists_get(struct bw_kernel *kernel, const char *name, struct bw_lists *lists)
{
	*lists = (struct bw_lists){};
	if (name && bw_validate_list_name(name))
		return -1;
	/* Pages that no list fills are never touched. */
	lists->items = calloc(name ? 1 : BLOOMWALL_MAX_LISTS, sizeof(*lists->items));
	if (!lists->items)
		return bw_error("out of memory");
	bw_start_request(kernel, BLOOMWALL_CMD_GET, NLM_F_DUMP, name);
	if (!bw_exchange(kernel, take_list, lists))
		return 0;
	bw_lists_free(lists);
	return -1;
}

int bw_lists_fetch(const char *name, struct bw_lists *lists)
{
	struct bw_kernel *kernel = bw_kernel_open();
	int result = kernel ? bw_lists_get(kernel, name, lists) : -1;

	bw_kernel_close(kernel);
	return result;
}

int bw_list_require(struct bw_kernel *kernel, const char *name)
{
	struct bw_lists lists;
	int result = bw_lists_get(kernel, name, &lists);

	bw_lists_free(&lists);
	return result;
}

void bw_lists_free(struct bw_lists *lists)
{
	for (size_t i = 0; i < lists->count; i++)
		free(lists->items[i].filter);
	free(lists->items);
	free(lists->counters);
	*lists = (struct bw_lists){};
}

const struct bw_list_info *bw_lists_find(const struct bw_lists *lists, const char *name)
{
	for (size_t i = 0; i < lists->count; i++) {
		if (!strcmp(lists->items[i].name, name))
			return &lists->items[i];
	}
	return NULL;
}

struct dump {
	bw_records_fn *each_loaded;
	bw_added_fn *each_added;
	void *context;
	u64 *content_id;
};

static int hand_over_added(const struct dump *dump, const u8 *records, size_t len)
{
	int result = 0;

	while (len && !result) {
		struct bw_entry entry;
		u64 milliseconds;
		int size = bw_added_read(records, len, &entry, &milliseconds);

		if (size < 0)
			return bw_error("the module sent an entry that this tool cannot read: upgrade the tool");
		result = dump->each_added(dump->context, &entry, milliseconds);
		records += size;
		len -= size;
	}
	return result;
}

static int take_records(void *context, const struct nlmsghdr *reply)
{
	const struct dump *dump = context;
	struct bw_attributes attributes;
	const struct nlattr *records;

	bw_attributes_of(reply, &attributes);
	if (dump->content_id && attributes.of[BLOOMWALL_A_CONTENT_ID])
		*dump->content_id = bw_attribute_number(attributes.of[BLOOMWALL_A_CONTENT_ID]);
	records = attributes.of[BLOOMWALL_A_RECORDS];
	if (!records || !mnl_attr_get_payload_len(records))
		return 0;
	if (dump->each_added)
		return hand_over_added(dump, mnl_attr_get_payload(records),
				       mnl_attr_get_payload_len(records));
	return dump->each_loaded(dump->context,
				 bw_attribute_number(attributes.of[BLOOMWALL_A_SECTION]),
				 mnl_attr_get_payload(records), mnl_attr_get_payload_len(records));
}

static int run_dump(struct bw_kernel *kernel, u8 command, const char *name, struct dump *dump)
{
	if (bw_validate_list_name(name))
		return -1;
	bw_start_request(kernel, command, NLM_F_DUMP, name);
	return bw_exchange(kernel, take_records, dump) < 0 ? -1 : 0;
}

int bw_dump_loaded(struct bw_kernel *kernel, const char *name, u64 *content_id,
		   bw_records_fn *each, void *context)
{
	struct dump dump = { .each_loaded = each, .context = context, .content_id = content_id };

	return run_dump(kernel, BLOOMWALL_CMD_DUMP, name, &dump);
}

int bw_dump_added(struct bw_kernel *kernel, const char *name, bw_added_fn *each, void *context)
{
	struct dump dump = { .each_added = each, .context = context };

	return run_dump(kernel, BLOOMWALL_CMD_DUMP_ADDED, name, &dump);
}
