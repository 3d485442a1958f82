"""Choosing the few sentences to quote."""

import re
from itertools import groupby
from textwrap import shorten

from rag import language
from rag.answers.evidence import Passage, Scales
from rag.quotes import Quote

_CONVINCING = 4.2  # the least weight at which a passage is quoted
_PASSAGES_READ = 6
_MOST_PASSAGES = 3
_OWN_SHARE = 0.6  # of a sentence's score; the rest is its passage's
_CHARACTERS = 600  # of all quotes together
_CITATION_CHARACTERS = 50
_LONGEST_QUOTE = 900
_NEAR_TIE = 1.0
_CONTINUING = frozenset(language.GRAMMAR["continuing"]["words"].split())
_MARGIN = 4.5  # how far a sentence may fall behind the best one


def quotes_from(passages: list[Passage], scales: Scales) -> list[Quote]:
    """Quote from weighed passages. One must be convincing, and have the kind of value asked for."""
    kind = scales.question.kind
    explains = not (kind and kind.required)
    holding = [passage for passage in passages if explains or (kind and kind.is_in(passage.text))]
    ranked = ranked_spans([passage for passage in holding if passage.score > _CONVINCING - _MARGIN], scales)
    if not any(passage.score >= _CONVINCING for passage, _ in ranked):
        return []
    for passage, span in ranked[:1]:
        if _may_follow(passage, following := span[-1] + 1):
            # What follows the best sentence often completes it: "This option ...", "Worked the pipe free."
            line = passage.lines[following]
            if _leans_back(line) or not line.endswith(".") or re.match(r"[a-z]{1,3}\. ", line):
                ranked.insert(1, (passage, [following]))
            elif explains:
                ranked.append((passage, [following]))

    chosen: dict[Passage, set[int]] = {}
    said: set[str] = set()
    room = _CHARACTERS
    for passage, span in ranked:
        text = _text(passage, [number for number in span if number not in chosen.get(passage, ())])
        cost = len(text) + (0 if passage in chosen or not chosen else _CITATION_CHARACTERS)
        if not chosen or (cost <= room and text not in said and len({*chosen, passage}) <= _MOST_PASSAGES):
            chosen.setdefault(passage, set()).update(span)
            said.add(text)
            room -= cost
    return [quote(passage, sorted(numbers)) for passage, numbers in chosen.items()]


def ranked_spans(passages: list[Passage], scales: Scales) -> list[tuple[Passage, list[int]]]:
    """The best run of lines, and then the others that come close to it."""
    passages = [passage for passage in passages[:_PASSAGES_READ] if passage.score > passages[0].score - 1.5 * _MARGIN]
    spans = [(passage, span) for passage in passages for span in _spans(passage)]
    parts = [(passage, _text(passage, span)) for passage, span in spans]
    own = scales.weigh_parts(parts)
    scores = [
        _OWN_SHARE * score + (1 - _OWN_SHARE) * passage.score for score, (passage, _) in zip(own, parts, strict=True)
    ]
    order = sorted(range(len(spans)), key=lambda at: -scores[at])
    return [
        spans[at]
        for at in order
        if scores[at] > scores[order[0]] - (_MARGIN if scales.touches(*parts[at]) else _NEAR_TIE)
    ]


def _may_follow(passage: Passage, number: int) -> bool:
    if number >= len(passage.lines) or number in passage.barred:
        return False
    before, line = passage.lines[number - 1 : number + 1]
    next_row = ":" in line and line.partition(":")[0] == before.partition(":")[0]
    return not next_row and line not in passage.heading


def _leans_back(line: str) -> bool:
    return not _CONTINUING.isdisjoint(language.words(line)[:3])


def quote(passage: Passage, numbers: list[int]) -> Quote:
    runs = groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0])
    text = " … ".join(_text(passage, [number for _, number in run]) for _, run in runs)
    hit, passage.quoted = passage.hit, True
    if passage.in_viewer:
        hit.url += f"&lines={','.join(map(str, numbers))}"
    lines = [passage.lines[number] for number in numbers]
    text = shorten(text, _LONGEST_QUOTE, placeholder=" …", break_on_hyphens=False)
    return Quote(text=text, citation=hit.citation, title=hit.title, lines=lines, url=hit.url)


def _spans(passage: Passage) -> list[list[int]]:
    """The runs of lines that can stand alone: a list's item needs the sentence that opens the list, and the reverse."""
    lines, spans = passage.lines, []
    opener: int | None = None
    for number, line in enumerate(lines):
        is_item = bool(language.LIST_MARKER.fullmatch(line.partition(" ")[0]))
        if line.endswith(":") and number + 1 < len(lines):
            opener, end = number, number + 2
            while end < len(lines) and not lines[end - 1].endswith(".") and len(" ".join(lines[number:end])) < 400:
                end += 1
            spans.append(list(range(number, end)))
        elif is_item and opener is not None:
            spans.append([opener, number])
        elif line not in passage.heading or len(lines) == 1:
            short_before = number > 0 and len(lines[number - 1]) < 200 and lines[number - 1].endswith(".")
            spans.append([number - 1, number] if short_before and _leans_back(line) else [number])
            opener = None
    spans = [[number for number in span if number not in passage.barred] for span in spans or [list(range(len(lines)))]]
    return [span for span in spans if span]


def _text(passage: Passage, numbers: list[int]) -> str:
    lines = [passage.lines[number] for number in numbers]
    return " ".join(line if line is lines[-1] or line[-1] in ".,:;?!" else f"{line};" for line in lines)
