"""A list with the sentence that opens it, though it runs over several passages."""

import re

from rag.answers.passages import Passage
from rag.language import LIST_MARKER

_CATCHWORD = re.compile(r"^.{0,30}(?:\. ?){3}$")  # the next page's first words, at the foot of a law's page
_LINES_OF_AN_ITEM = 6  # with its further sentences and its own items


def marker_of(line: str) -> str:
    first = line.partition(" ")[0]
    return first if LIST_MARKER.fullmatch(first) else ""


def whole_list(passage: Passage, number: int) -> dict[Passage, list[int]]:
    """The list that this line opens or is an item of, as the lines of each passage. Empty if there is none."""
    places = [(one, at) for one in passage.around() or [passage] for at in range(len(one.lines))]
    places = [(one, at) for one, at in places if (one, at) == (passage, number) or not _CATCHWORD.search(one.lines[at])]
    lines = [one.lines[at] for one, at in places]
    headings = {at for at, (one, _) in enumerate(places) if lines[at] in one.heading.split(" · ")}
    headings -= {at for at in headings if lines[at].endswith(":")}
    item = places.index((passage, number)) + passage.lines[number].endswith(":")
    if item == len(lines) or not marker_of(lines[item]):
        return {}
    first, last = _reach(lines, headings, item, -1), _reach(lines, headings, item, 1)
    first -= first > 0 and lines[first - 1].endswith(":")
    found: dict[Passage, list[int]] = {}
    for one, at in places[first : last + 1]:
        if at not in one.barred:
            found.setdefault(one, []).append(at)
    return found


def _reach(lines: list[str], headings: set[int], item: int, step: int) -> int:
    """The list's furthest item in one direction."""
    at = item + step
    while 0 <= at < len(lines) and abs(at - item) <= _LINES_OF_AN_ITEM and at not in headings:
        earlier, later = (marker_of(lines[place]) for place in sorted((item, at)))
        if earlier and later and _style(earlier) == _style(later):
            if lines[max(item, at) - 1].endswith(":") or not _follows(later, earlier):
                break
            item = at
        at += step
    return item


def _style(marker: str) -> str:
    return re.sub(r"\d+", "1", re.sub(r"[a-z]+", "a", marker))


def _follows(later: str, earlier: str) -> bool:
    """A numbering that starts again is another list's."""
    return not re.search(r"\w", later) or later.strip("().") not in ("1", "a", earlier.strip("()."))
