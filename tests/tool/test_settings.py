# SPDX-License-Identifier: GPL-2.0-only
"""The flags of the settings, and their completion, come from the table of settings."""
import os

from harness import ROOT, TOOL, Case, run, tool


def complete(*words):
    script = """. /usr/share/bash-completion/bash_completion; . "$0"
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE="$*"
        COMP_LINE=${COMP_LINE/ = /=}; COMP_POINT=${#COMP_LINE}
        _bloomwall; echo "${COMPREPLY[@]}" """
    return run("bash", "-c", script, ROOT / "userspace/completion/bloomwall.bash", TOOL,
               *words).stdout.split()


class Settings(Case):
    def test_values_are_completed_from_the_help(self):
        for command in "load", "add":
            self.assertEqual(complete(command, "--action", ""),
                             ["allow", "drop", "block", "mark=", "log"])
            self.assertEqual(complete(command, "--match", ""), ["both", "src", "dst", "inbound"])
            self.assertEqual(complete(command, "--invert", "=", "n"), ["no"])
            self.assertCountEqual(complete(command, "--interface", ""),
                                  os.listdir("/sys/class/net"))
            self.assertEqual(complete(command, "--client", ""), [])
        self.assertEqual(complete("merge", "--subdomains", ""), ["yes", "no"])

    def test_a_wrong_value_says_what_to_use(self):
        for flag, advice in (("--match=sr", "both|src|dst|inbound"), ("--action=x", "use allow"),
                             ("--action=mark=4/3", "every bit"), ("--invert=x", "yes or no"),
                             ("--port=0", "write tcp/22"), ("--client=,", '"any"'),
                             ("--interface=eth*", "full name")):
            with self.subTest(flag):
                self.assertIn(advice, tool("add", "ads", flag, status=2).stderr)
