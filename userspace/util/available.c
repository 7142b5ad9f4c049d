// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>
#include <linux/magic.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "util/available.h"

/*
 * The memory that is left for other processes. The module leaves more than this, so the tool still
 * works after the module has taken all that it may.
 */
#define RESERVE_SHARE 32
#define RESERVE_MIN (2ULL << 20)
#define RESERVE_MAX (256ULL << 20)

/* How much may be claimed before the first check of the system, and at most between two checks. */
#define FIRST_CREDIT (1ULL << 20)
#define CREDIT_MAX (64ULL << 20)

/* The files of a memory controller, and the keys of its memory.stat that can be reclaimed. */
struct controller {
	const char *filesystem;
	const char *limits[2];
	const char *usage;
	const char *reclaimable[3];
};

static const struct controller v1 = {
	"cgroup", { "memory.limit_in_bytes" }, "memory.usage_in_bytes",
	{ "total_inactive_file ", "total_active_file " },
};

/* Past memory.high, a process whose memory cannot be reclaimed is slowed almost to a stop. */
static const struct controller v2 = {
	"cgroup2", { "memory.max", "memory.high" }, "memory.current",
	{ "inactive_file ", "active_file ", "slab_reclaimable " },
};

/* This process's memory cgroup, which is looked for once. */
static struct {
	const struct controller *controller;	/* NULL if none is mounted */
	char directory[PATH_MAX];
	size_t mount_len;			/* of the part that is the mount point */
} cgroup;

/* Reads the number after @key on the first line that starts with it. "max" gives @otherwise. */
static u64 read_number(const char *directory, const char *name, const char *key, u64 otherwise)
{
	char path[PATH_MAX + 32], line[128];
	unsigned long long number = otherwise;
	FILE *file;

	snprintf(path, sizeof(path), "%s/%s", directory, name);
	file = fopen(path, "re");
	if (!file)
		return otherwise;
	while (fgets(line, sizeof(line), file)) {
		if (strncmp(line, key, strlen(key)))
			continue;
		if (sscanf(line + strlen(key), "%llu", &number) != 1)
			number = otherwise;
		break;
	}
	fclose(file);
	return number;
}

static bool lists_memory(char *words)
{
	while (words)
		if (!strcmp(strsep(&words, ",\n"), "memory"))
			return true;
	return false;
}

/*
 * Each line is ID:CONTROLLERS:PATH. If both versions are in use, the memory controller of version 1
 * is the one that applies.
 */
static const struct controller *find_membership(char path[PATH_MAX])
{
	FILE *file = fopen("/proc/self/cgroup", "re");
	const struct controller *found = NULL;
	char line[PATH_MAX];

	if (!file)
		return NULL;
	while (found != &v1 && fgets(line, sizeof(line), file)) {
		char *rest = line, *controllers;

		strsep(&rest, ":");
		controllers = strsep(&rest, ":");
		if (!rest || (*controllers && !lists_memory(controllers)))
			continue;
		found = *controllers ? &v1 : &v2;
		strcpy(path, strsep(&rest, "\n"));
	}
	fclose(file);
	return found;
}

/* A line of mountinfo. In a container, the mount's root is the container's own cgroup. */
static bool parse_mount(char *line, const struct controller *controller, const char *path)
{
	char *fields[5], *rest = strstr(line, " - ");
	size_t root_len;

	if (!rest)
		return false;
	rest += strlen(" - ");
	if (strcmp(strsep(&rest, " "), controller->filesystem) || !strsep(&rest, " ") ||
	    (controller == &v1 && !lists_memory(rest)))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		fields[i] = strsep(&line, " ") ?: "";
	root_len = strcmp(fields[3], "/") ? strlen(fields[3]) : 0;
	if (strncmp(path, fields[3], root_len) || (path[root_len] && path[root_len] != '/'))
		return false;
	cgroup.mount_len = strlen(fields[4]);
	return snprintf(cgroup.directory, PATH_MAX, "%s%s", fields[4], path + root_len) < PATH_MAX;
}

static void find_cgroup(void)
{
	char path[PATH_MAX], *line = NULL;
	const struct controller *controller = find_membership(path);
	FILE *file = controller ? fopen("/proc/self/mountinfo", "re") : NULL;
	size_t size;

	if (!file)
		return;
	while (!cgroup.controller && getline(&line, &size, file) > 0)
		if (parse_mount(line, controller, path))
			cgroup.controller = controller;
	free(line);
	fclose(file);
}

static u64 left_of(u64 limit, u64 used)
{
	used += min_t(u64, max_t(u64, limit / RESERVE_SHARE, RESERVE_MIN), RESERVE_MAX);
	return limit > used ? limit - used : 0;
}

static u64 left_in_cgroup(const char *directory, u64 machine_total)
{
	const struct controller *files = cgroup.controller;
	u64 limit = U64_MAX, used;

	for (size_t i = 0; i < ARRAY_SIZE(files->limits) && files->limits[i]; i++)
		limit = min(limit, read_number(directory, files->limits[i], "", U64_MAX));
	/* Version 1 also tells the limit of ancestors that a container cannot see. */
	if (files == &v1)
		limit = min(limit, read_number(directory, "memory.stat", "hierarchical_memory_limit ",
					       U64_MAX));
	if (limit >= machine_total)
		return U64_MAX;
	used = read_number(directory, files->usage, "", 0);
	for (size_t i = 0; i < ARRAY_SIZE(files->reclaimable) && files->reclaimable[i]; i++)
		used -= min(used, read_number(directory, "memory.stat", files->reclaimable[i], 0));
	return left_of(limit, used);
}

u64 bw_memory_available(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	u64 total = 1024 * read_number("/proc", "meminfo", "MemTotal:", U64_MAX / 2048);
	u64 unused = 1024 * read_number("/proc", "meminfo", "MemAvailable:", total / 1024);
	u64 left = left_of(total, total - min(unused, total));
	char directory[PATH_MAX];

	pthread_once(&once, find_cgroup);
	if (!cgroup.controller)
		return left;
	for (strcpy(directory, cgroup.directory);; *strrchr(directory, '/') = '\0') {
		left = min(left, left_in_cgroup(directory, total));
		if (strlen(directory) <= cgroup.mount_len)
			return left;
	}
}

bool bw_memory_claim(u64 bytes)
{
	/* Each thread has its own, so that a claim within it takes no lock. */
	static __thread u64 credit = FIRST_CREDIT;
	u64 available;

	if (bytes <= credit) {
		credit -= bytes;
		return true;
	}
	available = bw_memory_available();
	credit = bytes <= available ? min_t(u64, (available - bytes) / 8, CREDIT_MAX) : 0;
	return bytes <= available;
}

bool bw_memory_claim_file(int fd, u64 bytes)
{
	struct statfs filesystem;
	struct stat status;

	if (bw_memory_claim(bytes) || fstat(fd, &status) || !S_ISREG(status.st_mode) ||
	    fstatfs(fd, &filesystem))
		return true;
	/* An overlay does not say what it writes to. On a live system that is a tmpfs. */
	return filesystem.f_type != TMPFS_MAGIC && (u32)filesystem.f_type != RAMFS_MAGIC &&
	       filesystem.f_type != OVERLAYFS_SUPER_MAGIC;
}
