// SPDX-License-Identifier: GPL-2.0-only
/*
 * A key's hash picks one cache line, and a position in each of its eight words. In each word, the
 * list in slot s sets bit (position + s) % 64. To look up a key, rotate each word right by its
 * position and AND them all: bit s of the result is then what a Bloom filter for the list in slot s
 * would have answered. With two words of eight bits, positions 2 and 7, and the key in slot 3:
 *
 *	word 0	1 0 1 0 0 1 0 0  (bit 5 is the key's)	rotated by 2	0 0 1 0 1 0 0 1
 *	word 1	0 1 0 0 0 1 1 0  (bit 2 is the key's)	rotated by 7	1 0 0 0 1 1 0 0
 *								AND	0 0 0 0 1 0 0 0
 *
 * So a lookup reads one cache line and has no branch, however many lists there are. It either rules
 * out the key or names the lists to search. Each bit of the result is called a lane, and slots that
 * are 64 apart share a lane.
 *
 * The host of each URL is also inserted, followed by <PATH>. A request's path is hashed only if
 * that key is found.
 *
 * At a million keys, the lines no longer fit in the CPU's cache, and one cache miss costs more than
 * all the other work on a request. So a coarser filter, which is half the size by then, is tested
 * first. It contains only domains, which are the last two labels of each name. If a request's
 * domain is not in it, no key of two or more labels is looked up.
 */
#include "core/set/candidates.h"
#include "core/set/key_index.h"
#include "core/util/ascii.h"
#include "core/util/mem.h"

#define LINE_WORDS 8
#define LINE_BITS (LINE_WORDS * 64)

/* These give one lookup in one list a false positive rate of about 1 in 1,000 and 1 in 11,000. */
#define BITS_PER_KEY 16
#define BITS_PER_KEY_MANY_LISTS 24
#define MANY_LISTS 4

/*
 * A small filter of domains can afford more bits. A large one still filters out 19 of 20 unlisted
 * domains.
 */
#define DOMAIN_DEPTH 2
#define SMALL_BITS_PER_DOMAIN 32
#define LARGE_BITS_PER_DOMAIN 8
#define SMALL_DOMAIN_BITS BIT(21)

/* The number of lines that are being prefetched while later keys are hashed. */
#define AHEAD 16

/* An index is built again once its keys differ from its capacity by more than this fraction. */
#define SLACK 32

struct line {
	u64 words[LINE_WORDS];
};

struct bw_key_index {
	struct line *lines;
	size_t count;
	u64 *domains;
	u32 domain_words;
	u64 seed;
	u64 lanes;		/* the bitwise OR of the words of slots */
	struct bw_slots slots;
	struct bw_shapes shapes;
	u64 capacity;		/* the keys that it was built for */
	u64 keys, bits_set;
};

struct filler {
	struct bw_key_index *index;
	unsigned int slot;
	u64 inserted;
	u64 waiting[AHEAD];
	struct bw_keys_cursor cursor;
};

static __always_inline struct line *line_of(const struct bw_key_index *index, u64 hash)
{
	return &index->lines[mul_u64_u64_shr(hash, index->count, 64)];
}

/* Each word's position is six bits of the mixed hash, taken from the top down. */
static __always_inline unsigned int position(u64 hash, unsigned int word)
{
	return (hash ^ hash >> 32) * BLOOMWALL_FILTER_NEXT_BIT >> (58 - 6 * word) & 63;
}

static __always_inline u64 lanes_of(const struct bw_key_index *index, u64 hash)
{
	const u64 *words = line_of(index, hash)->words;

	return ror64(words[0], position(hash, 0)) & ror64(words[1], position(hash, 1)) &
	       ror64(words[2], position(hash, 2)) & ror64(words[3], position(hash, 3)) &
	       ror64(words[4], position(hash, 4)) & ror64(words[5], position(hash, 5)) &
	       ror64(words[6], position(hash, 6)) & ror64(words[7], position(hash, 7)) &
	       index->lanes;
}

/*
 * Hashes the first two labels of a host's key, or at most 16 bytes of them. There is no loop, and
 * so no loop branch to mispredict.
 */
