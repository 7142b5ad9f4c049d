// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/resolvers.h"

#define BLANKS " \t\r\n"
#define MAX_FILES 1024
#define MAX_DEPTH 20
#define MAX_ARGUMENTS 1024
#define SYSTEMD_DIRECTORIES "{/etc,/run,/usr/local/lib,/usr/lib}/systemd"

struct search {
	bw_address_fn *address;
	bw_name_fn *name;
	void *context;
	char directory[PATH_MAX];	/* of relative paths */
	char *resolved[2];		/* DNS= and FallbackDNS= of systemd-resolved so far */
	unsigned int depth, file_count;
	struct file_id {
		dev_t device;
		ino_t inode;
	} files[MAX_FILES];
	struct bw_key_buffer buffer;
};

typedef void line_fn(struct search *search, char *line);

static bool was_read(struct search *search, const struct stat *about)
{
	for (unsigned int i = 0; i < search->file_count; i++) {
		if (search->files[i].device == about->st_dev &&
		    search->files[i].inode == about->st_ino)
			return true;
	}
	if (search->file_count == MAX_FILES)
		return true;
	search->files[search->file_count++] = (struct file_id){ about->st_dev, about->st_ino };
	return false;
}

static bool make_absolute(const struct search *search, const char *path, char full[PATH_MAX])
{
	return snprintf(full, PATH_MAX, "%s%s%s", *path == '/' ? "" : search->directory,
			*path == '/' ? "" : "/", path) < PATH_MAX;
}

/* Reads each file once, so that includes cannot loop. */
static void read_file(struct search *search, const char *path, line_fn *each)
{
	char full[PATH_MAX], *line = NULL;
	struct stat about;
	FILE *file = NULL;
	size_t size;

	if (search->depth < MAX_DEPTH && make_absolute(search, path, full) && !stat(full, &about) &&
	    S_ISREG(about.st_mode) && !was_read(search, &about))
		file = fopen(full, "re");
	if (!file)
		return;
	search->depth++;
	while (getline(&line, &size, file) > 0)
		each(search, line + strspn(line, BLANKS));
	search->depth--;
	free(line);
	fclose(file);
}

static void read_files(struct search *search, const char *pattern, line_fn *each)
{
	char full[PATH_MAX];
	glob_t found;

	if (!make_absolute(search, pattern, full) || glob(full, GLOB_BRACE, NULL, &found))
		return;
	for (char **path = found.gl_pathv; *path; path++)
		read_file(search, *path, each);
	globfree(&found);
}

static char *trim(char *text)
{
	size_t len = strlen(text);

	while (len && isspace((u8)text[len - 1]))
		text[--len] = '\0';
	return text + strspn(text, BLANKS);
}

/* Parses the address at the start of @text, which ends at any of the characters in @ends. */
static void add_address(struct search *search, const char *text, const char *ends)
{
	struct bw_address address;
	char copy[64];

	snprintf(copy, sizeof(copy), "%.*s", (int)strcspn(text, ends), text);
	if (bw_address_of_text(trim(copy), &address))
		search->address(search->context, &address);
}

static void add_name(struct search *search, const char *text, const char *ends)
{
	struct bw_question question;

	if (!bw_parse_question(text, strcspn(text, ends), &question, &search->buffer) &&
	    !question.has_address)
		search->name(search->context, &question.request);
}

static void resolv_conf_line(struct search *search, char *line)
{
	char text[64];

	if (sscanf(line, "nameserver %63[0-9a-fA-F:.]", text) == 1)
		add_address(search, text, "");
}

/* dnsmasq */

static line_fn dnsmasq_line;

static bool has_suffix(const char *text, const char *suffix)
{
	return strlen(text) > strlen(suffix) && !strcmp(text + strlen(text) - strlen(suffix), suffix);
}

/*
 * Whether dnsmasq reads this file of a conf-dir. A filter is a suffix to skip. If there are filters
 * that start with "*", the name must also end in one of those.
 */
