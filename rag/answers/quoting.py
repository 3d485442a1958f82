"""Choosing the few sentences to quote."""

import math
import re
from itertools import groupby, pairwise
from textwrap import shorten

from rag import language
from rag.answers.evidence import Scales, Stretch
from rag.answers.fitting import barred_lines
from rag.answers.lists import empty_fields, is_item_of, marker_of, says_nothing, whole_list
from rag.answers.passages import Passage
from rag.answers.question import Question
from rag.quotes import Quote

Chosen = dict[Passage, list[int]]  # the lines to quote from each

_PASSAGES_READ = 8
_MOST_PASSAGES = 3
_CHARACTERS = 615  # of all quotes together, with the titles between them, unless the first is a longer list
_CITATION_CHARACTERS = 15
_LONGEST_QUOTE = 900
_CONTINUING = frozenset(language.GRAMMAR["continuing"]["words"].split())
_EMPTY_FIELDS = re.compile(r"[^:]+(?::;[^:]+)+:")
_STRETCHES_COUNTED = 2  # toward the chance: many rows that are each half right do not add up to an answer
_LEAD_WORTH = 0.5  # in log-odds, for each unit of weight
_USUAL_LEAD = 2.4  # which neither lifts nor lowers the chance
_CLEAR_LEAD = 5.0  # a longer one says no more
_NEAR_TIE = 0.5  # of the margin, for a stretch of another document, or with none of the question's words


def ranked_stretches(passages: list[Passage], scales: Scales) -> list[Stretch]:
    """Those of the best weighed passages, the best first."""
    stretches = [Stretch(passage, span) for passage in passages[:_PASSAGES_READ] for span in _spans(passage)]
    return scales.weigh_stretches(stretches)


def convincing(ranked: list[Stretch], scales: Scales, among_documents: bool) -> tuple[Chosen, float]:
    """What to quote, and the chance that it answers. Its passages have the kind of value asked for.

    Where another document fits about as well, it is mostly the question's common words that fit. So a lead over the
    others counts, if there were any to search.
    """
    kind = scales.question.kind
    ranked = [
        one
        for one in ranked
        if not (kind and kind.required) or kind.is_in(f"{one.passage.lead_in}\n{one.passage.text}")
    ]
    if not ranked:
        return {}, 0
    chosen = within_room(_worth_quoting(ranked, scales), scales.question)
    lead = _lead(ranked) if among_documents else _USUAL_LEAD
    odds = _odds(chosen, ranked, scales) * math.exp(_LEAD_WORTH * (lead - _USUAL_LEAD))
    chance = odds / (1 + odds)
    return chosen if chance >= scales.sure else {}, chance


def _odds(chosen: Chosen, ranked: list[Stretch], scales: Scales) -> float:
    """What is quoted stands against there being no answer, and against the stretches that are left out."""
    said = {passage.lines[number] for passage, numbers in chosen.items() for number in numbers}
    quoted: list[float] = []
    rivals: list[float] = []
    for stretch in ranked:
        is_said = said.issuperset(stretch.passage.lines[number] for number in stretch.numbers)
        (quoted if is_said else rivals).append(math.exp(stretch.weight - scales.even))
    return sum(quoted[:_STRETCHES_COUNTED]) / (1 + sum(rivals))


def _lead(ranked: list[Stretch]) -> float:
    """How far the best stretch is ahead of every other document's. One that says the very same is no rival."""
    best = ranked[0]
    agreeing = {one.passage.hit.doc_id for one in ranked if one.text == best.text}
    others = (one for one in ranked if one.passage.hit.doc_id not in agreeing)
    return min([_CLEAR_LEAD, *(best.weight - one.weight for one in others)])


def _worth_quoting(ranked: list[Stretch], scales: Scales) -> list[Stretch]:
    """The best stretch, what completes it, and those that come close."""
    best, kind = ranked[0], scales.question.kind
    in_form = [
        one for one in ranked if kind and kind.is_in(one.text) and one.passage.hit.doc_id == best.passage.hit.doc_id
    ]
    ranked = [one for one in ranked if best.weight - one.weight < _margin(one, best, scales)]
    if _may_follow(best.passage, following := best.numbers[-1] + 1):
        # What follows the best sentence often completes it: "This option ...", "Worked the pipe free."
        line = best.passage.lines[following]
        if _leans_back(line) or not line.endswith(".") or re.match(r"[a-z]{1,3}\. ", line):
            ranked.insert(1, Stretch(best.passage, [following]))
        elif not (kind and kind.required):
            ranked.append(Stretch(best.passage, [following]))
    elif following == len(best.passage.lines):
        for going_on in _going_on(best.passage, scales.question):
            if _is_cut(best.text, going_on.text):
                ranked.insert(1, going_on)
            elif not (kind and kind.required) and going_on.passage.hit.page_no == best.passage.hit.page_no:
                ranked.append(going_on)
    # The sentence that best repeats a question often only leads up to the figure or the cause.
    return [best, *in_form[:1], *ranked[1:]]


def _going_on(passage: Passage, question: Question) -> list[Stretch]:
    """The next passage's first line, if it is of the same section."""
    for before, after in pairwise(passage.around()):
        if before is passage and after.heading == passage.heading:
            return [] if 0 in barred_lines(after, question) else [Stretch(after, [0])]
    return []