static __always_inline u64 domain_hash(const struct bw_key_index *index, const u8 *host, u32 len)
{
	u64 first, second = 0, early, late, hash;

	if (likely(len >= 8)) {
		u32 end = min(len, 16U);

		first = get_unaligned_le64(host);
		second = get_unaligned_le64(host + end - 8) >> (8 * (16 - end) % 64);
	} else {
		first = len ? bw_load_short(host, len) : 0;
	}
	/*
	 * Find the dots in each word, drop the very first, and mask all that follows the next one.
	 */
	early = bw_word_equals(first, '.');
	late = bw_word_equals(second, '.');
	late &= late - !early;
	early &= early - 1;
	first &= early ^ (early - 1);
	second &= (late ^ (late - 1)) & -(u64)!early;

	hash = (first ^ index->seed) * BLOOMWALL_FILTER_NEXT_BIT;
	hash = (ror64(hash, 32) ^ second) * BLOOMWALL_FILTER_NEXT_BIT;
	return hash ^ hash >> 32;
}

static __always_inline u64 *domain_word(const struct bw_key_index *index, u64 hash)
{
	return &index->domains[(hash >> 32) * index->domain_words >> 32];
}

/* Returns the subset of depths at which some key may cover the request. */
static __always_inline u64 possible_depths(const struct bw_key_index *index,
					   const struct bw_request *request, u64 depths)
{
	u64 hash = domain_hash(index, request->key, request->host_len);

	return bw_three_bits(hash) & ~*domain_word(index, hash) ? depths & (BIT(DOMAIN_DEPTH) - 1) :
								  depths;
}

static void insert_domain(struct bw_key_index *index, struct bw_key host)
{
	u64 hash = domain_hash(index, host.bytes, host.len);

	*domain_word(index, hash) |= bw_three_bits(hash);
}

static void set_bits(struct filler *filler, u64 hash)
{
	struct line *line = line_of(filler->index, hash);
	unsigned int newly_set = 0;

	for (unsigned int word = 0; word < LINE_WORDS; word++) {
		u64 bit = BIT_ULL((position(hash, word) + filler->slot) % 64);

		newly_set += !(line->words[word] & bit);
		line->words[word] |= bit;
	}
	filler->index->bits_set += newly_set;
}

static void insert(struct filler *filler, u64 hash)
{
	u64 *oldest = &filler->waiting[filler->inserted % AHEAD];

	prefetch(line_of(filler->index, hash));
	if (filler->inserted++ >= AHEAD)
		set_bits(filler, *oldest);
	*oldest = hash;
	if (!(filler->inserted % 4096))
		cond_resched();
}

static void insert_set(struct filler *filler, const struct bw_key_set *set)
{
	struct bw_key_index *index = filler->index;
	struct bw_key key;

	filler->inserted = 0;
	bw_keys_rewind(&filler->cursor, set);
	while (bw_keys_next(&filler->cursor, &key)) {
		struct bw_key host = { key.bytes, bw_key_host_len(key) };

		insert_domain(index, host);
		insert(filler, bw_key_note(index->seed, key, &index->shapes));
		if (host.len < key.len && key.bytes[host.len] != BLOOMWALL_KEY_EXACT)
			insert(filler, bw_hash_marked(bw_key_hash(index->seed, host),
						      BLOOMWALL_KEY_PATH));
	}
	for (unsigned int i = 0; i < min_t(u64, filler->inserted, AHEAD); i++)
		set_bits(filler, filler->waiting[i]);
}

/* Inserts the sets that are not in old, which may be NULL. */
static int fill(struct bw_key_index *index, const struct bw_key_set *const sets[],
		const struct bw_key_set *const old[])
{
	struct filler *filler = bw_alloc(sizeof(*filler));

	if (!filler)
		return -ENOMEM;
	filler->index = index;
	for (unsigned int slot = 0; slot < BLOOMWALL_MAX_LISTS; slot++) {
		if (!sets[slot] || (old && sets[slot] == old[slot]))
			continue;
		bw_slots_add(&index->slots, slot);
		index->lanes |= BIT_ULL(slot % 64);
		index->keys += bw_keys_weight(sets[slot]);
		filler->slot = slot;
		insert_set(filler, sets[slot]);
	}
	bw_free(filler, sizeof(*filler));
	return 0;
}

