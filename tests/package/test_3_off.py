# SPDX-License-Identifier: GPL-2.0-only
"""A boot with bloomwall.off on the kernel's command line."""
from harness import run
from harness.guest import module_loaded
from system import STATE, SystemCase, saved_state, unit


class Off(SystemCase):
    def test_1_nothing_is_restored_or_updated(self):
        before = saved_state()
        run("systemctl", "start", "bloomwall-update.service")
        self.assertFalse(module_loaded())
        self.assertEqual(unit("bloomwall-save.service", "ActiveState"), "inactive")
        self.assert_nothing_blocks()
        self.assertEqual(saved_state(), before)

    def test_2_the_last_shutdown_saved(self):
        run("bloomwall", "restore")
        run("bloomwall", "check", "kept.example")
        run("bloomwall", "check", "last.example")

    def test_3_damage_one_list_for_the_next_boot(self):
        content, = STATE.glob("content/ads.*")
        content.write_bytes(content.read_bytes()[:-5])
