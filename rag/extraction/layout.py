"""From words at their places on a page to blocks in reading order."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from statistics import median

import numpy as np

from rag.extraction import grid, margins
from rag.extraction.blocks import Block, Box, Page, Word, around
from rag.extraction.lines import Line, joined, lines_of, names_a_section, paragraphs_of
from rag.extraction.tables import Cell, Row, Tables, stacked

_CONTINUED = re.compile(r"(?i)\b(?:continued|cont'?d|lanjutan|sambungan)\W*$")
_HEADING_WORDS = 18
_COLUMN_LINES = 4
_COLUMN_SLACK = 3  # points


@dataclass
class Sheet:
    """A page's words and ruled lines, upright, in points from its top left corner."""

    page: Page
    words: list[Word]
    rules: list[Box] = field(default_factory=list)


def lay_out(sheets: list[Sheet]) -> list[Page]:
    parts = [grid.split_tables(sheet.words, sheet.rules) for sheet in sheets]
    free_lines = [lines_of(free) for _, free in parts]
    margins.drop_running_lines(free_lines, [sheet.page for sheet in sheets])
    vocabulary = {word.text.strip(".,:;").lower() for sheet in sheets for word in sheet.words}
    reader = Tables(_COLUMN_SLACK)
    for sheet, (tables, _), lines in zip(sheets, parts, free_lines, strict=True):
        if sheet.words:
            flow = _Flow(median(word.size for word in sheet.words), vocabulary, reader)
            sheet.page.blocks = _rejoined(flow.page(lines, tables))
        reader.may_continue = any(block.kind in ("row", "cell") for block in sheet.page.blocks[-2:])
    return [sheet.page for sheet in sheets]


def _rejoined(blocks: Iterator[Block]) -> list[Block]:
    """Mend the sentences that run from the foot of one column to the top of the next."""
    whole: list[Block] = []
    for block in blocks:
        open_ended = whole and whole[-1].kind == "paragraph" and re.search(r"[a-z,-]$", whole[-1].words[-1].text)
        if open_ended and block.kind == "paragraph" and re.match(r"[a-z]{2,}\b(?![.)] )", block.text):
            whole[-1].words = joined([Line(whole[-1].words), Line(block.words)])
        else:
            whole.append(block)
    return whole


@dataclass
class _Flow:
    body_size: float
    vocabulary: set[str]
    tables: Tables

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
            wide = len(row) == 1 and row[0].box.right - row[0].box.left > 0.85 * (box.right - box.left)
            return wide and not _unruled_row(row)

        rows: list[Row] = []
        for row, below in zip(table, [*table[1:], []], strict=True):
            if not is_banner(row):
                rows.append(_unruled_row(row) or [self.cell(cell) for cell in row])
            elif rows and self.labels_a_group(row[0], below, rows[0]):
                rows.append([self.cell(row[0])])
            else:  # a title across the table, or a frame around ordinary text
                yield from self.tables.blocks(rows)
                yield from self.page(lines_of(row[0].words), [])
                rows = []
        yield from self.tables.blocks(rows)

    def labels_a_group(self, banner: grid.RuledCell, below: list[grid.RuledCell], header: Row) -> bool:
        """Tell whether values go on below a banner, in the columns of the header above it."""
        cells = [self.cell(cell) for cell in below]
        same_columns = len(cells) > 1 and [cell.left for cell in cells] == [cell.left for cell in header]
        are_values = not all(cell.bold for cell in cells) and not any(cell.own_label or cell.is_label for cell in cells)
        return same_columns and are_values and all(cell.bold for cell in header) and len(lines_of(banner.words)) == 1

    def cell(self, cell: grid.RuledCell) -> Cell:
        paragraphs = paragraphs_of(lines_of(cell.words), cell.box.right)
        return Cell([joined(lines, self.vocabulary) for lines in paragraphs], cell.box.left, cell.box.right)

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
                rows.append(_row_of(line))
            else:
                yield from self.tables.blocks(rows)
                rows = []
                prose.append(line)
        yield from self.tables.blocks(rows)
        yield from self.paragraphs(prose, right_edge)

    def paragraphs(self, lines: list[Line], right_edge: float) -> Iterator[Block]:
        for paragraph in paragraphs_of(lines, right_edge):
            block = Block("paragraph", joined(paragraph))
            stands_out = all(line.bold for line in paragraph) or paragraph[0].size > 1.2 * self.body_size
            short = len(block.words) <= _HEADING_WORDS and bool(re.search(r"[^\W\d_]{3}", block.text))
            if names_a_section(block.text) or (stands_out and short and not block.text.endswith((",", ";", ":"))):
                block.kind = "heading"
            self.tables.may_continue &= bool(_CONTINUED.search(block.text))
            yield block


def _row_of(line: Line) -> Row:
    return [Cell([piece], piece[0].box.left, piece[-1].box.right) for piece in line.pieces]


def _unruled_row(row: list[grid.RuledCell]) -> Row:
    """The cells of a row that the table's upright rules leave out, as they often do its header."""
    lines = lines_of(row[0].words) if len(row) == 1 else []
    first = _row_of(lines[0]) if lines else []
    if len(lines) == 2 and len(first) < len(lines[1].pieces) and ":" not in lines[1].text:
        return stacked(first, _row_of(lines[1]))
    return first if len(lines) == 1 and len(first) > 1 else []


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
        if len(prose) < max(_COLUMN_LINES - 1, len(side) / 2) or running_on < max(2, len(prose) / 4):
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
