# SPDX-License-Identifier: GPL-2.0-only
"""What every Python test needs, on the host or in a guest. See docs/testing.md."""
import functools
import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TOOL = ROOT / "build/bloomwall"
MODULE = ROOT / "build/bloomwall.ko"
KERNEL = os.environ.get("BLOOMWALL_KERNEL")  # 6.1, 6.12, debug, uml, or None on the host
DEADLINE = 120  # seconds for something that should happen, on the slowest machine
STRESS = int(os.environ.get("STRESS", 1))  # how many times longer a test may go on


def run(*command, status=0, input=None, text=True, env=None, timeout=10 * DEADLINE, **options):
    """Run a command and return its CompletedProcess. It must exit with status, unless None.

    input is str or bytes; env adds to the environment; text=False leaves output as bytes.
    """
    command = [str(word) for word in command]
    if "stdin" not in options:
        options["input"] = input.encode() if isinstance(input, str) else input or b""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    done = subprocess.run(command, env={**os.environ, **(env or {})}, timeout=timeout, **options)
    done.stderr = (done.stderr or b"").decode(errors="backslashreplace")
    if text:
        done.stdout = (done.stdout or b"").decode(errors="backslashreplace")
    if status is not None and done.returncode != status:
        raise AssertionError(f"{' '.join(command)}: exit status {done.returncode}, not {status}\n"
                             f"{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done


def tool(*arguments, **options):
    return run(TOOL, *arguments, **options)


def tool_json(*arguments, **options):
    return json.loads(tool(*arguments, "--json", **options).stdout)


def peak_memory(*arguments, **options):
    """Run the tool, and return its CompletedProcess and the most bytes that it had resident."""
    with tempfile.NamedTemporaryFile("r") as peak:
        done = run("time", "-qf", "%M", "-o", peak.name, TOOL, *arguments, **options)
        return done, 1024 * int(peak.read())


def helper(name):
    """The program built from tests/helpers/NAME.c."""
    return ROOT / "build/helpers" / name


@functools.cache
def daemon(name):
    """The path of a program from scripts/daemons. In a guest it is at its usual place."""
    if KERNEL:
        return Path(shutil.which(name))
    return Path(run(ROOT / "scripts/daemons").stdout.strip(), "wrappers", name)


def shared(path):
    """A file of the reference corpus beside the checkout. The test is skipped without it."""
    found = ROOT.parent / "shared" / path
    if not found.exists():
        raise unittest.SkipTest(f"../shared/{path} is missing")
    return found


def wait_for(condition, what="the condition", deadline=DEADLINE):
    """Return condition()'s first true value."""
    end = time.monotonic() + deadline
    while not (value := condition()):
        if time.monotonic() > end:
            raise AssertionError(f"waited {deadline} s for {what}")
        time.sleep(0.05)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def listening(port, address="127.0.0.1"):
    try:
        socket.create_connection((address, port), DEADLINE).close()
    except ConnectionRefusedError:
        return False
    return True


def also_on_debug(test):
    """Mark a test or class of tests/guest to run on the debug kernel too."""
    test.also_on_debug = True
    return test


def one_stock_kernel(kernel):
    """Mark a test or class that no kernel version affects, to skip it on the other stock one."""
    return unittest.skipIf(KERNEL in {"6.1", "6.12"} - {kernel}, f"it runs on {kernel}")


class Case(unittest.TestCase):
    """A test with a scratch directory, self.tmp, and processes that end with it."""

    maxDiff = 4000

    def setUp(self):
        self.tmp = Path(tempfile.mkdtemp(prefix="bloomwall-test."))
        self.addCleanup(shutil.rmtree, self.tmp)

    def write(self, name, content):
        """Write str, bytes or a list of lines to a scratch file, and return its path."""
        if not isinstance(content, (str, bytes)):
            content = "".join(f"{line}\n" for line in content)
        path = self.tmp / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def start(self, *command, **options):
        """Start a process, which is killed when the test ends, and return its Popen."""
        process = self.enterContext(subprocess.Popen([str(word) for word in command], **options))
        self.addCleanup(process.kill)
        return process
