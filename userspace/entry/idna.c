// SPDX-License-Identifier: GPL-2.0-only
#include <pthread.h>
#include <unicode/uidna.h>
#include <unicode/ustring.h>

#include "entry/idna.h"

static struct UIDNA *idna;

static void open_idna(void)
{
	UErrorCode error = U_ZERO_ERROR;

	idna = uidna_openUTS46(UIDNA_NONTRANSITIONAL_TO_ASCII | UIDNA_CHECK_BIDI |
			       UIDNA_CHECK_CONTEXTJ, &error);
}

enum bw_parse_error bw_idna_to_ascii(struct bw_span *host, char ascii[BW_UNICODE_MAX])
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	UIDNAInfo info = UIDNA_INFO_INITIALIZER;
	UErrorCode error = U_ZERO_ERROR;
	int len;

	u_strFromUTF8(NULL, 0, NULL, host->text, host->len, &error);
	if (error == U_INVALID_CHAR_FOUND)
		return BW_BAD_ENCODING;
	pthread_once(&once, open_idna);
	if (!idna)
		return BW_BAD_NAME;
	error = U_ZERO_ERROR;
	len = uidna_nameToASCII_UTF8(idna, host->text, host->len, ascii, BW_UNICODE_MAX, &info, &error);
	if (error == U_BUFFER_OVERFLOW_ERROR ||
	    info.errors & (UIDNA_ERROR_LABEL_TOO_LONG | UIDNA_ERROR_DOMAIN_NAME_TOO_LONG))
		return BW_LONG_NAME;
	if (U_FAILURE(error) || info.errors & ~(UIDNA_ERROR_LEADING_HYPHEN |
						UIDNA_ERROR_TRAILING_HYPHEN | UIDNA_ERROR_HYPHEN_3_4))
		return BW_BAD_NAME;
	*host = (struct bw_span){ ascii, len };
	return BW_OK;
}
