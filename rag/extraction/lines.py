"""Words with boxes, gathered into lines and paragraphs."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from statistics import median

from rag.extraction.blocks import Box, Word, around, text_of
from rag.language import LIST_MARKER, STOP_WORDS

_SECTION_NUMBER = re.compile(r"(?:§ ?)?\d+(?:\.\d+)*(?:[–-]\d+)?\.?")
_SECTION = re.compile(r"(?:Pasal|BAB|Bab|Article|Chapter|CHAPTER|ARTICLE|Bagian|Paragraf) [\w.]+")


@dataclass
class Line:
    words: list[Word]

    @cached_property
    def box(self) -> Box:
        return around(self.words)

    @cached_property
    def size(self) -> float:
        return median(word.size for word in self.words)

    @cached_property
    def text(self) -> str:
        return text_of(self.words)

    @property
    def bold(self) -> bool:
        return all(word.bold for word in self.words if len(word.text) > 1)

    @cached_property
    def pieces(self) -> list[list[Word]]:
        """The line split where a gap is too wide to be a space."""
        marked = len(self.words) > 1 and bool(LIST_MARKER.fullmatch(self.words[0].text))
        gaps = [after.box.left - after.struck_before - before.box.right for before, after in pairwise(self.words)]
        spaces = gaps[marked:]
        lower_case = sum(word.text[0].islower() for word in self.words)
        justified = len(spaces) > 1 and max(spaces) < 1.4 * median(spaces) and 3 * lower_case >= len(self.words)
        pieces = [[self.words[0]]]
        for number, (gap, word) in enumerate(zip(gaps, self.words[1:], strict=True)):
            after_marker = len(pieces[-1]) <= 2 and self._is_marker(text_of(pieces[-1]), first=len(pieces) == 1)
            ends_sentence = self.words[number].text.endswith(".") and gap < 2 * self.size
            if gap > self.size and not (justified or after_marker or ends_sentence or word.text == ":"):
                pieces.append([])
            pieces[-1].append(word)
        return pieces

    def _is_marker(self, text: str, first: bool) -> bool:
        numbers_heading = first and self.bold and _SECTION_NUMBER.fullmatch(text) and self.text[-1] not in "0123456789"
        return bool(numbers_heading or LIST_MARKER.fullmatch(text))


def lines_of(words: list[Word]) -> list[Line]:
    groups: list[list[Word]] = []
    middle = 0.0
    for word in sorted(words, key=lambda word: word.box.top + word.box.bottom):
        own = (word.box.top + word.box.bottom) / 2
        if not groups or own - middle > 0.5 * min(word.size, 1.5 * groups[-1][0].size):
            groups.append([])
        groups[-1].append(word)
        middle += (own - middle) / len(groups[-1])
    return [Line(sorted(group, key=lambda word: word.box.left)) for group in groups]


def paragraphs_of(lines: list[Line], right_edge: float) -> list[list[Line]]:
    steps = sorted(lower.box.bottom - upper.box.bottom for upper, lower in pairwise(lines))
    pitch = steps[len(steps) // 3] if steps else 0
    paragraphs = [[line] for line in lines[:1]]
    for upper, lower in pairwise(lines):
        spacing = min(pitch, (2.2 if len(steps) > 3 else 1.5) * upper.size)
        if _is_next_item(paragraphs[-1][0], lower) or _breaks(upper, lower, spacing, right_edge):
            paragraphs.append([])
        paragraphs[-1].append(lower)
    return paragraphs


def names_a_section(text: str) -> bool:
    return bool(_SECTION.fullmatch(text))


def _is_next_item(first: Line, line: Line) -> bool:
    """Whether the line is numbered one higher than a paragraph's first, and starts under it."""
    marker = first.words[0].text
    if not LIST_MARKER.fullmatch(marker) or abs(line.box.left - first.box.left) > line.size:
        return False
    return marker != line.words[0].text == re.sub(r"\d+", lambda number: str(int(number[0]) + 1), marker)


def _breaks(upper: Line, lower: Line, pitch: float, right_edge: float) -> bool:
    first, step = lower.words[0], lower.box.bottom - upper.box.bottom
    finished = upper.text.endswith((".", ":", ";", "?", "!", "; and", "; or", "; dan", "; atau", "dan/atau"))
    room = right_edge - upper.box.right > first.box.right - first.box.left + 2 * upper.size
    spaced = step > 1.35 * max(pitch, upper.size)
    if LIST_MARKER.fullmatch(first.text) and (finished or room or spaced or len(first.text) == 1):
        return True
    if (first.text[0].islower() or upper.words[-1].text in STOP_WORDS) and not finished:
        return step > 3 * upper.size
    restyled = upper.bold != lower.bold or abs(upper.size - lower.size) > 0.2 * upper.size
    indented = finished and lower.box.left - upper.box.left > 0.6 * upper.size
    wraps = upper.bold and lower.bold and not finished and not _SECTION_NUMBER.fullmatch(first.text)
    if names_a_section(upper.text) or names_a_section(lower.text):
        return room or (finished and names_a_section(lower.text))
    return spaced or restyled or indented or (room and not wraps and not upper.text.endswith((",", "-")))


def joined(lines: list[Line], vocabulary: Collection[str] = ()) -> list[Word]:
    """A paragraph's words, with those that a line's end broke in two made whole.

    A narrow cell can break a word with no hyphen. It is mended if the document's `vocabulary` has it whole.
    """
    words: list[Word] = []
    for line in lines:
        rest = line.words
        if words and re.search(r"[^\W_]-$", words[-1].text) and rest[0].text[0].isalnum():
            start, end = words[-1].text[:-1], rest[0].text
            repeated = len(start) > 4 and end.lower().startswith(start.lower()[-6:])  # perundang-undangan
            split = start[-1].isalpha() and end[0].islower() and not repeated and "-" not in start
            words[-1] = replace(words[-1], text=start + end if split else f"{start}-{end}")
            rest = rest[1:]
        elif words and _is_one_word(words[-1].text, rest[0].text, vocabulary):
            words[-1] = replace(words[-1], text=words[-1].text + rest[0].text)
            rest = rest[1:]
        words += rest
    return words


def _is_one_word(start: str, end: str, vocabulary: Collection[str]) -> bool:
    whole = start + end.rstrip(".,:;")
    plausible = whole.isalpha() and (whole[1:].islower() or whole.isupper()) and min(len(start), len(end)) <= 3
    return plausible and whole.lower() in vocabulary and not (len(start) > 1 and start.lower() in STOP_WORDS)
