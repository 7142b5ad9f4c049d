/* SPDX-License-Identifier: GPL-2.0-only */
/* A growable array of bytes, for tables whose size is known only once they are built. */
#ifndef BLOOMWALL_CORE_UTIL_VECTOR_H
#define BLOOMWALL_CORE_UTIL_VECTOR_H

#include "core/util/mem.h"

/* A vector that is all zero is empty. */
struct bw_vector {
	void *data;
	size_t used;
	size_t size;
};

bool bw_vector_grow(struct bw_vector *vector, size_t more);

/**
 * bw_vector_append() - make room at the end of a vector
 * @vector: the vector
 * @bytes: the number of bytes to add
 *
 * The content may move, so earlier pointers into it become invalid.
 *
 * Return: a pointer to the new bytes, or NULL if there is no memory.
 */
static inline void *bw_vector_append(struct bw_vector *vector, size_t bytes)
{
	if (unlikely(bytes > vector->size - vector->used) && !bw_vector_grow(vector, bytes))
		return NULL;
	vector->used += bytes;
	return vector->data + vector->used - bytes;
}

void *bw_vector_copy(const struct bw_vector *vector, void *to);

/**
 * bw_vector_free() - free the content of a vector
 * @vector: the vector
 */
static inline void bw_vector_free(struct bw_vector *vector)
{
	bw_free(vector->data, vector->size);
}

#endif
