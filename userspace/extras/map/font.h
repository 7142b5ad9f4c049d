/* SPDX-License-Identifier: GPL-2.0-only */
/* Just the characters that the picture needs, so that no font has to be installed. */
#ifndef BLOOMWALL_EXTRAS_MAP_FONT_H
#define BLOOMWALL_EXTRAS_MAP_FONT_H

#include "core/util/shim.h"

/* With the gap to the next character. */
#define BW_FONT_WIDTH 6
#define BW_FONT_HEIGHT 7

/* Whether the pixel at (x, y) of a line of text is set. A character not in the font is blank. */
bool bw_font_ink(const char *text, u32 x, u32 y);

#endif
