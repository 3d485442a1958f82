"""A wording with its slots and its plan, and how one is made from a corrected answer."""

import json
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby

from pydantic import BaseModel

from asking.chosen.answering import say
from asking.chosen.parameters import Json, Selection, ends_of, nodes_in, periods_in, selections_in
from asking.chosen.plans import Chosen, period_of, period_tags, with_baselines
from asking.tagging import Tagged, tag
from asking.tagging.dates import completed
from asking.tagging.entries import PART
from asking.tagging.tags import Tag
from asking.tokens import Token, tokenize, vocabulary
from core.caller import Caller
from core.formats import Lang
from core.refusals import Refusal
from domains.catalog import SUBJECTS, Entity, Kind, Subject, split_words
from domains.keys import name_key
from domains.phrases import say as say_of_records
from domains.query import Period
from domains.query.describe import period_text

MAX_TOKENS = 150
_OF_THE_MOMENT = ("current", "latest", "upcoming", "since_last")


class Binding(BaseModel):
    """The values of one field that a slot's words stand for."""

    subject: str
    field: str
    values: list[str]
    through: Entity | None = None  # what the words name, where the values are only linked to that


class Slot(BaseModel):
    typed: str
    bindings: list[Binding] = []
    period: Period | None = None
    ahead: bool = False  # a date with no year is the nearest, and not the latest past one

    def kind(self, lang: Lang) -> str:
        if not self.bindings:
            return say_of_records(lang, "period")
        first = self.bindings[0]
        if first.subject not in SUBJECTS or first.field not in SUBJECTS[first.subject].by_name:
            return first.field
        return first.through or SUBJECTS[first.subject].label(lang, first.field)


class Wording(BaseModel):
    pieces: list[str | Slot]  # the question: its own words as typed, and its slots
    chosen: Chosen

    @property
    def slots(self) -> list[Slot]:
        return [piece for piece in self.pieces if isinstance(piece, Slot)]

    @cached_property
    def terms(self) -> list[str | Slot]:
        """What a question must have, in this order, and no more."""
        terms: list[str | Slot] = []
        for piece in self.pieces:
            if isinstance(piece, str):
                terms += [token.text for token in tokenize(piece) if tells(token)]
                continue
            if piece.period and terms and terms[-1] in words_that_are("before_a_period"):
                terms.pop()
            terms.append(piece)
        return terms

    @property
    def fixed_periods(self) -> list[Period]:
        """Those of its plan that move neither with a slot nor with the day."""
        moving = [ends_of(each) for each in (*self.chosen.worded.values(), *(s.period for s in self.slots)) if each]
        moved = with_baselines(dict(zip(moving, moving, strict=True)))
        return [Period.model_validate(node) for node, _ in periods_in(self.chosen.routes) if ends_of(node) not in moved]

    def pattern(self, lang: Lang) -> str:
        return "".join(piece if isinstance(piece, str) else f"{{{piece.kind(lang)}}}" for piece in self.pieces)

    @property
    def key(self) -> str:
        """The same for wordings that match the same questions."""
        return json.dumps([term if isinstance(term, str) else [term.kind("en")] for term in self.terms])


def words_that_are(kind: str) -> list[str]:
    return split_words(vocabulary("verified")[kind])


def tells(token: Token) -> bool:
    return token.text not in (*vocabulary("verified")["marks"], *words_that_are("anywhere"))


def name_tags(tagged: Tagged) -> list[Tag]:
    """Those that surely name a thing. A status or a cause is part of what is asked, and no slot."""

    def is_a_name(each: Tag) -> bool:
        field, match = SUBJECTS[each.sense.subject].by_name[each.sense.field], each.sense.value
        is_one = len(match.values) == 1 or (match.values and match.means_all)
        names_a_thing = field.kind in (Kind.NAME, Kind.ID) or field.entity
        return bool(names_a_thing and is_one and not match.is_also_a_word and match.closeness >= PART)

    return [each for each in tagged.tags if each.sense.kind == "value" and is_a_name(each)]


def is_ahead(period: Json, subject: Subject | None) -> bool:
    return bool(subject and subject.words["fields"].get(period.get("field") or subject.time, {}).get("ahead"))


def wording_for(question: str, chosen: Chosen, caller: Caller) -> Wording:
    """Raises a Refusal where the plan could not follow the question's names and periods to others."""
    tagged = tag(question, caller, caller.lang)
    if len(tagged.tokens) > MAX_TOKENS:
        raise Refusal(say(caller.lang, "too_long", n=MAX_TOKENS))
    if any(each.start == 0 and each.sense.kind == "follow" for each in tagged.tags):
        raise Refusal(say(caller.lang, "follows_on"))
    slots = _name_slots(tagged, chosen)
    slots |= _period_slots(tagged, chosen, taken={i for span in slots for i in span})
    _refuse_other_names(tagged, chosen, slots)
    slotted = {ends_of(slot.period) for slot in slots.values() if slot.period}
    worded = {words: period for words, period in chosen.worded.items() if ends_of(period) not in slotted}
    wording = Wording(pieces=list(_pieces(tagged, slots)), chosen=chosen.with_routes(chosen.routes, worded))
    _refuse_moving_dates(tagged, wording)
    if slotted and wording.fixed_periods:  # "against last year" must not stay put while its period moves
        raise Refusal(say(caller.lang, "fixed_period", period=period_text(wording.fixed_periods[0], caller.lang)))
    if not any(isinstance(term, str) and term[0].isalpha() for term in wording.terms):
        raise Refusal(say(caller.lang, "no_words"))
    return wording


