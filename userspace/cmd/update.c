// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "lists/access.h"
#include "state/attach.h"
#include "state/boot.h"
#include "state/directory.h"
#include "state/state.h"
#include "stream/fetch.h"
#include "update/cache.h"
#include "update/digest.h"
#include "update/feed.h"
#include "update/status.h"
#include "util/json.h"

#define DEFAULT_CONFIG "/etc/bloomwall.conf"

enum { OPTION_CONFIG = 'c', OPTION_FORCE = 'f', OPTION_AUTO = 256 };

struct update {
	const char *config_path;
	bool force, automatic, json;
	char **names;			/* ends with NULL; none means every feed */

	struct bw_config config;
	struct bw_feed_statuses statuses;
	json_t *report;
	bool failed;
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	struct update *update = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &update->json;
		return 0;
	case OPTION_CONFIG:
		update->config_path = argument;
		return 0;
	case OPTION_FORCE:
		update->force = true;
		return 0;
	case OPTION_AUTO:
		update->automatic = true;
		return 0;
	}
	return ARGP_ERR_UNKNOWN;
}

static const struct argp argp = {
	.options = (const struct argp_option[]) {
		{ "config", OPTION_CONFIG, "FILE", 0, "Read FILE instead of " DEFAULT_CONFIG, 0 },
		{ "force", OPTION_FORCE, NULL, 0,
		  "Load the feeds even if they have not changed, or if a safety check fails", 0 },
		{ "auto", OPTION_AUTO, NULL, 0,
		  "Do nothing if the kernel command line contains bloomwall.off", 0 },
		{}
	},
	.parser = parse_option,
	.args_doc = "[LIST...]",
	.doc = "Download the configured feeds, load those that have changed, and save the lists.\vIf a feed fails, or its size changes too much, its list keeps the old entries. The other feeds are still updated. See \"man bloomwall.conf\" for the configuration file.\n\n"
	       "Examples:\n"
	       "  bloomwall update\n"
	       "  bloomwall update --force ads    # accept a large change of this feed",
	.children = (const struct argp_child[]) { { .argp = &bw_json_argp }, {} },
};

/*
 * The lock is released when the process ends. The file has mode 0600, because otherwise any user
 * could take the lock and stop updates.
 */
