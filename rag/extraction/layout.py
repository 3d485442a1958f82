"""From words at their places on a page to blocks in reading order."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from statistics import median

import numpy as np

from rag.extraction import grid
from rag.extraction.blocks import Block, Box, Page, Word, around
from rag.extraction.lines import Line, joined, lines_of, names_a_section, paragraphs_of
from rag.extraction.tables import Cell, Row, table_blocks

_HEADING_WORDS = 18
_MARGIN_LINES, _MARGIN = 4, 0.2  # where running headers and footers stand
_COLUMN_LINES = 6


@dataclass
class Sheet:
    """A page's words and ruled lines, upright, in points from its top left corner."""

    page: Page
    words: list[Word]
    rules: list[Box] = field(default_factory=list)


def lay_out(sheets: list[Sheet]) -> list[Page]:
    parts = [grid.split_tables(sheet.words, sheet.rules) for sheet in sheets]
    free_lines = [lines_of(free) for _, free in parts]
    _drop_running_lines(free_lines, [sheet.page for sheet in sheets])
    for sheet, (tables, _), lines in zip(sheets, parts, free_lines, strict=True):
        if sheet.words:
            sheet.page.blocks = list(_Flow(median(word.size for word in sheet.words)).page(lines, tables))
    return [sheet.page for sheet in sheets]


def _drop_running_lines(pages_lines: list[list[Line]], pages: list[Page]) -> None:
    """Remove page numbers and what the pages repeat at their top or foot. A header's first showing stays."""

    def margins(lines: list[Line], page: Page) -> tuple[list[Line], list[Line]]:
        top = [line for line in lines[:_MARGIN_LINES] if line.box.bottom < _MARGIN * page.height]
        return top, [line for line in lines[::-1][:_MARGIN_LINES] if line.box.top > (1 - _MARGIN) * page.height]

    def readings(line: Line, page: Page) -> set[str]:
        # Only a number that runs with the pages may differ: a day's date or an article's number is content.
        text = line.text.replace(" ", "")
        numbers = re.finditer(r"\d{1,5}", text)
        return {text, *(f"{text[: n.start()]}<{int(n[0]) - page.number}>{text[n.end() :]}" for n in numbers)}

    edges = [margins(lines, page) for lines, page in zip(pages_lines, pages, strict=True)]
    counts = Counter(
        reading
        for (top, foot), page in zip(edges, pages, strict=True)
        for reading in set().union(*(readings(line, page) for line in top + foot))
    )
    often, shown = max(2, 0.35 * len(pages)), set()
    for (top, foot), lines, page in zip(edges, pages_lines, pages, strict=True):
        for margin in (top, foot):
            for line in margin:
                running = {reading for reading in readings(line, page) if counts[reading] >= often}
                numbers_page = re.fullmatch(r"(?i)(page|hal(aman)?)?\W*\d{1,4}(\W*(of|dari|/) ?\d+)?\W*", line.text)
                if not (running or numbers_page) or len(line.pieces) > 3 or names_a_section(line.text):
                    break
                if numbers_page or margin is foot or running & shown:
                    lines.remove(line)
                shown |= running


