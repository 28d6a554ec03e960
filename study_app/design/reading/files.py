"""Finds the files that a researcher edits, and writes those that a new study starts with."""

import os
from pathlib import Path

from drizzle.files import write_durably
from study_app.errors import StudyError

STUDY_FILE = "study.toml"
STARTER = Path(__file__).parents[1] / "starter"
PRESETS = sorted(path.stem for path in STARTER.glob("*.toml") if path.name != STUDY_FILE)
_BUILDS_ON = {"two-players": "networked-game"}  # whose further files a preset has, under its own


def require_folder(folder: os.PathLike[str]) -> Path:
    if not (path := Path(folder)).is_dir():
        raise StudyError(
            f"There is no study folder at {path}. Make one with `drizzle-study init`, "
            "or set DRIZZLE_INSTANCE to yours."
        )
    return path


def is_present(path: Path) -> bool:
    """Whether a file exists. Another that was meant as this one, but is misnamed, is an error."""
    if path.exists():
        return True
    for other in path.parent.iterdir():
        if other.name.lower() in (path.name, f"{path.name}.txt", f"{path.stem}.txt"):
            raise StudyError(f"{other} must be named {path.name}, or it would be ignored.")
    return False


def or_starter(path: Path) -> Path:
    """A file that the study lacks counts as the one that a new study starts with."""
    return path if is_present(path) else STARTER / path.name


def write_missing_files(folder: os.PathLike[str], preset: str | None = None) -> list[Path]:
    study_file = Path(folder, STUDY_FILE)
    missing = [path for path in (study_file, Path(folder, "consent.md")) if not is_present(path)]
    if preset and study_file not in missing:
        raise StudyError(
            f"{study_file} exists, and was left as it is. For the preset, move that file "
            "away, or set DRIZZLE_INSTANCE to a new folder."
        )
    sources = {path: STARTER / path.name for path in missing}
    if preset:  # It may have a folder of further files.
        sources[study_file] = STARTER / f"{preset}.toml"
        for extras in (STARTER / _BUILDS_ON.get(preset, preset), STARTER / preset):
            for source in sorted(extras.rglob("*.*")):
                path = Path(folder, source.relative_to(extras))
                if source.suffix != ".pyc" and not path.exists():  # An installer compiles a server.
                    sources[path] = source
    for path, source in sources.items():
        path.parent.mkdir(exist_ok=True)
        write_durably(path, source.read_bytes())
    return list(sources)
