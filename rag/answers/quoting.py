"""Choosing the few sentences to quote."""

from itertools import groupby
from textwrap import shorten

from rag.answers.evidence import Passage, Scales
from rag.language import LIST_MARKER
from rag.quotes import Quote

_PASSAGES_READ = 5
_MOST_PASSAGES = 3
_OWN_SHARE = 0.6  # of a sentence's score; the rest is its passage's
_CHARACTERS = 600  # of all quotes together
_CITATION_CHARACTERS = 50
_LONGEST_QUOTE = 900
_MARGIN = 4.5  # how far a sentence may fall behind the best one


def quotes_from(passages: list[Passage], scales: Scales) -> list[Quote]:
    """Quote from weighed passages, the best first."""
    passages = [passage for passage in passages[:_PASSAGES_READ] if passage.score > passages[0].score - 1.3 * _MARGIN]
    spans = [(passage, span) for passage in passages for span in _spans(passage)]
    own = scales.weigh_parts([(passage, _text(passage, span)) for passage, span in spans])
    scores = [_OWN_SHARE * score + (1 - _OWN_SHARE) * span[0].score for score, span in zip(own, spans, strict=True)]
    ranked = [
        spans[at] for at in sorted(range(len(spans)), key=lambda at: -scores[at]) if scores[at] > max(scores) - _MARGIN
    ]
    # What follows the best sentence often completes it: "This option ...", "Worked pipe free."
    ranked += [(passage, [span[-1] + 1]) for passage, span in ranked[:1] if span[-1] + 1 < len(passage.lines)]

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


def quote(passage: Passage, numbers: list[int]) -> Quote:
    runs = groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0])
    text = " … ".join(_text(passage, [number for _, number in run]) for _, run in runs)
    hit, passage.quoted = passage.hit, True
    url = f"{hit.url}&lines={','.join(map(str, numbers))}" if passage.in_viewer else hit.url
    return Quote(text=shorten(text, _LONGEST_QUOTE, placeholder=" …"), citation=hit.citation, title=hit.title, url=url)


def _spans(passage: Passage) -> list[list[int]]:
    """The runs of lines that can stand alone: a list's item needs the sentence that opens the list, and the reverse."""
    lines, spans = passage.lines, []
    opener: int | None = None
    for number, line in enumerate(lines):
        is_item = bool(LIST_MARKER.fullmatch(line.partition(" ")[0]))
        if line.endswith(":") and number + 1 < len(lines):
            opener, end = number, number + 2
            while end < len(lines) and not lines[end - 1].endswith(".") and len(" ".join(lines[number:end])) < 400:
                end += 1
            spans.append(list(range(number, end)))
        elif is_item and opener is not None:
            spans.append([opener, number])
        elif line not in passage.heading or len(lines) == 1:
            spans.append([number])
            opener = None
    return spans or [list(range(len(lines)))]


def _text(passage: Passage, numbers: list[int]) -> str:
    lines = [passage.lines[number] for number in numbers]
    return " ".join(line if line is lines[-1] or line[-1] in ".,:;?!" else f"{line};" for line in lines)
