# SPDX-License-Identifier: GPL-2.0-only
"""The real dnsmasq and Unbound, on port 53 of a guest's namespace until the test ends."""
from pathlib import Path

from . import KERNEL, daemon, listening, wait_for


def replace_file(case, path, text):
    """Write one of the guest's own files until the test ends."""
    assert KERNEL, "this changes the machine, so it runs only under scripts/vm"
    path = Path(path)
    if path.exists():
        case.addCleanup(path.write_bytes, path.read_bytes())
    else:
        case.addCleanup(path.unlink)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def _start(case, host, name, *arguments):
    with host:
        process = case.start(daemon(name), *arguments)
        wait_for(lambda: process.poll() is not None or listening(53), name)
    case.assertIsNone(process.poll())
    # Unbound listens some time before it answers. Both answer this name themselves.
    wait_for(lambda: host.dns("127.0.0.1", "localhost", timeout=1) != "timeout", name)
    return process


def start_dnsmasq(case, host, *arguments):
    return _start(case, host, "dnsmasq", "--keep-in-foreground", "--user=root", "--pid-file=",
                  "--no-resolv", "--local=/localhost/", "--log-facility=/dev/null", *arguments)


def start_unbound(case, host, *forward_zone):
    """The lines go in the forward-zone of the root."""
    config = case.write("unbound.conf", [
        "server:", 'username: ""', 'chroot: ""', 'pidfile: ""', f'directory: "{case.tmp}"',
        "module-config: iterator", 'local-zone: "test." nodefault', "use-syslog: no",
        "forward-zone:", 'name: "."', *forward_zone])
    return _start(case, host, "unbound", "-dc", config)
