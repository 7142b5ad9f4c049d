/* SPDX-License-Identifier: GPL-2.0-only */
/* Squid's external ACL protocol: "[CHANNEL] URL [FIELD...]" gets "[CHANNEL] OK|ERR|BH". */
#ifndef BLOOMWALL_EXTRAS_SERVER_SQUID_H
#define BLOOMWALL_EXTRAS_SERVER_SQUID_H

#include "extras/server/answer.h"

struct bw_squid {
	struct bw_answerer answerer;
	bool with_client;		/* the field after the URL is the client's address */
	bool explain;			/* OK names the list */
	bool fail_open;			/* answer ERR instead of BH, on which Squid denies access */
};

void bw_squid_answer(struct bw_squid *squid, FILE *in, FILE *out);

#endif
