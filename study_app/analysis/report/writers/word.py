"""A report or its supplement as a Word document, with tables ruled as APA style has them."""

import io
import re
import zlib
from collections.abc import Mapping
from typing import Any
from xml.sax.saxutils import escape

import docx
from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Inches, Pt, RGBColor
from docx.styles.style import ParagraphStyle
from docx.text.paragraph import Paragraph as WordParagraph

from study_app.analysis.report.document import Heading, Paragraph, Report, ReportTable
from study_app.analysis.report.text import Style, plain, show, spans

Links = Mapping[str, str]  # by each anchor in the other document, the id of the link to its file

_TEXT_WIDTH_IN, _MARGIN_IN = 7.0, 0.75
_CHARACTER_IN, _PADDING_IN, _MOST_CHARACTERS = 0.064, 0.23, 48
_FORMATS = {
    Style.ITALIC: "<w:rPr><w:i/></w:rPr>",
    Style.LOW: '<w:rPr><w:vertAlign w:val="subscript"/></w:rPr>',
    Style.GAP: '<w:rPr><w:highlight w:val="yellow"/></w:rPr>',
}
# The spaces in "100 ms" and "p < .001", at which no line may break.
_TIED = re.compile(r"(?<=\d) (?=m?s\b)|^ (?=[=<>] )|(?<=[)²]) (?== )|(?<= [=<>]) ")
_RULE = '<w:{} w:val="single" w:sz="8" w:color="000000"/>'
_TABLE_STYLE = f"""
<w:style {nsdecls("w")} w:type="table" w:customStyle="1" w:styleId="Ruled">
  <w:name w:val="Ruled"/><w:basedOn w:val="TableNormal"/>
  <w:pPr><w:keepNext/><w:spacing w:before="20" w:after="20" w:line="240" w:lineRule="auto"/></w:pPr>
  <w:rPr><w:sz w:val="18"/></w:rPr>
  <w:tblPr><w:tblBorders>{_RULE.format("top")}{_RULE.format("bottom")}</w:tblBorders></w:tblPr>
  <w:tblStylePr w:type="firstRow">
    <w:tcPr><w:tcBorders>{_RULE.format("bottom")}</w:tcBorders></w:tcPr>
  </w:tblStylePr>
</w:style>"""


def _bookmark(anchor: str) -> str:
    """Word allows a name only 40 letters, digits and underscores. One that starts with "_" is hidden."""
    return f"_Ref{zlib.crc32(anchor.encode())}"


def _mark(paragraph: WordParagraph, anchor: str, number: int) -> None:
    own = {qn("w:id"): str(number)}
    paragraph._p.append(OxmlElement("w:bookmarkStart", own | {qn("w:name"): _bookmark(anchor)}))
    paragraph._p.append(OxmlElement("w:bookmarkEnd", own))


def _runs(text: str, links: Links) -> str:
    """As XML. Built piece by piece with python-docx, the tables alone would take half a second."""
    runs = []
    for style, words, target in spans(text):
        safe = escape(_TIED.sub("\N{NO-BREAK SPACE}", words))
        run = f'<w:r>{_FORMATS.get(style, "")}<w:t xml:space="preserve">{safe}</w:t></w:r>'
        if style is Style.LINK:
            file = f' r:id="{links[target]}"' if target in links else ""
            run = f'<w:hyperlink w:anchor="{_bookmark(target)}"{file}>{run}</w:hyperlink>'
        runs.append(run)
    return "".join(runs)


def _elements(xml: str) -> list[Any]:
    return list(parse_xml(f"<w:body {nsdecls('w', 'r')}>{xml}</w:body>"))


def _paragraph(file: Document, style_id: str | None = None) -> WordParagraph:
    """Given a style's name, python-docx would search all the styles for each paragraph."""
    paragraph = file.add_paragraph()
    if style_id:
        paragraph._p.style = style_id
    return paragraph


def _write(paragraph: WordParagraph, text: str, links: Links | None = None) -> WordParagraph:
    paragraph._p.extend(_elements(_runs(text, links or {})))
    return paragraph


