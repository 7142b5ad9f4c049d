/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel functions and macros that kmod/core/ uses, implemented for user space. */
#ifndef BLOOMWALL_SHIM_KERNEL_H
#define BLOOMWALL_SHIM_KERNEL_H

#include <endian.h>
#include <errno.h>
#include <limits.h>
#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define u8 __u8
#define u16 __u16
#define u32 __u32
#define u64 __u64
#define s32 __s32
#define s64 __s64

#define U8_MAX 0xff
#define U16_MAX 0xffff
#define U32_MAX 0xffffffffU
#define U64_MAX 0xffffffffffffffffULL

#define __uninitialized
#define __aligned(bytes) __attribute__((aligned(bytes)))
#define __printf(string, first) __attribute__((format(printf, string, first)))
#define noinline __attribute__((__noinline__))
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

#define READ_ONCE(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define WRITE_ONCE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELAXED)

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#define BIT(n) (1UL << (n))
#define BIT_ULL(n) (1ULL << (n))
#define DIV_ROUND_UP(n, by) ({ __auto_type by_ = (by); ((n) + by_ - 1) / by_; })
#define container_of(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))

#define min(a, b) ({ __auto_type min_a = (a); __auto_type min_b = (b); \
		     min_a < min_b ? min_a : min_b; })
#define max(a, b) ({ __auto_type max_a = (a); __auto_type max_b = (b); \
		     max_a > max_b ? max_a : max_b; })
#define min_t(type, a, b) min((type)(a), (type)(b))
#define max_t(type, a, b) max((type)(a), (type)(b))

#define hweight32(word) __builtin_popcount(word)
#define hweight64(word) __builtin_popcountll(word)
#define __ffs64(word) __builtin_ctzll(word)
#define prefetch(address) __builtin_prefetch(address)
#define cond_resched() ((void)0)
#define get_random_bytes(buffer, size) arc4random_buf(buffer, size)

static inline int fls64(u64 word)
{
	return word ? 64 - __builtin_clzll(word) : 0;
}

static inline u32 rol32(u32 word, unsigned int bits)
{
	return word << (bits & 31) | word >> (-bits & 31);
}

static inline u64 ror64(u64 word, unsigned int bits)
{
	return word >> (bits & 63) | word << (-bits & 63);
}

/* For a shift of 64 only. */
static inline u64 mul_u64_u64_shr(u64 a, u64 b, unsigned int shift)
{
#ifdef __SIZEOF_INT128__
	return (__uint128_t)a * b >> shift;
#else
	u64 middle = (a >> 32) * (u32)b + ((u64)(u32)a * (u32)b >> 32);
	u64 other = (u32)a * (b >> 32) + (u32)middle;

	return ((a >> 32) * (b >> 32) + (middle >> 32) + (other >> 32)) >> (shift - 64);
#endif
}

#define BW_UNALIGNED(order, bits)						\
static inline u##bits get_unaligned_##order##bits(const void *from)		\
{										\
	u##bits value;								\
										\
	memcpy(&value, from, sizeof(value));					\
	return order##bits##toh(value);						\
}										\
										\
static inline void put_unaligned_##order##bits(u##bits value, void *to)		\
{										\
	value = hto##order##bits(value);					\
	memcpy(to, &value, sizeof(value));					\
}

BW_UNALIGNED(le, 16)
BW_UNALIGNED(le, 32)
BW_UNALIGNED(le, 64)
BW_UNALIGNED(be, 16)
BW_UNALIGNED(be, 32)
BW_UNALIGNED(be, 64)

/* Only the QUIC parser needs these, and the tool does not: tests/kunit/native/crypto.c has them. */
struct aes_enckey {
	u32 words[64];
};

int aes_prepareenckey(struct aes_enckey *aes, const u8 *key, size_t len);
void aes_encrypt(const struct aes_enckey *aes, u8 *to, const u8 *from);
void sha256(const u8 *data, size_t len, u8 *to);

#endif
