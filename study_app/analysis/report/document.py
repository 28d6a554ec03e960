"""A report and its supplement, each a list of headings, paragraphs, tables and figures. The writers
make files of them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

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
    number: str = ""  # Only the supplement's have one, such as "S2.1".

    @property
    def anchor(self) -> str:
        return f"section-{self.number.lower().replace('.', '-')}"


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


class Report:
    """The short report, or its supplement. The supplement is its own supplement, so a section can be
    written into either.

    A paragraph may be filled after the tables below it are added, so that it can refer to them.
    """

    def __init__(self, title: str, simulated: bool, *, of: "Report | None" = None) -> None:
        self.title, self.simulated = title, simulated
        self.name = "supplement" if of else "report"  # of its files
        self.body: list[Part] = []
        self.attachments: dict[str, bytes] = of.attachments if of else {}
        self.main: Report = of or self
        self.supplement: Report = self if of else Report(f"{title}: supplement", simulated, of=self)

    @property
    def is_supplement(self) -> bool:
        return self.supplement is self

    @property
    def documents(self) -> list["Report"]:
        """The report, and the supplement unless it is empty."""
        return [self.main, *[self.supplement] * bool(self.supplement.body)]

    @property
    def parts(self) -> list[Part]:
        every = [*[Paragraph([SIMULATED], is_caution=True)] * self.simulated, *self.body]
        return [each for each in every if not isinstance(each, Paragraph) or each.text]

    @property
    def exhibits(self) -> list[ReportTable | ReportFigure]:
        return [each for each in self.body if isinstance(each, ReportTable | ReportFigure)]

    @property
    def contents(self) -> list[Heading]:
        return [each for each in self.body if isinstance(each, Heading) and each.number]

    @property
    def elsewhere(self) -> dict[str, str]:
        """The name of the other document, by each anchor that lies in it."""
        other = self.main if self.is_supplement else self.supplement
        anchors = [e.anchor for e in other.exhibits] + [e.anchor for e in other.contents]
        return dict.fromkeys(anchors, other.name)

    def heading(self, text: str, level: int = 1) -> str:
        """In the supplement, it returns a reference, such as "Section S2.1"."""
        if not self.is_supplement:
            self.body.append(Heading(text, level))
            return ""
        last = [int(n) for each in self.contents[-1:] for n in each.number[1:].split(".")]
        level = min(level, len(last) + 1)
        *above, own = [*last, 0][:level]
        self.body.append(made := Heading(text, level, "S" + ".".join(map(str, [*above, own + 1]))))
        return f"Section {Style.LINK.of(made.number, made.anchor)}"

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
    ) -> str:
        """It returns a reference, such as "Table 2" or "Table S2"."""
        if not (listed := list(rows)):
            return ""
        return self._add(ReportTable(name, "", caption, header, listed, note))

    def figure(self, name: str, caption: str, figure: Figure) -> str:
        return self._add(ReportFigure(name, "", caption, draw(figure, self.simulated)))

    def _add(self, part: ReportTable | ReportFigure) -> str:
        """Its name may come from a user's column, so it is made a safe, unique file name."""
        part.name = (
            re.sub(r"[^a-z0-9_]+", "-", part.name.lower()).strip("-")[:80] or part.kind.lower()
        )
        taken = {each.path for document in self.documents for each in document.exhibits}
        while part.path in taken:
            part.name += "_"
        number = 1 + sum(type(each) is type(part) for each in self.body)
        part.number = f"{'S' * self.is_supplement}{number}"
        part.caption += " Simulated participants." * self.simulated
        self.body.append(part)
        return f"{part.kind} {Style.LINK.of(part.number, part.anchor)}"


def see(*references: str) -> str:
    """Such as " (Table 2; Figure 1)", or nothing."""
    return f" ({'; '.join(filter(None, references))})" * any(references)
