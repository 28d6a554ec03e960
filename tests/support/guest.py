"""Runs a Python module as root in a qemu guest, whose kernel has netem and no network."""

import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

PROJECT = Path(__file__).parents[2]
MODULES = ("sch_prio", "sch_netem", "cls_u32")
_MARK = "drizzle_guest=1"
# The emulator keeps its translations by address, so random addresses would make it translate tc anew
# at each run. The guards against speculative execution cost it dearly too, and it does not speculate.
_QUICKER = "norandmaps mitigations=off"
_UNWANTED = {"test", "tests", "site-packages", "idlelib", "ensurepip", "tkinter", "lib2to3"}
_LIST_IMPORTS = """
import importlib, sys
importlib.import_module(sys.argv[1])
importlib.import_module("drizzle.commands.latency")
print(*{getattr(each, "__file__", None) or "" for each in list(sys.modules.values())}, sep="\\n")
"""
_INIT = """#!/bin/busybox sh
busybox mount -t proc proc /proc
busybox mount -t devtmpfs dev /dev
busybox ip link set lo up
export PATH=/bin OPENBLAS_NUM_THREADS=1 PYTHONPATH='{path}'
'{python}' -u -m {module}
busybox poweroff -f
"""


def inside():
    return _MARK in Path("/proc/cmdline").read_text(encoding="utf-8")


def lacking():
    """Why this machine cannot run a guest, if it cannot."""
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        return "the guest borrows this machine's programs, so it needs Linux on x86-64"
    if os.geteuid() != 0:
        return "the guest needs root"
    for program in ("qemu-system-x86_64", "cpio", "tc", "apt-get"):
        if not _which(program):
            return f"{program} is not installed"
    return None


def run(module, folder, timeout_s):
    """What the guest printed. Kernel modules are in its /modules, and none is loaded.

    Each instruction takes 1 ns of the guest's time, whatever it takes of ours. So what the guest
    measures does not depend on this machine's speed or load.
    """
    downloads = _downloads()
    python = Path(sys.executable).resolve()
    own = folder / "root"
    for name in ("bin", "dev", "proc", "tmp", "usr/sbin"):
        (own / name).mkdir(parents=True)
    shutil.copytree(downloads / "modules", own / "modules")
    shutil.copy(downloads / "busybox", own / "bin")
    shutil.copy(_which("tc"), own / "usr/sbin")
    path = f"{PROJECT}:{sysconfig.get_path('platlib')}"
    (own / "init").write_text(_INIT.format(path=path, python=python, module=module), "utf-8")
    (own / "init").chmod(0o755)

    initramfs, console = folder / "initramfs", folder / "console"
    with initramfs.open("wb") as archive:
        _pack(Path("/"), _borrowed(python, module), archive)
        _pack(own, own.rglob("*"), archive)
    command = [
        *("qemu-system-x86_64", "-accel", "tcg", "-nic", "none", "-cpu", "Nehalem", "-m", "1536"),
        *("-display", "none", "-no-reboot", "-serial", f"file:{console}"),
        *("-kernel", downloads / "vmlinuz", "-initrd", initramfs),
        *("-append", f"console=ttyS0 loglevel=1 panic=-1 {_QUICKER} {_MARK}"),
        *("-icount", "shift=0,sleep=off"),
    ]
    try:
        subprocess.run(command, stdin=subprocess.DEVNULL, timeout=timeout_s, check=True)
        ending = ""
    except subprocess.TimeoutExpired:
        ending = f"\nThe guest was stopped after {timeout_s} s."
    finally:
        initramfs.unlink()
    return console.read_text("utf-8", "replace") + ending


def _which(program):
    return shutil.which(program) or shutil.which(program, path="/usr/sbin:/sbin")


def _output(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, f"{command[:2]} failed: {done.stderr}"
    return done.stdout


def _downloads():
    """Debian's kernel, its modules and busybox. The folder appears whole or not at all."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "drizzle-tests"
    kept = cache / "-".join(("guest", *MODULES))
    if kept.exists():
        return kept
    cache.mkdir(parents=True, exist_ok=True)
    depends = _output("apt-cache", "depends", "linux-image-cloud-amd64")
    kernel = re.search(r"linux-image-\d\S+", depends)
    assert kernel, "apt knows no Debian cloud kernel. Run apt-get update."
    with tempfile.TemporaryDirectory(dir=cache) as name:
        scratch = Path(name)
        _output("apt-get", "download", kernel[0], "busybox-static", cwd=scratch)
        unpacked, chosen = scratch / "unpacked", scratch / "chosen"
        for package in scratch.glob("*.deb"):
            _output("dpkg-deb", "-x", package, unpacked)
        (chosen / "modules").mkdir(parents=True)
        shutil.copy(next(unpacked.glob("boot/vmlinuz-*")), chosen / "vmlinuz")
        shutil.copy(next(unpacked.rglob("bin/busybox")), chosen)
        for module in MODULES:
            shutil.copy(next(unpacked.rglob(f"{module}.ko*")), chosen / "modules")
        chosen.rename(kept)
    return kept


def _borrowed(python, module):
    """Python, the packages that the module and our commands import, and their libraries."""
    listed = _output(sys.executable, "-c", _LIST_IMPORTS, module, cwd=PROJECT)
    imported = {Path(line) for line in listed.splitlines() if line.startswith("/")}
    packages = Path(sysconfig.get_path("platlib"))
    trees = {Path(sysconfig.get_path("stdlib")), PROJECT / "drizzle"}
    trees |= {path.parent for path in imported if path.parent.parent == packages}
    files = {python, *imported}
    for tree in trees:
        for parent, folders, names in os.walk(tree):
            folders[:] = [name for name in folders if name not in _UNWANTED]
            files |= {Path(parent, name) for name in names if not re.search(r"\.a$|\.opt-", name)}
    linked = _output("ldd", python, _which("tc"), *(p for p in imported if p.suffix == ".so"))
    files |= {Path(os.path.normpath(path)) for path in re.findall(r"(/.+) \(0x", linked)}
    files = {path for path in files if path.exists()}
    return files | {parent for path in files for parent in path.parents}


def _pack(top, paths, archive):
    """The kernel unpacks archives that follow one another into the same tree."""
    names = b"\0".join(bytes(path.relative_to(top)) for path in sorted(paths))
    command = ["cpio", "--create", "--null", "--dereference", "--format=newc", "--quiet"]
    subprocess.run(command, input=names + b"\0", stdout=archive, cwd=top, check=True)
