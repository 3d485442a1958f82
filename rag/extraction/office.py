"""Word, PowerPoint and Excel files."""

import io
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, time
from typing import Any

import docx
import openpyxl
import pptx
from django.utils.translation import gettext as _
from docx.table import Table
from docx.text.paragraph import Paragraph
from pptx.shapes.group import GroupShape
from pptx.shapes.picture import Picture

from core.formats import tidy
from rag.extraction import limits, ocr, pictures
from rag.extraction.blocks import Block, Page, Unreadable, Word, raised, words_of
from rag.extraction.tables import Cell, Row, table_blocks

_ENCRYPTED_OR_OLD = b"\xd0\xcf\x11\xe0"
_BOLD_HEADING_WORDS = 12
# The elements whose str() is a paragraph's text, with tracked insertions and text boxes. Word stores a box twice.
_STRUCK_OR_HIDDEN = "w:rPr/*[self::w:strike or self::w:dstrike or self::w:vanish][not(@w:val='0' or @w:val='false')]"
_TEXT = (
    f".//w:r[not({_STRUCK_OR_HIDDEN})]/*[self::w:t or self::w:tab or self::w:br or self::w:noBreakHyphen]"
    "[not(ancestor::*[local-name()='Fallback'] or ancestor::w:moveFrom)]"
)


def _package(content: bytes) -> io.BytesIO:
    if content.startswith(_ENCRYPTED_OR_OLD):
        raise Unreadable(_("The file is encrypted, or in an old Office format. Save a current copy with no password."))
    limits.check_unpacked(content)
    return io.BytesIO(content)


def read_word(content: bytes, progress: Callable[[float], None]) -> list[Page]:
    """Pages end where Word last broke them or, in a file that Word never laid out, at its page breaks."""
    document = docx.Document(_package(content))
    for node in document.element.xpath(".//w:r[w:rPr/w:vertAlign/@w:val='superscript']/w:t"):
        node.text = raised(node.text or "")
    laid_out = bool(document.element.xpath(".//w:lastRenderedPageBreak"))
    breaks = "w:lastRenderedPageBreak" if laid_out else "w:br[@w:type='page'] | .//w:pageBreakBefore[not(@w:val='0')]"
    pages = [Page(1)]

    def turn_page() -> None:
        pages.append(Page(len(pages) + 1))

    for element in document.element.xpath("w:body//*[self::w:p or self::w:tbl][not(ancestor::w:tbl or ancestor::w:p)]"):
        if element.tag.endswith("}tbl"):
            rows: list[Row] = []
            header: list[Row] = []
            for row in Table(element, document).rows:
                if rows and row._tr.xpath(f".//{breaks}"):
                    pages[-1].blocks += table_blocks(rows)
                    header = header or rows[:1]
                    rows = list(header) if all(cell.bold for cell in header[0]) or len(header[0]) > 2 else []
                    turn_page()
                rows.append(_word_row(row))
            pages[-1].blocks += table_blocks(rows)
            continue
        paragraph = Paragraph(element, document)
        text, page_ends = "", element.xpath(f".//{breaks}")
        for node in element.xpath(f"{_TEXT} | .//{breaks}"):
            if node in page_ends:
                pages[-1].blocks += _word_blocks(paragraph, text)
                text = ""
                turn_page()
            else:
                text += str(node)
        pages[-1].blocks += _word_blocks(paragraph, text)
    limits.check_pages(len(pages))
    return pages


def _word_blocks(paragraph: Paragraph, text: str) -> list[Block]:
    style = (paragraph.style.name or "") if paragraph.style else ""
    words = words_of(text)
    heading = style.startswith(("Heading", "Title")) or (_is_bold(paragraph) and len(words) <= _BOLD_HEADING_WORDS)
    listed = style.startswith("List") or paragraph._p.xpath("w:pPr/w:numPr")
    if not words:
        return []
    return [Block("heading", words) if heading else Block("paragraph", [Word("•"), *words] if listed else words)]


def _is_bold(paragraph: Paragraph) -> bool:
    runs = [run for run in paragraph.runs if run.text.strip()]
    return bool(runs) and all(run.bold for run in runs)