static u32 count_domain_words(u64 keys)
{
	u64 bits = min_t(u64, keys * SMALL_BITS_PER_DOMAIN, SMALL_DOMAIN_BITS);

	return min_t(u64, max(bits, keys * LARGE_BITS_PER_DOMAIN) / 64 + 1, U32_MAX);
}

/**
 * bw_key_index_build() - build the shared index of names and URLs
 * @sets: the lists' sets, indexed by slot, with NULL where there is none
 *
 * Return: the index, or NULL if there is no memory.
 */
struct bw_key_index *bw_key_index_build(const struct bw_key_set *const sets[BLOOMWALL_MAX_LISTS])
{
	struct bw_key_index *index = bw_alloc(sizeof(*index));
	unsigned int lists = 0;
	u64 bits;

	if (!index)
		return NULL;
	get_random_bytes(&index->seed, sizeof(index->seed));
	for (unsigned int slot = 0; slot < BLOOMWALL_MAX_LISTS; slot++) {
		if (!sets[slot])
			continue;
		index->capacity += bw_keys_weight(sets[slot]);
		lists++;
	}

	/* Each key takes more room in its set than here, so the size cannot overflow. */
	bits = index->capacity * (lists < MANY_LISTS ? BITS_PER_KEY : BITS_PER_KEY_MANY_LISTS);
	index->count = bits / LINE_BITS + 1;
	index->lines = bw_alloc(index->count * sizeof(struct line));
	index->domain_words = count_domain_words(index->capacity);
	index->domains = bw_alloc(index->domain_words * sizeof(u64));
	if (!index->lines || !index->domains || fill(index, sets, NULL)) {
		bw_key_index_free(index);
		return NULL;
	}
	return index;
}

/**
 * bw_key_index_extend() - make an index serve the next snapshot too, if little has changed
 * @index: the index, which packets may be using
 * @sets: the next snapshot's sets, as for bw_key_index_build()
 * @old: the sets of the snapshot that has the index now
 *
 * The keys of new sets are inserted, and those of removed sets stay. Bits are only ever set, so a
 * concurrent lookup can at worst find one more candidate. Nothing needs to be undone if the change
 * is abandoned.
 *
 * Return: false if a new index must be built.
 */
bool bw_key_index_extend(struct bw_key_index *index,
			 const struct bw_key_set *const sets[BLOOMWALL_MAX_LISTS],
			 const struct bw_key_set *const old[BLOOMWALL_MAX_LISTS])
{
	u64 slack = index->capacity / SLACK, new = 0, live = 0;

	for (unsigned int slot = 0; slot < BLOOMWALL_MAX_LISTS; slot++) {
		if (!sets[slot])
			continue;
		live += bw_keys_weight(sets[slot]);
		new += sets[slot] != old[slot] ? bw_keys_weight(sets[slot]) : 0;
	}
	return index->keys + new <= index->capacity + slack && live + slack >= index->capacity &&
	       !fill(index, sets, old);
}

/**
 * bw_key_index_free() - free an index of names and URLs
 * @index: the index, or NULL
 */
void bw_key_index_free(struct bw_key_index *index)
{
	if (!index)
		return;
	bw_free(index->lines, index->count * sizeof(struct line));
	bw_free(index->domains, index->domain_words * sizeof(u64));
	bw_free(index, sizeof(*index));
}

/**
 * bw_key_index_bytes() - calculate the memory that an index of names and URLs uses
 * @index: the index
 *
 * Return: the number of bytes, without the lists' sets.
 */
size_t bw_key_index_bytes(const struct bw_key_index *index)
{
	return bw_footprint(sizeof(*index)) + bw_footprint(index->count * sizeof(struct line)) +
	       bw_footprint(index->domain_words * sizeof(u64));
}

static __always_inline u64 lanes_with_urls(const struct bw_key_index *index,
					   const struct bw_host *host)
{
	if (!(index->shapes.url_hosts & BIT_ULL(host->depth)))
		return 0;
	return lanes_of(index, bw_hash_marked(host->hash, BLOOMWALL_KEY_PATH));
}

