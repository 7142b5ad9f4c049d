// SPDX-License-Identifier: GPL-2.0-only
/* The lowest layer of a stream: a path, standard input or a download. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "stream/fetch.h"
#include "stream/layer.h"
#include "util/util.h"

#define PIPE_SIZE (1 << 20)

struct file_layer {
	struct bw_layer layer;
	struct bw_fetch *http;
	int fd;
	u64 size;
};

static ssize_t file_read(struct bw_layer *layer, void *buffer, size_t size)
{
	struct file_layer *file = (struct file_layer *)layer;
	ssize_t len;

	bw_progress(layer->name, layer->given, file->size);
	if (file->http)
		return bw_fetch_read(file->http, buffer, size);
	len = TEMP_FAILURE_RETRY(read(file->fd, buffer, size));
	return len < 0 ? bw_error("cannot read %s: %s", layer->name, strerror(errno)) : len;
}

static void file_release(struct bw_layer *layer)
{
	struct file_layer *file = (struct file_layer *)layer;

	bw_progress_end();
	bw_fetch_close(file->http);
	if (file->fd >= 0)
		close(file->fd);
}

static int file_open(struct file_layer *file, const char *path)
{
	struct stat status;

	if (bw_is_url(path)) {
		file->http = bw_fetch_open(path, NULL);
		file->size = file->http ? bw_fetch_size(file->http) : 0;
		return file->http ? 0 : -1;
	}
	file->fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) :
				       fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
	if (file->fd < 0 || fstat(file->fd, &status))
		return bw_error("cannot open %s: %s", file->layer.name, strerror(errno));
	if (S_ISREG(status.st_mode))
		file->size = status.st_size;
	/* A larger pipe lets the writer continue while a block is parsed. */
	if (S_ISFIFO(status.st_mode))
		fcntl(file->fd, F_SETPIPE_SZ, PIPE_SIZE);
	return 0;
}

struct bw_layer *bw_file_layer(const char *path, const char *name)
{
	static const struct bw_layer_ops ops = { .read = file_read, .release = file_release };
	struct file_layer *file = bw_layer_new(sizeof(*file), &ops, NULL);

	if (!file)
		return NULL;
	file->layer.name = name;
	file->fd = -1;
	return file_open(file, path) ? bw_layer_pop(&file->layer) : &file->layer;
}
