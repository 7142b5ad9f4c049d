# SPDX-License-Identifier: GPL-2.0-only
"""A boot with bloomwall.off on the kernel's command line."""
from harness import run
from harness.guest import module_loaded
from system import SystemCase, saved_state


class Off(SystemCase):
    def test_1_nothing_is_restored_or_updated(self):
        before = saved_state()
        run("systemctl", "start", "bloomwall-update.service")
        self.assertFalse(module_loaded())
        self.assert_nothing_blocks()
        self.assertEqual(saved_state(), before)

    def test_2_the_last_shutdown_saved(self):
        run("bloomwall", "restore")
        run("bloomwall", "check", "kept.example")

    def test_3_damage_the_state_for_the_next_boot(self):
        self.assertTrue(saved_state())
        for path in saved_state():
            path.write_bytes(path.read_bytes()[:-5])
