// SPDX-License-Identifier: GPL-2.0-only
/*
 * The first process of the MIPS guest, which has no shell. It makes a router between the TUN
 * devices "near" and "far", and then does what machine.py asks over the second serial port.
 *
 * A request and its reply are each a list of fields. A field is a 32-bit big-endian length and
 * that many bytes, and the length END closes the list. A request starts with the name of a command.
 * If anything fails, this process says why on the console and exits, which stops the guest.
 */
#include <arpa/inet.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <net/if.h>
#include <net/route.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

#include <linux/if_tun.h>
#include <linux/ipv6.h>

#define END 0xffffffffU
#define FIELDS_MAX 256

struct request {
	char *fields[FIELDS_MAX + 1];	/* each ends with a zero byte, and the list with NULL */
	uint32_t lengths[FIELDS_MAX];
};

static FILE *from_host, *to_host;
static int near, far;
static char buffer[1 << 17];

static long must(long result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return result;
}

static void write_file(const char *path, const void *bytes, size_t len)
{
	int fd = must(open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644), path);

	if (must(write(fd, bytes, len), path) != (long)len)
		errx(1, "%s: the write was cut short", path);
	close(fd);
}

static void read_request(struct request *request)
{
	for (int i = 0; i < FIELDS_MAX; i++) {
		uint32_t len;

		if (!fread(&len, sizeof(len), 1, from_host))
			break;
		if (len == END)
			return;
		len = ntohl(len);
		request->lengths[i] = len;
		request->fields[i] = calloc(1, len + 1);
		if (!request->fields[i] || fread(request->fields[i], 1, len, from_host) != len)
			break;
	}
	errx(1, "cannot read a request");
}

static void reply(const void *bytes, uint32_t len)
{
	uint32_t header = htonl(len);

	fwrite(&header, sizeof(header), 1, to_host);
	if (len != END)
		fwrite(bytes, 1, len, to_host);
	else
		fflush(to_host);
}

static void reply_file(const char *path)
{
	int fd = must(open(path, O_RDONLY), path);
	char *content;
	size_t size;
	FILE *copy = open_memstream(&content, &size);
	long len;

	while ((len = must(read(fd, buffer, sizeof(buffer)), path)))
		fwrite(buffer, 1, len, copy);
	fclose(copy);
	reply(content, size);
	free(content);
	close(fd);
}

