"""A report as a LaTeX document, and each table as a file for a paper to take in with \\input."""

import math
import re
from collections.abc import Container, Iterator, Sequence
from importlib import resources

from study_app.analysis.report.document import Heading, Paragraph, Part, Report, ReportTable
from study_app.analysis.report.text import Style, plain, show, spans

_IN_MATH = {"<": "<", ">": ">", "|": "|", "−": "-", "×": r"\times", "±": r"\pm"}
_IN_MATH |= {"α": r"\alpha", "ε": r"\varepsilon", "η": r"\eta", "χ": r"\chi", "μ": r"\mu"}
_IN_MATH |= {"°": r"^\circ", "≤": r"\leq", "≥": r"\geq", "~": r"\sim"}
_IN_MATH |= {raised: f"^{digit}" for digit, raised in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")} | {"⁻": "^-"}
_IN_MATH |= {lowered: f"_{digit}" for digit, lowered in enumerate("₀₁₂₃₄₅₆₇₈₉")}
_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"${code}$" for character, code in _IN_MATH.items()}
    | {"\\": r"$\backslash$", "^": r"\^{}", '"': "''", "`": "{`}", "–": "--", "—": "---"}
    # LaTeX takes a bracket or a star that starts a row for an option of the row before.
    | {"[": "{[}", "]": "{]}", "*": "{*}"}
)
_COMMANDS = {
    Style.ITALIC: "textit",
    Style.LOW: "textsubscript",
    Style.GAP: "gap",
}
_LINE_CHARACTERS, _PAGE_LINES, _WRAP_FROM = 105, 42, 24


def _escaped(cell: object, labels: Container[str] = ()) -> str:
    """A reference to anything but the file's own `labels` is a plain number, so that it compiles alone."""
    parts = []
    for style, text, target in spans(show(cell)):
        safe = re.sub(r"(?<=\d) (?=m?s\b)", "~", text.translate(_ESCAPES))
        if style is Style.LINK:
            parts.append(rf"\ref{{{target}}}" if target in labels else safe)
        else:
            parts.append(rf"\{_COMMANDS[style]}{{{safe}}}" if style else safe)
    return "".join(parts)


def _pages(rows: Sequence[Sequence[object]], widths: list[int]) -> Iterator[list[Sequence[object]]]:
    """A float cannot run over a page, so a long table becomes several."""
    page: list[Sequence[object]] = []
    used = 0
    for row in rows:
        sizes = (len(plain(show(cell))) / width for cell, width in zip(row, widths, strict=True))
        if (used := used + (lines := math.ceil(max(sizes)))) > _PAGE_LINES and page:
            yield page
            page, used = [], lines
        page.append(row)
    yield page


def _table(part: ReportTable) -> str:
    """Long text is wrapped, and a table that is still too wide is scaled down."""
    lengths = [
        max(1, *(len(plain(show(c))) for c in each)) for each in zip(*part.rows, strict=True)
    ]
    long = [text and n > _WRAP_FROM for text, n in zip(part.is_text, lengths, strict=True)]
    wrapped = sum(n for n, wraps in zip(lengths, long, strict=True) if wraps)
    room = min((_LINE_CHARACTERS - 3 * len(lengths) - sum(lengths) + wrapped) / (wrapped or 1), 1)
    widths, columns = [], ""
    for length, wraps, is_text in zip(lengths, long, part.is_text, strict=True):
        widths.append(width := max(int(length * room), _WRAP_FROM) if wraps else length)
        columns += f"p{{{width * 0.46:.1f}em}}" if width < length else "l" if is_text else "r"
    heads = []
    for title, width, is_text in zip(part.header, widths, part.is_text, strict=True):
        words = title.split(" ")
        lines = [title]
        if len(plain(title)) > max(width, 10) + 2 and len(words) > 1:
            lines = [" ".join(words[: (half := (len(words) + 1) // 2)]), " ".join(words[half:])]
        stacked = r"\\".join(map(_escaped, lines))
        heads.append(
            rf"\shortstack[{'l' if is_text else 'r'}]{{{stacked}}}" if lines[1:] else stacked
        )
    floats = []
    for number, rows in enumerate(pages := list(_pages(part.rows, widths)), 1):
        first = rf"\caption{{{_escaped(part.caption)}}}\label{{{part.anchor}}}"
        note = rf"\par\smallskip{{\footnotesize\textit{{Note.}} {_escaped(part.note)}\par}}"
        lines = [
            r"\begin{table}",
            r"\centering",
            first if number == 1 else rf"Table \ref{{{part.anchor}}}, continued\par",
            rf"\smallskip\sbox0{{\small\begin{{tabular}}{{{columns}}}",
            *(r"\toprule", " & ".join(heads) + r" \\", r"\midrule"),
            *(" & ".join(map(_escaped, row)) + r" \\" for row in rows),
            *(r"\bottomrule", r"\end{tabular}}%"),
            r"\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi",
            *[note] * bool(part.note and number == len(pages)),
            r"\end{table}",
        ]
        floats.append("\n".join(lines))
    return "\n\n".join(floats)


def table_file(part: ReportTable) -> bytes:
    return f"% It needs \\usepackage{{booktabs,graphicx}}.\n{_table(part)}\n".encode()


def _part(part: Part, labels: Container[str]) -> str:
    if isinstance(part, Heading):
        command = f"\\{'sub' * (part.level - 1)}section"
        if part.number:
            return rf"{command}{{{_escaped(part.text)}}}\label{{{part.anchor}}}"
        return rf"{command}*{{{_escaped(part.text)}}}"
    if isinstance(part, Paragraph):
        text = _escaped(part.text, labels)
        return rf"\begin{{quote}}\itshape {text}\end{{quote}}" if part.is_caution else text
    if isinstance(part, ReportTable):
        return _table(part)
    lines = [
        *(r"\begin{figure}", r"\centering", rf"\includegraphics{{{part.path}.pdf}}"),
        *(rf"\caption{{{_escaped(part.caption)}}}\label{{{part.anchor}}}", r"\end{figure}"),
    ]
    return "\n".join(lines)


def document(report: Report) -> bytes:
    labels = {e.anchor for e in report.exhibits} | {e.anchor for e in report.contents}
    parts = [_part(each, labels) for each in report.parts]
    if contents := report.contents:
        parts.insert(report.parts.index(contents[0]), r"\tableofcontents")
    names = ["preamble.tex", *["supplement.tex"] * report.is_supplement]
    templates = resources.files(__package__) / "templates"
    preamble = "".join((templates / name).read_text("utf-8") for name in names)
    title = rf"\title{{{_escaped(report.title)}}}\author{{}}\date{{}}"
    start = f"{preamble}{title}\n\\begin{{document}}\n\\maketitle"
    return "\n\n".join([start, *parts, "\\end{document}\n"]).encode()