static bool dnsmasq_reads(const char *name, const char *filters)
{
	char *rest = strdupa(filters), *filter;
	bool required = false, found = false;

	if (*name == '.' || has_suffix(name, "~") || (*name == '#' && has_suffix(name, "#")))
		return false;
	while ((filter = strsep(&rest, ","))) {
		filter = trim(filter);
		if (*filter == '*' && filter[1]) {
			required = true;
			found |= has_suffix(name, filter + 1);
		} else if (*filter && has_suffix(name, filter)) {
			return false;
		}
	}
	return found || !required;
}

/* DIRECTORY[,FILTER...] */
static void dnsmasq_directory(struct search *search, char *value)
{
	char *directory = trim(strsep(&value, ",")), full[PATH_MAX], path[2 * PATH_MAX];
	DIR *entries = make_absolute(search, directory, full) ? opendir(full) : NULL;
	struct dirent *entry;

	if (!entries)
		return;
	while ((entry = readdir(entries))) {
		snprintf(path, sizeof(path), "%s/%s", full, entry->d_name);
		if (dnsmasq_reads(entry->d_name, value ?: ""))
			read_file(search, path, dnsmasq_line);
	}
	closedir(entries);
}

static void dnsmasq_option(struct search *search, const char *key, char *value)
{
	if (!strcmp(key, "server") || !strcmp(key, "local")) {
		/* [/DOMAIN/...]ADDRESS[%SCOPE][#PORT][@INTERFACE][@SOURCE[#PORT]] */
		add_address(search, *value == '/' ? strrchr(value, '/') + 1 : value, "%#@");
	} else if (!strcmp(key, "rev-server") && strchr(value, ',')) {
		add_address(search, strchr(value, ',') + 1, "%#@");
	} else if (!strcmp(key, "resolv-file")) {
		read_file(search, value, resolv_conf_line);
	} else if (!strcmp(key, "conf-file") || !strcmp(key, "servers-file")) {
		read_file(search, value, dnsmasq_line);
	} else if (!strcmp(key, "conf-dir")) {
		dnsmasq_directory(search, value);
	}
}

/* KEY=VALUE, with optional quotes. A "#" starts a comment only at the start or after a blank. */
static void dnsmasq_line(struct search *search, char *line)
{
	bool quoted = false, after_blank = true;
	char *to = line, *value;

	for (char *from = line; *from && (quoted || !after_blank || *from != '#'); from++) {
		after_blank = isspace((u8)*from);
		if (*from == '"')
			quoted = !quoted;
		else
			*to++ = *from;
	}
	*to = '\0';
	value = strchr(line, '=');
	if (!value)
		return;
	*value++ = '\0';
	dnsmasq_option(search, trim(line), trim(value));
}

/*
 * Parses a word such as "-kS": skips the options that take no value, and stores the next one in
 * @letter. Returns its value, or NULL.
 */
static char *short_option(char **word, const char *without_value, char *letter)
{
	char *at = *word + 1;

	if (**word != '-')
		return NULL;
	at += strspn(at, without_value);
	*letter = *at;
	return !*at ? NULL : at[1] ? at + 1 : word[1];
}

static void dnsmasq_arguments(struct search *search, char **words)
{
	static const char *const long_names[128] = {
		['S'] = "server", ['r'] = "resolv-file", ['C'] = "conf-file", ['7'] = "conf-dir",
	};

	for (; *words; words++) {
		char *value, letter;

		if (!strncmp(*words, "--", 2)) {
			value = strchr(*words, '=');
			if (value)
				*value++ = '\0';
			if (value || words[1])
				dnsmasq_option(search, *words + 2, value ?: words[1]);
		} else {
			value = short_option(words, "bdDeEfhkKLnNoqRyzZ59", &letter);
			if (value && isascii(letter) && long_names[(u8)letter])
				dnsmasq_option(search, long_names[(u8)letter], value);
		}
	}
}

/* Unbound */

