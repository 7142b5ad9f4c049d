# SPDX-License-Identifier: GPL-2.0-only
# See docs/performance.md.

.PHONY: bench

bench:
	@scripts/setup test
	@tests/bench/run $(ROWS)

build/bench/xdp.bpf.o: tests/bench/xdp.bpf.c
	@mkdir -p $(@D)
	$(call quiet,BPF)clang -target bpf -mcpu=v3 -O2 -g -Wall -Werror \
		-I/usr/include/$$($(CC) -print-multiarch) -c $< -o $@

build/bench/uml/hook_timer.ko: TIMER_ARGS := ARCH=um
build/bench/%/hook_timer.ko: FORCE
	@mkdir -p $(@D) && ln -sf $(abspath $(wildcard tests/bench/module/*)) $(@D)
	@$(MAKE) -s -C "$$(scripts/kernel $*)/build" M=$(abspath $(@D)) \
		CONFIG_DEBUG_INFO_BTF_MODULES= $(TIMER_ARGS) modules