def _word_row(row: Any) -> Row:
    cells, column = [], row.grid_cols_before
    for cell in row._tr.tc_lst:
        source = cell
        while source.vMerge == "continue":  # a merged cell's text belongs to each of its rows
            source = source._tc_above
        paragraphs = [
            words_of("".join(map(str, element.xpath(_TEXT))), _is_bold(Paragraph(element, row)))
            for element in source.xpath(".//w:p")
        ]
        cells.append(Cell([words for words in paragraphs if words], column, column + cell.grid_span))
        column += cell.grid_span
    return cells


def read_slides(content: bytes, progress: Callable[[float], None]) -> list[Page]:
    slides = pptx.Presentation(_package(content)).slides
    limits.check_pages(len(slides))
    pages = []
    for number, slide in enumerate(slides, 1):
        _as_shown(slide)
        page, title, shapes = Page(number), slide.shapes.title, list(_ungrouped(slide.shapes))
        for shape in sorted(shapes, key=lambda shape: (shape != title, shape.top or 0, shape.left or 0)):
            page.blocks += _shape_blocks(shape, is_title=shape == title)
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame):
            page.blocks += _paragraphs(notes.text)
        if not page.blocks:
            _read_pictures(page, [shape for shape in shapes if isinstance(shape, Picture)])
        pages.append(page)
        progress(number / len(slides))
    return pages


def _as_shown(slide: Any) -> None:
    for node in slide.element.xpath(".//a:r[a:rPr/@baseline > 0]/a:t"):
        node.text = raised(node.text or "")
    for node in slide.element.xpath(".//a:r[a:rPr/@strike != 'noStrike']/a:t"):
        node.text = ""


def _ungrouped(shapes: Iterable[Any]) -> Iterator[Any]:
    for shape in shapes:
        yield from _ungrouped(shape.shapes) if isinstance(shape, GroupShape) else [shape]


def _shape_blocks(shape: Any, is_title: bool) -> list[Block]:
    if getattr(shape, "has_table", False):
        rows = enumerate(shape.table.rows)
        return table_blocks(
            [_plain_row([cell.text for cell in row.cells], not at and shape.table.first_row) for at, row in rows]
        )
    text = shape.text_frame.text if shape.has_text_frame else ""
    return [Block("heading", words_of(text))] if is_title and words_of(text) else _paragraphs(text)


def _read_pictures(page: Page, shapes: list[Picture]) -> None:
    images = [shape.image.blob for shape in shapes if shape.image.ext in ("png", "jpg", "tiff", "bmp")]
    page.needs_ocr = bool(images) and not ocr.available()
    for image in images:
        for block in pictures.read(image, lambda fraction: None)[0].blocks:
            page.blocks.append(Block(block.kind, words_of(block.text)))


def _paragraphs(text: str) -> list[Block]:
    return [Block("paragraph", words) for line in text.split("\n") if (words := words_of(line))]


def _plain_row(texts: list[str], bold: bool) -> Row:
    return [Cell([words_of(text, bold)], column, column + 1) for column, text in enumerate(texts)]


def read_workbook(content: bytes, progress: Callable[[float], None]) -> list[Page]:
    """Each sheet is a page. Rows are read as a stream, so that a stray cell far away costs nothing."""
    workbook = openpyxl.load_workbook(_package(content), read_only=True, data_only=True)
    limits.check_pages(len(workbook.worksheets))
    pages, count = [], 0
    for number, sheet in enumerate(workbook.worksheets, 1):
        sheet.reset_dimensions()
        page = Page(number)
        rows: list[Row] = []
        for cells in sheet.iter_rows() if sheet.sheet_state == "visible" else ():
            row = [
                Cell([words_of(_cell_text(cell), bool(cell.font.b))], column, column + 1)
                for column, cell in enumerate(cells)
                if cell.value is not None
            ]
            limits.check_cells(count := count + len(row))
            if len(row) == 1 and not rows:  # a title or a remark above a table
                page.blocks += [Block("paragraph", row[0].words)] if row[0].words else []
            elif row:
                rows.append(row)
            elif len(rows) > 1:
                page.blocks, rows = page.blocks + table_blocks(rows), []
        if blocks := page.blocks + table_blocks(rows):
            page.blocks = [Block("heading", words_of(sheet.title) or [Word(str(number))]), *blocks]
        pages.append(page)
    return pages


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ", "minutes")
    if isinstance(value, int | float) and not isinstance(value, bool):
        percent = "%" in cell.number_format
        return f"{tidy(value * 100 if percent else value):.15g}{'%' * percent}"
    return str(value)