def _is_cut(text: str, following: str) -> bool:
    """As a page's end cuts a sentence."""
    return text[-1].isalpha() and following[0].islower() and not marker_of(following)


def _margin(stretch: Stretch, best: Stretch, scales: Scales) -> float:
    is_akin = stretch.passage.hit.doc_id == best.passage.hit.doc_id and scales.touches(stretch.passage, stretch.text)
    return scales.margin * (1 if is_akin else _NEAR_TIE)


def within_room(ranked: list[Stretch], question: Question) -> Chosen:
    chosen: Chosen = {}
    said: set[str] = set()
    room = _CHARACTERS
    for stretch in ranked:
        # Where its whole list has no room, a lead-in with its first items still stands alone.
        alone = [{stretch.passage: stretch.numbers}] if len(stretch.numbers) > 1 else []
        for lines in (_with_its_list(stretch, question), *alone):
            new = {one: [at for at in numbers if at not in chosen.get(one, ())] for one, numbers in lines.items()}
            text = " ".join(one.joined(numbers) for one, numbers in new.items())
            titles = {one.title_and_edition for one in new} - {one.title_and_edition for one in chosen}
            citations = len(new.keys() - chosen.keys())
            cost = len(text) + sum(map(len, titles)) * bool(chosen) + _CITATION_CHARACTERS * citations
            if not chosen or (cost <= room and text not in said and len({*chosen, *new}) <= _MOST_PASSAGES):
                chosen |= {one: sorted([*chosen.get(one, ()), *numbers]) for one, numbers in new.items()}
                said.add(text)
                room -= cost
                break
    return chosen


def _with_its_list(stretch: Stretch, question: Question) -> Chosen:
    """A lead-in brings all its items, and so does an item where several things were asked for."""
    passage, numbers = stretch.passage, stretch.numbers
    opens = passage.lines[numbers[0]].endswith(":")
    if opens or question.wants_list:
        whole = whole_list(passage, numbers[0])
        is_one_item = not question.wants_list and len(numbers) > 1 and numbers[1] != numbers[0] + 1
        if whole and not (is_one_item and sum(len(one.joined(at)) for one, at in whole.items()) > _CHARACTERS):
            return whole | {passage: sorted({*whole.get(passage, ()), *numbers})}
    return (_lead_in(passage) if marker_of(stretch.text) else {}) | {passage: numbers}


def _lead_in(passage: Passage) -> Chosen:
    """The sentence that opened its list in an earlier passage."""
    around = passage.around() if passage.lead_in else []
    for earlier in reversed(around[: around.index(passage)] if around else []):
        if numbers := [at for at, line in enumerate(earlier.lines) if line.startswith(passage.lead_in)]:
            return {} if numbers[-1] in earlier.barred else {earlier: numbers[-1:]}
    return {}


def _may_follow(passage: Passage, number: int) -> bool:
    if number >= len(passage.lines) or number in passage.barred:
        return False
    before, line = passage.lines[number - 1 : number + 1]
    next_row = ":" in line and line.partition(":")[0] == before.partition(":")[0]
    return not (next_row or line in passage.heading or says_nothing(line) or number in empty_fields(passage.lines))


def _leans_back(line: str) -> bool:
    return not _CONTINUING.isdisjoint(language.words(line)[:3])


def quote(passage: Passage, numbers: list[int]) -> Quote:
    runs = groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0])
    text = " … ".join(passage.joined([number for _, number in run]) for _, run in runs)
    hit = passage.hit
    if passage.in_viewer:
        hit.url += f"&lines={','.join(map(str, numbers))}"
    return Quote(
        text=shorten(text, _LONGEST_QUOTE, placeholder=" …", break_on_hyphens=False),
        citation=hit.citation,
        title=hit.title,
        edition=passage.edition,
        lines=[passage.lines[number] for number in numbers],
        url=hit.url,
    )


def _spans(passage: Passage) -> list[list[int]]:
    """The runs of lines that can stand alone: a list's item needs the sentence that opens the list, and the reverse."""
    lines, spans, empty = passage.lines, [], empty_fields(passage.lines)
    opener: int | None = None
    for number, line in enumerate(lines):
        if (number in empty and ": " not in line) or says_nothing(line):
            continue
        if line.endswith(":") and number + 1 < len(lines) and number not in empty:
            opener, end = number, number + 2
            while end < len(lines) and not lines[end - 1].endswith(".") and len(" ".join(lines[number:end])) < 400:
                end += 1
            spans.append(list(range(number, end)))
        elif opener is not None and is_item_of(line, lines[opener]):
            spans.append([opener, number])
        elif line.removeprefix(f"{marker_of(line)} ") not in passage.heading or line.endswith(":") or len(lines) == 1:
            short_before = number > 0 and len(lines[number - 1]) < 200 and lines[number - 1].endswith(".")
            spans.append([number - 1, number] if short_before and _leans_back(line) else [number])
            opener = None
    spans = [[number for number in span if number not in passage.barred] for span in spans or [list(range(len(lines)))]]
    return [span for span in spans if span and not _EMPTY_FIELDS.fullmatch(lines[span[0]])]
