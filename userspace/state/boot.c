// SPDX-License-Identifier: GPL-2.0-only
/*
 * The marker's first line is "failed", or else it identifies the module and the namespace. After a
 * partial restore, the line "partly" or "damaged" follows, and then the name and flags of each
 * pending list.
 */
#include <stdio.h>
#include <sys/stat.h>

#include "state/boot.h"
#include "state/directory.h"

#define MARKER "restored"
#define FAILED "failed\n"
#define PARTLY "partly\n"
#define DAMAGED "damaged\n"
#define MARKER_LINE 80

/* sysfs gives a module a new inode each time that it is loaded. */
u64 bw_module_instance(void)
{
	struct stat module = {};

	stat("/sys/module/bloomwall", &module);
	return module.st_ino;
}

/* Version 0.1.0 wrote no cookie, and its marker is still there after an upgrade. */
static bool identifies_our_lists(const char *line)
{
	u64 module, inode, cookie;
	struct stat namespace = {};
	int fields = sscanf(line, "%llu %llu %llu", &module, &inode, &cookie);

	stat("/proc/self/ns/net", &namespace);
	return fields >= 2 && module == bw_module_instance() && inode == namespace.st_ino &&
	       (fields == 2 || cookie == bw_namespace_cookie());
}

void bw_pending_add(struct bw_pending *pending, const char *name, unsigned int flags)
{
	for (size_t i = 0; i < pending->count; i++) {
		if (!strcmp(pending->lists[i].name, name)) {
			pending->lists[i].flags |= flags;
			return;
		}
	}
	if (pending->count == ARRAY_SIZE(pending->lists))
		return;
	strcpy(pending->lists[pending->count].name, name);
	pending->lists[pending->count++].flags = flags;
}

enum bw_descent bw_descent_read(struct bw_pending *pending)
{
	FILE *file = fopen(bw_directory_path(BW_DIRECTORY_RUN, MARKER).text, "re");
	char line[MARKER_LINE], name[BLOOMWALL_MAX_LIST_NAME + 1];
	enum bw_descent descent;
	unsigned int flags;

	pending->count = 0;
	pending->state_damaged = false;
	if (!file)
		return BW_NOT_RESTORED;
	if (!fgets(line, sizeof(line), file) || !strcmp(line, FAILED))
		descent = BW_RESTORE_FAILED;
	else if (!identifies_our_lists(line))
		descent = BW_NOT_RESTORED;
	else
		descent = fgets(line, sizeof(line), file) ? BW_PARTLY_RESTORED : BW_IN_STEP;
	pending->state_damaged = descent == BW_PARTLY_RESTORED && !strcmp(line, DAMAGED);
	while (descent == BW_PARTLY_RESTORED && fscanf(file, "%31s %u", name, &flags) == 2)
		bw_pending_add(pending, name, flags);
	fclose(file);
	return descent;
}

enum bw_descent bw_descent_get(void)
{
	struct bw_pending pending;

	return bw_descent_read(&pending);
}

/* It need not succeed: without a new marker, automatic saves are only more careful. */
void bw_descent_set(enum bw_descent descent, const struct bw_pending *pending)
{
	struct bw_path draft = bw_directory_path(BW_DIRECTORY_RUN, MARKER ".new");
	struct stat namespace = {};
	FILE *file;

	file = bw_directory_create(BW_DIRECTORY_RUN) ? NULL : fopen(draft.text, "we");
	if (!file)
		return;
	stat("/proc/self/ns/net", &namespace);
	if (descent == BW_RESTORE_FAILED)
		fputs(FAILED, file);
	else
		fprintf(file, "%llu %llu %llu\n", bw_module_instance(), (u64)namespace.st_ino,
			bw_namespace_cookie());
	if (pending)
		fputs(pending->state_damaged ? DAMAGED : PARTLY, file);
	for (size_t i = 0; pending && i < pending->count; i++)
		fprintf(file, "%s %u\n", pending->lists[i].name, pending->lists[i].flags);
	if (!(ferror(file) | fclose(file)))
		rename(draft.text, bw_directory_path(BW_DIRECTORY_RUN, MARKER).text);
}

/* As systemd reads it: the bare word, or the word with any value. */
bool bw_switched_off(void)
{
	FILE *file = fopen("/proc/cmdline", "re");
	bool off = false;
	char word[4096];

	if (!file)
		return false;
	while (!off && fscanf(file, "%4095s", word) == 1) {
		word[strcspn(word, "=")] = '\0';
		off = !strcmp(word, "bloomwall.off");
	}
	fclose(file);
	return off;
}
