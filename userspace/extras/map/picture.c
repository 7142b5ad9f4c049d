// SPDX-License-Identifier: GPL-2.0-only
/*
 * A pixel is the level of its cell, and one more bit for the lines and labels of the /8s. That
 * bit only tints the colour, so that they hide no cell.
 */
#include <png.h>

#include "extras/map/font.h"
#include "extras/map/picture.h"
#include "util/memory.h"

#define LEGEND_HEIGHT 256
#define HEIGHT (BW_GRID_SIDE + LEGEND_HEIGHT)
#define BLOCK_SIDE (BW_GRID_SIDE / 16)
#define DOT 6
#define MARGIN 48
#define LINE_HEIGHT (BW_FONT_HEIGHT * DOT)

/* Level n holds the counts of n bits: 0, 1, 2-3 and so on to 256. */
#define LEVELS 10
#define WHITE LEVELS
#define TINT 16

struct picture {
	u8 pixels[HEIGHT][BW_GRID_SIDE];
};

/* Each colour is lighter than the one before, so that colour-blind readers see the order too. */
static const u8 colours[TINT][3] = {
	{ 0, 0, 0 }, { 70, 90, 255 }, { 40, 130, 250 }, { 0, 165, 230 }, { 0, 195, 190 },
	{ 50, 215, 130 }, { 135, 225, 70 }, { 200, 230, 40 }, { 255, 230, 40 }, { 255, 250, 200 },
	[WHITE] = { 255, 255, 255 },
};

static void fill(struct picture *picture, struct bw_point at, u32 width, u32 height, u8 bits)
{
	for (u32 y = at.y; y < at.y + height; y++)
		for (u32 x = at.x; x < at.x + width; x++)
			picture->pixels[y][x] |= bits;
}

static u32 text_width(const char *text)
{
	return strlen(text) * BW_FONT_WIDTH * DOT;
}

static void draw_text(struct picture *picture, struct bw_point at, const char *text, u8 bits)
{
	for (u32 y = 0; y < LINE_HEIGHT; y += DOT)
		for (u32 x = 0; x < text_width(text); x += DOT)
			if (bw_font_ink(text, x / DOT, y / DOT))
				fill(picture, (struct bw_point){ at.x + x, at.y + y }, DOT, DOT, bits);
}

static void draw_frame(struct picture *picture, struct bw_point at, u32 side)
{
	fill(picture, at, side, 1, TINT);
	fill(picture, at, 1, side, TINT);
	fill(picture, (struct bw_point){ at.x, at.y + side - 1 }, side, 1, TINT);
	fill(picture, (struct bw_point){ at.x + side - 1, at.y }, 1, side, TINT);
}

static void draw_block(struct picture *picture, u32 octet)
{
	struct bw_point at = bw_grid_position(octet << 16);
	char label[16];

	at = (struct bw_point){ at.x - at.x % BLOCK_SIDE, at.y - at.y % BLOCK_SIDE };
	draw_frame(picture, at, BLOCK_SIDE);
	sprintf(label, "%u/8", octet);
	draw_text(picture, (struct bw_point){ at.x + 2 * DOT, at.y + 2 * DOT }, label, TINT);
}

static void draw_legend(struct picture *picture, const struct bw_grid *grid)
{
	struct bw_point at = { MARGIN, BW_GRID_SIDE + MARGIN };
	char text[80];

	draw_text(picture, at, "LISTED ADDRESSES PER /24", WHITE);
	snprintf(text, sizeof(text), "%s IN ALL", bw_count_text(grid->addresses).text);
	draw_text(picture, (struct bw_point){ BW_GRID_SIDE - MARGIN - text_width(text), at.y }, text,
		  WHITE);

	at.y += LINE_HEIGHT + MARGIN;
	for (u32 level = 0; level < LEVELS; level++) {
		u32 least = BIT(level) / 2, most = min_t(u32, BIT(level) - 1, BW_CELL_ADDRESSES);

		fill(picture, at, 2 * LINE_HEIGHT, 2 * LINE_HEIGHT, level);
		draw_frame(picture, at, 2 * LINE_HEIGHT);
		at.x += 2 * LINE_HEIGHT + MARGIN / 2;
		if (least == most)
			sprintf(text, "%u", least);
		else
			sprintf(text, "%u-%u", least, most);
		draw_text(picture, (struct bw_point){ at.x, at.y + LINE_HEIGHT / 2 }, text, WHITE);
		at.x += text_width(text) + 2 * MARGIN;
	}
}

static int encode(struct bw_atomic *file, const struct picture *picture)
{
	png_image image = {
		.version = PNG_IMAGE_VERSION, .width = BW_GRID_SIDE, .height = HEIGHT,
		.format = PNG_FORMAT_RGB_COLORMAP, .colormap_entries = 2 * TINT,
	};
	u8 palette[2 * TINT][3];

	memcpy(palette, colours, sizeof(colours));
	for (int colour = 0; colour < TINT; colour++)
		for (int i = 0; i < 3; i++)
			palette[TINT + colour][i] = colour ? colours[colour][i] * 2 / 3 : 96;
	if (png_image_write_to_stdio(&image, file->stream, false, picture->pixels, 0, palette))
		return 0;
	return bw_error("cannot write %s: %s", file->path,
			ferror(file->stream) ? strerror(errno) : image.message);
}

/**
 * bw_picture_write() - write the grid as a PNG
 * @file: an open file, which the caller commits
 * @grid: the cells
 *
 * Return: 0, or -1 after reporting.
 */
int bw_picture_write(struct bw_atomic *file, const struct bw_grid *grid)
{
	struct picture *picture = bw_memory_new(sizeof(*picture));
	int result;

	if (!picture)
		return -1;
	for (u32 cell = 0; cell < BW_GRID_CELLS; cell++)
		if (grid->listed[cell])
			fill(picture, bw_grid_position(cell), 1, 1, fls64(grid->listed[cell]));
	for (u32 octet = 0; octet < 256; octet++)
		draw_block(picture, octet);
	draw_legend(picture, grid);
	result = encode(file, picture);
	free(picture);
	return result;
}
