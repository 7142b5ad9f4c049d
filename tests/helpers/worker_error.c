// SPDX-License-Identifier: GPL-2.0-only
/* For each argument: hold errors, let a worker thread fail with it, and print the cause. */
#include <pthread.h>

#include "util/util.h"

static void *fail(void *cause)
{
	bw_error("%s", (char *)cause);
	return NULL;
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		pthread_t worker;

		bw_defer_errors(true);
		if (pthread_create(&worker, NULL, fail, argv[i]) || pthread_join(worker, NULL))
			return BW_EXIT_ERROR;
		bw_defer_errors(false);
		puts(bw_last_error());
	}
	return 0;
}
