# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# How every guest is started and checked. Guests have no network device.

# The older machine type's interrupt table takes the debug kernel half a minute for each device.
QEMU=(qemu-system-x86_64 -machine 'q35,smbus=off,sata=off'
	-nodefaults -no-user-config -display none -nic none)
KVM=(-accel kvm -cpu host)
EMULATED_CPU=qemu64,+popcnt,+ssse3,+sse4.1,+sse4.2,+aes,+pclmulqdq,+rdrand
# shellcheck disable=SC2034
KERNEL_ARGS='console=ttyS0 loglevel=5 panic=-1 oops=panic no_timer_check mitigations=off'
KERNEL_ARGS+=' tsc=reliable cryptomgr.notests kunit.enable=1'

# Nested virtual machines may offer a /dev/kvm on which no kernel boots. One that boots panics
# for want of a root file system, which ends QEMU.
probe_kvm() {
	timeout 10 "${QEMU[@]}" "${KVM[@]}" -no-reboot -kernel "$1" -append "$KERNEL_ARGS" \
		-serial file:console </dev/null 2>errors || true
	! grep -qs 'Unable to mount root' console || touch works
}

# choose_accelerator KERNEL_IMAGE single|multi: add KVM to QEMU where it works, and elsewhere
# emulation, with one thread for all processors or one for each.
#
# With several threads, QEMU 7.2 can go on running an instruction that another processor has since
# rewritten. A kernel with jump labels rewrites its packet path whenever a netfilter hook comes or
# goes, ours or any other, and then dies of a stale int3.
choose_accelerator() {
	# A busy machine can fail the probe by chance, so its result lasts only for the day.
	if [ -w /dev/kvm ] && [ -e "$(cached "kvm-$(date +%F)" probe_kvm "$1")/works" ]; then
		QEMU+=("${KVM[@]}")
	else
		QEMU+=(-accel "tcg,thread=$2" -cpu "$EMULATED_CPU")
	fi
}

# The guest's clock then counts instructions, however busy the host is, and skips idle time.
count_instructions() {
	QEMU+=(-accel 'tcg,thread=single' -cpu "$EMULATED_CPU" -icount 'shift=0,sleep=off')
}

# check_console FILE: fail, showing the kernel's words, if it complained.
check_console() {
	local first trouble='WARNING:|BUG:|UBSAN:|Call Trace:|Kernel panic|rcu.*stall|Out of memory'

	trouble+='|: [0-9a-f]{4} \[#[0-9]+\]|unregister_netdevice: waiting|kmemleak: .*disabled'
	first=$(grep -aE -m1 "$trouble" "$1") || return 0
	grep -aE -m1 -B5 -A150 "$trouble" "$1" >&2
	die "the guest's kernel complained: $first"
}
