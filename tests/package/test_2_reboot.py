# SPDX-License-Identifier: GPL-2.0-only
"""After a reboot, with neither the server of feeds nor fail2ban running."""
import time

from harness import run
from system import (FEEDS, STATE, SystemCase, add_and_await_the_save, install_packages,
                    serve_feeds, unit)


class Reboot(SystemCase):
    def test_1_lists_came_before_the_network(self):
        restored, network = (int(unit(name, "ActiveEnterTimestampMonotonic"))
                             for name in ("bloomwall.service", "network-pre.target"))
        self.assertTrue(0 < restored <= network, (restored, network))
        self.assert_all_three_block()

    def test_2_an_error_page_changes_nothing(self):
        FEEDS["/addresses"] = "<html>\n<h1>Try again later</h1>\n</html>\n"
        serve_feeds()
        run("systemctl", "start", "bloomwall-update.service", status=1)
        self.assertEqual(unit("bloomwall-update.service", "ExecMainStatus"), "2")
        self.assert_all_three_block()

    def test_3_an_upgrade_keeps_lists_in_force(self):
        run("bloomwall", "add", "unsaved", "kept.example")
        started = unit("bloomwall.service", "InvocationID")
        saver = unit("bloomwall-save.service", "InvocationID")
        install_packages()
        self.assertNotEqual(unit("bloomwall-save.service", "InvocationID"), saver)
        self.assertEqual(unit("bloomwall.service", "InvocationID"), started)
        run("bloomwall", "check", "kept.example")
        self.assert_all_three_block()

    def test_4_a_change_is_saved_and_then_nothing_is_written(self):
        def traces():
            return ((STATE / "state").stat().st_mtime_ns,
                    run("journalctl", "-qb", "-u", "bloomwall-save.service").stdout)

        add_and_await_the_save("unsaved", "soon.example")
        before = traces()
        time.sleep(65)
        self.assertEqual(traces(), before)

    def test_5_a_last_change_is_left_for_the_shutdown(self):
        run("bloomwall", "add", "unsaved", "last.example")
