// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <linux/if_link.h>
#include <unistd.h>

#include "netlink/kernel.h"
#include "util/util.h"
#include "xdp/program.h"

#define MODULE_NAME "bloomwall"
#define KFUNC_NAME "bloomwall_xdp"
#define PROGRAM_NAME KFUNC_NAME
#define BTF_DIRECTORY "/sys/kernel/btf/"
#define STILL_APPLY ". The lists apply without XDP too"

/* How a program refers to the module's function. bw_xdp_require() fills it in. */
static struct {
	int btf_fd;
	int type_id;
} kfunc;

/* Why a driver refused the program. libbpf gives that only to its log. */
static char kernel_message[256];

static __printf(2, 0) int keep_kernel_message(enum libbpf_print_level level, const char *format,
					      va_list arguments)
{
	static const char prefix[] = "libbpf: Kernel error message: ";
	char line[sizeof(kernel_message)];

	(void)level;
	vsnprintf(line, sizeof(line), format, arguments);
	line[strcspn(line, "\n")] = '\0';
	if (!strncmp(line, prefix, strlen(prefix)))
		strcpy(kernel_message, line + strlen(prefix));
	return 0;
}

static const char *reason_for(int error)
{
	return *kernel_message ? kernel_message : strerror(-error);
}

/**
 * bw_xdp_is_permitted() - Whether this process may use a module's BTF, which needs CAP_SYS_ADMIN
 */
bool bw_xdp_is_permitted(void)
{
	u32 id;

	return bpf_btf_get_next_id(0, &id) != -EPERM;
}

static int open_module_btf(void)
{
	u32 id = 0;

	while (!bpf_btf_get_next_id(id, &id)) {
		char name[64] = "";
		struct bpf_btf_info info = { .name = (uintptr_t)name, .name_len = sizeof(name) };
		int fd = bpf_btf_get_fd_by_id(id);
		u32 len = sizeof(info);

		if (fd < 0)
			continue;
		if (!bpf_obj_get_info_by_fd(fd, &info, &len) && info.kernel_btf &&
		    !strcmp(name, MODULE_NAME))
			return fd;
		close(fd);
	}
	return bw_error("cannot open the module's BTF: %m");
}

static int find_kfunc(void)
{
	struct btf *base = btf__load_vmlinux_btf();
	struct btf *module = base ? btf__load_module_btf(MODULE_NAME, base) : NULL;
	int id;

	if (!module) {
		id = bw_error("cannot read the BTF in " BTF_DIRECTORY ": %m");
	} else {
		id = btf__find_by_name_kind(module, KFUNC_NAME, BTF_KIND_FUNC);
		if (id < 0)
			bw_error("attach needs a newer module than the one that is running; "
				 BW_RELOAD_ADVICE);
	}
	btf__free(module);
	btf__free(base);
	return id;
}

/**
 * bw_xdp_require() - Load the module if necessary, and fail unless it can be called from XDP
 *
 * Return: 0, or -1 after saying what is missing.
 */
int bw_xdp_require(void)
{
	struct bw_kernel *kernel;
	int result;

	if (kfunc.type_id > 0)
		return 0;
	kernel = bw_kernel_open_loading();
	/* Any attribute that version 0.1.0 lacks would do. */
	result = kernel ? bw_kernel_require(kernel, BLOOMWALL_A_LISTS, "attach") : -1;
	bw_kernel_close(kernel);
	if (result)
		return -1;
	if (access(BTF_DIRECTORY "vmlinux", F_OK))
		return bw_error("attach needs a kernel with BTF, and there is no " BTF_DIRECTORY "vmlinux; use a kernel with CONFIG_DEBUG_INFO_BTF_MODULES, such as Debian's 6.12" STILL_APPLY);
	if (access(BTF_DIRECTORY MODULE_NAME, F_OK))
		return bw_error("attach needs a module with BTF, and this one was built without it; build it with pahole installed, for a kernel that has CONFIG_DEBUG_INFO_BTF_MODULES and whose headers include vmlinux (Debian's 6.12 does, and its 6.1 does not)" STILL_APPLY);
	if (!bw_xdp_is_permitted())
		return bw_error("attach needs CAP_SYS_ADMIN in the initial user namespace; run it as root, outside any container");

	libbpf_set_print(keep_kernel_message);
	kfunc.btf_fd = open_module_btf();
	if (kfunc.btf_fd >= 0)
		kfunc.type_id = find_kfunc();
	return kfunc.type_id > 0 ? 0 : -1;
}

