// SPDX-License-Identifier: GPL-2.0-only
/*
 * This parser is as lenient as servers are: a bare LF ends a line, and spaces may repeat. Between
 * calls, the buffer cursor->kept contains the request target, for as long as it is needed, followed
 * by any incomplete line.
 */
#include "core/proto/http.h"
#include "core/proto/proxy.h"
#include "core/util/ascii.h"

#define METHOD_MAX 24
#define BODY_MAX BIT_ULL(56)	/* so that one more digit cannot overflow */
#define FOUR(a, b, c, d) ((a) << 24 | (b) << 16 | (c) << 8 | (d))

enum line {
	REQUEST_LINE,
	HEADER,
	BODY_OR_REQUEST,
	CHUNK_SIZE,
	TRAILER,
};

/* The context of one call of bw_http_read(). */
struct http_context {
	struct bw_http *http;
	struct bw_cursor *cursor;
	struct bw_parser *parser;
	struct bw_data *rest;	/* what follows the line that is being parsed */
	const u8 *target;	/* NULL if it is in the kept buffer, or is not needed */
};

static bool is_space(u8 c)
{
	return c <= ' ';
}

static struct bw_data trimmed(struct bw_data text)
{
	while (text.at < text.end && is_space(*text.at))
		text.at++;
	while (text.at < text.end && is_space(text.end[-1]))
		text.end--;
	return text;
}

/* Removes prefix from text if text starts with it, ignoring case. prefix is in lower case. */
static __always_inline bool take_prefix(struct bw_data *text, const char *prefix)
{
	size_t at, len = __builtin_strlen(prefix);

	if (bw_data_len(*text) < len)
		return false;
#pragma GCC unroll 20
	for (at = 0; at < len; at++)
		if ((text->at[at] | (prefix[at] >= 'a' ? 0x20 : 0)) != prefix[at])
			return false;
	text->at += len;
	return true;
}

static u64 newlines_at(const u8 *at)
{
	u64 word = get_unaligned_le64(at) ^ BW_EACH('\n');

	return (word - BW_EACH(1)) & ~word & BW_TOPS;
}

/* This is faster than the kernel's memchr(), which reads one byte at a time. */
static __always_inline const u8 *find_newline(struct bw_data span)
{
	for (size_t pairs = (size_t)(span.end - span.at) / 16; pairs; pairs--, span.at += 16) {
		u64 found = newlines_at(span.at);

		if (found)
			return span.at + __ffs64(found) / 8;
		found = newlines_at(span.at + 8);
		if (found)
			return span.at + 8 + __ffs64(found) / 8;
	}
	for (; span.at < span.end; span.at++)
		if (*span.at == '\n')
			return span.at;
	return NULL;
}

bool bw_http_opens(struct bw_data span)
{
	const u8 *at = span.at;

	while (at + 2 < span.end && *at >= 'A' && *at <= 'Z')
		at++;
	if (at - span.at < 3 || *at != ' ')
		return false;
	return at[1] == '/' || at[1] == '*' || bw_lower(at[1]) == 'h' ||
	       take_prefix(&span, "connect ");
}

/*
 * Returns the length of the method at the start of a line, which may be incomplete. Returns 0 if
 * the line cannot be a request.
 */
static u32 method_len(struct bw_data line)
{
	u32 len;

	for (len = 0; len < bw_data_len(line) && line.at[len] != ' '; len++) {
		u8 c = bw_lower(line.at[len]);

		if (len == METHOD_MAX || ((c < 'a' || c > 'z') && c != '-' && c != '_'))
			return 0;
	}
	return len;
}

/*
 * Returns the authority of a target, which may be empty, and leaves the path and query in *target.
 */
static struct bw_data take_authority(const struct bw_http *http, struct bw_data *target)
{
	struct bw_data host = { target->at, target->at };
	u32 scheme;

	if (target->at == target->end || *target->at == '/')
		return host;
	scheme = bw_canon_scheme(target->at, bw_data_len(*target));
	if (!scheme && !http->connect)
		return host;
	host.at += scheme;
	host.end = host.at + bw_canon_authority(host.at, target->end - host.at);
	target->at = host.end;
	return host;
}

static u32 write_host(struct bw_data host, u8 *to)
{
	return bw_canon_host(host.at, bw_data_len(host), to);
}

