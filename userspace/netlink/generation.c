// SPDX-License-Identifier: GPL-2.0-only
#include "netlink/generation.h"
#include "netlink/netlink.h"

static int take_generation(void *context, const struct nlmsghdr *reply)
{
	struct bw_attributes attributes;
	u64 *generation = context;

	bw_attributes_of(reply, &attributes);
	*generation = bw_attribute_number(attributes.of[BLOOMWALL_A_GENERATION]);
	return 1;
}

/**
 * bw_generation_fetch() - Ask for the number that grows with each change to this namespace's lists
 * @generation: the result. It also grows when entries expire, and starts again with the module.
 *
 * Return: 0, or -1 after reporting an error.
 */
int bw_generation_fetch(u64 *generation)
{
	struct bw_kernel *kernel = bw_kernel_open();
	int result;

	if (!kernel)
		return -1;
	bw_start_request(kernel, BLOOMWALL_CMD_GET, NLM_F_DUMP, NULL);
	result = bw_exchange(kernel, take_generation, generation);
	bw_kernel_close(kernel);
	return result < 0 ? -1 : 0;
}
