// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel knows which interfaces have a program, but not which are still to get one. It also
 * tells only CAP_SYS_ADMIN whose program it is, and the service that saves does not have that. So a
 * file under /run has a line for each attachment: the interface's name, 1 for --generic or else 0,
 * and the ID of its program. An attachment whose program is on no interface is pending.
 *
 * Each interface has its own copy of the program, so the ID finds an interface that was renamed.
 * The file does not exist while there are no attachments, and the udev rule tests for that.
 */
#include <ctype.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "state/attachments.h"
#include "state/directory.h"
#include "util/atomic.h"
#include "xdp/program.h"

#define RECORD "attachments"

/**
 * bw_is_interface_name() - Whether an interface can have a name
 * @name: the name, which need not end with a zero
 * @len: its length
 */
bool bw_is_interface_name(const char *name, size_t len)
{
	for (size_t i = 0; i < len; i++) {
		if (!name[i] || name[i] == '/' || name[i] == ':' || isspace((u8)name[i]))
			return false;
	}
	return len && len < IF_NAMESIZE;
}

/**
 * bw_attachments_find() - Find the attachment of an interface
 * @set: the attachments
 * @name: the interface
 *
 * Return: the attachment, or NULL with no message.
 */
struct bw_attachment *bw_attachments_find(struct bw_attachments *set, const char *name)
{
	for (size_t i = 0; i < set->count; i++) {
		if (!strcmp(set->items[i].name, name))
			return &set->items[i];
	}
	return NULL;
}

/**
 * bw_attachments_add() - Add a pending attachment, unless the interface has an attachment
 * @set: the attachments, which stay in the order of their names
 * @name: a valid name of an interface
 * @generic: whether a new attachment asks for generic XDP
 *
 * Return: the old or new attachment, or NULL after reporting an error.
 */
struct bw_attachment *bw_attachments_add(struct bw_attachments *set, const char *name, bool generic)
{
	struct bw_attachment *at = bw_attachments_find(set, name);

	if (at)
		return at;
	if (set->count == BW_MAX_ATTACHMENTS) {
		bw_error("at most %d interfaces can be attached; detach some", BW_MAX_ATTACHMENTS);
		return NULL;
	}
	for (at = &set->items[set->count++]; at > set->items && strcmp(at[-1].name, name) > 0; at--)
		*at = at[-1];
	*at = (struct bw_attachment){ .generic = generic };
	snprintf(at->name, sizeof(at->name), "%s", name);
	return at;
}

/**
 * bw_attachments_remove() - Remove an attachment from a set
 * @set: the attachments
 * @attachment: one of them
 */
void bw_attachments_remove(struct bw_attachments *set, struct bw_attachment *attachment)
{
	memmove(attachment, attachment + 1,
		(&set->items[--set->count] - attachment) * sizeof(*attachment));
}

/**
 * bw_attachments_equal() - Whether two sets would be saved in the same way
 * @a: one set
 * @b: the other
 */
bool bw_attachments_equal(const struct bw_attachments *a, const struct bw_attachments *b)
{
	bool same = a->count == b->count;

	for (size_t i = 0; same && i < a->count; i++)
		same = !strcmp(a->items[i].name, b->items[i].name) &&
		       a->items[i].generic == b->items[i].generic;
	return same;
}

/**
 * bw_module_references() - Count the references to the module, of which each program holds one
 *
 * Return: the count, or UINT_MAX if the module is built in or cannot be removed.
 */
unsigned int bw_module_references(void)
{
	FILE *file = fopen("/sys/module/bloomwall/refcnt", "re");
	unsigned int count;

	if (!file)
		return access("/sys/module/bloomwall", F_OK) ? 0 : UINT_MAX;
	if (fscanf(file, "%u", &count) != 1)
		count = UINT_MAX;
	fclose(file);
	return count;
}