static void set_host(struct bw_parser *parser, struct bw_data host)
{
	bw_parser_set_host(parser, write_host(host, parser->room), BLOOMWALL_SEEN_IN_HTTP);
}

/* Matches the host that set_host() has stored, together with the path if that can matter. */
static enum bw_progress match_request(const struct http_context *ctx, struct bw_data path)
{
	struct bw_parser *parser = ctx->parser;
	u32 host_len = parser->request.host_len;

	if (!host_len)
		return BW_READ_ON;
	if (path.at && !ctx->http->connect && parser->wants_url(parser))
		parser->request.len += bw_canon_tail(path.at, bw_data_len(path),
						     parser->room + host_len,
						     BW_PARSER_ROOM - BW_HOST_ROOM, NULL);
	return parser->blocks(parser) ? BW_READ_BLOCKED : BW_READ_ON;
}

static noinline enum bw_progress parse_request_line(struct http_context *ctx, struct bw_data line)
{
	struct bw_data version, target, host;
	struct bw_http *http = ctx->http;
	u32 method = method_len(line);

	target = trimmed((struct bw_data){ line.at + method, line.end });
	version.end = target.end;
	while (target.at < target.end && !is_space(target.end[-1]))
		target.end--;
	version.at = target.end;
	target = trimmed(target);
	if (unlikely(!method || target.at == target.end || !take_prefix(&version, "http/1."))) {
		if (bw_proxy_opens(line))
			return BW_READ_END;
		/* HTTP/2 without TLS starts with "PRI * HTTP/2.0". Its headers are compressed. */
		if (method && take_prefix(&version, "http/"))
			bw_parser_fail(ctx->parser, BW_UNSUPPORTED_PROTOCOL);
		return BW_READ_FOREIGN;
	}

	http->line = HEADER;
	http->connect = take_prefix(&line, "connect ");
	http->target_len = bw_data_len(target);
	ctx->target = target.at;
	host = take_authority(http, &target);
	if (host.at == host.end)
		return BW_READ_ON;
	set_host(ctx->parser, host);
	return match_request(ctx, target);
}

/*
 * Whether a line that starts with these four bytes may be blank, or a header that parse_header()
 * handles.
 */
static bool may_be_relevant(const u8 *line)
{
	switch (get_unaligned_be32(line) | 0x20202020) {
	case FOUR('h', 'o', 's', 't'):
	case FOUR('c', 'o', 'n', 't'):
	case FOUR('e', 'x', 'p', 'e'):
	case FOUR('t', 'r', 'a', 'n'):
		return true;
	default:
		return is_space(*line);
	}
}

/* Skips the complete lines that are not relevant, up to the limit on the size of a request head. */
static noinline void skip_headers(struct bw_http *http, struct bw_data *span)
{
	struct bw_data rest = *span;
	const u8 *end;

	rest.end = rest.at + min_t(u32, bw_data_len(rest), BW_MESSAGE_MAX - http->size);
	while (rest.end - rest.at >= 4 && !may_be_relevant(rest.at) && (end = find_newline(rest)))
		rest.at = end + 1;
	http->size += rest.at - span->at;
	span->at = rest.at;
}

/* Only the first Host header is matched with the path. Otherwise the work would be quadratic. */
static noinline enum bw_progress parse_host(struct http_context *ctx, struct bw_data value)
{
	struct bw_parser *parser = ctx->parser;
	u8 *other = parser->room + BW_HOST_ROOM;
	struct bw_data target = {}, authority;

	/* Prefetch what the lookup needs, and skip the next headers while it is being loaded. */
	set_host(parser, trimmed(value));
	parser->expect(parser);
	skip_headers(ctx->http, ctx->rest);

	if (!ctx->http->target_len)
		return match_request(ctx, target);
	target.at = ctx->target ?: ctx->cursor->kept.bytes;
	target.end = target.at + ctx->http->target_len;
	ctx->http->target_len = 0;
	authority = take_authority(ctx->http, &target);
	if (authority.at != authority.end && write_host(authority, other) == parser->request.len &&
	    !memcmp(parser->room, other, parser->request.len))
		return BW_READ_ON;
	return match_request(ctx, target);
}

