// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the SSH connections from which the tool is run. sudo clears the environment, so that of
 * each ancestor process is read too. Under tmux, they may name different connections.
 */
#include <unistd.h>

#include "host/host.h"

#define VARIABLE "SSH_CONNECTION"

struct connections {
	size_t count;
	struct bw_connection items[8];
};

/* A link-local address comes with its interface: fe80::1%eth0. */
static bool read_address(char *text, struct bw_address *address, char interface[IF_NAMESIZE])
{
	char *zone = strchr(text, '%');

	if (zone) {
		*zone++ = '\0';
		snprintf(interface, IF_NAMESIZE, "%s", zone);
	}
	return bw_address_of_text(text, address);
}

static void add_connection(struct connections *connections, const char *text)
{
	struct bw_connection *new = &connections->items[connections->count];
	char client_text[64], server_text[64];
	struct bw_address client, server;

	if (connections->count == ARRAY_SIZE(connections->items))
		return;
	memset(new, 0, sizeof(*new));
	if (sscanf(text, "%63s %hu %63s %hu", client_text, &new->source_port, server_text,
		   &new->destination_port) != 4 ||
	    !read_address(client_text, &client, new->interface) ||
	    !read_address(server_text, &server, new->interface) || client.len != server.len)
		return;
	new->address_len = client.len;
	memcpy(new->source, client.bytes, client.len);
	memcpy(new->destination, server.bytes, server.len);
	if (!*new->interface)
		bw_interface_towards(&client, new->interface);

	for (size_t i = 0; i < connections->count; i++) {
		if (!memcmp(&connections->items[i], new, sizeof(*new)))
			return;
	}
	connections->count++;
}

/* The rest of the first item in /proc/PID/FILE that starts with prefix, to be freed, or NULL. */
static char *find_in_proc(pid_t pid, const char *file, char separator, const char *prefix)
{
	char path[64], *item = NULL, *found = NULL;
	size_t size;
	FILE *in;

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, file);
	in = fopen(path, "re");
	if (!in)
		return NULL;
	while (!found && getdelim(&item, &size, separator, in) > 0) {
		if (!strncmp(item, prefix, strlen(prefix)))
			found = strdup(item + strlen(prefix));
	}
	free(item);
	fclose(in);
	return found;
}

static void find_connections(struct connections *connections)
{
	pid_t pid = getppid();

	connections->count = 0;
	add_connection(connections, getenv(VARIABLE) ?: "");
	while (pid > 0) {
		char *value = find_in_proc(pid, "environ", '\0', VARIABLE "=");
		char *parent = find_in_proc(pid, "status", '\n', "PPid:");

		add_connection(connections, value ?: "");
		pid = parent ? atoi(parent) : 0;
		free(value);
		free(parent);
	}
}

int bw_commit_guarded(struct bw_kernel *kernel, bool force)
{
	struct connections connections;

	if (force)
		return bw_change_commit(kernel, NULL, 0);
	find_connections(&connections);
	return bw_change_commit(kernel, connections.items, connections.count);
}
