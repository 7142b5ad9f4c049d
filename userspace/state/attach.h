/* SPDX-License-Identifier: GPL-2.0-only */
/* Attaching and detaching the XDP program. Each function returns 0, or -1 after reporting. */
#ifndef BLOOMWALL_STATE_ATTACH_H
#define BLOOMWALL_STATE_ATTACH_H

#include "state/attachments.h"

/**
 * bw_attach() - Attach to all of some interfaces, or else to none
 * @names: the interfaces, followed by NULL
 * @generic: use generic XDP even if a driver has native XDP
 */
int bw_attach(char *const *names, bool generic);

/**
 * bw_attach_pending() - Attach to each interface that has a pending attachment and now exists
 *
 * It does nothing if the module is not loaded, or if bw_switched_off().
 */
int bw_attach_pending(void);

/**
 * bw_attach_later() - Load the module, and add saved or configured attachments as pending
 * @wanted: the attachments. An interface that has an attachment keeps it.
 */
int bw_attach_later(const struct bw_attachments *wanted);

/**
 * bw_attach_now() - After bw_attach_later(), attach what can be, and say what stays pending
 *
 * It does nothing in a process that is not permitted to attach, such as the service that updates.
 */
int bw_attach_now(void);

/**
 * bw_detach() - Detach from interfaces, and forget their attachments
 * @names: the interfaces, followed by NULL; none means all
 *
 * If one of the names is wrong, nothing is changed.
 */
int bw_detach(char *const *names);

/**
 * bw_detach_temporarily() - Detach in every namespace, so that the module can be removed
 *
 * The attachments become pending, and so they stay saved.
 */
int bw_detach_temporarily(void);

#endif
