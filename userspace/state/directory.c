// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "state/directory.h"
#include "state/state.h"
#include "util/atomic.h"

#define NAMES_DIRECTORY "/run/netns"

/* The initial namespace leaves this, to show that these directories are not a container's. */
#define HOST_MARKER BW_RUN_DIRECTORY "/host"

static const char *const roots[] = {
	[BW_DIRECTORY_STATE] = BW_STATE_DIRECTORY,
	[BW_DIRECTORY_RUN] = BW_RUN_DIRECTORY,
	[BW_DIRECTORY_CACHE] = "/var/cache/bloomwall",
};

struct namespace {
	bool initial, unnamed;
	char suffix[sizeof("/netns/") + NAME_MAX];	/* empty for the main namespace */
};

u64 bw_namespace_cookie(void)
{
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	socklen_t len = sizeof(u64);
	u64 cookie = 0;

	getsockopt(fd, SOL_SOCKET, SO_NETNS_COOKIE, &cookie, &len);
	close(fd);
	return cookie;
}

/* /proc/1/ns/net would need CAP_SYS_PTRACE. Each namespace's /proc/net has its own inodes. */
static bool is_namespace_of_init(void)
{
	struct stat ours, init;

	return !stat("/proc/self/net/dev", &ours) && !stat("/proc/1/net/dev", &init) &&
	       ours.st_ino == init.st_ino;
}

/* Of several names from "ip netns", takes the first that has state, or else the first. */
static void find_name(struct namespace *namespace)
{
	struct stat ours, named;
	struct dirent **entries;
	bool has_state = false;
	int count;

	if (stat("/proc/self/ns/net", &ours))
		return;
	count = scandir(NAMES_DIRECTORY, &entries, NULL, alphasort);
	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;
		struct bw_path path;

		sprintf(path.text, NAMES_DIRECTORY "/%s", name);
		if (!has_state && !stat(path.text, &named) && named.st_dev == ours.st_dev &&
		    named.st_ino == ours.st_ino) {
			sprintf(path.text, BW_STATE_DIRECTORY "/netns/%s", name);
			has_state = !access(path.text, F_OK);
			if (has_state || !*namespace->suffix)
				sprintf(namespace->suffix, "/netns/%s", name);
		}
		free(entries[i]);
	}
	if (count >= 0)
		free(entries);
}

/* It is found once, so that a command keeps to one set of directories. */
static const struct namespace *this_namespace(void)
{
	static struct namespace namespace;
	static bool known;

	if (known)
		return &namespace;
	known = true;
	/* Settings for the whole machine, such as this one, appear only in the initial namespace. */
	namespace.initial = !access("/proc/sys/net/core/netdev_budget", F_OK);
	if (namespace.initial || (is_namespace_of_init() && access(HOST_MARKER, F_OK)))
		return &namespace;
	find_name(&namespace);
	namespace.unnamed = !*namespace.suffix;
	if (namespace.unnamed)
		sprintf(namespace.suffix, "/unnamed/%llu", bw_namespace_cookie());
	return &namespace;
}

bool bw_namespace_is_unnamed(void)
{
	return this_namespace()->unnamed;
}

/**
 * bw_directory_path() - Where this network namespace keeps a file
 * @directory: which of its directories
 * @file: the file's name, or NULL for the directory itself
 *
 * The main namespace is the initial one, or in a container that of its first process. One that is
 * named in /run/netns uses netns/NAME below the main one's directories. Any other cannot be
 * recognised after a reboot, so all of its files are under /run.
 *
 * Return: the path. Nothing is created.
 */
struct bw_path bw_directory_path(enum bw_directory directory, const char *file)
{
	const struct namespace *namespace = this_namespace();
	struct bw_path path;

	snprintf(path.text, sizeof(path.text), "%s%s%s%s",
		 roots[namespace->unnamed ? BW_DIRECTORY_RUN : directory], namespace->suffix,
		 file ? "/" : "", file ?: "");
	return path;
}

/**
 * bw_directory_create() - Create one of this network namespace's directories, unless it is there
 * @directory: which one
 *
 * Return: 0, or -1 after reporting an error.
 */
int bw_make_directory(const char *path, mode_t mode)
{
	if (mkdir(path, mode) ? errno == EEXIST : !bw_sync_parent(path))
		return 0;
	return bw_error("cannot create %s: %s", path, strerror(errno));
}

int bw_directory_create(enum bw_directory directory)
{
	const struct namespace *namespace = this_namespace();
	struct bw_path path = bw_directory_path(directory, "");
	char *slash = path.text + strlen(path.text) - strlen(namespace->suffix) - 1;

	for (; slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		if (bw_make_directory(path.text, 0755))
			return -1;
		*slash = '/';
	}
	if (namespace->initial && access(HOST_MARKER, F_OK)) {
		mkdir(BW_RUN_DIRECTORY, 0755);
		mknod(HOST_MARKER, S_IFREG | 0644, 0);
	}
	return 0;
}
