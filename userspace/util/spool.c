// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "util/available.h"
#include "util/memory.h"
#include "util/spool.h"
#include "util/util.h"

#define WINDOW_MAX (4 << 20)

/* The default is not /tmp, because that is often a tmpfs and so uses memory. */
static const char *directory(void)
{
	const char *path = getenv("TMPDIR");

	return path && *path ? path : "/var/tmp";
}

static int fail(const char *verb)
{
	return bw_error("cannot %s a temporary file in %s: %s; set TMPDIR to a directory with room, or raise --memory",
			verb, directory(), strerror(errno));
}

/* NFS and 9p do not support O_TMPFILE, so there the file has a name for a moment. */
static int create_file(struct bw_spool *spool)
{
	char path[PATH_MAX];
	sigset_t all, old;

	spool->file = open(directory(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
	spool->has_file = spool->file >= 0;
	if (spool->has_file)
		return 0;
	snprintf(path, sizeof(path), "%s/bloomwall.XXXXXX", directory());
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &old);
	spool->file = mkostemp(path, O_CLOEXEC);
	spool->has_file = spool->file >= 0;
	if (spool->has_file)
		unlink(path);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	return spool->has_file ? 0 : fail("create");
}

/**
 * bw_spool_flush() - empty the window into the file, or allocate the window on the first call
 * @spool: the spool
 *
 * Return: 0, or -1 after reporting.
 */
int bw_spool_flush(struct bw_spool *spool)
{
	const u8 *from = spool->window;

	if (!spool->window) {
		size_t size = max_t(u64, min_t(u64, bw_memory_bound() / 256, WINDOW_MAX),
				    BW_SPOOL_PIECE);

		spool->window = malloc(size);
		if (!spool->window)
			return bw_error("out of memory");
		spool->window_size = size;
		return 0;
	}
	if (!spool->has_file && create_file(spool))
		return -1;
	if (!bw_memory_claim_file(spool->file, spool->size - spool->filed))
		return bw_error("too little memory is available for the temporary files in %s, which are kept in memory; set TMPDIR to a directory on a disk",
				directory());
	while (spool->filed < spool->size) {
		ssize_t done = pwrite(spool->file, from, spool->size - spool->filed, spool->filed);

		if (done < 0)
			return fail("write");
		from += done;
		spool->filed += done;
	}
	return 0;
}

/**
 * bw_spool_read() - copy bytes out of a spool
 * @spool: the spool
 * @offset: where to start
 * @to: receives them
 * @len: how many; they must all be within the spool
 *
 * Return: 0, or -1 after reporting.
 */
int bw_spool_read(const struct bw_spool *spool, u64 offset, void *to, size_t len)
{
	while (len && offset < spool->filed) {
		ssize_t done = pread(spool->file, to, min_t(u64, len, spool->filed - offset), offset);

		if (!done)
			errno = ENODATA;
		if (done <= 0)
			return fail("read");
		to += done;
		offset += done;
		len -= done;
	}
	if (len)
		memcpy(to, spool->window + (offset - spool->filed), len);
	return 0;
}

/**
 * bw_spool_release() - free a spool and its file
 * @spool: is left empty
 */
void bw_spool_release(struct bw_spool *spool)
{
	if (spool->has_file)
		close(spool->file);
	free(spool->window);
	*spool = (struct bw_spool){};
}
