/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The table of list formats. The row BW_FORMAT(x) stands for bw_x_format, which a file in formats/
 * defines. The most particular formats come first, and win a tie in detection.
 */
BW_FORMAT(json),
BW_FORMAT(yaml),
BW_FORMAT(delegated),
BW_FORMAT(tor),
BW_FORMAT(nginx),
BW_FORMAT(hosts_deny),
BW_FORMAT(ruleset),
BW_FORMAT(ipset),
BW_FORMAT(dnsmasq),
BW_FORMAT(unbound),
BW_FORMAT(emule),
BW_FORMAT(dshield),
BW_FORMAT(peerguardian),
BW_FORMAT(hosts),
BW_FORMAT(rpz),
BW_FORMAT(adblock),
BW_FORMAT(plain),
BW_FORMAT(urls),
BW_FORMAT(csv),
BW_FORMAT(scan)
