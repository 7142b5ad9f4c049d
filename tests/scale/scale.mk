# SPDX-License-Identifier: GPL-2.0-only
# Each job wants most of the memory, so they run in turn. See docs/files.md.

SCALE := PYTHONPATH=tests /usr/bin/python3 -B -u tests/scale/scale.py

.PHONY: scale

scale: tool build/helpers/urls
	@scripts/setup demo
	@$(SCALE) kernel $(or $(KERNEL_URLS),1e9) 1e-4
	@$(SCALE) file $(or $(FILE_URLS),1e10) 1e-2
