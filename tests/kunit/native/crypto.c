// SPDX-License-Identifier: GPL-2.0-only
/* The kernel's AES and SHA-256 libraries, in terms of libcrypto. */
#define OPENSSL_API_COMPAT 10101
#include <openssl/aes.h>
#include <openssl/sha.h>

#include "core/util/shim.h"

_Static_assert(sizeof(AES_KEY) <= sizeof(struct aes_enckey), "struct aes_enckey is too small");

int aes_prepareenckey(struct aes_enckey *aes, const u8 *key, size_t len)
{
	return AES_set_encrypt_key(key, 8 * len, (AES_KEY *)aes);
}

void aes_encrypt(const struct aes_enckey *aes, u8 *to, const u8 *from)
{
	AES_encrypt(from, to, (const AES_KEY *)aes);
}

void sha256(const u8 *data, size_t len, u8 *to)
{
	SHA256_CTX context;

	SHA256_Init(&context);
	SHA256_Update(&context, data, len);
	SHA256_Final(to, &context);
}
