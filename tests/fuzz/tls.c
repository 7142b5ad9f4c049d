// SPDX-License-Identifier: GPL-2.0-only
/* TLS records and the ClientHellos in them. */
#include "fuzz/cuts.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	bw_tls_opens((struct bw_data){ data, data + size });
	if (size && *data == BW_TLS_HANDSHAKE)
		compare_cuts(data, size, false);
	return 0;
}