/* The next word, which may be in quotes; or NULL at a comment or the end. A key ends at ":". */
static char *unbound_word(char **rest, bool is_key)
{
	char *word = *rest + strspn(*rest, BLANKS), *end;

	if (!*word || *word == '#')
		return NULL;
	if (*word == '"' || *word == '\'') {
		end = strchrnul(word + 1, *word);
		word++;
	} else {
		end = word + strcspn(word, is_key ? BLANKS ":" : BLANKS);
	}
	*rest = end + !!*end;
	*end = '\0';
	return word;
}

/* A line may have several "KEY: VALUE". A server is ADDRESS or NAME, then [@PORT][#TLS-NAME]. */
static void unbound_line(struct search *search, char *line)
{
	char *key, *value;

	while ((key = unbound_word(&line, true))) {
		bool address = !strcmp(key, "forward-addr") || !strcmp(key, "stub-addr");
		bool name = !strcmp(key, "forward-host") || !strcmp(key, "stub-host");
		bool include = !strcmp(key, "include") || !strcmp(key, "include-toplevel");

		if (!address && !name && !include && strcmp(key, "directory"))
			continue;
		value = unbound_word(&line, false);
		if (!value)
			return;
		if (address)
			add_address(search, value, "%@#");
		else if (name)
			add_name(search, value, "@#");
		else if (include)
			read_files(search, value, unbound_line);
		else if (*value == '/')
			snprintf(search->directory, sizeof(search->directory), "%s", value);
		if ((address || name) && strchr(value, '#'))
			add_name(search, strchr(value, '#') + 1, "");
	}
}

static void unbound_arguments(struct search *search, char **words)
{
	for (; *words; words++) {
		char letter, *value = short_option(words, "dpv", &letter);

		if (value && letter == 'c')
			read_files(search, value, unbound_line);
	}
}

/* systemd-resolved */

/* Each word is ADDRESS[:PORT][%INTERFACE][#TLS-NAME], with an IPv6 address in [] before a port. */
static void resolved_servers(struct search *search, char *list)
{
	char *word;

	while ((word = strsep(&list, BLANKS "\"'"))) {
		bool ipv4 = word[strcspn(word, ".:")] == '.';

		add_address(search, word + (*word == '['), ipv4 ? ":%#" : "]%#");
		if (strchr(word, '#'))
			add_name(search, strchr(word, '#') + 1, "");
	}
}

/* An empty value clears the list of servers. Any other value is appended to it. */
static void resolved_line(struct search *search, char *line)
{
	char *key = trim(strsep(&line, "=")), *joined = NULL;
	bool fallback = !strcmp(key, "FallbackDNS");

	if (!line || (!fallback && strcmp(key, "DNS")))
		return;
	if (*trim(line) && asprintf(&joined, "%s %s", search->resolved[fallback] ?: "", line) < 0)
		return;
	free(search->resolved[fallback]);
	search->resolved[fallback] = joined;
}

/* The servers of one link: from resolvectl or NetworkManager, or from systemd-networkd. */
static void resolved_link_line(struct search *search, char *line)
{
	const char *key = strsep(&line, "=");

	if (!strcmp(key, "SERVERS") || !strcmp(key, "DNS"))
		resolved_servers(search, line);
}

/* By name, and then in the order of SYSTEMD_DIRECTORIES. */
static int compare_drop_ins(const void *a, const void *b)
{
	const char *first = *(char *const *)a, *second = *(char *const *)b;
	int order = strcmp(basename(first), basename(second));

	if (order)
		return order;
	/* Only "/usr/local" and "/usr/lib" are not in byte order. */
	return first[1] == 'u' && second[1] == 'u' ? strcmp(second, first) : strcmp(first, second);
}

