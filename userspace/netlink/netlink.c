// SPDX-License-Identifier: GPL-2.0-only
#include "netlink/netlink.h"
#include "util/util.h"

struct nlmsghdr *bw_start_request(struct bw_kernel *kernel, u8 command, u16 flags,
				  const char *list)
{
	struct nlmsghdr *request = mnl_nlmsg_put_header(kernel->request_room);
	struct genlmsghdr *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));

	request->nlmsg_type = kernel->family;
	request->nlmsg_flags = NLM_F_REQUEST | (flags ?: NLM_F_ACK);
	request->nlmsg_seq = ++kernel->sequence;
	header->cmd = command;
	header->version = BLOOMWALL_FAMILY_VERSION;
	kernel->batch = NULL;
	kernel->subject = list;
	if (list)
		mnl_attr_put_strz(request, BLOOMWALL_A_NAME, list);
	return request;
}

static const char *sentence_of(const struct nlmsghdr *ack)
{
	size_t offset = ack->nlmsg_type == NLMSG_DONE ? sizeof(int) : sizeof(struct nlmsgerr);
	const struct nlattr *attribute;

	if (!(ack->nlmsg_flags & NLM_F_ACK_TLVS))
		return NULL;
	mnl_attr_for_each(attribute, ack, offset) {
		if (mnl_attr_get_type(attribute) == NLMSGERR_ATTR_MSG)
			return mnl_attr_get_str(attribute);
	}
	return NULL;
}

static int report_refusal(const struct bw_kernel *kernel, int error, const char *sentence)
{
	const struct genlmsghdr *header = mnl_nlmsg_get_payload(&kernel->request);

	if (error == EPERM && header->cmd == BLOOMWALL_CMD_CHECK)
		return bw_error("permission denied: use sudo, join the group in the module's parameter check_gid, or check a file with --file");
	if (error == EPERM)
		return bw_error("permission denied: this needs root (CAP_NET_ADMIN, outside any user namespace), so use sudo");
	/* Netlink returns this, with no message, if the family no longer exists. */
	if (error == ENOENT && !sentence)
		return bw_error("the module was removed while this command was running; load it and try again");
	if (error == ENOENT && kernel->subject)
		return bw_error("there is no list \"%s\"; run \"bloomwall stats\" to see the lists",
				kernel->subject);
	if (sentence)
		return bw_error("the kernel refused: %s", sentence);
	return bw_error("the kernel refused: %s", strerror(error));
}

int bw_listen(struct bw_kernel *kernel, bw_reply_fn *each, void *context)
{
	int result = 0;

	while (!result) {
		const struct nlmsghdr *reply = &kernel->reply;
		int len = mnl_socket_recvfrom(kernel->socket, kernel->reply_room,
					      sizeof(kernel->reply_room));

		if (len < 0 && errno != EINTR)
			return bw_error("cannot read the kernel's reply: %m; try again");
		for (; !result && mnl_nlmsg_ok(reply, len); reply = mnl_nlmsg_next(reply, &len))
			result = each(context, reply);
	}
	return result;
}

struct exchange {
	struct bw_kernel *kernel;
	bw_reply_fn *each;
	void *context;
	bool complete;
};

static int take_reply(void *context, const struct nlmsghdr *reply)
{
	struct exchange *exchange = context;
	int error;

	if (reply->nlmsg_seq != exchange->kernel->sequence)
		return 0;
	if (reply->nlmsg_type != NLMSG_ERROR && reply->nlmsg_type != NLMSG_DONE)
		return exchange->each ? exchange->each(exchange->context, reply) : 0;

	error = -*(int *)mnl_nlmsg_get_payload(reply);
	if (error == EDEADLK)
		return -EDEADLK;
	if (error)
		return report_refusal(exchange->kernel, error, sentence_of(reply));
	exchange->complete = true;
	return 1;
}

int bw_exchange(struct bw_kernel *kernel, bw_reply_fn *each, void *context)
{
	struct exchange exchange = { kernel, each, context, false };
	int result;

	if (mnl_socket_sendto(kernel->socket, &kernel->request, kernel->request.nlmsg_len) < 0)
		return bw_error("cannot send the request to the kernel: %m; try again");
	result = bw_listen(kernel, take_reply, &exchange);
	return exchange.complete ? 0 : result;
}

static int keep_attribute(const struct nlattr *attribute, void *context)
{
	struct bw_attributes *attributes = context;

	if (mnl_attr_get_type(attribute) < ARRAY_SIZE(attributes->of))
		attributes->of[mnl_attr_get_type(attribute)] = attribute;
	return MNL_CB_OK;
}

void bw_attributes_of(const struct nlmsghdr *message, struct bw_attributes *attributes)
{
	memset(attributes, 0, sizeof(*attributes));
	mnl_attr_parse(message, GENL_HDRLEN, keep_attribute, attributes);
}

void bw_attributes_in(const struct nlattr *nest, struct bw_attributes *attributes)
{
	memset(attributes, 0, sizeof(*attributes));
	mnl_attr_parse_nested(nest, keep_attribute, attributes);
}

size_t bw_attribute_copy(const struct nlattr *attribute, void *to, size_t size)
{
	if (!attribute)
		return 0;
	size = min_t(size_t, size, mnl_attr_get_payload_len(attribute));
	memcpy(to, mnl_attr_get_payload(attribute), size);
	return size;
}

u64 bw_attribute_number(const struct nlattr *attribute)
{
	switch (attribute ? mnl_attr_get_payload_len(attribute) : 0) {
	case sizeof(u8):
		return mnl_attr_get_u8(attribute);
	case sizeof(u16):
		return mnl_attr_get_u16(attribute);
	case sizeof(u32):
		return mnl_attr_get_u32(attribute);
	case sizeof(u64):
		return mnl_attr_get_u64(attribute);
	}
	return 0;
}
