/* SPDX-License-Identifier: GPL-2.0-only */
/* Reassembly of IP fragments, taken from its modules at run time so that a bare insmod works. */
#ifndef BLOOMWALL_PACKET_DEFRAG_H
#define BLOOMWALL_PACKET_DEFRAG_H

struct net;

/* Loads the modules. Never call it under a lock that the exit of a namespace takes. */
void bw_defrag_load_modules(void);

/* Turns reassembly on. -ENOENT if its modules are not loaded. Release it once for each success. */
int bw_defrag_enable(struct net *net);
void bw_defrag_disable(struct net *net);

#endif
