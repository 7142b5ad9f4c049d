# SPDX-License-Identifier: GPL-2.0-only

.PHONY: setup demo shell

setup:
	@scripts/setup build

demo:
	@scripts/setup demo
	@scripts/vm -m 2048 python3 tests/demo/demo.py $(if $(LIST),'$(LIST)')

shell:
	@scripts/setup demo
	@scripts/vm -m 2048 -i python3 tests/demo/demo.py --shell
