# SPDX-License-Identifier: GPL-2.0-only
# Each job wants most of the memory, so they run in turn. See docs/performance.md.

SCALE := PYTHONPATH=tests /usr/bin/python3 -B -u

.PHONY: scale

scale: tool build/helpers/urls
	@scripts/setup demo
	@$(SCALE) tests/scale/scale.py kernel $(or $(KERNEL_URLS),1e9) 1e-4
	@$(SCALE) tests/scale/scale.py file $(or $(FILE_URLS),1e10) 1e-2
	@$(SCALE) tests/scale/counts.py
