# SPDX-License-Identifier: GPL-2.0-only
"""Another commit's module and tool, renamed so that they can run beside this checkout's."""
from harness import ROOT, run

from . import BUILD

TOOL = BUILD / "baseline/tool"
MODULE = BUILD / "baseline/module.ko"


def renamed(content):
    """This renames the module and its netlink family, and moves no code.

    Eight bytes are replaced, because that many may be the operand of one instruction.
    """
    return content.replace(b"bloomwal", b"baseline")


def copy_renamed(source, to):
    to.parent.mkdir(exist_ok=True)
    to.write_bytes(renamed(source.read_bytes()))
    to.chmod(0o755)


def prepare(revision, kernel):
    """On the host: build the commit for one of this checkout's kernels, once."""
    commit = run("git", "rev-parse", "--verify", f"{revision}^{{commit}}", cwd=ROOT).stdout.strip()
    kernel_dir = run(ROOT / "scripts/kernel", kernel, timeout=None).stdout.strip()
    tree = BUILD / "commits" / commit
    module = tree / "build" / f"{kernel_dir.rpartition('/')[2]}.ko"
    if not module.exists():
        tree.mkdir(parents=True, exist_ok=True)
        run("tar", "-xC", tree, input=run("git", "archive", commit, cwd=ROOT, text=False).stdout)
        run("make", "-C", tree, "tool", timeout=None)
        run("make", "-C", tree, "module", f"KDIR={kernel_dir}/build", f"MODULE={module}",
            *(["ARCH=um"] if kernel == "uml" else []), timeout=None)
    copy_renamed(tree / "build/bloomwall", TOOL)
    copy_renamed(module, MODULE)
