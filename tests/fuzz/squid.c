// SPDX-License-Identifier: GPL-2.0-only
/* Squid's requests. Whatever they hold, each line gets exactly one line of answer. */
#include <assert.h>
#include <sys/mman.h>
#include <unistd.h>

#include "extras/server/squid.h"

static struct bw_lookup *open_list(void)
{
	static const char list[] = "ads.example\n2001:db8::/32\nhttp://host.example/dir\n";
	static char path[32];
	struct bw_lookup_options options = { .files = { path }, .file_count = 1 };
	int fd = memfd_create("list", 0);

	assert(write(fd, list, strlen(list)) > 0);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	return bw_lookup_open(&options);
}

static size_t count_lines(const char *text, size_t len)
{
	size_t lines = len && text[len - 1] != '\n';

	while (len--)
		lines += text[len] == '\n';
	return lines;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static struct bw_squid squid = { .with_client = true, .explain = true };
	FILE *in = fmemopen((void *)data, size, "r"), *out;
	char *answers;
	size_t len;

	if (!squid.answerer.files)
		squid.answerer.files = open_list();
	assert(in && squid.answerer.files);
	out = open_memstream(&answers, &len);
	bw_squid_answer(&squid, in, out);
	fclose(out);
	fclose(in);
	assert(count_lines(answers, len) == count_lines((const char *)data, size));
	free(answers);
	return 0;
}
