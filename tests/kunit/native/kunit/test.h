/* SPDX-License-Identifier: GPL-2.0-only */
/* As much of KUnit's interface as lets a suite run as an ordinary program. */
#ifndef BLOOMWALL_NATIVE_KUNIT_H
#define BLOOMWALL_NATIVE_KUNIT_H

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

struct kunit {
	const char *name;
	void *priv;
};

struct kunit_case {
	void (*run_case)(struct kunit *test);
	const char *name;
};

struct kunit_suite {
	const char *name;
	int (*init)(struct kunit *test);
	void (*exit)(struct kunit *test);
	struct kunit_case *test_cases;
};

#define KUNIT_CASE(function) { .run_case = function, .name = #function }
#define KUNIT_CASE_SLOW KUNIT_CASE

#define kunit_test_suite(suite) \
	static struct kunit_suite *suite##_entry \
	__attribute__((used, section("kunit_suites"))) = &(suite)

typedef void kunit_action_t(void *context);

int kunit_add_action(struct kunit *test, kunit_action_t *action, void *context);
void *kunit_native_alloc(struct kunit *test, size_t count, size_t size);
_Noreturn void kunit_native_stop(bool skipped);
void kunit_native_fail(const char *file, int line, const char *format, ...);

#define kunit_add_action_or_reset kunit_add_action
#define kunit_kcalloc(test, count, size, ...) kunit_native_alloc(test, count, size)
#define kunit_kzalloc(test, size, ...) kunit_native_alloc(test, 1, size)
#define kunit_kmalloc_array kunit_kcalloc
#define kunit_kmalloc kunit_kzalloc

#define kunit_info(test, format, ...) printf("    %s: " format "\n", (test)->name, ##__VA_ARGS__)
#define kunit_err kunit_info
#define kunit_skip(test, ...) (kunit_info(test, __VA_ARGS__), kunit_native_stop(true))
#define KUNIT_FAIL(test, ...) ((void)(test), kunit_native_fail(__FILE__, __LINE__, __VA_ARGS__))

#define KUNIT_THEN_EXPECT ((void)0)
#define KUNIT_THEN_ASSERT kunit_native_stop(false)

