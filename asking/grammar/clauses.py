"""Choosing the subject that reads a clause best, and cutting a question into the clauses that read best."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from asking import site
from asking.grammar.binding import assemble
from asking.grammar.halves import asks_twice
from asking.grammar.merits import merit, most_merit
from asking.grammar.reading import RANK_CUES, Reading
from asking.tagging import Tagged
from asking.tagging.entries import EXACT
from asking.tokens import grammar
from core.caller import Caller
from domains.catalog import SUBJECTS, Entity, Purpose, Subject, register_of

ENOUGH_EVIDENCE = 1.3  # more than one weak word for the subject
_MAX_CUTS = 10
_MAX_DEPTH = 2  # so four clauses at most
_CLAUSE_COST, _DOCUMENTS_COST, _TWO_SOURCES_COST = 1.5, 1.0, 3.0
_ASKED_TWICE_GAIN = 1.0
# Between subjects whose merits are this close, what the site holds and what was just asked about decide.
_CLOSE = 1.6
_HAS_THE_DATA, _SAME_AS_BEFORE = 1.5, 1.0
# These only break ties.
_IS_OUTPUT, _IS_ACTIVITY, _IS_THE_WELLS, _NAMES_ITS_OWN_DATE = 0.05, 0.04, 0.035, 0.02


@dataclass
class Clause:
    places: list[int]
    reading: Reading
    for_documents: bool = False
    picks_wells: bool = False  # for the clause before it: "oil of | the well with the most NPT"

    @property
    def text(self) -> str:
        return self.reading.tagged.typed(self.places[0], self.places[-1] + 1)

    @property
    def cost(self) -> float:
        if self.for_documents:
            return _DOCUMENTS_COST
        frame = self.reading.frame
        sets_two_sources_side_by_side = frame.about.trusted and frame.has("compare") and frame.has("borrowed")
        return self.reading.evidence - self.reading.score + _TWO_SOURCES_COST * bool(sets_two_sources_side_by_side)


class _Cut(NamedTuple):
    picks_wells: bool
    end: int  # of the first clause, as a position among the places
    start: int  # of the second


class ClauseReader:
    def __init__(self, tagged: Tagged, caller: Caller) -> None:
        self.tagged, self.caller = tagged, caller
        self._best: dict[tuple[tuple[int, ...], str], Reading] = {}

    def best_reading(self, places: list[int], favoured: str = "") -> Reading:
        """`favoured` is the subject of the clause before, which wins a tie."""
        key = (tuple(places), favoured)
        if key not in self._best:
            close = self._close_to_the_best(places, favoured)
            self._best[key] = max(close, key=lambda r: close[r] + self._advantage(r, favoured) if len(close) > 1 else 0)
        return self._best[key]

    def _close_to_the_best(self, places: list[int], favoured: str) -> dict[Reading, float]:
        """Each with its merit. A name hints at a dozen subjects, and those that cannot come close are not read."""
        tags = [tag for tag in self.tagged.tags if tag.start in places]
        hinted = {favoured, *(tag.sense.subject for tag in tags if tag.sense.weight)}
        has_a_unit = any(tag.sense.kind == "unit" for tag in tags)
        subjects = [s for s in SUBJECTS.values() if s.name in hinted or (has_a_unit and s.purpose == Purpose.OUTPUT)]
        most = {subject: most_merit(tags, subject) for subject in subjects or [register_of(Entity.WELL)]}
        read, top = dict[Subject, tuple[Reading, float]](), -math.inf
        for subject in sorted(most, key=most.__getitem__, reverse=True):
            if most[subject] >= top - _CLOSE:
                reading = assemble(self.tagged, places, subject, self.caller)
                read[subject] = reading, merit(reading)
                top = max(top, read[subject][1])
        return dict(read[subject] for subject in most if subject in read and read[subject][1] > top - _CLOSE)

    def _advantage(self, reading: Reading, favoured: str) -> float:
        subject, frame = reading.subject, reading.frame
        needed = (*frame.measures, *(reading.entry(f.field).get("implies", f.field) for f in frame.filters))
        holds = (
            (_HAS_THE_DATA, site.has_rows(self.caller.user, subject) and all(map(reading.is_recorded, needed))),
            (_SAME_AS_BEFORE, subject.name == favoured),
            (_IS_OUTPUT, subject.purpose == Purpose.OUTPUT),
            (_IS_ACTIVITY, bool(subject.exceptions)),
            (_IS_THE_WELLS, subject.lists == Entity.WELL),
            # "What is due" is about work orders, whose own date that is.
            (_NAMES_ITS_OWN_DATE, any(s.field == subject.time for span in reading.spans for s in span.senses)),
        )
        return sum(weight for weight, is_so in holds if is_so)

    def clauses(self, places: list[int], favoured: str = "", depth: int = 0) -> list[Clause]:
        whole = Clause(places, self.best_reading(places, favoured))
        whole.for_documents = depth > 0 and _is_for_documents(whole.reading)
        if depth > _MAX_DEPTH or (whole.for_documents and not whole.reading.evidence):
            return [whole]
        options = [(whole.cost, [whole])]
        for cut in self._cuts(places)[:_MAX_CUTS]:
            if parts := self._cut_at(whole, cut, favoured, depth):
                cutting = _CLAUSE_COST * len(parts[1:]) if whole.cost else -_ASKED_TWICE_GAIN
                options.append((sum(clause.cost for clause in parts) + cutting, parts))
        return min(options, key=lambda option: option[0])[1]

    def _cut_at(self, whole: Clause, cut: _Cut, favoured: str, depth: int) -> list[Clause]:
        """The clauses that this cut leaves, if each of them stands."""
        left, right = whole.places[: cut.end], whole.places[cut.start :]
        if (
            not left
            or not right
            or not (whole.cost or (not cut.picks_wells and asks_twice(whole.reading, left, right)))
        ):
            return []
        first = Clause(left, self.best_reading(left, favoured))
        first.for_documents = _is_for_documents(first.reading)
        if not first.for_documents and (first.cost or not _stands(first.reading, favoured)):
            return []
        second, *rest = self.clauses(right, first.reading.subject.name, depth + 1)
        frame, second.picks_wells = second.reading.frame, cut.picks_wells
        picks_one = frame.ranks and frame.asks_for(Entity.WELL) and first.reading.subject.field_for(Entity.WELL)
        if second.for_documents:
            stands = not (first.for_documents or cut.picks_wells)
        else:
            stands = _stands(second.reading, "" if first.for_documents else first.reading.subject.name)
        return [first, second, *rest] if stands and (picks_one or not cut.picks_wells) else []

    def _cuts(self, places: list[int]) -> list[_Cut]:
        """Where a second clause may start, the likelier first."""
        index, tags = {place: n for n, place in enumerate(places)}, self.tagged.tags
        cuts = {_Cut(False, n, n + 1) for n, place in enumerate(places) if self.tagged.tokens[place].text in "?.;,"}
        for tag in (tag for tag in tags if index.get(tag.start)):
            sense, at = tag.sense, index[tag.start]
            names_a_well = sense.kind == "field" and SUBJECTS[sense.subject].entity_of(sense.field) == Entity.WELL
            if sense.kind in ("and", "compare", "together"):
                cuts.add(_Cut(False, at, at + tag.end - tag.start))
            elif sense.kind in RANK_CUES or names_a_well:
                cuts.add(_Cut(True, at, at))
        uncut = [
            t
            for t in tags
            if t.sense.kind == "period" or (t.sense.kind == "value" and t.sense.value.closeness == EXACT)
        ]
        cuts = {cut for cut in cuts if not any(tag.start < places[cut.end] < tag.end for tag in uncut)}
        if len(cuts) > _MAX_CUTS:  # the commas of a list of names must not use up the cuts that are tried
            starts, ends = {tag.start for tag in uncut}, {tag.end for tag in uncut}
            cuts = {c for c in cuts if not (places[c.end] in ends and places[c.end] + c.start - c.end in starts)}
        return sorted(cuts, key=lambda cut: (cut.picks_wells, cut.end, -cut.start))


def _stands(reading: Reading, favoured: str) -> bool:
    """Whether a clause asks something by itself, or of the subject before it."""
    frame = reading.frame
    if reading.spans and reading.spans[0].get("of") and not (frame.which or frame.has("count", "amount", "list")):
        return False  # "Of the wells we drilled, ..." narrows what follows
    asks = frame.filled & {"measures", "shown", "which", "ranks", "pick", "aggs"} or frame.has(
        "count", "amount", "list"
    )
    if (asks and reading.subject.name == favoured) or (frame.has("that", "possessed") and (frame.shown or frame.which)):
        return True
    names_rows = frame.has("noun", "trir", "ltif") or any(f.values == [True] for f in frame.filters)
    return reading.evidence >= ENOUGH_EVIDENCE and bool(asks or names_rows or frame.named(Entity.TAG))


def _ends_in_a_question_mark(reading: Reading) -> bool:
    end = reading.spans[-1].end if reading.spans else 0
    return any(token.text == "?" for token in reading.tagged.tokens[end - 1 : end + 1])


def _is_for_documents(reading: Reading) -> bool:
    cues = [span for span in reading.leftovers if span.get("document")]
    asks = reading.any("which", "when", "amount", "count", "often", "why") or _ends_in_a_question_mark(reading)
    is_a_demand = not asks and all(span.text in grammar("demands") for span in cues)  # "they must be under warranty"
    return (bool(cues) and not is_a_demand) or any(
        t.sense.kind == "title" and reading.spans[0].start <= t.start < reading.spans[-1].end
        for t in reading.tagged.tags
    )
