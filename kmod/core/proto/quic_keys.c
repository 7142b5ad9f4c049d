// SPDX-License-Identifier: GPL-2.0-only
#include "core/proto/quic_keys.h"

#define HASH_LEN 32
#define HASH_BLOCK 64
#define SALT_LEN 20
#define GCM_FIRST_COUNTER 2

static const struct version {
	u8 salt[SALT_LEN];
	const char *payload, *header, *iv;
} versions[] = {
	{
		{ 0x38, 0x76, 0x2c, 0xf7, 0xf5, 0x59, 0x34, 0xb3, 0x4d, 0x17,
		  0x9a, 0xe6, 0xa4, 0xc8, 0x0c, 0xad, 0xcc, 0xbb, 0x7f, 0x0a },
		"tls13 quic key", "tls13 quic hp", "tls13 quic iv",
	}, {
		{ 0x0d, 0xed, 0xe3, 0xde, 0xf7, 0x00, 0xa6, 0xdb, 0x81, 0x93,
		  0x81, 0xbe, 0x6e, 0x26, 0x9d, 0xcb, 0xf9, 0xbd, 0x2e, 0xd9 },
		"tls13 quicv2 key", "tls13 quicv2 hp", "tls13 quicv2 iv",
	},
};

static void hash_keyed(const u8 *key, u32 key_len, u8 pad, const u8 *text, u32 len, u8 *to)
{
	u8 input[HASH_BLOCK + HASH_LEN];
	u32 at;

	memset(input, pad, HASH_BLOCK);
	for (at = 0; at < key_len; at++)
		input[at] ^= key[at];
	memcpy(input + HASH_BLOCK, text, len);
	sha256(input, HASH_BLOCK + len, to);
}

/*
 * HMAC-SHA256, for a key and a text of at most HASH_LEN bytes each. The crypto API is not used,
 * because setting a key there may sleep.
 */
static void hmac(const u8 *key, u32 key_len, const u8 *text, u32 len, u8 *to)
{
	u8 inner[HASH_LEN];

	hash_keyed(key, key_len, 0x36, text, len, inner);
	hash_keyed(key, key_len, 0x5c, inner, HASH_LEN, to);
}

/* HKDF-Expand-Label of RFC 8446, with no context and one block of output. */
static void expand(const u8 *secret, const char *label, u8 *to, u8 len)
{
	u8 info[HASH_LEN] = { 0, len, strlen(label) }, block[HASH_LEN];
	u32 end = 3 + info[2];

	memcpy(info + 3, label, info[2]);
	info[end + 1] = 1;
	hmac(secret, HASH_LEN, info, end + 2, block);
	memcpy(to, block, len);
}

void bw_quic_derive(struct bw_quic_keys *keys, const struct bw_quic_id *id, bool version_2)
{
	const struct version *version = &versions[version_2];
	u8 secret[HASH_LEN];

	hmac(version->salt, SALT_LEN, id->bytes, id->len, secret);
	expand(secret, "tls13 client in", secret, HASH_LEN);
	expand(secret, version->payload, keys->payload, sizeof(keys->payload));
	expand(secret, version->header, keys->header, sizeof(keys->header));
	expand(secret, version->iv, keys->iv, sizeof(keys->iv));
}

void bw_quic_mask(const struct bw_quic_keys *keys, const u8 *sample, u8 *mask)
{
	struct aes_enckey aes;

	aes_prepareenckey(&aes, keys->header, sizeof(keys->header));
	aes_encrypt(&aes, mask, sample);
}

void bw_quic_decrypt(const struct bw_quic_keys *keys, u32 number, const u8 *from, u32 len, u8 *to)
{
	u8 counter[BW_QUIC_BLOCK], stream[BW_QUIC_BLOCK];
	struct aes_enckey aes;
	u32 at, i;

	aes_prepareenckey(&aes, keys->payload, sizeof(keys->payload));
	memcpy(counter, keys->iv, sizeof(keys->iv));
	put_unaligned_be32(get_unaligned_be32(counter + 8) ^ number, counter + 8);
	for (at = 0; at < len; at += BW_QUIC_BLOCK) {
		put_unaligned_be32(GCM_FIRST_COUNTER + at / BW_QUIC_BLOCK, counter + 12);
		aes_encrypt(&aes, stream, counter);
		for (i = 0; i < BW_QUIC_BLOCK && at + i < len; i++)
			to[at + i] = from[at + i] ^ stream[i];
	}
}
