"""A report as a list of headings, paragraphs, tables and figures. The writers make files of it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from matplotlib.figure import Figure

from study_app.analysis.report.figures.sheet import Drawn, draw
from study_app.analysis.report.text import Style

SIMULATED = (
    "These participants are simulated. Bots are not people, and their ratings come from a formula. "
    "This report shows that the study works; it is no evidence about players."
)


@dataclass
class Heading:
    text: str
    level: int = 1


@dataclass
class Paragraph:
    sentences: list[str]
    is_caution: bool = False

    def add(self, *sentences: str) -> None:
        self.sentences += sentences

    @property
    def text(self) -> str:
        return " ".join(filter(None, self.sentences))


@dataclass
class Exhibit:
    name: str  # of its files
    number: str
    caption: str

    @property
    def kind(self) -> str:
        return type(self).__name__.removeprefix("Report")

    @property
    def path(self) -> str:
        return f"{self.kind.lower()}s/{self.name}"

    @property
    def anchor(self) -> str:
        return f"{self.kind.lower()}-{self.name}"


@dataclass
class ReportTable(Exhibit):
    header: Sequence[str]
    rows: list[Sequence[object]]
    note: str = ""

    @property
    def is_text(self) -> list[bool]:
        """Of each column. Text is set to the left, and numbers to the right."""
        return [
            any(isinstance(cell, str) for cell in each) for each in zip(*self.rows, strict=True)
        ]


@dataclass
class ReportFigure(Exhibit):
    drawn: Drawn


Part = Heading | Paragraph | ReportTable | ReportFigure


@dataclass
class Report:
    """A paragraph may be filled after the tables below it are added, so that it can refer to them."""

    title: str
    simulated: bool
    body: list[Part] = field(default_factory=list)
    supplement: list[Part] = field(default_factory=list)
    attachments: dict[str, bytes] = field(default_factory=dict)

    @property
    def parts(self) -> list[Part]:
        notice = [Paragraph([SIMULATED], is_caution=True)] * self.simulated
        further = [Heading("Supplement"), *self.supplement] * bool(self.supplement)
        every = [*notice, *self.body, *further]
        return [each for each in every if not isinstance(each, Paragraph) or each.text]

    def heading(self, text: str, level: int = 1) -> None:
        self.body.append(Heading(text, level))

    def say(self, *sentences: str) -> Paragraph:
        self.body.append(paragraph := Paragraph(list(sentences)))
        return paragraph

    def table(
        self,
        name: str,
        caption: str,
        header: Sequence[str],
        rows: Iterable[Sequence[object]],
        note: str = "",
        *,
        aside: bool = False,
    ) -> str:
        """It returns a reference, such as "Table 2". With `aside`, it goes into the supplement."""
        if not (listed := list(rows)):
            return ""
        return self._add(ReportTable(name, "", caption, header, listed, note), aside)

    def figure(self, name: str, caption: str, figure: Figure, *, aside: bool = False) -> str:
        return self._add(ReportFigure(name, "", caption, draw(figure, self.simulated)), aside)

    def _add(self, part: ReportTable | ReportFigure, aside: bool) -> str:
        """Its name may come from a user's column, so it is made a safe, unique file name."""
        part.name = (
            re.sub(r"[^a-z0-9_]+", "-", part.name.lower()).strip("-")[:80] or part.kind.lower()
        )
        while any(isinstance(each, Exhibit) and each.path == part.path for each in self.parts):
            part.name += "_"
        place = self.supplement if aside else self.body
        part.number = f"{'S' * aside}{1 + sum(type(each) is type(part) for each in place)}"
        part.caption += " Simulated participants." * self.simulated
        place.append(part)
        return f"{part.kind} {Style.LINK.of(part.number, part.anchor)}"


def see(*references: str) -> str:
    """Such as " (Table 2; Figure 1)", or nothing."""
    return f" ({'; '.join(filter(None, references))})" * any(references)