/*
 * Parses a number at the start of text, and removes it. Returns false if there is none, or if it is
 * too large.
 */
static bool take_size(struct bw_data *text, unsigned int base, u64 *size)
{
	const u8 *start = text->at;

	for (*size = 0; text->at < text->end && bw_hex_value(*text->at) < base; text->at++) {
		*size = *size * base + bw_hex_value(*text->at);
		if (*size > BODY_MAX)
			return false;
	}
	return text->at > start;
}

static void parse_content_length(struct bw_http *http, struct bw_data value)
{
	if (!take_size(&value, 10, &http->content_length) ||
	    (value.at < value.end && *value.at != ','))
		http->unframed = true;
}

static void parse_transfer_encoding(struct bw_http *http, struct bw_data value)
{
	const u32 len = sizeof("chunked") - 1;

	if (bw_data_len(value) > len)
		value.at = value.end - len;
	http->chunked = take_prefix(&value, "chunked");
}

static enum bw_progress end_head(struct http_context *ctx)
{
	struct bw_http *http = ctx->http;

	http->target_len = 0;
	http->size = 0;
	if (http->unframed && !http->chunked)
		return bw_parser_fail(ctx->parser, BW_MALFORMED_HTTP);
	if (http->connect)
		http->content_length = 0;
	if (unlikely(http->expects_continue) && (http->chunked || http->content_length)) {
		http->line = BODY_OR_REQUEST;
		return BW_READ_ON;
	}
	if (http->chunked) {
		http->line = CHUNK_SIZE;
		return BW_READ_ON;
	}
	ctx->cursor->skip = http->content_length;
	return BW_READ_END;
}

/**
 * bw_http_read_response() - tell the parser how the server's response starts
 * @http: the state of the request
 * @start: the first bytes of the response
 *
 * After "100 Continue", the request's body is certain to follow.
 */
void bw_http_read_response(struct bw_http *http, struct bw_data start)
{
	if (take_prefix(&start, "http/1.") && bw_data_skip(&start, 1) && take_prefix(&start, " 100"))
		http->expects_continue = false;
}

/*
 * After "Expect: 100-continue", a client whose request is refused sends no body, and may continue
 * with its next request. The first bytes tell which of the two follows: they are kept for as long
 * as they could be a method and a space.
 */
static noinline enum bw_progress read_body_or_request(struct http_context *ctx, struct bw_data *span)
{
	struct bw_buffer *kept = &ctx->cursor->kept;
	struct bw_http *http = ctx->http;
	u32 had = kept->len, method = 0, len;
	u8 start[METHOD_MAX + 2];

	len = min_t(u32, sizeof(start), had + bw_data_len(*span));
	if (had)
		memcpy(start, kept->bytes, had);
	memcpy(start + had, span->at, len - had);
	while (method < min_t(u32, len, METHOD_MAX) && start[method] >= 'A' && start[method] <= 'Z')
		method++;
	if (method < len && start[method] == ' ')
		method++;

	if (http->expects_continue && method == len) {
		span->at = span->end;
		return bw_buffer_append(kept, ctx->parser, start + had, len - had) ? BW_READ_ON :
											 BW_READ_FAILED;
	}
	if (http->expects_continue && bw_http_opens((struct bw_data){ start, start + method + 1 })) {
		*http = (struct bw_http){ .size = had };
		return BW_READ_ON;
	}
	if (http->chunked) {
		*http = (struct bw_http){ .size = had, .line = CHUNK_SIZE };
		return BW_READ_ON;
	}
	/* The body is so short that the bytes that were read include some of what follows it. */
	if ((http->expects_continue ? method : had) > http->content_length)
		return BW_READ_FOREIGN;
	bw_buffer_free(kept, ctx->parser->heap);
	ctx->cursor->skip = http->content_length - had;
	return BW_READ_END;
}

static bool is_blank(struct bw_data line)
{
	return line.at == line.end || (bw_data_len(line) == 1 && *line.at == '\r');
}

