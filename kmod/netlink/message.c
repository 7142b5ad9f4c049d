// SPDX-License-Identifier: GPL-2.0-only
#include "netlink/message.h"

const struct genl_family *bw_family __ro_after_init;
