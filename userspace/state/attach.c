// SPDX-License-Identifier: GPL-2.0-only
#include "netlink/kernel.h"
#include "state/attach.h"
#include "state/boot.h"
#include "util/util.h"
#include "xdp/program.h"

/* Fails unless an interface that does not have our program can get it. */
static int check_link(const struct bw_link *link)
{
	u32 other = bw_link_program(link) ?: link->programs[BW_XDP_OFFLOADED];

	if (!link->is_ethernet)
		return bw_error("%s is not an Ethernet interface, so XDP would drop nothing there; the lists apply to it without XDP",
				link->name);
	if (other)
		return bw_error("%s has another XDP program (ID %u), and bloomwall never replaces one; stop what attached it, or leave %s out, because the lists apply without XDP too",
				link->name, other, link->name);
	return 0;
}

static void report(const struct bw_links *links, const struct bw_attachment *attachment,
		   const struct bw_link *link, bool is_new)
{
	bw_notice("%s %s, with %s XDP", is_new ? "attached to" : "already attached to", link->name,
		  bw_attachment_mode_name(attachment));
	if (attachment->mode == BW_XDP_GENERIC && !attachment->generic)
		bw_notice("the driver of %s has only generic XDP, which runs after the kernel has allocated the packet, and so saves less time",
			  link->name);
	bw_link_explain_limits(links, link);
}

/* Puts the named interfaces into asked, by their main names, or says why one cannot be attached. */
static int check_request(struct bw_attach_change *change, char *const *names, bool generic,
			 struct bw_attachments *asked)
{
	for (; *names; names++) {
		const struct bw_link *link = bw_links_find(&change->links, *names);
		struct bw_attachment *attachment;

		if (!link)
			return bw_error("there is no interface \"%s\"; \"ip link\" lists the interfaces",
					*names);
		attachment = bw_attachments_add(&change->set, link->name, generic);
		if (!attachment || !bw_attachments_add(asked, link->name, generic))
			return -1;
		if (attachment->mode == BW_XDP_NATIVE && generic)
			return bw_error("%s is attached with native XDP; to change that, run \"bloomwall detach %s\" first",
					link->name, link->name);
		if (attachment->mode == BW_XDP_NONE && check_link(link))
			return -1;
		if (attachment->mode == BW_XDP_NONE || generic)
			attachment->generic = generic;
	}
	return 0;
}

/* Unlike bw_links_find(), this finds an interface of the change even if it has since gone. */
static const struct bw_link *link_named(const struct bw_links *links, const char *name)
{
	const struct bw_link *link = links->items;

	while (strcmp(link->name, name))
		link++;
	return link;
}

int bw_attach(char *const *names, bool generic)
{
	struct bw_attachments asked = {};	/* here, only a new attachment has a program */
	struct bw_attach_change change;
	int result;

	if (bw_xdp_require())
		return -1;
	result = bw_attach_change_begin(&change) ?: check_request(&change, names, generic, &asked);
	for (size_t i = 0; !result && i < asked.count; i++) {
		struct bw_attachment *each = bw_attachments_find(&change.set, asked.items[i].name);

		if (each->mode != BW_XDP_NONE)
			continue;
		result = bw_xdp_attach(link_named(&change.links, each->name), each->generic,
				       &each->program, &each->mode);
		asked.items[i] = *each;
	}
	result = result ?: bw_attach_change_write(&change);

	for (size_t i = 0; i < asked.count; i++) {
		const struct bw_attachment *each = &asked.items[i];
		const struct bw_link *link = link_named(&change.links, each->name);

		if (!result)
			report(&change.links, bw_attachments_find(&change.set, each->name), link,
			       each->program);
		else if (each->program)
			bw_xdp_detach(link, each->program, each->mode);
	}
	if (result && names[1])
		bw_notice("no interface was changed");
	bw_attach_change_end(&change);
	return result;
}

/* Each attachment succeeds or fails by itself. */
static int attach_each_pending(struct bw_attach_change *change, bool report_missing)
{
	int result = 0;

	for (size_t i = 0; i < change->set.count; i++) {
		struct bw_attachment *each = &change->set.items[i];
		const struct bw_attachment *same;
		const struct bw_link *link;

		if (each->mode != BW_XDP_NONE)
			continue;
		link = bw_links_find(&change->links, each->name);
		if (!link) {
			if (report_missing)
				bw_notice("%s does not exist yet, so its attachment is pending", each->name);
			continue;
		}
		/* An alternative name, of an interface that has an attachment under its main one. */
		same = bw_attachments_find(&change->set, link->name);
		if (same && same != each) {
			bw_attachments_remove(&change->set, &change->set.items[i--]);
			continue;
		}
		if (bw_xdp_require() || check_link(link) ||
		    bw_xdp_attach(link, each->generic, &each->program, &each->mode)) {
			bw_notice("the attachment of %s stays pending; \"bloomwall attach --pending\" tries again, and \"bloomwall detach %s\" removes it",
				  each->name, each->name);
			result = -1;
		} else {
			report(&change->links, each, link, true);
		}
	}
	return bw_attach_change_write(change) ?: result;
}

static int attach_pending(bool report_missing)
{
	struct bw_attach_change change;
	int result = bw_attachments_get(&change.set);

	if (result || !change.set.count)
		return result;
	result = bw_attach_change_begin(&change) ?: attach_each_pending(&change, report_missing);
	bw_attach_change_end(&change);
	return result;
}

int bw_attach_pending(void)
{
	return !bw_module_instance() || bw_switched_off() ? 0 : attach_pending(false);
}

int bw_attach_later(const struct bw_attachments *wanted)
{
	struct bw_attach_change change;
	struct bw_kernel *kernel;
	int result;

	if (!wanted->count)
		return 0;
	kernel = bw_kernel_open_loading();
	if (!kernel)
		return -1;
	bw_kernel_close(kernel);
	result = bw_attach_change_begin(&change);
	for (size_t i = 0; !result && i < wanted->count; i++) {
		if (!bw_attachments_add(&change.set, wanted->items[i].name, wanted->items[i].generic))
			result = -1;
	}
	result = result ?: bw_attach_change_write(&change);
	bw_attach_change_end(&change);
	return result;
}

/*
 * This lists the interfaces again, after bw_attach_later() has recorded the attachments. So an
 * interface that appears meanwhile is either in that list, or makes udev run the tool.
 */
int bw_attach_now(void)
{
	struct bw_attachments set;

	/* A tool that has no attachments never calls bpf(), which a sandbox may forbid. */
	if (bw_attachments_get(&set))
		return -1;
	return set.count && bw_xdp_is_permitted() ? attach_pending(true) : 0;
}
