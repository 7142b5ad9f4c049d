// SPDX-License-Identifier: GPL-2.0-only
/* The LIST block. One description of its fields serves to write them and to read them. */
#include "state/saved.h"

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-"

struct cursor {
	u8 *at, *end;
	bool writing, overrun;
};

static void bytes(struct cursor *cursor, void *field, size_t size)
{
	if (size > (size_t)(cursor->end - cursor->at)) {
		cursor->overrun = true;
		return;
	}
	if (cursor->writing)
		memcpy(cursor->at, field, size);
	else
		memcpy(field, cursor->at, size);
	cursor->at += size;
}

/* Returns the value that was written or read. */
static u64 number(struct cursor *cursor, u64 value, size_t size)
{
	u8 field[8];

	put_unaligned_le64(cursor->writing ? value : 0, field);
	bytes(cursor, field, size);
	return get_unaligned_le64(field);
}

static unsigned int count(struct cursor *cursor, unsigned int value)
{
	value = number(cursor, value, 2);
	cursor->overrun |= value > BLOOMWALL_MAX_SETTINGS;
	return cursor->overrun ? 0 : value;
}

static void prefixes(struct cursor *cursor, struct bw_prefixes *array)
{
	array->count = count(cursor, array->count);
	bytes(cursor, array->items, array->count * sizeof(*array->items));
}

static void fields(struct cursor *cursor, struct bw_saved_list *list)
{
	struct bw_list_settings *settings = &list->settings;

	settings->pause = number(cursor, settings->pause, 8);
	list->loaded_at = number(cursor, list->loaded_at, 8);
	list->content_id = number(cursor, list->content_id, 8);
	bytes(cursor, list->name, sizeof(list->name));
	settings->mark = number(cursor, settings->mark, 4);
	settings->mark_mask = number(cursor, settings->mark_mask, 4);
	settings->action = number(cursor, settings->action, 1);
	settings->side = number(cursor, settings->side, 1);
	settings->invert = number(cursor, settings->invert, 1);

	settings->interfaces.count = count(cursor, settings->interfaces.count);
	bytes(cursor, settings->interfaces.items,
	      settings->interfaces.count * sizeof(struct bloomwall_interface));
	settings->ports.count = count(cursor, settings->ports.count);
	for (unsigned int i = 0; i < settings->ports.count; i++) {
		struct bloomwall_ports *ports = &settings->ports.items[i];

		ports->protocol = number(cursor, ports->protocol, 2);
		ports->first = number(cursor, ports->first, 2);
		ports->last = number(cursor, ports->last, 2);
	}
	prefixes(cursor, &settings->clients);
	prefixes(cursor, &settings->except_clients);
	prefixes(cursor, &settings->exempt);
}

u32 bw_saved_list_encode(const struct bw_saved_list *list, u8 payload[BW_BLOCK_ROOM])
{
	struct cursor cursor = { .at = payload, .end = payload + BW_BLOCK_ROOM, .writing = true };
	struct bw_saved_list copy = *list;

	fields(&cursor, &copy);
	return cursor.at - payload;
}

/* The name becomes part of a path. The settings are for the kernel to judge. */
bool bw_saved_list_decode(struct bw_saved_list *list, const u8 *payload, u32 len)
{
	struct cursor cursor = { .at = (u8 *)payload, .end = (u8 *)payload + len };

	fields(&cursor, list);
	list->settings.named = BW_SET_ALL;
	return !cursor.overrun && cursor.at == cursor.end && list->name[0] &&
	       !list->name[BLOOMWALL_MAX_LIST_NAME] &&
	       !list->name[strspn(list->name, NAME_CHARACTERS)];
}
