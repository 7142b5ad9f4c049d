/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Stands in for jansson's header in a MINIMAL build, so that a command can keep its text and its
 * JSON in one file. --json is refused while the options are parsed, so none of these is reached.
 * When a command uses another function of jansson, add its name here.
 */
#ifndef BLOOMWALL_MINIMAL_JANSSON_H
#define BLOOMWALL_MINIMAL_JANSSON_H

#include <stdint.h>

#define json_t void
#define json_int_t int64_t

#define JSON_ENCODE_ANY 0
#define JSON_REAL_PRECISION(digits) (digits)

/* Says that JSON output needs jansson, and exits. */
_Noreturn void *bw_without_jansson(int unused, ...);

#define BW_JSON_CALL(...) bw_without_jansson(0, __VA_ARGS__)
#define BW_JSON_INT_CALL(...) ({ BW_JSON_CALL(__VA_ARGS__); 0; })

#define json_array() BW_JSON_CALL(0)
#define json_array_append_new BW_JSON_INT_CALL
#define json_array_get BW_JSON_CALL
#define json_boolean BW_JSON_CALL
#define json_decref BW_JSON_CALL
#define json_dumpf BW_JSON_INT_CALL
#define json_dumps BW_JSON_CALL
#define json_false() BW_JSON_CALL(0)
#define json_incref BW_JSON_CALL
#define json_integer BW_JSON_CALL
#define json_is_array BW_JSON_INT_CALL
#define json_null() BW_JSON_CALL(0)
#define json_object() BW_JSON_CALL(0)
#define json_object_get BW_JSON_CALL
#define json_object_set_new BW_JSON_INT_CALL
#define json_object_update_new BW_JSON_INT_CALL
#define json_pack BW_JSON_CALL
#define json_real BW_JSON_CALL
#define json_sprintf BW_JSON_CALL
#define json_string BW_JSON_CALL
#define json_stringn BW_JSON_CALL
#define json_true() BW_JSON_CALL(0)

#endif