/* The operands are evaluated once, into l_ and r_, which holds refers to. */
#define KUNIT_CHECK(then, test, text, left, right, holds, format, show, message, ...)	\
do {											\
	__auto_type l_ = 1 ? (left) : (left);						\
	__auto_type r_ = 1 ? (right) : (right);						\
											\
	_Pragma("GCC diagnostic push")							\
	_Pragma("GCC diagnostic ignored \"-Wsign-compare\"")				\
	if (!(holds)) {									\
		KUNIT_FAIL(test, "expected %s, with " format " and " format ". " message, \
			   text, (show)l_, (show)r_, ##__VA_ARGS__);			\
		KUNIT_THEN_##then;							\
	}										\
	_Pragma("GCC diagnostic pop")							\
} while (0)

#define KUNIT_NUMBERS(then, op, test, l, r, ...) \
	KUNIT_CHECK(then, test, #l " " #op " " #r, l, r, l_ op r_, "%lld", long long, __VA_ARGS__)
#define KUNIT_POINTERS(then, op, test, l, r, ...) \
	KUNIT_CHECK(then, test, #l " " #op " " #r, l, r, l_ op r_, "%p", const void *, __VA_ARGS__)
#define KUNIT_STRINGS(then, op, test, l, r, ...) \
	KUNIT_CHECK(then, test, #l " " #op " " #r, l, r, strcmp(l_, r_) op 0, "\"%s\"", \
		    const char *, __VA_ARGS__)
#define KUNIT_MEMORY(then, op, test, l, r, size, ...) \
	KUNIT_NUMBERS(then, op, test, memcmp(l, r, size), 0, __VA_ARGS__)

#define KUNIT_EXPECT_EQ(t, l, r) KUNIT_NUMBERS(EXPECT, ==, t, l, r, "")
#define KUNIT_EXPECT_EQ_MSG(t, l, r, ...) KUNIT_NUMBERS(EXPECT, ==, t, l, r, __VA_ARGS__)
#define KUNIT_EXPECT_NE(t, l, r) KUNIT_NUMBERS(EXPECT, !=, t, l, r, "")
#define KUNIT_EXPECT_NE_MSG(t, l, r, ...) KUNIT_NUMBERS(EXPECT, !=, t, l, r, __VA_ARGS__)
#define KUNIT_EXPECT_LT(t, l, r) KUNIT_NUMBERS(EXPECT, <, t, l, r, "")
#define KUNIT_EXPECT_LT_MSG(t, l, r, ...) KUNIT_NUMBERS(EXPECT, <, t, l, r, __VA_ARGS__)
#define KUNIT_EXPECT_LE(t, l, r) KUNIT_NUMBERS(EXPECT, <=, t, l, r, "")
#define KUNIT_EXPECT_LE_MSG(t, l, r, ...) KUNIT_NUMBERS(EXPECT, <=, t, l, r, __VA_ARGS__)
#define KUNIT_EXPECT_GT(t, l, r) KUNIT_NUMBERS(EXPECT, >, t, l, r, "")
#define KUNIT_EXPECT_GT_MSG(t, l, r, ...) KUNIT_NUMBERS(EXPECT, >, t, l, r, __VA_ARGS__)
#define KUNIT_EXPECT_GE(t, l, r) KUNIT_NUMBERS(EXPECT, >=, t, l, r, "")
#define KUNIT_EXPECT_GE_MSG(t, l, r, ...) KUNIT_NUMBERS(EXPECT, >=, t, l, r, __VA_ARGS__)
#define KUNIT_EXPECT_TRUE(t, c) KUNIT_NUMBERS(EXPECT, ==, t, !!(c), 1, "")
#define KUNIT_EXPECT_TRUE_MSG(t, c, ...) KUNIT_NUMBERS(EXPECT, ==, t, !!(c), 1, __VA_ARGS__)
#define KUNIT_EXPECT_FALSE(t, c) KUNIT_NUMBERS(EXPECT, ==, t, !!(c), 0, "")
#define KUNIT_EXPECT_FALSE_MSG(t, c, ...) KUNIT_NUMBERS(EXPECT, ==, t, !!(c), 0, __VA_ARGS__)
#define KUNIT_EXPECT_NULL(t, p) KUNIT_POINTERS(EXPECT, ==, t, p, NULL, "")
#define KUNIT_EXPECT_NULL_MSG(t, p, ...) KUNIT_POINTERS(EXPECT, ==, t, p, NULL, __VA_ARGS__)
#define KUNIT_EXPECT_NOT_NULL(t, p) KUNIT_POINTERS(EXPECT, !=, t, p, NULL, "")
#define KUNIT_EXPECT_NOT_NULL_MSG(t, p, ...) KUNIT_POINTERS(EXPECT, !=, t, p, NULL, __VA_ARGS__)
#define KUNIT_EXPECT_PTR_EQ(t, l, r) KUNIT_POINTERS(EXPECT, ==, t, l, r, "")
#define KUNIT_EXPECT_PTR_EQ_MSG(t, l, r, ...) KUNIT_POINTERS(EXPECT, ==, t, l, r, __VA_ARGS__)
#define KUNIT_EXPECT_PTR_NE(t, l, r) KUNIT_POINTERS(EXPECT, !=, t, l, r, "")
#define KUNIT_EXPECT_PTR_NE_MSG(t, l, r, ...) KUNIT_POINTERS(EXPECT, !=, t, l, r, __VA_ARGS__)
#define KUNIT_EXPECT_STREQ(t, l, r) KUNIT_STRINGS(EXPECT, ==, t, l, r, "")
#define KUNIT_EXPECT_STREQ_MSG(t, l, r, ...) KUNIT_STRINGS(EXPECT, ==, t, l, r, __VA_ARGS__)
#define KUNIT_EXPECT_STRNEQ(t, l, r) KUNIT_STRINGS(EXPECT, !=, t, l, r, "")
#define KUNIT_EXPECT_STRNEQ_MSG(t, l, r, ...) KUNIT_STRINGS(EXPECT, !=, t, l, r, __VA_ARGS__)
#define KUNIT_EXPECT_MEMEQ(t, l, r, n) KUNIT_MEMORY(EXPECT, ==, t, l, r, n, "")
#define KUNIT_EXPECT_MEMEQ_MSG(t, l, r, n, ...) KUNIT_MEMORY(EXPECT, ==, t, l, r, n, __VA_ARGS__)
#define KUNIT_EXPECT_MEMNEQ(t, l, r, n) KUNIT_MEMORY(EXPECT, !=, t, l, r, n, "")
#define KUNIT_EXPECT_MEMNEQ_MSG(t, l, r, n, ...) KUNIT_MEMORY(EXPECT, !=, t, l, r, n, __VA_ARGS__)
#define KUNIT_EXPECT_NOT_ERR_OR_NULL(t, p) \
	KUNIT_EXPECT_TRUE(t, (unsigned long)(p) - 1 < -4096UL)

#define KUNIT_ASSERT_EQ(t, l, r) KUNIT_NUMBERS(ASSERT, ==, t, l, r, "")
#define KUNIT_ASSERT_EQ_MSG(t, l, r, ...) KUNIT_NUMBERS(ASSERT, ==, t, l, r, __VA_ARGS__)
#define KUNIT_ASSERT_NE(t, l, r) KUNIT_NUMBERS(ASSERT, !=, t, l, r, "")
#define KUNIT_ASSERT_NE_MSG(t, l, r, ...) KUNIT_NUMBERS(ASSERT, !=, t, l, r, __VA_ARGS__)
#define KUNIT_ASSERT_LT(t, l, r) KUNIT_NUMBERS(ASSERT, <, t, l, r, "")
#define KUNIT_ASSERT_LT_MSG(t, l, r, ...) KUNIT_NUMBERS(ASSERT, <, t, l, r, __VA_ARGS__)
#define KUNIT_ASSERT_LE(t, l, r) KUNIT_NUMBERS(ASSERT, <=, t, l, r, "")
#define KUNIT_ASSERT_LE_MSG(t, l, r, ...) KUNIT_NUMBERS(ASSERT, <=, t, l, r, __VA_ARGS__)
#define KUNIT_ASSERT_GT(t, l, r) KUNIT_NUMBERS(ASSERT, >, t, l, r, "")
#define KUNIT_ASSERT_GT_MSG(t, l, r, ...) KUNIT_NUMBERS(ASSERT, >, t, l, r, __VA_ARGS__)
#define KUNIT_ASSERT_GE(t, l, r) KUNIT_NUMBERS(ASSERT, >=, t, l, r, "")
#define KUNIT_ASSERT_GE_MSG(t, l, r, ...) KUNIT_NUMBERS(ASSERT, >=, t, l, r, __VA_ARGS__)
#define KUNIT_ASSERT_TRUE(t, c) KUNIT_NUMBERS(ASSERT, ==, t, !!(c), 1, "")
#define KUNIT_ASSERT_TRUE_MSG(t, c, ...) KUNIT_NUMBERS(ASSERT, ==, t, !!(c), 1, __VA_ARGS__)
#define KUNIT_ASSERT_FALSE(t, c) KUNIT_NUMBERS(ASSERT, ==, t, !!(c), 0, "")
#define KUNIT_ASSERT_FALSE_MSG(t, c, ...) KUNIT_NUMBERS(ASSERT, ==, t, !!(c), 0, __VA_ARGS__)
#define KUNIT_ASSERT_NULL(t, p) KUNIT_POINTERS(ASSERT, ==, t, p, NULL, "")
#define KUNIT_ASSERT_NULL_MSG(t, p, ...) KUNIT_POINTERS(ASSERT, ==, t, p, NULL, __VA_ARGS__)
#define KUNIT_ASSERT_NOT_NULL(t, p) KUNIT_POINTERS(ASSERT, !=, t, p, NULL, "")
#define KUNIT_ASSERT_NOT_NULL_MSG(t, p, ...) KUNIT_POINTERS(ASSERT, !=, t, p, NULL, __VA_ARGS__)
#define KUNIT_ASSERT_PTR_EQ(t, l, r) KUNIT_POINTERS(ASSERT, ==, t, l, r, "")
#define KUNIT_ASSERT_PTR_EQ_MSG(t, l, r, ...) KUNIT_POINTERS(ASSERT, ==, t, l, r, __VA_ARGS__)
#define KUNIT_ASSERT_PTR_NE(t, l, r) KUNIT_POINTERS(ASSERT, !=, t, l, r, "")
#define KUNIT_ASSERT_PTR_NE_MSG(t, l, r, ...) KUNIT_POINTERS(ASSERT, !=, t, l, r, __VA_ARGS__)
#define KUNIT_ASSERT_STREQ(t, l, r) KUNIT_STRINGS(ASSERT, ==, t, l, r, "")
#define KUNIT_ASSERT_STREQ_MSG(t, l, r, ...) KUNIT_STRINGS(ASSERT, ==, t, l, r, __VA_ARGS__)
#define KUNIT_ASSERT_STRNEQ(t, l, r) KUNIT_STRINGS(ASSERT, !=, t, l, r, "")
#define KUNIT_ASSERT_STRNEQ_MSG(t, l, r, ...) KUNIT_STRINGS(ASSERT, !=, t, l, r, __VA_ARGS__)
#define KUNIT_ASSERT_MEMEQ(t, l, r, n) KUNIT_MEMORY(ASSERT, ==, t, l, r, n, "")
#define KUNIT_ASSERT_MEMEQ_MSG(t, l, r, n, ...) KUNIT_MEMORY(ASSERT, ==, t, l, r, n, __VA_ARGS__)
#define KUNIT_ASSERT_MEMNEQ(t, l, r, n) KUNIT_MEMORY(ASSERT, !=, t, l, r, n, "")
#define KUNIT_ASSERT_MEMNEQ_MSG(t, l, r, n, ...) KUNIT_MEMORY(ASSERT, !=, t, l, r, n, __VA_ARGS__)
#define KUNIT_ASSERT_NOT_ERR_OR_NULL(t, p) \
	KUNIT_ASSERT_TRUE(t, (unsigned long)(p) - 1 < -4096UL)

#endif
