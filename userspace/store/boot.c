// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <sys/stat.h>

#include "store/boot.h"
#include "store/state.h"

#define MARKER BW_RUN_DIRECTORY "/restored"
#define FAILED "failed\n"
#define MARKER_MAX 64

/* sysfs gives a module a new inode each time that it is loaded. */
static void identify_lists(char text[MARKER_MAX])
{
	struct stat module = {}, namespace = {};

	stat("/sys/module/bloomwall", &module);
	stat("/proc/self/ns/net", &namespace);
	snprintf(text, MARKER_MAX, "%llu %llu\n", (u64)module.st_ino, (u64)namespace.st_ino);
}

enum bw_descent bw_descent_get(void)
{
	char marker[MARKER_MAX], ours[MARKER_MAX];
	FILE *file = fopen(MARKER, "re");
	bool has_line;

	if (!file)
		return BW_NOT_RESTORED;
	has_line = fgets(marker, sizeof(marker), file);
	fclose(file);
	if (!has_line || !strcmp(marker, FAILED))
		return BW_RESTORE_FAILED;
	identify_lists(ours);
	return strcmp(marker, ours) ? BW_NOT_RESTORED : BW_IN_STEP;
}

/* It need not succeed: without a marker, automatic saves are only more careful. */
void bw_descent_set(enum bw_descent descent)
{
	char marker[MARKER_MAX] = FAILED;
	FILE *file;

	if (descent == BW_IN_STEP)
		identify_lists(marker);
	mkdir(BW_RUN_DIRECTORY, 0755);
	file = fopen(MARKER, "we");
	if (file) {
		fputs(marker, file);
		fclose(file);
	}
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
