# SPDX-License-Identifier: GPL-2.0-only

.PHONY: test-package

test-package: deb
	@scripts/setup demo
	@scripts/setup system
	@scripts/test-package
