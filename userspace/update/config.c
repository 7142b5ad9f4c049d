// SPDX-License-Identifier: GPL-2.0-only
#include <ini.h>

#include "stream/fetch.h"
#include "stream/infile.h"
#include "update/config.h"
#include "util/util.h"

#define LINE_BYTES (BLOOMWALL_MAX_URL + 256)
#define UTF8_BOM "\xef\xbb\xbf"
#define KEY_MAX 20

/* inih gives its handler no line numbers, so read_line() counts them here. */
struct parser {
	struct bw_config *config;
	FILE *file;
	unsigned int line;
	unsigned int section_line;	/* of the last heading; 0 before the first */
	struct bw_feed *feed;		/* NULL until that section's first key */
	unsigned int bad_line;		/* the line that bw_last_error() is about, or 0 */
};

/**
 * bw_config_find() - find the feed of a list
 * @config: the configuration
 * @name: the name of the list
 *
 * Return: the feed, or NULL if there is no such section.
 */
const struct bw_feed *bw_config_find(const struct bw_config *config, const char *name)
{
	for (size_t i = 0; i < config->count; i++) {
		if (!strcmp(config->feeds[i].name, name))
			return &config->feeds[i];
	}
	return NULL;
}

static int end_section(struct parser *parser)
{
	if (parser->section_line && !(parser->feed && json_array_size(parser->feed->sources))) {
		parser->bad_line = parser->section_line;
		return bw_error("this section has no source: add one, or remove the section");
	}
	if (parser->feed && parser->feed->load.source.capacity && !parser->feed->load.source.rate) {
		parser->bad_line = parser->section_line;
		return bw_error("\"capacity\" applies only to an approximate list: add \"approximate = P\" to this section, or remove \"capacity\"");
	}
	if (parser->feed)
		bw_settings_default_the_rest(&parser->feed->load.settings);
	parser->feed = NULL;
	return 0;
}

static bool is_heading(const char *line)
{
	if (!strncmp(line, UTF8_BOM, strlen(UTF8_BOM)))
		line += strlen(UTF8_BOM);
	return line[strspn(line, " \t\r\v\f")] == '[';
}

/* LF, CR LF or CR ends a line. Returns 1, 0 at the end of the file, or -1. */
static int get_line(FILE *file, char *line, int size)
{
	int len = 0, byte;

	while ((byte = getc(file)) != EOF && byte != '\n' && byte != '\r') {
		if (!byte)
			return bw_error("the line has a zero byte: save the file as UTF-8");
		if (len == size - 2)
			return bw_error("the line has more than %d bytes: make it shorter",
					size - 2);
		line[len++] = byte;
	}
	if (byte == '\r') {
		int next = getc(file);

		if (next != '\n')
			ungetc(next, file);
	}
	strcpy(line + len, "\n");
	return len || byte != EOF;
}

static char *read_line(char *line, int size, void *context)
{
	struct parser *parser = context;
	int result = parser->bad_line ? 0 : get_line(parser->file, line, size);

	if (!result)
		return NULL;
	parser->line++;
	if (result < 0) {
		parser->bad_line = parser->line;
		return NULL;
	}
	if (is_heading(line)) {
		if (end_section(parser))
			return NULL;
		parser->section_line = parser->line;
	}
	return line;
}

static int begin_feed(struct parser *parser, const char *name)
{
	struct bw_config *config = parser->config;
	struct bw_feed *feeds;

	if (!parser->section_line)
		return bw_error("a key needs a section above it, such as [ads]");
	if (bw_validate_list_name(name))
		return -1;
	if (bw_config_find(config, name))
		return bw_error("[%s] appears twice; join the two sections, since one section may have several sources",
				name);
	if (config->count == BLOOMWALL_MAX_LISTS)
		return bw_error("there can be at most %d lists: put several sources into one section",
				BLOOMWALL_MAX_LISTS);
	feeds = reallocarray(config->feeds, config->count + 1, sizeof(*feeds));
	if (!feeds)
		return bw_error("out of memory");
	config->feeds = feeds;
	parser->feed = &feeds[config->count++];
	*parser->feed = (struct bw_feed){
		.limits = BW_DEFAULT_LIMITS, .sources = json_array(), .keys = json_object(),
	};
	snprintf(parser->feed->name, sizeof(parser->feed->name), "%s", name);
	return 0;
}

