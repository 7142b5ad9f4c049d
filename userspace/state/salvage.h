/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading what is still whole in a damaged state file. */
#ifndef BLOOMWALL_STATE_SALVAGE_H
#define BLOOMWALL_STATE_SALVAGE_H

#include "state/saved.h"

struct bw_losses {
	bool lists;				/* some may be missing altogether */
	bool added[BLOOMWALL_MAX_LISTS];	/* that list of the result may lack added entries */
};

/*
 * Fills in saved, which starts zeroed. It fails for a file that cannot be opened, needs a newer
 * release, or holds its lists' content.
 */
int bw_salvage(struct bw_saved *saved, struct bw_losses *losses, const char *path);

#endif
