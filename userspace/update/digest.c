// SPDX-License-Identifier: GPL-2.0-only
#include "cli/atomic.h"
#include "core/hash.h"
#include "store/state.h"
#include "update/digest.h"

#define SEED_PATH BW_STATE_DIRECTORY "/feeds.seed"

static u64 seed;

int bw_digest_init(void)
{
	FILE *in = fopen(SEED_PATH, "re");
	struct bw_atomic file;
	bool whole;

	if (!in && errno != ENOENT)
		return bw_error("cannot read " SEED_PATH ": %m");
	whole = in && fread(&seed, sizeof(seed), 1, in) == 1;
	if (in)
		fclose(in);
	if (whole)
		return 0;
	get_random_bytes(&seed, sizeof(seed));
	if (bw_atomic_open(&file, SEED_PATH, 0600))
		return -1;
	fwrite(&seed, sizeof(seed), 1, file.stream);
	return bw_atomic_commit(&file);
}

u32 bw_digest_of_crc(u32 crc)
{
	u8 bytes[4];

	put_unaligned_be32(crc, bytes);
	return bw_hash(bytes, sizeof(bytes), seed);
}
