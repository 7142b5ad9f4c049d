/* SPDX-License-Identifier: GPL-2.0-only */
/* The XDP program, which only calls the module. This is the only user of libbpf. */
#ifndef BLOOMWALL_XDP_PROGRAM_H
#define BLOOMWALL_XDP_PROGRAM_H

#include "xdp/links.h"

bool bw_xdp_is_permitted(void);
int bw_xdp_require(void);
bool bw_xdp_is_ours(u32 program);
int bw_xdp_attach(const struct bw_link *link, bool generic, u32 *program, enum bw_xdp_mode *mode);
int bw_xdp_detach(const struct bw_link *link, u32 program, enum bw_xdp_mode mode);

#endif
