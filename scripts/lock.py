"""Rewrites constraints.txt with the newest versions that install together. Run it on Python 3.11."""

import json
import subprocess
import sys
import tomllib

from environment import ROOT

WINDOWS_ONLY = ["colorama"]


def main() -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = ",".join(project["optional-dependencies"])
    options = ["--quiet", "--dry-run", "--ignore-installed", "--report", "-"]
    command = [sys.executable, "-m", "pip", "install", *options, f".[{extras}]", *WINDOWS_ONLY]
    report = json.loads(
        subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout
    )
    pins = sorted(
        f"{package['name'].lower().replace('_', '-')}=={package['version']}"
        for package in (item["metadata"] for item in report["install"])
        if package["name"] != project["name"]
    )
    lines = ["# Exact versions, written by scripts/lock.py.", *pins, ""]
    (ROOT / "constraints.txt").write_text("\n".join(lines), "utf-8", newline="\n")


if __name__ == "__main__":
    main()
