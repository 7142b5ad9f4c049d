# SPDX-License-Identifier: GPL-2.0-only
"""A boot with one damaged content file."""
from harness import run
from system import BANNED, FED, STATE, SystemCase, add_and_await_the_save, serve_feeds, unit


class Partly(SystemCase):
    def test_1_the_rest_is_restored(self):
        self.assertEqual(unit("bloomwall.service", "ActiveState"), "failed")
        self.assertEqual(unit("bloomwall.service", "ExecMainStatus"), "2")
        for item in FED, BANNED, "kept.example":
            run("bloomwall", "check", item)
        run("bloomwall", "check", "ads.example", status=1)

    def test_2_changes_are_still_saved(self):
        add_and_await_the_save("unsaved", "after.example")

    def test_3_an_update_repairs_the_list(self):
        serve_feeds()
        run("systemctl", "start", "bloomwall-update.service")
        self.assert_all_three_block()
        run("systemctl", "restart", "bloomwall.service")
        self.assertEqual(unit("bloomwall-save.service", "ActiveState"), "active")
        run("bloomwall", "check", "after.example")
        self.assert_all_three_block()

    def test_4_destroy_the_state_for_the_next_boot(self):
        run("systemctl", "stop", "bloomwall.service")
        self.assertEqual(unit("bloomwall-save.service", "ActiveState"), "inactive")
        state = STATE / "state"
        state.write_bytes(bytes(state.stat().st_size))