/* Messages show paths in full, so a mistyped URL with a secret must not be treated as a path. */
static bool looks_like_url(const char *text)
{
	static const char *const starts[] = { "http:", "https:", "http//", "https//" };

	for (size_t i = 0; i < ARRAY_SIZE(starts); i++) {
		if (!strncasecmp(text, starts[i], strlen(starts[i])))
			return true;
	}
	return strstr(text, "://");
}

static int add_source(struct parser *parser, const char *value)
{
	const char *path = parser->config->path;
	int directory_len = strrchr(path, '/') + 1 - path;
	json_t *source;

	if (!strcmp(value, "-") || (looks_like_url(value) && !bw_is_url(value)))
		return bw_error("a source is a path, or a URL that starts with http:// or https://, with no quote or no-break space before it");
	if (bw_is_url(value) || *value == '/')
		directory_len = 0;
	source = json_sprintf("%.*s%s", directory_len, path, value);
	if (json_array_append_new(parser->feed->sources, source))
		return bw_error("the source's full path is not UTF-8: rename the file or its directory");
	return 0;
}

/* Returns a copy of the value that lasts as long as the feed. */
static const char *keep_value(struct bw_feed *feed, const char *key, const char *value)
{
	json_t *copy = json_string(value);

	if (!json_object_get(feed->keys, key))
		json_object_set_new(feed->keys, key, json_array());
	return json_array_append_new(json_object_get(feed->keys, key), copy) ?
	       NULL : json_string_value(copy);
}

/*
 * inih splits a line at its first "=" or ":". The key may therefore be a part of a URL and contain
 * a secret, so it is shown only if it looks like a key.
 */
static int report_unknown_key(const char *key, const char *value)
{
	if (!strncmp(value, "//", 2))
		return bw_error("a URL needs \"source =\" before it");
	if (strlen(key) > KEY_MAX || strpbrk(key, "/?&@%0123456789"))
		return bw_error("the line does not start with a key; see \"man bloomwall.conf\" for the keys");
	return bw_error("\"%s\" is not a key; see \"man bloomwall.conf\" for the keys", key);
}

static int set_key(struct parser *parser, const char *key, const char *value)
{
	struct bw_feed *feed = parser->feed;
	int known;

	value = keep_value(feed, key, value);
	if (!value)
		return bw_error("the line is not UTF-8: save the file as UTF-8");
	if (!*value)
		return bw_error("the key has no value: give it one, or remove the line");
	if (!strcmp(key, "source"))
		return add_source(parser, value);
	known = bw_limits_set(&feed->limits, key, value) ?: bw_load_set(&feed->load, key, value);
	if (!known)
		return report_unknown_key(key, value);
	return known < 0 ? -1 : 0;
}

/* The value is one or more interfaces, with spaces or commas between them. */
static int add_attachments(struct parser *parser, const char *key, const char *value)
{
	bool generic = !strcmp(key, "attach-generic");
	char *rest, *name = strtok_r(strdupa(value), " \t,", &rest);

	if (parser->section_line)
		return bw_error("\"%s\" applies to all lists: move it above the first section", key);
	if (!name)
		return bw_error("the key has no value: give it one, or remove the line");
	for (; name; name = strtok_r(NULL, " \t,", &rest)) {
		if (!bw_is_interface_name(name, strlen(name)) || strpbrk(name, "\"'"))
			return bw_error("\"%s\" takes names of interfaces, such as eth0, without quotes",
					key);
		if (!bw_attachments_add(&parser->config->attachments, name, generic))
			return -1;
	}
	return 0;
}

