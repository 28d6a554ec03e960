"""What a version holds of its media. The files are kept by their hashes, as a web game's are."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import msgspec

from drizzle.browser_games import Store
from study_app.design.chosen_game import PINNED
from study_app.design.media.finding import digest_of, locate
from study_app.design.media.formats import FORMATS, MediaFormat, ending_of
from study_app.design.reading.embeds import addresses_in_plain
from study_app.errors import StudyError


class MediaFile(msgspec.Struct, frozen=True):
    name: str  # its path in the study's folder, with / between the parts
    sha256: str

    @property
    def format(self) -> MediaFormat:
        return FORMATS[ending_of(self.name)]

    @property
    def public_name(self) -> str:
        """What a browser calls it. Its own name might give a condition away."""
        return f"{self.sha256[:32]}.{ending_of(self.name)}"

    def path(self, home: Path) -> Path:
        """The pinned copy. Until someone has consented there is none, and this is the original."""
        kept = home / PINNED / self.sha256
        if kept.exists():
            return kept
        try:
            original = locate(home, self.name)
        except StudyError:
            original = None
        if not original or digest_of(original) != self.sha256:
            raise StudyError(
                f"{self.name} has changed, and the study's copy of it is not in {home / PINNED}."
            )
        return original


class Media(msgspec.Struct, kw_only=True):
    files: dict[str, MediaFile] = {}  # by their addresses in the texts
    # A `Question` has descriptions in place of its media, because its words go into every export.
    # These are the text and then the choices as they were written, by the question's name.
    questions: dict[str, list[str]] = {}

    @property
    def distinct(self) -> list[MediaFile]:
        return list(dict.fromkeys(self.files.values()))

    def hashes_of(self, addresses: Iterable[str]) -> list[str]:
        return [self.files[each].sha256 for each in addresses if each in self.files]

    def in_question(self, name: str) -> list[str]:
        written = self.questions.get(name, ())
        return self.hashes_of(each for text in written for each in addresses_in_plain(text))

    def counts(self) -> list[str]:
        """Such as "2 pictures" and "1 video"."""
        counted = Counter(each.format.medium for each in self.distinct)
        return [f"{n} {medium}{'s' * (n > 1)}" for medium, n in sorted(counted.items())]

    def pin(self, home: Path) -> None:
        store = Store(home / PINNED)
        paths = {each.sha256: each.path(home) for each in self.distinct}
        if new := {digest: path for digest, path in paths.items() if path.parent != store.folder}:
            store.keep_contents(new)
