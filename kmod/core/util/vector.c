// SPDX-License-Identifier: GPL-2.0-only
#include "core/util/vector.h"

#define FIRST_SIZE 4096
#define COPY_BETWEEN_BREAKS (1 << 20)

bool bw_vector_grow(struct bw_vector *vector, size_t more)
{
	size_t size = vector->size ?: FIRST_SIZE;
	void *data;

	while (size - vector->used < more) {
		if (size > SIZE_MAX / 4)
			return false;
		size *= 2;
	}
	data = bw_alloc(size);
	if (!data)
		return false;
	bw_vector_copy(vector, data);
	bw_vector_free(vector);
	vector->data = data;
	vector->size = size;
	return true;
}

/**
 * bw_vector_copy() - copy the content of a vector, rescheduling from time to time
 * @vector: the vector
 * @to: receives the bytes
 *
 * Return: the end of the copy.
 */
void *bw_vector_copy(const struct bw_vector *vector, void *to)
{
	for (size_t done = 0; done < vector->used; done += COPY_BETWEEN_BREAKS) {
		memcpy(to + done, vector->data + done,
		       min_t(size_t, vector->used - done, COPY_BETWEEN_BREAKS));
		cond_resched();
	}
	return to + vector->used;
}
