// SPDX-License-Identifier: GPL-2.0-only
/*
 * The new file has no name while it is written, so even SIGKILL leaves nothing behind. It gets a
 * name just before the rename, or from the start on file systems without O_TMPFILE, such as NFS.
 * The writer keeps it locked. So the next writer knows that an unlocked draft was left by a dead
 * process, and removes it.
 */
#include <dirent.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/atomic.h"
#include "util/available.h"

#define DRAFT_PREFIX ".bloomwall-draft-"

static int fail(const struct bw_atomic *file)
{
	return bw_error("cannot write %s: %s", file->path, strerror(errno));
}

static void remove_orphans(const char *directory)
{
	DIR *entries = opendir(directory);
	struct dirent *entry;

	if (!entries)
		return;
	while ((entry = readdir(entries))) {
		int fd;

		if (strncmp(entry->d_name, DRAFT_PREFIX, strlen(DRAFT_PREFIX)))
			continue;
		fd = openat(dirfd(entries), entry->d_name, O_RDWR | O_NOFOLLOW | O_NONBLOCK);
		if (fd < 0)
			continue;
		if (!flock(fd, LOCK_EX | LOCK_NB))
			unlinkat(dirfd(entries), entry->d_name, 0);
		close(fd);
	}
	closedir(entries);
}

static int open_draft(struct bw_atomic *file, mode_t mode)
{
	const char *directory = dirname(strdupa(file->target));
	u64 suffix;
	int fd;

	get_random_bytes(&suffix, sizeof(suffix));
	if (asprintf(&file->draft, "%s/" DRAFT_PREFIX "%016llx", directory, suffix) < 0) {
		file->draft = NULL;
		return -1;
	}
	remove_orphans(directory);
	fd = open(directory, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
	if (fd < 0 && errno == EOPNOTSUPP) {
		fd = open(file->draft, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
		file->draft_exists = fd >= 0;
	}
	if (fd >= 0)
		flock(fd, LOCK_EX);
	return fd;
}

static int open_descriptor(struct bw_atomic *file, mode_t mode)
{
	struct stat old;
	bool exists = !stat(file->path, &old);
	int fd;

	if (!strcmp(file->path, "-"))
		return dup(STDOUT_FILENO);
	if (!exists && errno != ENOENT)
		return -1;
	if (exists && !S_ISREG(old.st_mode))
		return open(file->path, O_WRONLY | O_CLOEXEC);

	file->target = exists ? realpath(file->path, NULL) : strdup(file->path);
	fd = file->target ? open_draft(file, mode) : -1;
	if (fd >= 0 && exists) {
		/* Only root may set the owner. For other users the owner changes, as with mv. */
		(void)!fchown(fd, old.st_uid, old.st_gid);
		fchmod(fd, old.st_mode & ACCESSPERMS);
	}
	return fd;
}

/*
 * The link's target may be on a disk that is not mounted. Replacing the link would hide that
 * problem, so it is refused, as cp does.
 */
static bool is_dangling_link(const char *path)
{
	struct stat status;

	return strcmp(path, "-") && stat(path, &status) && errno == ENOENT && !lstat(path, &status);
}

/**
 * bw_atomic_open() - start to write a file
 * @file: receives the state
 * @path: the file to create or replace; the string must stay valid
 * @mode: the mode of a new file, to which the umask applies
 *
 * Return: 0, or -1 after reporting.
 */
int bw_atomic_open(struct bw_atomic *file, const char *path, mode_t mode)
{
	int fd;

	*file = (struct bw_atomic){ .path = path };
	if (is_dangling_link(path))
		return bw_error("cannot write %s: it is a link to a file that does not exist; create that file, or remove the link",
				path);
	fd = open_descriptor(file, mode);
	file->stream = fd < 0 ? NULL : fdopen(fd, "w");
	if (file->stream)
		return 0;
	fail(file);
	if (fd >= 0)
		close(fd);
	bw_atomic_abort(file);
	return -1;
}

/**
 * bw_atomic_write() - write like fwrite(), but report a failure at once
 * @file: an open file
 * @bytes: the data
 * @len: its length
 *
 * Return: 0, or -1 after reporting.
 */
int bw_atomic_write(struct bw_atomic *file, const void *bytes, size_t len)
{
	if (!bw_memory_claim_file(fileno(file->stream), len))
		return bw_error("cannot write %s: its filesystem is kept in memory, and too little is available; write it to a disk",
				file->path);
	return fwrite(bytes, 1, len, file->stream) == len ? 0 : fail(file);
}

/**
 * bw_sync_parent() - sync the directory of a file, so that its name survives a power failure
 * @path: the file
 *
 * Return: 0, or -1 with errno set and without a message.
 */
int bw_sync_parent(const char *path)
{
	int fd = open(dirname(strdupa(path)), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	int result;

	/* A directory may be writable but not readable, and some file systems cannot sync one. */
	if (fd < 0)
		return 0;
	result = fsync(fd) && errno != EINVAL ? -1 : 0;
	close(fd);
	return result;
}

static int publish(struct bw_atomic *file)
{
	int fd = fileno(file->stream);
	char self[32];

	if (fsync(fd))
		return -1;
	snprintf(self, sizeof(self), "/proc/self/fd/%d", fd);
	if (!file->draft_exists && linkat(AT_FDCWD, self, AT_FDCWD, file->draft, AT_SYMLINK_FOLLOW))
		return -1;
	file->draft_exists = true;
	if (rename(file->draft, file->target))
		return -1;
	file->draft_exists = false;
	return bw_sync_parent(file->target);
}

/**
 * bw_atomic_commit() - replace the old file with the new one
 * @file: an open file; it is closed even after a failure
 *
 * Return: 0, or -1 after reporting.
 */
int bw_atomic_commit(struct bw_atomic *file)
{
	int result = 0;

	/* stdio does not keep the cause of an earlier write error. It is nearly always ENOSPC. */
	errno = ENOSPC;
	if (fflush(file->stream) || ferror(file->stream) || (file->target && publish(file)))
		result = fail(file);
	bw_atomic_abort(file);
	return result;
}

/**
 * bw_atomic_abort() - discard the new file, and keep the old one
 * @file: the file; nothing happens if it is zeroed or already closed
 */
void bw_atomic_abort(struct bw_atomic *file)
{
	if (file->draft_exists)
		unlink(file->draft);
	if (file->stream)
		fclose(file->stream);
	free(file->target);
	free(file->draft);
	*file = (struct bw_atomic){};
}
