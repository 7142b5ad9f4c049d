# SPDX-License-Identifier: GPL-2.0-only
# The programs that tests/run needs, and the targets that call it. See docs/testing.md.

SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
TEST_LIBS := $(TOOL_LIBS) -lcrypto
KUNIT ?= $(wildcard tests/kunit/*.c)

$(eval $(call variant,asan,$$(CC) $$(SANITIZE) -Itests/kunit/native -Itests))
$(eval $(call variant,fuzzer,clang $$(SANITIZE) -Itests -fsanitize=fuzzer-no-link))
$(eval $(call variant,coverage,clang -O1 -Itests -fprofile-instr-generate -fcoverage-mapping))
$(eval $(call variant,lint,$$(CC) -O2 -Werror -Itests/kunit/native -Itests))

CRYPTO := tests/kunit/native/crypto.o
NATIVE_MAIN := build/asan/tests/kunit/native/main.o build/asan/$(CRYPTO)

build/native/kunit/%: build/asan/tests/kunit/%.o $(NATIVE_MAIN) build/asan/libcore.a \
		build/asan/userspace/shim/mem.o build/asan/userspace/util/available.o
	$(call link,asan)

build/obj/tests/%.o: private TOOL_FLAGS += -Itests

build/helpers/%: build/obj/tests/helpers/%.o build/obj/libbloomwall.a
	$(call link,obj)

build/fuzz/%: build/fuzzer/tests/fuzz/%.o build/fuzzer/$(CRYPTO) build/fuzzer/libbloomwall.a
	$(call link,fuzzer) -fsanitize=fuzzer

build/fuzz-coverage/%: build/coverage/tests/fuzz/%.o build/coverage/$(CRYPTO) \
		build/coverage/libbloomwall.a
	$(call link,coverage) -fsanitize=fuzzer

link = $(call quiet,LD)mkdir -p $(@D) && $(COMPILE_$(1)) $^ $(TEST_LIBS) -o $@

.PHONY: helpers kunit-module test quick fuzz lint

helpers: $(patsubst tests/%.c,build/%,$(wildcard tests/helpers/*.c))

kunit-module:
	+@scripts/build-module "$$(scripts/kernel debug)/build" build/kunit/bloomwall.ko \
		$(MODULE_FILES) $(KUNIT) $(wildcard tests/kunit/*.h)

test:
	@scripts/setup test
	@tests/run $(SUITES)

quick:
	@tests/run native tool

fuzz:
	@scripts/setup test
	@scripts/fuzz $(if $(SECONDS),-t $(SECONDS)) $(TARGETS)

lint:
	@scripts/setup test
	@scripts/lint $(FILES)
