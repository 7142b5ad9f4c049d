// SPDX-License-Identifier: GPL-2.0-only
/* Runs the suites linked into this program; an argument picks cases by regular expression. */
#include <kunit/test.h>
#include <regex.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#define MAX_FAILURES_SHOWN 10

struct cleanup {
	struct cleanup *next;
	kunit_action_t *action;
	void *context;
};

/* The linker marks the ends of the section. Weak, since a file may hold kernel-only suites. */
extern struct kunit_suite *__start_kunit_suites[] __attribute__((weak));
extern struct kunit_suite *__stop_kunit_suites[] __attribute__((weak));

static struct cleanup *cleanups;
static unsigned long failures;
static bool was_skipped;
static jmp_buf stop;

int kunit_add_action(struct kunit *test, kunit_action_t *action, void *context)
{
	struct cleanup *cleanup = malloc(sizeof(*cleanup));

	KUNIT_ASSERT_NOT_NULL(test, cleanup);
	*cleanup = (struct cleanup){ cleanups, action, context };
	cleanups = cleanup;
	return 0;
}

void *kunit_native_alloc(struct kunit *test, size_t count, size_t size)
{
	void *memory = calloc(count, size);

	kunit_add_action(test, free, memory);
	return memory;
}

void kunit_native_stop(bool skipped)
{
	was_skipped = skipped;
	longjmp(stop, 1);
}

void kunit_native_fail(const char *file, int line, const char *format, ...)
{
	va_list arguments;

	if (++failures > MAX_FAILURES_SHOWN)
		return;
	printf("    %s:%d: ", file, line);
	va_start(arguments, format);
	vprintf(format, arguments);
	va_end(arguments);
	putchar('\n');
}

static void run_cleanups(void)
{
	while (cleanups) {
		struct cleanup *cleanup = cleanups;

		cleanups = cleanup->next;
		cleanup->action(cleanup->context);
		free(cleanup);
	}
}

static bool run_case(const struct kunit_suite *suite, const struct kunit_case *test_case)
{
	static struct kunit test;

	test = (struct kunit){ .name = test_case->name };
	failures = 0;
	was_skipped = false;
	if (!setjmp(stop)) {
		if (suite->init)
			KUNIT_ASSERT_EQ(&test, suite->init(&test), 0);
		test_case->run_case(&test);
	}
	if (suite->exit)
		suite->exit(&test);
	run_cleanups();
	printf("%s %s.%s\n", failures ? "FAIL" : was_skipped ? "skip" : "ok", suite->name,
	       test.name);
	return !failures;
}

int main(int argc, char **argv)
{
	bool passed = true;
	regex_t pattern;

	setlinebuf(stdout);
	if (regcomp(&pattern, argc > 1 ? argv[1] : "", REG_EXTENDED | REG_NOSUB)) {
		fprintf(stderr, "not a regular expression: %s\n", argv[1]);
		return 2;
	}
	for (struct kunit_suite **suite = __start_kunit_suites; suite != __stop_kunit_suites;
	     suite++)
		for (const struct kunit_case *each = (*suite)->test_cases; each->run_case; each++)
			if (!regexec(&pattern, each->name, 0, NULL, 0))
				passed &= run_case(*suite, each);
	regfree(&pattern);
	return !passed;
}
