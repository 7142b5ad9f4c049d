// SPDX-License-Identifier: GPL-2.0-only
#include "text/fault.h"

static const char *const texts[BW_FAULTS] = {
	[BW_OK] = "no fault",
	[BW_BAD_SYNTAX] = "not an address, name or URL",
	[BW_BAD_ADDRESS] = "not a valid address",
	[BW_BAD_PREFIX] = "not a valid prefix length or netmask",
	[BW_BAD_RANGE] = "a range that ends before it starts",
	[BW_BAD_NAME] = "not a valid name",
	[BW_BAD_URL] = "a URL without a valid host and port",
	[BW_BAD_ENCODING] = "not UTF-8 (save the file as UTF-8)",
	[BW_BAD_COLUMN] = "a row that does not fit the table's columns",
	[BW_BARE_WORD] = "a word with no dot (write *.WORD for a whole top-level domain)",
	[BW_TRAILING_TEXT] = "text after the entry (start a comment with #)",
	[BW_NOT_ONE_ADDRESS] = "a prefix or range, where one address is needed",
	[BW_LONG_LINE] = "a line longer than 64 KiB",
	[BW_GLUED] = "two addresses glued together (a line break is missing)",
	[BW_UNKNOWN_RULE] = "not a rule of this format",
	[BW_BAD_RECORD] = "an object without an address, name or URL (name its key with --column)",
	[BW_LONG_NAME] = "a name longer than 253 bytes, or a label longer than 63",
	[BW_LONG_URL] = "a URL longer than 8 KiB",
	[BW_DEEP_URL] = "a URL deeper than 16 host labels or 32 path segments",
	[BW_WILDCARD] = "a wildcard",
	[BW_UNANCHORED] = "an unanchored pattern",
	[BW_REGEX] = "a regular expression",
	[BW_COSMETIC] = "a cosmetic rule",
	[BW_MODIFIER] = "an unsupported modifier",
	[BW_NARROW_RULE] = "a rule that depends on more than an address, name or URL",
	[BW_WIDE_EXCEPTION] = "an exception that was read, but also lets through a name that the file blocks",
	[BW_INSIDE_EXCEPTION] = "an $important rule inside a wider exception that other entries need",
	[BW_KEYWORD] = "a keyword or pattern",
	[BW_UNCLEAR] = "a rule that does not say clearly whether it allows or blocks",
	[BW_OTHER_TYPE] = "an indicator of another type, such as a file name or a hash",
	[BW_BEFORE_HEADING] = "a line before the table's heading (start a comment with #)",
	[BW_NO_ENTRY] = "a record that has no address, name or URL, unlike the others",
	[BW_EVERYTHING] = "a rule for all addresses",
	[BW_SETTING] = "a setting, and not a rule",
	[BW_LOCAL_NAME] = "a local name, such as localhost",
	[BW_REAL_ADDRESS] = "a name that is mapped to a real address",
	[BW_NOT_BLOCKING] = "a rule that blocks nothing",
	[BW_COMMENTED_OUT] = "an entry that is commented out",
	[BW_BADFILTER] = "a $badfilter rule, or the rule that it cancels",
	[BW_CANCELLED] = "a rule that another rule cancels",
	[BW_ALLOWED] = "an entry that the file says to let through",
	[BW_DISABLED] = "an entry that is marked as not for blocking",
	[BW_NO_ADDRESSES] = "a record of autonomous system numbers, or of unassigned addresses",
	[BW_NO_ADDRESS] = "a line without an address",
};

const char *bw_fault_text(enum bw_fault fault)
{
	return texts[fault];
}
