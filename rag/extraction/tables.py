"""Tables and forms as text: each value with its column's header, or with its label."""

import re
from dataclasses import dataclass, replace

from rag.extraction.blocks import Block, Word, text_of

_NARRATIVE_WORDS = 25  # a longer cell is prose, and follows its row as paragraphs
_HEADER_WORDS = 9
_FIGURE = re.compile(r"[-+<>~$(]*\d[\d.,:/%'\"°)–-]*")


@dataclass
class Cell:
    """`left` and `right` are positions on the page, or column numbers."""

    paragraphs: list[list[Word]]
    left: float
    right: float

    @property
    def words(self) -> list[Word]:
        return [word for paragraph in self.paragraphs for word in paragraph]

    @property
    def bold(self) -> bool:
        return all(word.bold for word in self.words)

    @property
    def is_label(self) -> bool:
        return self.words[-1].text.endswith(":")

    @property
    def is_figure(self) -> bool:
        return len(self.words) <= 3 and bool(_FIGURE.fullmatch(self.words[0].text)) and not self.own_label

    @property
    def is_narrative(self) -> bool:
        sentences = len(self.paragraphs) > 1 or any(word.text.endswith(".") for word in self.words[:-1])
        return len(self.words) > _NARRATIVE_WORDS or (sentences and len(self.words) > 12 and not self.words[0].bold)

    @property
    def own_label(self) -> int:
        """How many of its first words label the rest, as in a form's box."""
        words = self.words
        for count, word in enumerate(words[: min(2 * _HEADER_WORDS if words[0].bold else 5, len(words) - 1)], 1):
            if word.text.endswith(":") or (words[0].bold and word.bold and not words[count].bold):
                return count
        return 0

    def overlap(self, other: "Cell") -> float:
        return min(self.right, other.right) - max(self.left, other.left)


Row = list[Cell]


def table_blocks(rows: list[Row]) -> list[Block]:
    rows = [filled for row in rows if (filled := [cell for cell in row if cell.words])]
    blocks: list[Block] = []
    header: Row = []
    unused: list[Row] = []  # header rows under which no values have stood yet
    for number, row in enumerate(rows):
        if _is_header(row, rows[number + 1 : number + 3], first=number == 0, under_header=bool(unused)):
            header = stacked(header, row) if unused else row
            unused.append(row)
            continue
        labels = [_header_of(cell, header) for cell in row]
        if 2 * len({id(label) for label in labels if label}) < len(row) or sum(cell.is_label for cell in row) > 1:
            blocks += [block for plain in unused for block in _row_blocks(plain, [None] * len(plain))]
            header, labels = [], [None] * len(row)
        elif unused and (empty := [cell for cell in header if not any(cell is label for label in labels)]):
            blocks += _row_blocks(empty, [None] * len(empty)) if len(empty) > len(header) / 2 else []
        unused = []
        blocks += _row_blocks(row, labels)
    return blocks + [block for plain in unused for block in _row_blocks(plain, [None] * len(plain))]


def _is_header(row: Row, following: list[Row], first: bool, under_header: bool) -> bool:
    if len(row) < 2 or not following or any(len(cell.words) > _HEADER_WORDS or cell.own_label for cell in row):
        return False
    if sum(cell.is_label for cell in row) not in (0, len(row)):
        return False
    if all(cell.bold for cell in row):
        return 2 * sum(cell.is_figure for cell in row) <= len(row) or first
    if (row[0].bold and not under_header) or any(cell.is_figure for cell in row):
        return False
    figures = [2 * sum(cell.is_figure for cell in below) > len(below) for below in following]
    if under_header:  # a line of units, or the rest of wrapped headers
        return figures[0] and len(row) > 2
    two_lines = figures[-1] and len(row) > 2 and not any(cell.is_figure or cell.own_label for cell in following[0])
    return (first and len(row) > 2) or figures[0] or (two_lines and len(following[0]) > 2)


def stacked(upper: Row, lower: Row) -> Row:
    joined = [
        replace(
            cell,
            paragraphs=[*(part for over in upper if over.overlap(cell) > 0 for part in over.paragraphs), cell.words],
        )
        for cell in lower
    ]
    return joined + [over for over in upper if all(over.overlap(cell) <= 0 for cell in lower)]


def _header_of(cell: Cell, header: Row) -> Cell | None:
    nearest = max(header, key=cell.overlap, default=None)
    return nearest if nearest and nearest.overlap(cell) > -(cell.right - cell.left) / 2 else None


def _row_blocks(row: Row, labels: list[Cell | None]) -> list[Block]:
    words: list[Word] = []
    prose: list[Block] = []
    for number, (cell, label) in enumerate(zip(row, labels, strict=True)):
        if cell.is_narrative:
            prose += [Block("cell", paragraph) for paragraph in cell.paragraphs]
            continue
        own = list(cell.words)
        names_row = number == 0 and len(row) > 1 and not label and not cell.is_figure
        if count := cell.own_label:
            own[:count] = _ending(own[:count], ":")
        elif names_row and (cell.bold or len(row) == 2) and not row[1].own_label:
            own = _ending(own, ":")
        awaited = bool(words) and words[-1].text.endswith(":") and not cell.is_label and not cell.own_label
        if label and not awaited and not cell.is_label:
            own = _ending([Word(word) for word in text_of(label.words).split()], ":") + own
        words = (words if awaited or not words else _ending(words, ";")) + own
    return ([Block("row", words)] if words else []) + prose


def _ending(words: list[Word], mark: str) -> list[Word]:
    last = words[-1]
    return words if last.text.endswith(mark) else [*words[:-1], replace(last, text=last.text + mark)]