static int read_record(struct bw_attachments *set)
{
	struct bw_path path = bw_directory_path(BW_DIRECTORY_RUN, RECORD);
	FILE *file = fopen(path.text, "re");
	unsigned int generic, program;
	char name[IF_NAMESIZE];

	set->count = 0;
	if (!file)
		return errno == ENOENT ? 0 : bw_error("cannot read %s: %m", path.text);
	while (set->count < BW_MAX_ATTACHMENTS &&
	       fscanf(file, "%15s %u %u", name, &generic, &program) == 3)
		bw_attachments_add(set, name, generic)->program = program;
	fclose(file);
	return 0;
}

/* Makes set from what was recorded and what the interfaces have now. */
static int reconcile(struct bw_attachments *set, struct bw_attachments *recorded,
		     const struct bw_links *links)
{
	set->count = 0;
	for (size_t i = 0; i < links->count; i++) {
		const struct bw_link *link = &links->items[i];
		u32 program = bw_link_program(link);
		struct bw_attachment *known = NULL, *attachment;

		for (size_t j = 0; program && j < recorded->count; j++) {
			if (recorded->items[j].program == program)
				known = &recorded->items[j];
		}
		/* An interface keeps its program when it moves here from another namespace. */
		if (!known && !(program && bw_xdp_is_ours(program)))
			continue;
		attachment = bw_attachments_add(set, link->name, known && known->generic);
		if (!attachment)
			return -1;
		attachment->mode = bw_link_mode(link);
		attachment->program = program;
		if (known)
			bw_attachments_remove(recorded, known);
	}
	for (size_t i = 0; i < recorded->count; i++) {
		if (!bw_attachments_add(set, recorded->items[i].name, recorded->items[i].generic))
			return -1;
	}
	return 0;
}

/**
 * bw_attachments_get() - Get this namespace's attachments, including those that are pending
 * @set: receives them
 *
 * Return: 0, or -1 after reporting an error.
 */
int bw_attachments_get(struct bw_attachments *set)
{
	struct bw_attachments recorded;
	struct bw_links links = {};
	int result = read_record(&recorded);

	/* Without a reference there is no program, and a machine can have thousands of interfaces. */
	if (!result && bw_module_references())
		result = bw_links_get(&links);
	result = result ?: reconcile(set, &recorded, &links);
	bw_links_free(&links);
	return result;
}

/**
 * bw_attach_change_begin() - Wait for any other change, then get the attachments and interfaces
 * @change: receives them. Call bw_attach_change_end() even after a failure.
 *
 * Return: 0, or -1 after reporting an error.
 */
int bw_attach_change_begin(struct bw_attach_change *change)
{
	struct bw_path path = bw_directory_path(BW_DIRECTORY_RUN, RECORD ".lock");
	struct bw_attachments recorded;

	*change = (struct bw_attach_change){ .lock = -1 };
	if (bw_directory_create(BW_DIRECTORY_RUN))
		return -1;
	/* Only its owner may open the file, or anyone could hold the lock. */
	change->lock = open(path.text, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (change->lock < 0 || flock(change->lock, LOCK_EX))
		return bw_error("cannot lock %s: %m%s", path.text,
				errno == EACCES ? "; run this as root" : "");
	return read_record(&recorded) ?: bw_links_get(&change->links) ?:
	       reconcile(&change->set, &recorded, &change->links);
}

/**
 * bw_attach_change_write() - Record the attachments as they now are in a change
 * @change: the change
 *
 * Return: 0, or -1 after reporting an error.
 */
int bw_attach_change_write(const struct bw_attach_change *change)
{
	struct bw_path path = bw_directory_path(BW_DIRECTORY_RUN, RECORD);
	struct bw_atomic file;

	if (!change->set.count)
		return unlink(path.text) && errno != ENOENT ?
		       bw_error("cannot remove %s: %m", path.text) : 0;
	if (bw_atomic_open(&file, path.text, 0644))
		return -1;
	for (size_t i = 0; i < change->set.count; i++) {
		const struct bw_attachment *each = &change->set.items[i];

		fprintf(file.stream, "%s %d %u\n", each->name, each->generic, each->program);
	}
	return bw_atomic_commit(&file);
}

/**
 * bw_attach_change_end() - Release a change
 * @change: the change
 */
void bw_attach_change_end(struct bw_attach_change *change)
{
	bw_links_free(&change->links);
	if (change->lock >= 0)
		close(change->lock);
}