static noinline u64 lanes_of_urls(const struct bw_key_index *index,
				  const struct bw_request *request)
{
	struct bw_host host = { .hash = index->seed };
	struct bw_tails tails;
	u64 lanes = 0;

	bw_tails_find(&tails, request, index->seed, index->shapes.tails);
	while (bw_host_next(&host, request, index->shapes.url_hosts)) {
		u64 due = bw_shapes_tails(&index->shapes, host.depth) & tails.shapes;
		u64 possible = lanes_with_urls(index, &host);

		while (possible && due) {
			u64 tail = tails.hashes[bw_tails_take(&tails, &due)];

			lanes |= possible & lanes_of(index, bw_hash_url(host.hash, tail));
		}
	}
	return lanes;
}

/* No branch depends on a line's content until the end, so the cache misses of the lines overlap. */
static noinline u64 lanes_at(const struct bw_key_index *index, const struct bw_request *request,
			     u64 depths)
{
	const struct bw_shapes *shapes = &index->shapes;
	struct bw_host host = { .hash = index->seed };
	u64 lanes = 0, with_urls = 0;

	while (bw_host_next(&host, request, depths)) {
		if (shapes->names & BIT_ULL(host.depth))
			lanes |= lanes_of(index, host.hash);
		if (shapes->exact & BIT_ULL(host.depth) && host.len == request->host_len)
			lanes |= lanes_of(index, bw_hash_marked(host.hash, BLOOMWALL_KEY_EXACT));
		if (request->len > request->host_len)
			with_urls |= lanes_with_urls(index, &host);
	}
	return unlikely(with_urls) ? lanes | lanes_of_urls(index, request) : lanes;
}

/**
 * bw_key_index_prefetch() - prefetch the first word that a lookup will read
 * @index: the index
 * @request: the name or URL to look up
 */
void bw_key_index_prefetch(const struct bw_key_index *index, const struct bw_request *request)
{
	prefetch(domain_word(index, domain_hash(index, request->key, request->host_len)));
}

/**
 * bw_key_index_lanes() - look up a request in the index
 * @index: the index
 * @request: the name or URL to look up
 *
 * Return: a mask in which bit (slot % 64) is set for every set that covers the request. It is 0 for
 * nearly every request that no set covers.
 */
u64 bw_key_index_lanes(const struct bw_key_index *index, const struct bw_request *request)
{
	u64 depths = possible_depths(index, request, bw_shapes_depths(&index->shapes));

	return depths ? lanes_at(index, request, depths) : 0;
}

/**
 * bw_key_index_lists() - find the lists that may cover a request
 * @index: the index
 * @lanes: the result of bw_key_index_lanes() for the request
 * @slots: gains the slot of every set that covers the request, and possibly others
 */
void bw_key_index_lists(const struct bw_key_index *index, u64 lanes, struct bw_slots *slots)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(slots->words); i++)
		slots->words[i] |= lanes & index->slots.words[i];
}

/**
 * bw_key_index_wants_url() - test whether the path of a request can matter
 * @index: the index
 * @request: the request; only its host is read
 *
 * Return: true if there may be a URL entry on the request's host or on one of its parent domains.
 */
bool bw_key_index_wants_url(const struct bw_key_index *index, const struct bw_request *request)
{
	/* The root of an address, http://192.0.2.1/, is a URL with the shape of a name. */
	const u64 roots = index->shapes.names & 1;
	struct bw_host host = { .hash = index->seed };
	u64 lanes = 0, depths = index->shapes.url_hosts | roots;

	if (!depths)
		return false;
	depths = possible_depths(index, request, depths);
	while (bw_host_next(&host, request, depths)) {
		lanes |= lanes_with_urls(index, &host);
		if (roots & BIT_ULL(host.depth))
			lanes |= lanes_of(index, host.hash);
	}
	return lanes;
}

/**
 * bw_key_index_fill() - report the size of the index and how full it is
 * @index: the index
 * @fill: receives the statistics
 */
void bw_key_index_fill(const struct bw_key_index *index, struct bloomwall_fill *fill)
{
	*fill = (struct bloomwall_fill){
		.bits = (u64)index->count * LINE_BITS,
		.bits_set = index->bits_set,
		.keys = index->keys,
		.hashes = LINE_WORDS,
		.blocks_per_key = 1,
	};
}
