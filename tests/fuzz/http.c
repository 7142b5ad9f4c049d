// SPDX-License-Identifier: GPL-2.0-only
/* HTTP/1 requests, and whatever follows them. */
#include "fuzz/cuts.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	bw_http_opens((struct bw_data){ data, data + size });
	if (size && *data != BW_TLS_HANDSHAKE)
		compare_cuts(data, size, false);
	return 0;
}