def _widths_in(part: ReportTable) -> list[float]:
    """Each column gets room for its longest word, and then as much of its longest cell as fits."""
    least, wanted = [], []
    for title, cells in zip(part.header, zip(*part.rows, strict=True), strict=True):
        texts = [plain(show(each)) for each in cells]
        word = max(map(len, " ".join([plain(title), *texts]).split()), default=1)
        least.append(_PADDING_IN + _CHARACTER_IN * word)
        wanted.append(
            _PADDING_IN + _CHARACTER_IN * max(word, min(max(map(len, texts)), _MOST_CHARACTERS))
        )
    if sum(least) >= _TEXT_WIDTH_IN:
        return [each * _TEXT_WIDTH_IN / sum(least) for each in least]
    share = min((_TEXT_WIDTH_IN - sum(least)) / (sum(wanted) - sum(least) or 1), 1)
    return [a + share * (b - a) for a, b in zip(least, wanted, strict=True)]


def _add_table(file: Document, part: ReportTable, links: Links) -> None:
    widths, is_text = _widths_in(part), part.is_text
    table = file.add_table(0, len(widths))
    table._tbl.tblStyle_val = "Ruled"
    table.autofit = False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Inches(width)
    starts = [
        f'<w:tc><w:tcPr><w:tcW w:type="dxa" w:w="{Inches(width).twips}"/></w:tcPr><w:p>'
        + '<w:pPr><w:jc w:val="right"/></w:pPr>' * (not left)
        for width, left in zip(widths, is_text, strict=True)
    ]
    for row in (part.header, *part.rows):
        cells = zip(starts, (_runs(show(each), links) for each in row), strict=True)
        xml = "".join(f"{start}{runs}</w:p></w:tc>" for start, runs in cells)
        table._tbl.extend(_elements(f"<w:tr>{xml}</w:tr>"))
    note = part.note and f"{Style.ITALIC.of('Note.')} {part.note}"
    _write(_paragraph(file, "Note"), note, links)


def _add_contents(file: Document, headings: list[Heading]) -> None:
    """As links. Word would fill a list with page numbers only after asking the reader's leave."""
    _paragraph(file, "Heading1").add_run("Contents")
    for each in headings:
        line = _write(
            file.add_paragraph(), Style.LINK.of(f"{each.number} {plain(each.text)}", each.anchor)
        )
        line.paragraph_format.left_indent = Inches(0.25 * (each.level - 1))
        line.paragraph_format.space_after = Pt(0)


def _empty() -> Document:
    file = docx.Document()
    file.core_properties.author = file.core_properties.comments = ""
    file.sections[0].left_margin = file.sections[0].right_margin = Inches(_MARGIN_IN)
    styles: Any = file.styles
    styles.element.append(parse_xml(_TABLE_STYLE))
    styles["Normal"].font.name = "Times New Roman"
    styles.add_style("Note", styles["Normal"].type).font.size = Pt(9)
    styles["Note"].base_style = styles["Normal"]
    for name in ("Title", "Heading 1", "Heading 2", "Caption"):
        style: ParagraphStyle = styles[name]
        style.font.color.rgb = RGBColor(0, 0, 0)
    styles["Caption"].font.bold = False
    [footer] = file.sections[0].footer.paragraphs
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    footer._p.extend(_elements('<w:fldSimple w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'))
    return file


def document(report: Report) -> bytes:
    file, contents = _empty(), report.contents
    links = {
        anchor: file.part.relate_to(f"{name}.docx", RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
        for anchor, name in report.elsewhere.items()
    }
    _write(_paragraph(file, "Title"), report.title)
    for place, part in enumerate(report.parts):
        if isinstance(part, Heading):
            if part in contents[:1]:
                _add_contents(file, contents)
            heading = _write(
                _paragraph(file, f"Heading{part.level}"), f"{part.number} {part.text}".lstrip()
            )
            if part.number:
                _mark(heading, part.anchor, place)
        elif isinstance(part, Paragraph):
            _write(_paragraph(file, "Quote" if part.is_caution else None), part.text, links)
        else:
            if not isinstance(part, ReportTable):
                picture = file.add_paragraph()
                picture.paragraph_format.keep_with_next = True
                png = io.BytesIO(part.drawn.files["png"])
                picture.add_run().add_picture(png, Inches(part.drawn.width_in))
            caption = _paragraph(file, "Caption")
            caption.add_run(f"{part.kind} {part.number}. ").bold = True
            _mark(caption, part.anchor, place)
            _write(caption, part.caption, links)
            if isinstance(part, ReportTable):
                caption.paragraph_format.keep_with_next = True
                _add_table(file, part, links)
    file.save(buffer := io.BytesIO())
    return buffer.getvalue()
