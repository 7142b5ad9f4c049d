// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#include "state/attach.h"
#include "util/util.h"
#include "xdp/program.h"

#define RELEASE_STEP_US 10000
#define RELEASE_STEPS 500

/* The kernel frees a program after an RCU grace period. Until then, rmmod would fail. */
static void wait_for_release(unsigned int references, unsigned int detached)
{
	if (!detached || references == UINT_MAX)
		return;
	for (int i = 0; i < RELEASE_STEPS && bw_module_references() + detached > references; i++)
		usleep(RELEASE_STEP_US);
}

/* Removes the program of an attachment, which is then pending. */
static int remove_program(const struct bw_links *links, struct bw_attachment *attachment,
			  unsigned int *detached)
{
	for (size_t i = 0; attachment->program && i < links->count; i++) {
		const struct bw_link *link = &links->items[i];

		if (bw_link_program(link) != attachment->program)
			continue;
		if (bw_xdp_detach(link, attachment->program, attachment->mode))
			return -1;
		attachment->program = 0;
		attachment->mode = BW_XDP_NONE;
		++*detached;
	}
	return 0;
}

/* Puts the names of the attachments to remove into asked. */
static int check_request(struct bw_attach_change *change, char *const *names,
			 struct bw_attachments *asked)
{
	for (; *names; names++) {
		const struct bw_link *link = bw_links_find(&change->links, *names);
		const struct bw_attachment *attachment = bw_attachments_find(&change->set, *names);

		if (!attachment && !link)
			return bw_error("there is no interface \"%s\"; \"bloomwall stats\" shows what is attached",
					*names);
		attachment = attachment ?: bw_attachments_find(&change->set, link->name);
		if (attachment)
			bw_attachments_add(asked, attachment->name, false);
		else if (bw_link_program(link) || link->programs[BW_XDP_OFFLOADED])
			return bw_error("the XDP program on %s is not bloomwall's, so it stays; use the program that attached it to remove it",
					link->name);
		else
			bw_notice("%s is not attached", link->name);
	}
	return 0;
}

int bw_detach(char *const *names)
{
	struct bw_attachments asked = {};
	unsigned int references, detached = 0;
	struct bw_attach_change change;
	int result;

	if (bw_attach_change_begin(&change) || check_request(&change, names, &asked)) {
		bw_attach_change_end(&change);
		return -1;
	}
	if (!*names)
		asked = change.set;
	references = bw_module_references();
	result = 0;
	for (size_t i = 0; i < asked.count; i++) {
		struct bw_attachment *each = bw_attachments_find(&change.set, asked.items[i].name);

		if (remove_program(&change.links, each, &detached))
			result = -1;
		else
			bw_attachments_remove(&change.set, each);
	}
	result |= bw_attach_change_write(&change);
	bw_attach_change_end(&change);
	wait_for_release(references, detached);
	return result;
}

/* The namespace's record is left alone: its attachments are pending once their programs are gone. */
static int detach_in_namespace(const char *path, unsigned int *detached)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC), result = 0;
	struct bw_links links = {};

	/* Its process may have ended. */
	if (fd < 0)
		return 0;
	if (!setns(fd, CLONE_NEWNET))
		result = bw_links_get(&links);
	else if (errno != EINVAL)
		result = bw_error("cannot enter the network namespace %s: %m; run this as root", path);
	close(fd);
	for (size_t i = 0; i < links.count; i++) {
		const struct bw_link *link = &links.items[i];
		u32 program = bw_link_program(link);

		if (!program || !bw_xdp_is_ours(program))
			continue;
		if (bw_xdp_detach(link, program, bw_link_mode(link)))
			result = -1;
		else
			++*detached;
	}
	bw_links_free(&links);
	return result;
}

/* Visits each namespace that has a name or a process, and does not return to the first. */
static int detach_elsewhere(unsigned int references, unsigned int *detached)
{
	glob_t paths = {};
	size_t visited = 0;
	ino_t *inodes;
	int result = 0;

	glob("{/run/netns/*,/proc/[0-9]*/ns/net}", GLOB_BRACE | GLOB_NOSORT, NULL, &paths);
	inodes = calloc(paths.gl_pathc + 1, sizeof(*inodes));
	for (size_t i = 0; inodes && i < paths.gl_pathc && *detached < references; i++) {
		struct stat status;
		size_t at = 0;

		if (stat(paths.gl_pathv[i], &status))
			continue;
		while (at < visited && inodes[at] != status.st_ino)
			at++;
		if (at < visited)
			continue;
		inodes[visited++] = status.st_ino;
		result |= detach_in_namespace(paths.gl_pathv[i], detached);
	}
	if (!inodes)
		result = bw_error("out of memory");
	free(inodes);
	globfree(&paths);
	return result;
}

int bw_detach_temporarily(void)
{
	unsigned int references = bw_module_references(), detached = 0;
	struct bw_attach_change change;
	int result;

	if (!references)
		return 0;
	result = bw_attach_change_begin(&change) ?: bw_attach_change_write(&change);
	for (size_t i = 0; !result && i < change.set.count; i++)
		result = remove_program(&change.links, &change.set.items[i], &detached);
	bw_attach_change_end(&change);
	result = result ?: detach_elsewhere(references, &detached);
	wait_for_release(references, detached);
	return result;
}
