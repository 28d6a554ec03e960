import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.studies import write_study

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """Those of a new environment. The first install brings the dependencies, which take long."""
    home = tmp_path_factory.mktemp("env")
    subprocess.run([sys.executable, "-m", "venv", home], check=True)
    return home / ("Scripts" if sys.platform == "win32" else "bin")


@pytest.mark.system
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_the_study(folder, serve, tmp_path, programs, source):
    if source == "wheel":
        build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
        subprocess.run(build, cwd=ROOT, check=True)
        [package] = tmp_path.glob("*.whl")
    else:
        package = f"git+{ROOT.as_uri()}"
    subprocess.run([programs / "pip", "uninstall", "-q", "-y", "drizzle-study"], check=True)
    install = [programs / "pip", "install", "-q", "--no-compile", "-c", ROOT / "constraints.txt"]
    subprocess.run([*install, package], check=True)

    write_study(folder, "latency_ms = [100]", 'language = "zh"')  # It needs a catalogue and a font.
    command = [programs / "drizzle-study", "serve", "--no-browser"]
    person = serve(command=command, cwd=tmp_path, fresh=True).visit()
    assert person.gets_ready().plays_live().rates(1, 2).step == "done"
    assert "谢谢" in person.html
    for path in (
        "/static/playing/play.js",
        "/client/glyphs.png",
        "/browser-games/host.js",
        "/games/shim.js",
        "/dashboard",
    ):
        assert person.opens(path).status == 200
    export = [programs / "flask", "--app", "study_app", "export-results"]
    assert b"P001,1,100,false" in subprocess.check_output(export, cwd=tmp_path)
