"""A document as a Word file, in named styles that a journal's template can replace."""

import io
from collections.abc import Iterable
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import docx
from docx.document import Document as WordFile
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Inches, Pt, RGBColor

from bidaku.analysis.figures.charts import Chart
from bidaku.analysis.report.document.blocks import (
    Block,
    CitedWork,
    Document,
    Heading,
    Notes,
    Notice,
    Paragraph,
    Verbatim,
    printable,
)
from bidaku.analysis.result_table import ResultTable

_FONT = "Times New Roman"
"""It has the IPA, and every copy of Word has it."""
_WIDTH = 6.5
_LONGEST_PROPERTY = 255
_POINTS = {
    **{"Normal": 11, "Title": 18, "Heading 1": 14, "Heading 2": 12, "Heading 3": 11},
    **{"Caption": 10, "Note": 9.5, "Cell": 8.5, "Code": 9, "Bibliography": 11},
}


def as_word(document: Document) -> bytes:
    file = docx.Document()
    _set_styles(file)
    properties, section = file.core_properties, file.sections[0]
    properties.title = printable(document.title)[:_LONGEST_PROPERTY]
    properties.author, properties.comments = "", ""
    section.left_margin = section.right_margin = Inches(1)
    section.header.paragraphs[0].add_run(document.stamp).bold = True
    _add(file, "Title", document.title)
    _add(file, "Note", document.byline)
    for block, number in document.for_print():
        _add_block(file, block, number)
    file.save(saved := io.BytesIO())
    return _undated(saved)


def _undated(archive: io.BytesIO) -> bytes:
    """Drop the times of the zip's parts, so that one report always makes the same file."""
    with ZipFile(archive) as dated, ZipFile(result := io.BytesIO(), "w") as undated:
        for name in dated.namelist():
            undated.writestr(ZipInfo(name), dated.read(name), ZIP_DEFLATED)
    return result.getvalue()


def _set_styles(file: WordFile) -> None:
    styles: Any = file.styles
    for name, points in _POINTS.items():
        if name not in styles:
            styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
        # A theme's font would win over a named one.
        styles[name].element.get_or_add_rPr().get_or_add_rFonts().attrib.clear()
        font = styles[name].font
        font.name, font.size = "Courier New" if name == "Code" else _FONT, Pt(points)
        font.color.rgb = RGBColor(0, 0, 0)
    styles["Cell"].paragraph_format.space_after = Pt(2)
    styles["Caption"].paragraph_format.space_before = Pt(12)
    hanging = styles["Bibliography"].paragraph_format
    hanging.left_indent, hanging.first_line_indent = Inches(0.5), Inches(-0.5)


def _add(file: WordFile, style: str, text: str | Iterable[tuple[str, bool]]) -> Any:
    paragraph = file.add_paragraph(style=style)
    for span, is_italic in [(text, False)] if isinstance(text, str) else text:
        paragraph.add_run(printable(span)).italic = is_italic or None
    return paragraph


def _add_block(file: WordFile, block: Block, number: int) -> None:
    match block:
        case Heading(text, level):
            _add(file, f"Heading {level}", text)
        case Paragraph():
            _add(file, "Normal", block.spans)
        case CitedWork():
            _add(file, "Bibliography", block.spans)
        case Notice(title, lines):
            file.add_paragraph().add_run(printable(title)).bold = True
            for line in lines:
                _add(file, "List Bullet", line)
        case Notes(lines):
            for line in lines:
                _add(file, "Note", line)
        case Verbatim(text):
            _add(file, "Code", text)
        case Chart():
            _add_caption(file, f"Figure {number}. {block.title}")
            png = io.BytesIO(block.render("png"))
            picture = file.add_picture(png, width=Inches(_WIDTH))
            picture._inline.docPr.set("descr", printable(block.caption))
            file.paragraphs[-1].paragraph_format.keep_with_next = True
            _add(file, "Note", block.caption)
        case ResultTable():
            _add_caption(file, f"Table {number}. {block.labelled_title}")
            _add_table(file, block)
            _add(file, "Note", block.caption)


def _add_caption(file: WordFile, text: str) -> None:
    _add(file, "Caption", text).paragraph_format.keep_with_next = True


def _add_table(file: WordFile, shown: ResultTable) -> None:
    headings, cells = shown.headings, shown.cells
    lines = [[heading for heading, _ in headings], *cells]
    table, style = file.add_table(len(lines), len(headings)), file.styles["Cell"]
    needs = [
        3 + min(30, max(*map(len, heading.split() or [""]), *map(len, column)))
        for heading, *column in zip(*lines, strict=True)
    ]
    widths = [Inches(_WIDTH * need / sum(needs)) for need in needs]
    for column, width in zip(table.columns, widths, strict=True):
        column.width = width
    for place, (row, texts) in enumerate(zip(table.rows, lines, strict=True)):
        is_last = place == len(cells)
        for cell, text, (_, is_number), width in zip(
            row.cells, texts, headings, widths, strict=True
        ):
            cell.width, paragraph = width, cell.paragraphs[0]
            # By its id: setting a style by its name searches all the styles, for every cell.
            paragraph._p.style = style.style_id
            paragraph.add_run(printable(text))
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if is_number else None
            paragraph.paragraph_format.keep_with_next = not is_last
            if place == 0 or is_last:
                _rule(cell, ["top"] * (place == 0) + ["bottom"])


def _rule(cell: Any, sides: Iterable[str]) -> None:
    borders = OxmlElement("w:tcBorders")
    for side in sides:
        borders.append(OxmlElement(f"w:{side}", {qn("w:val"): "single", qn("w:sz"): "6"}))
    cell._tc.get_or_add_tcPr().append(borders)
