"""Writes a file that the user has named."""

from pathlib import Path

from drizzle.files import write_durably
from study_app.design.compiling.texts import TEXTS
from study_app.errors import StudyError
from study_app.storage.folder import StudyFolder


def refuse_own_file(folder: StudyFolder, output: Path) -> None:
    own = [folder.sqlite_file, folder.postgres_file, folder.study_file, folder.key_file]
    own += [*(folder.path / f"{name}.md" for name in TEXTS), *folder.path.glob("*.py")]
    own += [*folder.path.glob("instructions*.md"), *folder.path.glob("*/*.po")]
    if output.resolve() in own:
        raise StudyError(f"{output} is part of the study. Choose another name.")


def write_output(folder: StudyFolder, output: Path, text: str) -> None:
    refuse_own_file(folder, output)
    try:
        write_durably(output, text.encode())
    except OSError as error:
        raise StudyError(f"Cannot write {output}: {error.strerror}.") from None