static void read_resolved(struct search *search)
{
	glob_t found;

	if (!glob(SYSTEMD_DIRECTORIES "/resolved.conf", GLOB_BRACE, NULL, &found)) {
		read_file(search, found.gl_pathv[0], resolved_line);
		globfree(&found);
	}
	if (!glob(SYSTEMD_DIRECTORIES "/resolved.conf.d/*.conf", GLOB_BRACE, NULL, &found)) {
		char **paths = found.gl_pathv;

		qsort(paths, found.gl_pathc, sizeof(*paths), compare_drop_ins);
		for (size_t i = 0; i < found.gl_pathc; i++) {
			/* A drop-in hides those of its name in later directories. */
			if (!i || strcmp(basename(paths[i]), basename(paths[i - 1])))
				read_file(search, paths[i], resolved_line);
		}
		globfree(&found);
	}
	for (size_t i = 0; i < ARRAY_SIZE(search->resolved); i++) {
		resolved_servers(search, search->resolved[i]);
		free(search->resolved[i]);
	}
	read_files(search, "/run/systemd/{resolve/netif,netif/links}/*", resolved_link_line);
}

/* Running daemons */

/* Reads a file in /proc/PID as a NUL-terminated string, and returns its length. */
static size_t read_proc(const char *process, const char *name, char *text, size_t size)
{
	char path[64];
	FILE *file;
	size_t len;

	snprintf(path, sizeof(path), "%s/%s", process, name);
	file = fopen(path, "re");
	len = file ? fread(text, 1, size - 1, file) : 0;
	if (file)
		fclose(file);
	text[len] = '\0';
	return len;
}

/*
 * Any user can give a process the name of a daemon, and could so get an address excluded from the
 * lists. So only processes of a system user, a systemd dynamic user or "nobody" are trusted.
 */
static bool is_trusted(const char *process)
{
	char status[1024], *line;
	unsigned int uid;

	read_proc(process, "status", status, sizeof(status));
	line = strstr(status, "\nUid:");
	return line && sscanf(line, "\nUid: %u", &uid) == 1 &&
	       (uid < 1000 || (uid >= 61184 && uid <= 65534));
}

static void read_process(struct search *search, const char *process)
{
	char name[32], text[64 << 10], *words[MAX_ARGUMENTS + 1];
	size_t len, count = 0;
	bool is_dnsmasq;

	read_proc(process, "comm", name, sizeof(name));
	is_dnsmasq = !strcmp(name, "dnsmasq\n");
	if ((!is_dnsmasq && strcmp(name, "unbound\n")) || !is_trusted(process))
		return;
	len = read_proc(process, "cmdline", text, sizeof(text));
	for (size_t at = 0; at < len && count < MAX_ARGUMENTS; at += strlen(text + at) + 1)
		words[count++] = text + at;
	words[count] = NULL;
	snprintf(search->directory, sizeof(search->directory), "%s/cwd", process);
	if (is_dnsmasq)
		dnsmasq_arguments(search, words);
	else
		unbound_arguments(search, words);
}

void bw_each_resolver(bw_address_fn *address, bw_name_fn *name, void *context)
{
	struct search search = { .address = address, .name = name, .context = context };
	glob_t processes;

	/*
	 * If /etc/resolv.conf names a local stub resolver, the other files name the real servers.
	 */
	read_file(&search, "/etc/resolv.conf", resolv_conf_line);
	read_files(&search, "/run/{systemd/resolve/,NetworkManager/no-stub-,dnsmasq/}resolv.conf",
		   resolv_conf_line);
	read_resolved(&search);

	/* The files of Debian, NetworkManager and OpenWrt. OpenWrt's set resolv-file themselves. */
	read_file(&search, "/etc/dnsmasq.conf", dnsmasq_line);
	dnsmasq_directory(&search, (char []){ "/etc/dnsmasq.d,.dpkg-dist,.dpkg-old,.dpkg-new" });
	dnsmasq_directory(&search, (char []){ "/etc/NetworkManager/dnsmasq.d" });
	dnsmasq_directory(&search, (char []){ "/etc/NetworkManager/dnsmasq-shared.d" });
	read_files(&search, "/var/etc/dnsmasq.conf*", dnsmasq_line);

	strcpy(search.directory, "/etc/unbound");
	read_files(&search, "/{etc,usr/local/etc,var/lib}/unbound/unbound.conf", unbound_line);

	if (glob("/proc/[1-9]*", GLOB_NOSORT, NULL, &processes))
		return;
	for (char **process = processes.gl_pathv; *process; process++)
		read_process(&search, *process);
	globfree(&processes);
}
