# SPDX-License-Identifier: GPL-2.0-only

.PHONY: big-lists

big-lists: build/data/addresses.txt $(if $(wildcard ../shared/corpus/lists),build/data/names.txt)

build/data/%.txt: tests/guest/big_lists.py
	$(call quiet,GEN)mkdir -p $(@D) && /usr/bin/python3 -B $< $* >$@