/* The reply is the status of wait(), the standard output and the standard error. */
static void run(char **argv, const char *input, size_t len)
{
	int status;
	pid_t child;

	write_file("/tmp/.in", input, len);
	child = must(fork(), "fork");
	if (!child) {
		dup2(open("/tmp/.in", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
		dup2(creat("/tmp/.out", 0644), STDOUT_FILENO);
		dup2(creat("/tmp/.err", 0644), STDERR_FILENO);
		execv(argv[0], argv);
		warn("%s", argv[0]);
		_exit(127);
	}
	must(waitpid(child, &status, 0), "waitpid");
	reply(buffer, sprintf(buffer, "%d", status));
	reply_file("/tmp/.out");
	reply_file("/tmp/.err");
}

static void reply_packets(int tun)
{
	ssize_t len;

	while ((len = read(tun, buffer, sizeof(buffer))) > 0)
		reply(buffer, len);
}

static void insert_module(const char *path, const char *parameters)
{
	int fd = must(open(path, O_RDONLY), path);

	must(syscall(SYS_finit_module, fd, parameters, 0), path);
	close(fd);
}

static void serve(struct request *request)
{
	char *command = request->fields[0], **arguments = request->fields + 1;
	const uint32_t *lengths = request->lengths + 1;

	if (!strcmp(command, "run"))
		run(arguments + 1, arguments[0], lengths[0]);
	else if (!strcmp(command, "write"))
		write_file(arguments[0], arguments[1], lengths[1]);
	else if (!strcmp(command, "read"))
		reply_file(arguments[0]);
	else if (!strcmp(command, "insmod"))
		insert_module(arguments[0], arguments[1]);
	else if (!strcmp(command, "rmmod"))
		must(syscall(SYS_delete_module, "bloomwall", O_NONBLOCK), command);
	else if (!strcmp(command, "send"))
		must(write(near, arguments[0], lengths[0]), command);
	else if (!strcmp(command, "receive"))
		reply_packets(strcmp(arguments[0], "near") ? far : near);
	else if (!strcmp(command, "date"))
		must(clock_settime(CLOCK_REALTIME, &(struct timespec){ .tv_sec = atoll(arguments[0]) }),
		     command);
	else
		errx(1, "%s is not a command", command);
}

/* Packets have the header for offloads, in the little-endian byte order of the host. */
static int add_tun(const char *name, const char *ipv4, const char *ipv6)
{
	int tun = must(open("/dev/net/tun", O_RDWR | O_NONBLOCK | O_CLOEXEC), "/dev/net/tun");
	int inet = socket(AF_INET, SOCK_DGRAM, 0), inet6 = socket(AF_INET6, SOCK_DGRAM, 0);
	struct ifreq device = { .ifr_flags = IFF_TUN | IFF_NO_PI | IFF_VNET_HDR };
	struct sockaddr_in *address = (struct sockaddr_in *)&device.ifr_addr;
	struct in6_ifreq address6 = { .ifr6_prefixlen = 64 };

	snprintf(device.ifr_name, sizeof(device.ifr_name), "%s", name);
	must(ioctl(tun, TUNSETIFF, &device), "TUNSETIFF");
	must(ioctl(tun, TUNSETVNETLE, &(int){ 1 }), "TUNSETVNETLE");
	device.ifr_mtu = 65535;
	must(ioctl(inet, SIOCSIFMTU, &device), "SIOCSIFMTU");
	device.ifr_flags = IFF_UP;
	must(ioctl(inet, SIOCSIFFLAGS, &device), "SIOCSIFFLAGS");

	*address = (struct sockaddr_in){ .sin_family = AF_INET, .sin_addr.s_addr = inet_addr(ipv4) };
	must(ioctl(inet, SIOCSIFADDR, &device), ipv4);
	address->sin_addr.s_addr = inet_addr("255.255.255.0");
	must(ioctl(inet, SIOCSIFNETMASK, &device), "SIOCSIFNETMASK");
	address6.ifr6_ifindex = if_nametoindex(name);
	inet_pton(AF_INET6, ipv6, &address6.ifr6_addr);
	must(ioctl(inet6, SIOCSIFADDR, &address6), ipv6);
	close(inet);
	close(inet6);
	return tun;
}

static void add_default_routes(char *device)
{
	int inet = socket(AF_INET, SOCK_DGRAM, 0), inet6 = socket(AF_INET6, SOCK_DGRAM, 0);
	struct rtentry route = { .rt_dst.sa_family = AF_INET, .rt_flags = RTF_UP, .rt_dev = device };
	struct in6_rtmsg route6 = { .rtmsg_flags = RTF_UP, .rtmsg_ifindex = if_nametoindex(device) };

	must(ioctl(inet, SIOCADDRT, &route), "the IPv4 route");
	must(ioctl(inet6, SIOCADDRT, &route6), "the IPv6 route");
	close(inet);
	close(inet6);
}

static void open_serial_port(void)
{
	int port = must(open("/dev/ttyS1", O_RDWR | O_NOCTTY | O_CLOEXEC), "/dev/ttyS1");
	struct termios mode;

	must(tcgetattr(port, &mode), "tcgetattr");
	cfmakeraw(&mode);
	cfsetspeed(&mode, B115200);
	must(tcsetattr(port, TCSANOW, &mode), "tcsetattr");
	from_host = fdopen(port, "r");
	to_host = fdopen(port, "w");
}

int main(void)
{
	must(mount("dev", "/dev", "devtmpfs", 0, NULL), "/dev");
	must(mount("proc", "/proc", "proc", 0, NULL), "/proc");
	must(mount("sys", "/sys", "sysfs", 0, NULL), "/sys");
	must(mount("debug", "/sys/kernel/debug", "debugfs", 0, NULL), "/sys/kernel/debug");
	near = add_tun("near", "192.0.2.1", "2001:db8:c::1");
	far = add_tun("far", "10.0.2.1", "fd00:2::1");
	add_default_routes("far");
	open_serial_port();

	/* The first reply has no request. It tells the host that the guest is ready. */
	for (;;) {
		struct request request = {};

		reply(NULL, END);
		read_request(&request);
		serve(&request);
		for (char **field = request.fields; *field; field++)
			free(*field);
	}
}
