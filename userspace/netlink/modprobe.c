// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "netlink/netlink.h"
#include "util/util.h"

/* modprobe exits with 1 after any error, so only its message shows the cause. */
static int explain(const char *said)
{
	if (strstr(said, "not found"))
		return bw_error("the module is not loaded, and is not installed for this kernel; install bloomwall-dkms and the kernel's headers, or run \"sudo insmod build/bloomwall.ko\"");
	if (geteuid())
		return bw_error("the module is not loaded, and loading it needs root: use sudo");
	if (strstr(said, strerror(EKEYREJECTED)) || strstr(said, strerror(ENOKEY)))
		return bw_error("the kernel accepts only signed modules (Secure Boot), and does not trust this module's key; enroll it with \"sudo mokutil --import /var/lib/dkms/mok.pub\", and reboot");
	if (strstr(said, strerror(EPERM)))
		return bw_error("the kernel does not permit loading the module: in a container, load it on the host; under Secure Boot's lockdown, sign it and enroll the key with mokutil");
	return bw_error("cannot load the module: %s; see \"sudo dmesg\" for details", said);
}

int bw_modprobe(void)
{
	FILE *modprobe = popen("LC_ALL=C /sbin/modprobe bloomwall 2>&1 </dev/null", "re");
	char said[1024];
	size_t len;

	if (!modprobe)
		return bw_error("cannot run modprobe: %m; run \"sudo modprobe bloomwall\" yourself");
	len = fread(said, 1, sizeof(said) - 1, modprobe);
	said[len - (len && said[len - 1] == '\n')] = '\0';
	return pclose(modprobe) ? explain(said) : 0;
}
