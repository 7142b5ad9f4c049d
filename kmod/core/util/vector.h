/* SPDX-License-Identifier: GPL-2.0-only */
/* Bytes that grow at their end, for tables whose size is known only once they are built. */
#ifndef BLOOMWALL_CORE_UTIL_VECTOR_H
#define BLOOMWALL_CORE_UTIL_VECTOR_H

#include "core/util/mem.h"

/* All zeros is an empty one. */
struct bw_vector {
	void *data;
	size_t used;
	size_t size;
};

bool bw_vector_grow(struct bw_vector *vector, size_t more);

/* Returns where the new bytes are, or NULL. Pointers to the earlier ones are then stale. */
static inline void *bw_vector_append(struct bw_vector *vector, size_t bytes)
{
	if (unlikely(bytes > vector->size - vector->used) && !bw_vector_grow(vector, bytes))
		return NULL;
	vector->used += bytes;
	return vector->data + vector->used - bytes;
}

/* Returns the end of the copy. */
void *bw_vector_copy(const struct bw_vector *vector, void *to);

static inline void bw_vector_free(struct bw_vector *vector)
{
	bw_free(vector->data, vector->size);
}

#endif