static int handle_key(void *context, const char *section, const char *key, const char *value)
{
	struct parser *parser = context;

	if (!strcmp(key, "attach") || !strcmp(key, "attach-generic")) {
		if (add_attachments(parser, key, value))
			parser->bad_line = parser->line;
	} else if (!parser->feed && begin_feed(parser, section)) {
		parser->bad_line = parser->section_line ?: parser->line;
	} else if (set_key(parser, key, value)) {
		parser->bad_line = parser->line;
	}
	return true;
}

/**
 * bw_config_parse() - parse a configuration from a stream
 * @config: receives it; call bw_config_free() even after a failure
 * @path: the absolute path of the file, for messages and for relative sources
 * @file: the text, in UTF-8
 *
 * Return: 0, or -1 after reporting.
 */
int bw_config_parse(struct bw_config *config, const char *path, FILE *file)
{
	struct parser parser = { .config = config, .file = file };
	int syntax_line;

	*config = (struct bw_config){ .path = strdup(path) };
	if (!config->path)
		return bw_error("out of memory");
	ini_max_line = LINE_BYTES;
	ini_allow_multiline = false;
	ini_inline_comment_prefixes = ";#";

	bw_defer_errors(true);
	syntax_line = ini_parse_stream(read_line, &parser, handle_key, &parser);
	if (!parser.bad_line)
		end_section(&parser);
	bw_defer_errors(false);

	if (ferror(file))
		return bw_error("cannot read %s: %s", path, strerror(errno));
	if (syntax_line)
		return bw_error("%s:%d: expected \"[list]\" or \"key = value\"", path, syntax_line);
	if (parser.bad_line)
		return bw_error_without_secrets("%s:%u: %s", path, parser.bad_line, bw_last_error());
	return 0;
}

static ssize_t read_text(void *stream, char *buffer, size_t size)
{
	ssize_t len = bw_infile_read(stream, buffer, size);

	if (len < 0)
		errno = EIO;
	return len;
}

/* As for lists, a byte-order mark may name an encoding other than UTF-8. */
static int parse_path(struct bw_config *config, const char *path)
{
	struct bw_infile *stream = bw_infile_open(path);
	int result = stream ? bw_infile_next(stream) : -1;
	FILE *file;

	if (result > 0) {
		file = fopencookie(stream, "r", (cookie_io_functions_t){ .read = read_text });
		result = file ? bw_config_parse(config, path, file) : bw_error("out of memory");
		if (file)
			fclose(file);
	} else if (!result) {
		result = bw_error("%s is an empty archive: name a text file", path);
	}
	bw_infile_close(stream);
	return result;
}

/**
 * bw_config_read() - read a configuration file
 * @config: receives it; call bw_config_free() even after a failure
 * @path: the file
 *
 * Return: 0, or -1 after reporting.
 */
int bw_config_read(struct bw_config *config, const char *path)
{
	const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
	char directory[PATH_MAX];
	char full[2 * PATH_MAX];

	*config = (struct bw_config){};
	/*
	 * The path records which configuration file a list belongs to. So only the directory is
	 * resolved: if the file is a symbolic link, the path stays the same when its target
	 * changes.
	 */
	if (!realpath(slash ? strndupa(path, name - path) : ".", directory))
		return bw_error_without_secrets("cannot read %s: %s", path, strerror(errno));
	snprintf(full, sizeof(full), "%s/%s", directory[1] ? directory : "", name);
	return parse_path(config, full);
}

/**
 * bw_config_free() - free the contents of a configuration
 * @config: the configuration
 */
void bw_config_free(struct bw_config *config)
{
	for (size_t i = 0; i < config->count; i++) {
		json_decref(config->feeds[i].sources);
		json_decref(config->feeds[i].keys);
	}
	free(config->feeds);
	free(config->path);
}
