"""Each fact of the methods is worded once, and its type says which document it goes into."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from study_app.analysis.report.document import Exhibit, Paragraph, Report


class Detail(str):
    """A sentence for the supplement. It must make sense there, without the report's round it.

    Any change makes it a plain `str` again, so write `Detail(text * is_true)`.
    """


def detail_unless(is_needed: bool, sentence: str) -> str:
    return sentence if is_needed else Detail(sentence)


def _add_before_exhibits(document: Report, sentences: list[str]) -> None:
    """A paragraph that refers to a table is worded after it, and is read before it."""
    place = len(document.body)
    while isinstance(document.body[place - 1], Exhibit):
        place -= 1
    document.body.insert(place, Paragraph(sentences))


class Topic:
    """A heading of the methods. The supplement has it too, if there is something to put under it."""

    def __init__(self, report: Report, title: str) -> None:
        self.report, self._title = report, title
        report.heading(title, 2)

    @cached_property
    def supplement(self) -> Report:
        self.report.supplement.heading(self._title, 2)
        return self.report.supplement

    def say(self, *sentences: str) -> None:
        """A paragraph in each document that gets any of them."""
        if short := [each for each in sentences if each and not isinstance(each, Detail)]:
            _add_before_exhibits(self.report, short)
        if details := [each for each in sentences if each and isinstance(each, Detail)]:
            _add_before_exhibits(self.supplement, list(details))

    def table(
        self,
        name: str,
        caption: str,
        header: Sequence[str],
        rows: Iterable[Sequence[object]],
        note: str = "",
    ) -> str:
        """All of the methods' tables are in the supplement."""
        listed = list(rows)
        return self.supplement.table(name, caption, header, listed, note) if listed else ""