@dataclass
class _Flow:
    body_size: float

    def page(self, lines: list[Line], tables: list[grid.Table]) -> Iterator[Block]:
        """Read a page with ruled tables: column by column, and in each from the top."""
        gutter = _gutter(lines)
        placed: list[tuple[Box, Line | grid.Table]] = [
            (around(word for row in table for cell in row for word in cell.words), table) for table in tables
        ]
        for line in lines:
            halves = _halves(line, gutter) if gutter else [line]
            placed += [(half.box, half) for half in halves]
        placed.sort(key=lambda item: item[0].top)
        if not gutter:
            yield from self.column([item for _, item in placed])
            return
        for spans, band in groupby(placed, key=lambda item: item[0].left < gutter < item[0].right):
            items = list(band)
            if spans:
                yield from self.column([item for _, item in items])
                continue
            for on_left in (True, False):
                side = [item for box, item in items if (box.left < gutter) == on_left]
                side_lines = [item for item in side if isinstance(item, Line)]
                yield from self.page(side_lines, [item for item in side if not isinstance(item, Line)])

    def column(self, items: list[Line | grid.Table]) -> Iterator[Block]:
        right_edge = max((item.box.right for item in items if isinstance(item, Line)), default=0)
        lines: list[Line] = []
        for item in items:
            if isinstance(item, Line):
                lines.append(item)
            else:
                yield from self.free_text(lines, right_edge)
                yield from self.ruled_table(item)
                lines = []
        yield from self.free_text(lines, right_edge)

    def ruled_table(self, table: grid.Table) -> Iterator[Block]:
        box = around(word for row in table for cell in row for word in cell.words)

        def is_banner(row: list[grid.RuledCell]) -> bool:
            return len(row) == 1 and row[0].box.right - row[0].box.left > 0.85 * (box.right - box.left)

        for banners, rows in groupby(table, key=is_banner):
            if banners:  # a title across the table, or a frame around ordinary text
                for (cell,) in rows:
                    yield from self.page(lines_of(cell.words), [])
            else:
                yield from table_blocks([[_ruled_cell(cell) for cell in row] for row in rows])

    def free_text(self, lines: list[Line], right_edge: float) -> Iterator[Block]:
        """Lines with wide gaps are rows of a table without rules; the rest are paragraphs."""
        prose: list[Line] = []
        rows: list[Row] = []
        for number, line in enumerate(lines):
            if rows and (wrapped := _continued_cell(line, rows[-1], lines[number - 1])):
                wrapped.paragraphs[-1] = joined([Line(wrapped.paragraphs[-1]), line])
            elif len(line.pieces) > 1 and not _is_loose_prose(line, lines[max(0, number - 1) : number + 2]):
                yield from self.paragraphs(prose, right_edge)
                prose = []
                rows.append([Cell([piece], piece[0].box.left, piece[-1].box.right) for piece in line.pieces])
            else:
                yield from table_blocks(rows)
                rows = []
                prose.append(line)
        yield from table_blocks(rows)
        yield from self.paragraphs(prose, right_edge)

    def paragraphs(self, lines: list[Line], right_edge: float) -> Iterator[Block]:
        for paragraph in paragraphs_of(lines, right_edge):
            block = Block("paragraph", joined(paragraph))
            stands_out = all(line.bold for line in paragraph) or paragraph[0].size > 1.2 * self.body_size
            short = len(block.words) <= _HEADING_WORDS and bool(re.search(r"[^\W\d_]{3}", block.text))
            if names_a_section(block.text) or (stands_out and short and not block.text.endswith((",", ";"))):
                block.kind = "heading"
            yield block


def _ruled_cell(cell: grid.RuledCell) -> Cell:
    paragraphs = paragraphs_of(lines_of(cell.words), cell.box.right)
    return Cell([joined(lines) for lines in paragraphs], cell.box.left, cell.box.right)


def _continued_cell(line: Line, row: Row, previous: Line) -> Cell | None:
    if len(line.pieces) > 1 or line.box.top - previous.box.bottom > 0.6 * line.size or ":" in line.text[:30]:
        return None
    return next((cell for cell in row[1:] if abs(cell.left - line.box.left) < line.size and not cell.is_figure), None)


def _is_loose_prose(line: Line, neighbours: list[Line]) -> bool:
    """Justified text can have one line of wide gaps, but a table's rows come together."""
    alone = all(len(other.pieces) == 1 for other in neighbours if other is not line)
    return alone and any(piece[0].text[0].islower() for piece in line.pieces)


def _gutter(lines: list[Line]) -> float | None:
    """The empty strip between two columns of prose, if there is one."""
    if len(lines) < _COLUMN_LINES:
        return None
    left, right = min(line.box.left for line in lines), max(line.box.right for line in lines)
    places = np.linspace(left + 0.28 * (right - left), left + 0.72 * (right - left), 90)
    crossings = np.zeros(len(places))
    for line in lines:
        edges = np.array([(word.box.left, word.box.right) for word in line.words])
        near = 0.3 * line.size
        crossings += ((edges[:, :1] - near < places) & (places < edges[:, 1:] + near)).any(axis=0)
    clearest = np.flatnonzero(crossings == crossings.min())
    gutter = float(places[clearest[len(clearest) // 2]])
    halves = [half for line in lines for half in _halves(line, gutter)]
    for start, end in ((left, gutter), (gutter, right)):
        side = [half for half in halves if start <= half.box.left and half.box.right <= end]
        prose = [half for half in side if len(half.words) > 3 and half.box.right - half.box.left > 0.4 * (end - start)]
        running_on = sum(half.text[0].islower() and len(half.pieces) == 1 for half in prose)
        if len(prose) < max(_COLUMN_LINES / 2, len(side) / 2) or running_on < max(2, len(prose) / 4):
            return None
    return gutter


def _halves(line: Line, gutter: float) -> list[Line]:
    near = 0.3 * line.size
    if any(word.box.left - near < gutter < word.box.right + near for word in line.words):
        return [line]
    sides = (
        [word for word in line.words if word.box.left < gutter],
        [word for word in line.words if word.box.left > gutter],
    )
    return [half for side in sides for half in lines_of(side)]
