// SPDX-License-Identifier: GPL-2.0-only
#include "lists/namespace.h"

unsigned int bw_net_id __read_mostly;
