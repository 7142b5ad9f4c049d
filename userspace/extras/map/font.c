// SPDX-License-Identifier: GPL-2.0-only
#include "extras/map/font.h"

struct strip {
	const char *characters;
	const char *rows[BW_FONT_HEIGHT];
};

static const struct strip strips[] = {
	{ "0123456789/-,", {
		" ###    #    ###  ####     #  #####   ##  #####  ###   ###      #             ",
		"#   #  ##   #   #     #   ##  #      #        # #   # #   #     #             ",
		"#   #   #       #     #  # #  ####  #        #  #   # #   #    #              ",
		"#   #   #      #   ###  #  #      # ####    #    ###   ####   #    ###        ",
		"#   #   #     #       # #####     # #   #   #   #   #     #  #                ",
		"#   #   #    #        #    #  #   # #   #   #   #   #    #  #             #   ",
		" ###   ###  ##### ####     #   ###   ###    #    ###   ##   #            #    ",
	} },
	{ "ADEILNPRST", {
		" ###  ####  #####  ###  #     #   # ####  ####   #### ##### ",
		"#   # #   # #       #   #     ##  # #   # #   # #       #   ",
		"#   # #   # #       #   #     ##  # #   # #   # #       #   ",
		"##### #   # ####    #   #     # # # ####  ####   ###    #   ",
		"#   # #   # #       #   #     #  ## #     # #       #   #   ",
		"#   # #   # #       #   #     #  ## #     #  #      #   #   ",
		"#   # ####  #####  ###  ##### #   # #     #   # ####    #   ",
	} },
};

bool bw_font_ink(const char *text, u32 x, u32 y)
{
	for (const struct strip *strip = strips; strip < strips + ARRAY_SIZE(strips); strip++) {
		const char *found = strchr(strip->characters, text[x / BW_FONT_WIDTH]);

		if (found)
			return strip->rows[y][(found - strip->characters) * BW_FONT_WIDTH +
					      x % BW_FONT_WIDTH] == '#';
	}
	return false;
}
