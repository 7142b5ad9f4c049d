# SPDX-License-Identifier: GPL-2.0-only
"""The benchmark. See docs/performance.md."""
from harness import ROOT

BUILD = ROOT / "build/bench"
RESULTS = BUILD / "results"
