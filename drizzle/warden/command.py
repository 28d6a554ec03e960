"""The program that a server's command means, and the environment that it gets."""

import os
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from drizzle.files import excerpt, virtual_environments
from drizzle.warden.messages import FaultError
from drizzle.warden.ports import LOOPBACK

# Only what programs need in order to run. Any other variable may be a secret, even NODE_AUTH_TOKEN.
_PASSED_ON = {
    *("HOME", "USER", "LOGNAME", "SHELL", "TMPDIR", "TZ", "LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE"),
    *("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SSL_CERT_FILE", "SSL_CERT_DIR"),
    *("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"),
    *("NODE_ENV", "NODE_OPTIONS", "NODE_PATH", "NVM_DIR", "VOLTA_HOME", "COREPACK_HOME"),
    *("ASDF_DIR", "ASDF_DATA_DIR", "DENO_DIR", "BUN_INSTALL"),
    *("PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE", "PYTHONUTF8", "PYENV_ROOT", "CONDA_PREFIX"),
    *("JAVA_HOME", "CLASSPATH", "DOTNET_ROOT", "GOROOT", "GOPATH", "CARGO_HOME", "RUSTUP_HOME"),
    *("GEM_HOME", "GEM_PATH"),
    *("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "OS", "TEMP", "TMP"),
    *("USERNAME", "USERPROFILE", "HOMEDRIVE", "HOMEPATH", "APPDATA", "LOCALAPPDATA"),
    *("PROGRAMDATA", "PROGRAMFILES", "PROGRAMFILES(X86)"),
    *("NUMBER_OF_PROCESSORS", "PROCESSOR_ARCHITECTURE"),
}
_SCRIPTS = "Scripts" if sys.platform == "win32" else "bin"


def environment(folder: Path, home: Path, port: int) -> dict[str, str]:
    first = [folder / "node_modules" / ".bin", *_python_folders(folder, home)]
    path = [*first, *os.get_exec_path(), Path(sys.executable).parent]
    return {name: value for name, value in os.environ.items() if name in _PASSED_ON} | {
        "PATH": os.pathsep.join(map(str, path)),
        "HOST": LOOPBACK,
        "PORT": str(port),
        "PYTHONUNBUFFERED": "1",
        "PYTHONIOENCODING": "utf-8",
        "npm_config_update_notifier": "false",  # or npm would ask the internet in each match
    }


def fill(command: Sequence[str], values: Mapping[str, object]) -> list[str]:
    """Fill in the placeholders. No shell is used, so a value cannot split or add an argument."""
    return [argument.format_map(values) for argument in command]


def resolve(command: list[str], folder: Path, home: Path, path: str) -> list[str]:
    """`python` is that of the game's virtual environment, or the study folder's, or else ours."""
    name, *arguments = command
    if name in ("python", "python3"):
        own = [str(each) for each in _python_folders(folder, home)]
        return [_find("python", own) or sys.executable, *arguments]
    if Path(name).parts[:1] == ("..",):  # The copy that it runs in is elsewhere.
        name = str(home.joinpath(*Path(name).parts[1:]))
    places = path.split(os.pathsep) if Path(name).name == name else []
    program = _find(name, [str(folder), *places])
    if program is None:
        advice = ' Give each word apart, as in ["node", "server.js"].' if " " in name else ""
        raise FaultError(
            "command_missing",
            f"Cannot run the server: there is no program {excerpt(name)} in the game's folder or on "
            f"the PATH.{advice}",
        )
    if Path(program).parent in _python_folders(folder) and _is_python_script(Path(program)):
        # Its first line names the Python of the folder that it was installed in, and not the copy's.
        return [str(Path(program).with_name("python")), program, *arguments]
    return [program, *arguments]


def _find(name: str, places: list[str]) -> str | None:
    endings = os.environ.get("PATHEXT", "").split(";") if sys.platform == "win32" else []
    paths = (str(Path(place, name + end)) for place in places if place for end in (*endings, ""))
    return next(filter(None, map(shutil.which, paths)), None)


def _python_folders(*folders: Path) -> list[Path]:
    return [each / _SCRIPTS for folder in folders for each in virtual_environments(folder)]


def _is_python_script(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(1000)
    return start.startswith(b"#!") and b"/bin/python" in start
