"""What every reader gives: pages of headings, paragraphs and table rows."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

_UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1b\x7f\xad\u200b\ufeff\ufffe\uffff\ud800-\udfff]")
_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")


class Unreadable(Exception):
    """A file that cannot be taken in. The message gives the reason, for whoever added it."""


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


NOWHERE = Box(0, 0, 0, 0)


@dataclass(slots=True)
class Word:
    text: str
    box: Box = NOWHERE
    bold: bool = False
    struck_before: float = 0  # the width of struck-out words just before it, which is no gap between columns

    @property
    def size(self) -> float:
        return self.box.bottom - self.box.top


@dataclass
class Block:
    kind: Literal["heading", "paragraph", "row", "cell"]  # a cell is prose that belongs to the row before it
    words: list[Word]
    level: int = 0  # of a heading, from 1, where the format tells it

    @property
    def text(self) -> str:
        return text_of(self.words)


@dataclass
class Page:
    number: int
    blocks: list[Block] = field(default_factory=list)
    needs_ocr: bool = False
    # What turns the boxes of its words into fractions of the page as shown.
    width: float = 1
    height: float = 1
    quarter_turns: int = 0

    def shown(self, box: Box) -> Box:
        fractions = Box(box.left / self.width, box.top / self.height, box.right / self.width, box.bottom / self.height)
        return turned(fractions, -self.quarter_turns)


def words_of(text: str, bold: bool = False) -> list[Word]:
    return [Word(word, bold=bold) for word in printable(text).split()]


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("", text)


def raised(text: str) -> str:
    """A superscript in plain text, so that a power or a footnote's mark does not become a figure's last digit."""
    return text.translate(_RAISED)


def text_of(words: Iterable[Word]) -> str:
    return " ".join(word.text for word in words)


def around(words: Iterable[Word]) -> Box:
    lefts, tops, rights, bottoms = zip(*(word.box for word in words), strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def turned(box: Box, quarter_turns: int) -> Box:
    """Where a box, in fractions of a page, lies after the page is turned clockwise."""
    for _ in range(quarter_turns % 4):
        box = Box(1 - box.bottom, box.left, 1 - box.top, box.right)
    return box
