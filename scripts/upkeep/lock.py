"""Rewrites constraints.txt, and checks that each pin has a wheel wherever the project runs.

Pins stay as they are where they can. Options go to `uv pip compile`, so `--upgrade` takes the newest
versions, and `--upgrade-package numpy` the newest of one.
"""

import subprocess
import sys
import tomllib
from pathlib import Path
from typing import Any

from packaging import tags
from packaging.markers import Marker
from packaging.utils import parse_wheel_filename

from scripts.environment import PYTHONS, ROOT, SYSTEMS

LOCK = ROOT / "constraints.txt"
# Only the tests need it, and the first command says so.
KNOWN_GAPS = {("pyyaml", "3.11", "win32", "ARM64")}


def resolve(*options: str | Path) -> str:
    """One resolution serves every Python and system, because each pin carries its markers."""
    command = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", "--extra", "dev"]
    command += ["--universal", "--python-version", PYTHONS[0], "--no-header", "--no-annotate"]
    return subprocess.check_output([*command, *options], cwd=ROOT, encoding="utf-8")


def platforms(system: str, machine: str) -> list[str]:
    """The wheel tags that the oldest version of a system in `SYSTEMS` takes."""
    if system == "win32":
        return [f"win_{machine.lower()}"]
    if system == "darwin":
        return list(tags.mac_platforms((14 if machine == "arm64" else 13, 0), machine))
    kinds = ["1", "2010", "2014", *(f"_2_{minor}" for minor in range(5, 29))]
    return [f"manylinux{kind}_{machine}" for kind in kinds]


def gaps(packages: list[dict[str, Any]], python: str, system: str, machine: str) -> set[str]:
    """The packages of a pylock.toml that are needed there, and have no wheel for it."""
    version, abi = (3, int(python[2:])), f"cp{python.replace('.', '')}"
    kinds = platforms(system, machine)
    fitting = {
        *tags.cpython_tags(version, [abi], kinds),
        *tags.compatible_tags(version, abi, kinds),
    }
    there = {
        "python_version": python,
        "python_full_version": f"{python}.0",
        "sys_platform": system,
        "platform_system": {"win32": "Windows"}.get(system, system.title()),
        "os_name": "nt" if system == "win32" else "posix",
        "platform_machine": machine,
    }
    return {
        package["name"]
        for package in packages
        if "marker" not in package or Marker(package["marker"]).evaluate(there)
        if not any(fitting & _tags(wheel) for wheel in package.get("wheels", ()))
    }


def _tags(wheel: dict[str, str]) -> frozenset[tags.Tag]:
    return parse_wheel_filename(wheel.get("name") or wheel["url"].rpartition("/")[2])[3]


def locked_packages() -> list[dict[str, Any]]:
    """What the lock resolves to, with the names of each package's wheels."""
    resolved = resolve("--constraints", LOCK, "--format", "pylock.toml")
    return list(tomllib.loads(resolved)["packages"])


def missing_wheels(packages: list[dict[str, Any]]) -> set[tuple[str, str, str, str]]:
    places = [(python, *system) for python in PYTHONS for system in SYSTEMS]
    return {(name, *place) for place in places for name in gaps(packages, *place)} - KNOWN_GAPS


def main() -> None:
    pins = resolve("--output-file", LOCK, *sys.argv[1:])
    LOCK.write_text(
        f"# Exact versions, written by scripts/upkeep/lock.py.\n{pins}", "utf-8", newline="\n"
    )
    if missing := sorted(missing_wheels(locked_packages())):
        sys.exit(
            "\n".join("{} has no wheel for Python {} on {} {}.".format(*each) for each in missing)
        )


if __name__ == "__main__":
    main()
