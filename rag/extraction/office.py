"""Word and PowerPoint files."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import docx
import pptx
from django.utils.translation import gettext as _
from docx.oxml import OxmlElement
from docx.table import Table
from docx.text.paragraph import Paragraph
from pptx.shapes.group import GroupShape
from pptx.shapes.picture import Picture

from rag.extraction import limits, ocr, pictures
from rag.extraction.blocks import Block, Page, Unreadable, Word, raised, words_of
from rag.extraction.tables import Cell, Row, Tables, table_blocks
from rag.language import LIST_MARKER

_ENCRYPTED_OR_OLD = b"\xd0\xcf\x11\xe0"
_BOLD_HEADING_WORDS = 12
# The elements whose str() is a paragraph's text, with tracked insertions and text boxes. Word stores a box twice.
_STRUCK_OR_HIDDEN = "w:rPr/*[self::w:strike or self::w:dstrike or self::w:vanish][not(@w:val='0' or @w:val='false')]"
_TEXT = (
    f".//w:r[not({_STRUCK_OR_HIDDEN})]/*[self::w:t or self::w:tab or self::w:br or self::w:noBreakHyphen]"
    "[not(ancestor::*[local-name()='Fallback'] or ancestor::w:moveFrom)]"
)


def package(content: bytes) -> io.BytesIO:
    if content.startswith(_ENCRYPTED_OR_OLD):
        raise Unreadable(_("The file is encrypted, or in an old Office format. Save a current copy with no password."))
    limits.check_unpacked(content)
    return io.BytesIO(content)


def read_word(content: bytes, progress: Callable[[float], None]) -> list[Page]:
    """Pages end where Word last broke them or, in a file that Word never laid out, at its page breaks."""
    document = docx.Document(package(content))
    _as_printed(document)
    laid_out = bool(document.element.xpath(".//w:lastRenderedPageBreak"))
    breaks = "w:lastRenderedPageBreak" if laid_out else "w:br[@w:type='page'] | .//w:pageBreakBefore[not(@w:val='0')]"
    pages = [Page(1)]

    def turn_page() -> None:
        pages.append(Page(len(pages) + 1))

    for element in document.element.xpath("w:body//*[self::w:p or self::w:tbl][not(ancestor::w:tbl or ancestor::w:p)]"):
        if element.tag.endswith("}tbl"):
            rows: list[Row] = []
            reader = Tables()
            for row in Table(element, document).rows:
                if rows and row._tr.xpath(f".//{breaks}"):
                    pages[-1].blocks += reader.blocks(rows)
                    rows, reader.may_continue = [], True
                    turn_page()
                rows.append(_word_row(row))
            pages[-1].blocks += reader.blocks(rows)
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


def _as_printed(document: Any) -> None:
    body = document.element
    for node in body.xpath(".//w:r[w:rPr/w:vertAlign/@w:val='superscript']/w:t"):
        node.text = raised(node.text or "")
    struck = set(document.styles.element.xpath(f"w:style[{_STRUCK_OR_HIDDEN}]/@w:styleId"))
    for run in body.xpath(".//w:r[not(w:rPr/w:strike)]") if struck else ():
        if struck.intersection(run.xpath("w:rPr/w:rStyle/@w:val | ancestor::w:p[1]/w:pPr/w:pStyle/@w:val")):
            run.text = ""
    for node in body.xpath(".//w:sdt[w:sdtPr/w:showingPlcHdr]//w:t"):  # the prompt of a field that was not filled in
        node.text = ""
    for part in body.xpath(".//w:tbl/w:sdt/w:sdtContent/w:tr | .//w:tr/w:sdt/w:sdtContent/w:tc"):
        part.getparent().getparent().addprevious(part)
    for run in body.xpath(".//w:r[w:fldChar/w:ffData[w:checkBox or w:ddList]]"):
        run.append(shown := OxmlElement("w:t"))
        shown.text = f" {_choice(run)} "


def _choice(run: Any) -> str:
    """What a form's tick box or drop-down list shows."""
    if entries := run.xpath(".//w:listEntry/@w:val"):
        return entries[int(next(iter(run.xpath(".//w:result/@w:val")), 0))]
    state = "w:checked" if run.xpath(".//w:checked") else "w:default"
    return "☒" if run.xpath(f".//{state}[not(@w:val='0' or @w:val='false')]") else "☐"


def _word_blocks(paragraph: Paragraph, text: str) -> list[Block]:
    style = (paragraph.style.name or "") if paragraph.style else ""
    words = words_of(text)
    heading = style.startswith(("Heading", "Title")) or (_is_bold(paragraph) and len(words) <= _BOLD_HEADING_WORDS)
    listed = style.startswith("List") or paragraph._p.xpath("w:pPr/w:numPr")
    if not words:
        return []
    if heading:
        return [Block("heading", words, int(level[1]) if (level := re.fullmatch(r"Heading (\d)", style)) else 0)]
    return [Block("paragraph", [Word("•"), *words] if listed else words)]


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
    slides = pptx.Presentation(package(content)).slides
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
        return table_blocks(_slide_rows(shape.table))
    if not shape.has_text_frame:
        return []
    if is_title and (words := words_of(shape.text_frame.text)):
        return [Block("heading", words)]
    blocks, lead_level = [], None
    for paragraph in shape.text_frame.paragraphs:
        listed = lead_level is not None and paragraph.level >= lead_level
        if words := words_of(paragraph.text):
            opens_list = words[-1].text.endswith(":")
            is_item = listed and not opens_list and not LIST_MARKER.fullmatch(words[0].text)
            blocks.append(Block("paragraph", [Word("•"), *words] if is_item else words))
            lead_level = paragraph.level if opens_list else lead_level if listed else None
    return blocks


def _slide_rows(table: Any) -> list[Row]:
    rows: list[Row] = [[] for _row in table.rows]
    for number, row in enumerate(table.rows):
        for column, cell in enumerate(row.cells):
            if not cell.is_spanned:
                own = Cell([words_of(cell.text, not number and table.first_row)], column, column + cell.span_width)
                for spanned in rows[number : number + cell.span_height]:
                    spanned.append(own)
    return [sorted(row, key=lambda cell: cell.left) for row in rows]


def _read_pictures(page: Page, shapes: list[Picture]) -> None:
    images = [shape.image.blob for shape in shapes if shape.image.ext in ("png", "jpg", "tiff", "bmp")]
    page.needs_ocr = bool(images) and not ocr.available()
    for image in images:
        for block in pictures.read(image, lambda fraction: None)[0].blocks:
            page.blocks.append(Block(block.kind, words_of(block.text)))


def _paragraphs(text: str) -> list[Block]:
    return [Block("paragraph", words) for line in text.split("\n") if (words := words_of(line))]
