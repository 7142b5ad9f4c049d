// SPDX-License-Identifier: GPL-2.0-only
/* DNS as a datagram, whose answer is never the larger, and as a stream. */
#include "fuzz/cuts.h"

static void answer_datagram(struct bw_data query)
{
	static struct witness witness;
	u8 answer[BW_DNS_ANSWER_MAX];
	struct bw_data question;

	witness_init(&witness, "");
	if (bw_dns_read_datagram(&witness.parser, query, &question) != BW_READ_BLOCKED)
		return;
	assert(witness.parser.request.len <= BW_HOST_ROOM && !witness.allocations);
	assert(bw_dns_answer(query, question, true, answer) <= bw_data_len(query));
	assert(!memcmp(answer + BW_DNS_HEADER, question.at, bw_data_len(question)));
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct bw_data input = { data, data + size };

	answer_datagram(input);
	bw_dns_opens(input);
	/* With a higher first byte, the protocol is told by as much as the first segment shows. */
	if (size && *data < '\r')
		compare_cuts(data, size, true);
	return 0;
}
