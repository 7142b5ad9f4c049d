/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether the kernel's lists descend from the saved ones, which decides if a save loses any. */
#ifndef BLOOMWALL_STORE_BOOT_H
#define BLOOMWALL_STORE_BOOT_H

#include "core/shim.h"

enum bw_descent {
	BW_NOT_RESTORED,	/* since this module was loaded, into this namespace */
	BW_RESTORE_FAILED,
	BW_IN_STEP,		/* restored from the default directory, or saved to it */
};

enum bw_descent bw_descent_get(void);
void bw_descent_set(enum bw_descent descent);

/* Whether the kernel's command line has bloomwall.off. */
bool bw_switched_off(void);

#endif