/* The program is "return bloomwall_xdp(ctx)". The argument and the result stay in their registers. */
static int load_program(void)
{
	const int btf_fds[] = { 0, kfunc.btf_fd };
	const struct bpf_insn instructions[] = {
		/* off is an index into btf_fds, where 0 would mean the kernel itself. */
		{ .code = BPF_JMP | BPF_CALL, .src_reg = BPF_PSEUDO_KFUNC_CALL, .off = 1,
		  .imm = kfunc.type_id },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	char log[4096] = "";
	/* Without HAS_FRAGS, drivers refuse the program if a frame can be larger than a page. */
	LIBBPF_OPTS(bpf_prog_load_opts, options, .prog_flags = BPF_F_XDP_HAS_FRAGS,
		    .fd_array = btf_fds, .log_buf = log, .log_size = sizeof(log));
	int fd = bpf_prog_load(BPF_PROG_TYPE_XDP, PROGRAM_NAME, "GPL", instructions,
			       ARRAY_SIZE(instructions), &options);

	if (fd >= 0)
		return fd;
	for (char *end = log; (end = strchr(end, '\n'));)
		*end = ' ';
	return bw_error("the kernel refused the XDP program: %s (%s); it needs the BPF compiler, so check that net.core.bpf_jit_enable is 1" STILL_APPLY,
			strerror(-fd), log);
}

static struct bpf_prog_info info_of(int fd)
{
	struct bpf_prog_info info = {};
	u32 len = sizeof(info);

	bpf_obj_get_info_by_fd(fd, &info, &len);
	return info;
}

/**
 * bw_xdp_is_ours() - Whether bw_xdp_attach() loaded a program
 * @program: its ID
 *
 * Return: false also if this process is not allowed to look.
 */
bool bw_xdp_is_ours(u32 program)
{
	int fd = bpf_prog_get_fd_by_id(program);
	struct bpf_prog_info info;

	if (fd < 0)
		return false;
	info = info_of(fd);
	close(fd);
	return !strcmp(info.name, PROGRAM_NAME);
}

/**
 * bw_xdp_attach() - Attach a new copy of the program, unless the interface has a program
 * @link: the interface
 * @generic: use generic XDP even if the driver has native XDP
 * @program: receives the ID of the copy
 * @mode: receives the mode
 *
 * Call bw_xdp_require() first.
 *
 * Return: 0, or -1 after reporting an error.
 */
int bw_xdp_attach(const struct bw_link *link, bool generic, u32 *program, enum bw_xdp_mode *mode)
{
	int fd = load_program(), error;
	u32 native = 0;

	if (fd < 0)
		return -1;
	*kernel_message = '\0';
	/* With no flag for the mode, the kernel uses native XDP if the driver has it. */
	error = bpf_xdp_attach(link->index, fd, XDP_FLAGS_UPDATE_IF_NOEXIST |
			       (generic ? XDP_FLAGS_SKB_MODE : 0), NULL);
	if (!error) {
		bpf_xdp_query_id(link->index, XDP_FLAGS_DRV_MODE, &native);
		*program = info_of(fd).id;
		*mode = native == *program ? BW_XDP_NATIVE : BW_XDP_GENERIC;
	}
	close(fd);
	if (!error)
		return 0;
	return bw_error("cannot attach to %s: %s%s", link->name, reason_for(error),
			generic || error == -EBUSY || error == -EEXIST ? "" :
			"; change that setting of the interface, or use --generic");
}

/**
 * bw_xdp_detach() - Detach a program, unless another has replaced it
 * @link: the interface
 * @program: the ID of the program
 * @mode: the mode in which it is attached
 *
 * Return: 0, or -1 after reporting an error.
 */
int bw_xdp_detach(const struct bw_link *link, u32 program, enum bw_xdp_mode mode)
{
	LIBBPF_OPTS(bpf_xdp_attach_opts, options, .old_prog_fd = bpf_prog_get_fd_by_id(program));
	int error = options.old_prog_fd;

	libbpf_set_print(keep_kernel_message);
	*kernel_message = '\0';
	if (error >= 0) {
		error = bpf_xdp_detach(link->index, mode == BW_XDP_NATIVE ? XDP_FLAGS_DRV_MODE :
				       XDP_FLAGS_SKB_MODE, &options);
		close(options.old_prog_fd);
	}
	if (!error)
		return 0;
	return bw_error("cannot detach from %s: %s%s", link->name, reason_for(error),
			error == -EPERM ? "; run this as root" : "");
}
