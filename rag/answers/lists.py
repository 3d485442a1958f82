"""A list with the sentence that opens it, though it runs over several passages."""

import re

from rag.answers.passages import Passage
from rag.language import LIST_MARKER

_CATCHWORD = re.compile(r"^.{0,30}(?:\. ?){3}$")  # the next page's first words, at the foot of a law's page
_SIGNPOST = re.compile(r"(?:Pasal|Ayat|Huruf|Angka) \(?\w{1,3}\)?|Cukup jelas\.?|\[[^\]]+\]")
_LABEL = r"(?:[^\s:;]+ ){0,5}[^\s:;]+:"
_LABELLED = re.compile(_LABEL)
_BARE_LABEL = re.compile(rf"(?:^|; ){_LABEL}$")
_LINES_OF_AN_ITEM = 6  # with its further sentences and its own items


def marker_of(line: str) -> str:
    first = line.partition(" ")[0]
    return first if LIST_MARKER.fullmatch(first) else ""


def is_item_of(line: str, lead_in: str) -> bool:
    """One that is numbered as the lead-in is comes after its list. Bullets nest, and (i) may stand under (a)."""
    own, above = marker_of(line), marker_of(lead_in)
    return bool(own) and (_style(own) != _style(above) or not re.search(r"\w", own) or own == "(i)")


def says_nothing(line: str) -> bool:
    """As a part's number does, or a note of sources in brackets."""
    return bool(_CATCHWORD.search(line) or _SIGNPOST.fullmatch(line))


def empty_fields(lines: list[str]) -> set[int]:
    """The lines of a form that end in a label with no value. They look like lead-ins, and open no list."""
    labels = {at for at, line in enumerate(lines) if _BARE_LABEL.search(line)}
    in_rows = {at for at in labels if re.search(r":.*; ", lines[at])}
    is_a_form = any(at + 1 in labels for at in labels - in_rows)
    others = {at for at, line in enumerate(lines) if marker_of(line) or not _LABELLED.match(line)}
    return {at for at in (labels if is_a_form else in_rows) if at + 1 not in others}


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
