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


class Tables:
    """Reads tables in turn. One that a page's end or a banner cuts off goes on under the header that it had."""

    def __init__(self, slack: float = 0) -> None:
        self.slack = slack  # by which the edges of one column may differ
        self.may_continue = False
        self.header: Row = []
        self.last_row: Row = []
        self.group: Row = []  # a label across the table, which holds for the rows below it

    def blocks(self, rows: list[Row]) -> list[Block]:
        rows = [filled for row in rows if (filled := [cell for cell in row if cell.words])]
        if not rows:
            return []
        if not (self.may_continue and self._fits(rows[0])):
            self.header, self.last_row, self.group = [], [], []
        self.may_continue, carried = False, self.last_row
        blocks: list[Block] = []
        unused: list[Row] = []  # header rows under which no values have stood yet
        for number, row in enumerate(rows):
            first = number == 0 and (not self.header or self._repeats_header(row))
            following = rows[number + 1 : number + 3]
            if _is_header(row, following, first, bool(unused)) or (unused and _divides(unused[-1], row)):
                self.group = self.group if self._repeats_header(row) and number < 2 else []
                carried = carried if self._repeats_header(row) else []
                self.header = stacked(self.header, row) if unused else row
                unused.append(row)
            elif self._is_group(row) and following and len(following[0]) > 1:
                self.group, carried = row, []
            else:
                carried = [cell for cell in carried if cell.right <= row[0].left + self.slack and not cell.is_figure]
                blocks += self._values(carried + row, unused)
                unused = []
        return blocks + _unlabelled(unused)

    def _values(self, row: Row, unused: list[Row]) -> list[Block]:
        above = {(cell.left, cell.right): cell for cell in reversed(self.header)}
        labels = [above.get((cell.left, cell.right)) or _header_of(cell, self.header) for cell in row]
        used = {id(label) for label in labels if label}
        empty = [cell for cell in self.header if id(cell) not in used]
        before = _unlabelled([empty]) if unused and len(empty) > len(self.header) / 2 else []
        if 2 * len(used) < len(row) or sum(cell.is_label for cell in row) > 1:
            before, self.header, labels = _unlabelled(unused), [], [None] * len(row)
        self.last_row = row
        blocks = before + _row_blocks([*self.group, *row], [*(None for _ in self.group), *labels])
        self.group = self.group if self.header else []
        return blocks

    def _fits(self, row: Row) -> bool:
        """Tell whether each cell stands in a column of the last table."""
        known = self.header + self.last_row

        def is_aligned(cell: Cell) -> bool:
            return any(min(abs(cell.left - one.left), abs(cell.right - one.right)) <= self.slack for one in known)

        filled = len(self.header) / 2 < len(row) <= len(self.header)
        return self._repeats_header(row) or (filled and all(is_aligned(cell) and not cell.is_label for cell in row))

    def _repeats_header(self, row: Row) -> bool:
        header = " ".join(text_of(cell.words) for cell in self.header)
        return len(row) > 1 and all(text_of(cell.words) in header for cell in row)

    def _is_group(self, row: Row) -> bool:
        words = row[0].words
        spans = len(row) == 1 and len(self.header) > 1 and all(row[0].overlap(cell) > 0 for cell in self.header)
        return spans and len(words) <= _HEADER_WORDS and not words[-1].text.endswith(".")


def table_blocks(rows: list[Row]) -> list[Block]:
    return Tables().blocks(rows)


def _unlabelled(rows: list[Row]) -> list[Block]:
    return [block for row in rows for block in _row_blocks(row, [None] * len(row))]


def _divides(upper: Row, lower: Row) -> bool:
    """A header's second line: it shares a tall cell with the first, and splits a wide one."""
    is_shared = any(cell == over for cell in lower for over in upper)
    return is_shared and any(sum(over.overlap(cell) > 0 for cell in lower) > 1 for over in upper)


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
            paragraphs=[
                *(part for over in upper if over.overlap(cell) > 0 and over != cell for part in over.paragraphs),
                cell.words,
            ],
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