static __always_inline enum bw_progress parse_header(struct http_context *ctx, struct bw_data line)
{
	if (is_blank(line))
		return end_head(ctx);
	if (take_prefix(&line, "host:"))
		return parse_host(ctx, line);
	if (take_prefix(&line, "content-length:"))
		parse_content_length(ctx->http, trimmed(line));
	else if (take_prefix(&line, "transfer-encoding:"))
		parse_transfer_encoding(ctx->http, trimmed(line));
	else if (take_prefix(&line, "expect:"))
		ctx->http->expects_continue = true;
	skip_headers(ctx->http, ctx->rest);
	return BW_READ_ON;
}

static enum bw_progress parse_chunk_size(struct http_context *ctx, struct bw_data line)
{
	if (is_blank(line))
		return BW_READ_ON;
	if (!take_size(&line, 16, &ctx->cursor->skip))
		return bw_parser_fail(ctx->parser, BW_MALFORMED_HTTP);
	ctx->http->size = 0;
	if (!ctx->cursor->skip)
		ctx->http->line = TRAILER;
	return BW_READ_ON;
}

/* line does not include its LF. */
static __always_inline enum bw_progress parse_line(struct http_context *ctx, struct bw_data line)
{
	switch (ctx->http->line) {
	case HEADER:
		return parse_header(ctx, line);
	case REQUEST_LINE:
		return parse_request_line(ctx, line);
	case CHUNK_SIZE:
		return parse_chunk_size(ctx, line);
	default:
		return is_blank(line) ? BW_READ_END : BW_READ_ON;
	}
}

/*
 * Makes the buffer contain the target and nothing else, whether the target was in the buffer or in
 * the packet.
 */
static bool keep_target(struct http_context *ctx)
{
	struct bw_buffer *kept = &ctx->cursor->kept;
	const u8 *target = ctx->target;
	u32 len = ctx->http->target_len;

	ctx->target = NULL;
	if (!len) {
		bw_buffer_free(kept, ctx->parser->heap);
		return true;
	}
	if (!kept->len)
		return bw_buffer_append(kept, ctx->parser, target, len);
	if (target)
		memmove(kept->bytes, target, len);
	kept->len = len;
	return true;
}

/*
 * The slow path, for a line that is split across segments, or that is read while the buffer is in
 * use.
 */
static noinline enum bw_progress gather_line(struct http_context *ctx, struct bw_data piece,
					     bool ends)
{
	struct bw_buffer *kept = &ctx->cursor->kept;
	enum bw_progress progress;
	struct bw_data line;

	if ((!kept->len && !keep_target(ctx)) ||
	    !bw_buffer_append(kept, ctx->parser, piece.at, bw_data_len(piece)))
		return BW_READ_FAILED;
	line = (struct bw_data){ kept->bytes + ctx->http->target_len, kept->bytes + kept->len };
	if (!ends)
		return ctx->http->line != REQUEST_LINE || method_len(line) ? BW_READ_ON :
										 BW_READ_FOREIGN;
	progress = parse_line(ctx, line);
	keep_target(ctx);
	return progress;
}

static enum bw_progress read_line(struct http_context *ctx, struct bw_data *span)
{
	struct bw_data line = { span->at, find_newline(*span) };
	struct bw_http *http = ctx->http;
	bool ends = line.end;
	u32 len;

	line.end = line.end ?: span->end;
	len = bw_data_len(line) + ends;
	span->at += len;
	if (unlikely(http->size + len > BW_MESSAGE_MAX)) {
		if (!http->size && http->line == REQUEST_LINE && !method_len(line))
			return BW_READ_FOREIGN;
		return bw_parser_fail(ctx->parser, BW_TOO_LONG);
	}
	http->size += len;
	if (likely(ends && !ctx->cursor->kept.len))
		return parse_line(ctx, line);
	return gather_line(ctx, line, ends);
}

enum bw_progress bw_http_read(struct bw_http *http, struct bw_cursor *cursor,
			      struct bw_parser *parser, struct bw_data *span)
{
	struct http_context ctx = { http, cursor, parser, span, NULL };
	enum bw_progress progress = BW_READ_ON;

	while (progress == BW_READ_ON && span->at < span->end && !cursor->skip)
		progress = unlikely(http->line == BODY_OR_REQUEST) ?
			   read_body_or_request(&ctx, span) : read_line(&ctx, span);
	if (progress == BW_READ_ON && !cursor->kept.len && !keep_target(&ctx))
		return BW_READ_FAILED;
	return progress;
}