static int take_lock(void)
{
	struct bw_path path = bw_directory_path(BW_DIRECTORY_RUN, "update.lock");
	int fd = -1;

	bw_defer_errors(true);
	if (!bw_directory_create(BW_DIRECTORY_RUN))
		fd = open(path.text, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	bw_defer_errors(false);
	if (fd < 0)
		return bw_error("cannot open %s: %s%s", path.text, strerror(errno),
				errno == EACCES ? "; run this as root" : "");
	if (!flock(fd, LOCK_EX | LOCK_NB))
		return 0;
	bw_notice("waiting for another update to finish");
	return flock(fd, LOCK_EX) ? bw_error("cannot lock %s: %s", path.text, strerror(errno)) : 0;
}

static bool is_chosen(const struct update *update, const char *name)
{
	for (char **each = update->names; *each; each++) {
		if (!strcmp(*each, name))
			return true;
	}
	return !*update->names;
}

/* A feed that came from another configuration file does not count as removed. */
static bool was_removed(const struct update *update, const struct bw_feed_status *status)
{
	const char *path = json_string_value(json_object_get(status->memo, "config"));

	return path && !strcmp(path, update->config.path) &&
	       !bw_config_find(&update->config, status->name);
}

static int check_names(const struct update *update)
{
	for (char **name = update->names; *name; name++) {
		const struct bw_feed_status *status = bw_feed_status_find(&update->statuses, *name);

		if (!bw_config_find(&update->config, *name) &&
		    !(status && was_removed(update, status)))
			return bw_error_without_secrets("%s has no section [%s]; check the name, or add that section",
							update->config.path, *name);
	}
	return 0;
}

static void record(struct update *update, struct bw_feed_status *status, enum bw_outcome outcome)
{
	static const char *const words[] = {
		[BW_FEED_UNCHANGED] = "unchanged", [BW_FEED_LOADED] = "loaded",
		[BW_FEED_REMOVED] = "removed", [BW_FEED_KEPT] = "kept",
	};
	bool failed = outcome == BW_FEED_FAILED;
	const char *word = failed ? "failed" : words[outcome];

	free(status->error);
	status->error = failed ? strdup(bw_last_error()) : NULL;
	status->tried_at = time(NULL);
	if (failed)
		bw_error("%s: %s", status->name, bw_last_error());
	else
		status->succeeded_at = status->tried_at;
	update->failed |= failed;

	json_array_append_new(update->report, json_pack("{s:s, s:s, s:o}", "name", status->name,
							"result", word,
							"error", bw_json_text(status->error)));
	if (!update->json) {
		printf("%s\t%s\n", status->name, word);
		fflush(stdout);
	}
}

/* Returns -1 only if the status cannot be stored. A failed feed does not stop the others. */
static int refresh(struct update *update, const struct bw_feed *feed)
{
	struct bw_feed_status *status = bw_feed_status_get(&update->statuses, feed->name);
	enum bw_outcome outcome;

	if (!status)
		return -1;
	bw_feed_upgrade(feed->name, status->memo);
	json_object_set_new(status->memo, "config", json_string(update->config.path));
	bw_defer_errors(true);
	outcome = bw_feed_refresh(feed, status->memo, update->force);
	bw_defer_errors(false);
	record(update, status, outcome);
	return bw_feed_statuses_write(&update->statuses);
}

static int undo(struct update *update, struct bw_feed_status *status)
{
	enum bw_outcome outcome;

	bw_defer_errors(true);
	outcome = bw_feed_undo(status->name, status->memo, update->force);
	bw_defer_errors(false);
	record(update, status, outcome);
	if (outcome == BW_FEED_REMOVED || outcome == BW_FEED_KEPT)
		bw_feed_status_remove(&update->statuses, status);
	return bw_feed_statuses_write(&update->statuses);
}

/* This includes feeds that are not updated now, so that no old secret stays in the file. */
static int upgrade_statuses(struct bw_feed_statuses *statuses)
{
	bool changed = false;

	for (size_t i = 0; i < statuses->count; i++)
		changed |= bw_feed_upgrade(statuses->feeds[i].name, statuses->feeds[i].memo);
	return changed ? bw_feed_statuses_write(statuses) : 0;
}

/* Removed feeds are handled first, to free their memory and list slots. */
static int update_feeds(struct update *update)
{
	int result = 0;

	for (size_t i = update->statuses.count; i--;) {
		struct bw_feed_status *status = &update->statuses.feeds[i];

		if (is_chosen(update, status->name) && was_removed(update, status))
			result |= undo(update, status);
	}
	for (size_t i = 0; i < update->config.count; i++) {
		if (is_chosen(update, update->config.feeds[i].name))
			result |= refresh(update, &update->config.feeds[i]);
	}
	if (!*update->names && update->config.attachments.count)
		result |= bw_attach_later(&update->config.attachments) ?: bw_attach_now();
	result |= bw_save_auto();
	if (update->json)
		result |= bw_json_print(json_pack("{s:O}", "feeds", update->report));
	return result;
}

int bw_cmd_update(int argc, char **argv)
{
	struct update update = { .config_path = DEFAULT_CONFIG };
	bool failed;

	update.names = argv + bw_parse_args(&argp, argc, argv, &update);
	if (update.automatic && bw_switched_off()) {
		bw_notice("not updating, because the kernel's command line has bloomwall.off");
		return 0;
	}
	bw_fetch_set_hooks(&bw_access_hooks);
	update.report = json_array();
	failed = bw_config_read(&update.config, update.config_path) || take_lock() ||
		 bw_directory_create(BW_DIRECTORY_STATE) ||
		 bw_directory_create(BW_DIRECTORY_CACHE) ||
		 bw_feed_statuses_recover(&update.statuses) || check_names(&update) ||
		 bw_digest_init() || upgrade_statuses(&update.statuses) || update_feeds(&update);
	json_decref(update.report);
	bw_feed_statuses_free(&update.statuses);
	bw_config_free(&update.config);
	return failed || update.failed ? BW_EXIT_ERROR : 0;
}