def _name_slots(tagged: Tagged, chosen: Chosen) -> dict[range, Slot]:
    """The longest first. Words that only say what kind of thing it is, as in "well A12", go with the name."""
    selections, slots = list(selections_in(chosen.routes)), dict[range, Slot]()
    held = [each for each in name_tags(tagged) if any(_holds(selection, each) for selection in selections)]
    held.sort(key=lambda each: (each.start - each.end, each.start))
    for span, tags in groupby(held, lambda each: range(each.start, each.end)):
        if not any(set(span) & set(other) for other in slots):
            bindings = {(each.sense.subject, each.sense.field): binding_of(each) for each in tags}
            slots[span] = Slot(typed=tagged.typed(span.start, span.stop), bindings=list(bindings.values()))
    return slots


def binding_of(each: Tag) -> Binding:
    match = each.sense.value
    return Binding(subject=each.sense.subject, field=each.sense.field, values=match.values, through=match.through)


def _holds(selection: Selection, each: Tag) -> bool:
    is_its_field = (selection.subject.name, selection.field.name) == (each.sense.subject, each.sense.field)
    return is_its_field and set(each.sense.value.values) <= set(selection.values)


def _period_slots(tagged: Tagged, chosen: Chosen, taken: set[int]) -> dict[range, Slot]:
    held = [(ends_of(node), is_ahead(node, subject)) for node, subject in periods_in(chosen.routes)]
    slots: dict[range, Slot] = {}
    named = [each for each in period_tags(tagged) if taken.isdisjoint(range(each.start, each.end))]
    for each, when in zip(named, completed([each.sense.value for each in named], []), strict=True):
        typed = tagged.typed(each.start, each.end)
        for ends, ahead in held:
            period = period_of(when, tagged.today, ahead)
            is_free = all(ends_of(slot.period) != ends for slot in slots.values() if slot.period)
            if period and is_free and (ends_of(period) == ends or chosen.wording_of(ends) == typed):
                slots[range(each.start, each.end)] = Slot(
                    typed=typed, period=Period(start=ends[0], end=ends[1]), ahead=ahead
                )
                break
        else:
            raise Refusal(say(tagged.lang, "other_period", words=typed))
    return slots


def _refuse_other_names(tagged: Tagged, chosen: Chosen, slots: dict[range, Slot]) -> None:
    """The plan selects other wells than the one named, or holds the name where a slot could not replace it."""
    taken = {i for span in slots for i in span}
    selected = {(each.subject.name, each.field.name) for each in selections_in(chosen.routes)}
    for each in name_tags(tagged):
        is_left_out = taken.isdisjoint(range(each.start, each.end)) and each.sense.value.closeness > PART
        if is_left_out and (each.sense.subject, each.sense.field) in selected:
            raise Refusal(say(tagged.lang, "other_name", words=tagged.typed(each.start, each.end)))
    bound = [(b.subject, b.field, value) for slot in slots.values() for b in slot.bindings for value in b.values]
    texts = [
        name_key(value)
        for node, subject in nodes_in(chosen.routes)
        for value in node.get("values", ())
        if isinstance(value, str) and ("contains" in node.get("op", "") or not _is_bound(node, subject, value, bound))
    ]
    for slot in (slot for slot in slots.values() if slot.bindings):
        own = [(b.subject, b.field, value) for b in slot.bindings for value in b.values]
        keys = {name_key(slot.typed), *(name_key(value) for *_field, value in own)}
        if any(bound.count(each) > 1 for each in own) or any(k in t or t in k for k in keys for t in texts if t[2:]):
            raise Refusal(say(tagged.lang, "other_name", words=slot.typed))


def _is_bound(node: Json, subject: Subject | None, value: str, bound: list[tuple[str, str, str]]) -> bool:
    return bool(subject and (subject.name, node.get("field"), value) in bound)


def _refuse_moving_dates(tagged: Tagged, wording: Wording) -> None:
    """ "Now" and "since the last LTI" were turned into dates, which are right only today."""
    is_of_the_moment = any(each.sense.kind in _OF_THE_MOMENT for each in tagged.tags)
    is_from_an_event = any(node.get("of_event") for node, _subject in periods_in(wording.chosen.routes))
    if is_from_an_event or (is_of_the_moment and wording.fixed_periods):
        raise Refusal(say(tagged.lang, "moving_period"))


def _pieces(tagged: Tagged, slots: dict[range, Slot]) -> Iterator[str | Slot]:
    done = 0
    for span in sorted(slots, key=lambda span: span.start):
        yield from (tagged.text[done : tagged.tokens[span.start].start], slots[span])
        done = tagged.tokens[span.stop - 1].end
    yield tagged.text[done:]
