// SPDX-License-Identifier: GPL-2.0-only
/* Prints standard input as the URL routine leaves it, before any rule for entries is applied. */
#include "entry/text.h"

int main(void)
{
	static char text[4 * BW_LINE_MAX];
	static struct bw_key_buffer key;
	static u8 url[BLOOMWALL_MAX_URL];
	size_t len = fread(url, 1, sizeof(url), stdin);
	struct bw_request request = bw_canon_url(url, len, key.bytes, sizeof(key.bytes), NULL);

	if (!request.host_len)
		return 1;
	bw_format_request(&request, text);
	return fputs(text, stdout) < 0;
}
