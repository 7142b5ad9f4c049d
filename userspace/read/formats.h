/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The table of list formats. The row ROW(x) stands for bw_x_format, which a file in formats/
 * defines. The most particular formats come first, and win a tie in detection.
 */
#ifndef BLOOMWALL_READ_FORMATS_H
#define BLOOMWALL_READ_FORMATS_H

#define BW_FORMAT_TABLE(ROW)	\
	ROW(json)		\
	ROW(ipset)		\
	ROW(dnsmasq)		\
	ROW(unbound)		\
	ROW(emule)		\
	ROW(dshield)		\
	ROW(peerguardian)	\
	ROW(hosts)		\
	ROW(rpz)		\
	ROW(adblock)		\
	ROW(plain)		\
	ROW(urls)		\
	ROW(csv)

#define BW_FORMAT_DECLARATION(name) extern const struct bw_format bw_##name##_format;
#define BW_FORMAT_INDEX(name) BW_FORMAT_##name,

struct bw_format;

BW_FORMAT_TABLE(BW_FORMAT_DECLARATION)

enum { BW_FORMAT_TABLE(BW_FORMAT_INDEX) BW_NR_FORMATS };

/* The same as an array, which ends with NULL. */
extern const struct bw_format *const bw_formats[BW_NR_FORMATS + 1];

#endif
