"""Gathers the media of a study while it is compiled, and reports those that could not be shown."""

from collections.abc import Container, Mapping
from pathlib import Path

from msgspec import UNSET, UnsetType, structs

from drizzle.browser_games import tidy
from drizzle.files import excerpt
from study_app.design.media.finding import digest_of, find, require_showable
from study_app.design.media.pinned import Media, MediaFile
from study_app.design.questions.question import STAGES, Question
from study_app.design.questions.rules import prefixed
from study_app.design.questions.sets import QuestionsTable
from study_app.design.reading.embeds import addresses_in_plain, described
from study_app.design.reading.markdown import addresses_in
from study_app.design.reading.problems import Problem, report
from study_app.errors import StudyError


def read_file(home: Path, address: str) -> MediaFile:
    try:
        path = find(home, address)
        require_showable(path)
        return MediaFile(tidy(path.relative_to(home).as_posix()), digest_of(path))
    except OSError as error:
        raise StudyError(f"cannot be read: {error.strerror}.") from None


class Gatherer:
    def __init__(self, home: Path, borne: Container[str]) -> None:
        """`borne` are the addresses that a running study has had no file for. It goes on without."""
        self._home, self._borne = home, borne
        self._media = Media()

    def in_questions(self, table: QuestionsTable) -> QuestionsTable:
        """The same questions, with descriptions in place of their media."""
        stages = {
            stage: [
                self._described(f"questions.{stage}[{number}]", each)
                for number, each in enumerate(getattr(table, stage), 1)
            ]
            for stage in STAGES
        }
        return structs.replace(table, **stages)

    def with_texts(self, texts: Mapping[str, str]) -> Media | UnsetType:
        """All that was found. `texts` are Markdown, by their files' names or their keys."""
        for where, text in texts.items():
            if addresses := addresses_in(text):
                self._add(str(self._home / where) if where.endswith(".md") else where, addresses)
        return self._media if self._media.files else UNSET

    def _described(self, key: str, question: Question) -> Question:
        written = [question.text, *question.choices]
        plain = list(written)
        for index, text in enumerate(written):
            where = f"{key}.choices[{index}]" if index else f"{key}.text"
            addresses = addresses_in_plain(text)
            if addresses and self._add(where, addresses):
                plain[index] = described(text) or text
                if not described(text):
                    message = "describe the file between [ and ]. Exports show those words."
                    report(Problem(where, message))
        if plain == written:
            return question
        self._media.questions[prefixed(question.name, "q_")] = written
        return structs.replace(question, text=plain[0], choices=plain[1:])

    def _add(self, where: str, addresses: list[str]) -> bool:
        """Whether all are there."""
        files, errors = self._media.files, []
        for address in dict.fromkeys(addresses):
            try:
                files[address] = files.get(address) or read_file(self._home, address)
            except StudyError as error:
                if address not in self._borne:
                    errors.append(f"{excerpt(address, 120) or 'An empty address'} {error}")
        if errors:
            report(Problem(where, "\n  ".join(f"{where}: {each}" for each in errors)))
        return all(each in files for each in addresses)
