"""Answering a question that has a verified wording: all of its words, in their order, and no others."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from asking import site
from asking.chosen.answering import is_valid, say, understanding_of
from asking.chosen.parameters import Ends, ends_of, periods_in, selections_in, subjects_in, with_periods_moved
from asking.chosen.plans import period_of, period_tags, with_baselines
from asking.replies import Parsed
from asking.tagging import Tagged
from asking.tagging.dates import completed
from asking.tagging.linked import note_on
from asking.tagging.tags import Tag
from asking.tokens import tokenize
from asking.verified.wordings import MAX_TOKENS, Slot, Wording, name_tags, tells, words_that_are
from core.caller import Caller
from core.models import User
from domains.catalog import Kind
from domains.limits import known_values
from mcp_router.plans import Route

Source = Callable[[], Iterable[Wording]]
_sources: list[Source] = []


class Filling(NamedTuple):
    """The words of a question that fill a slot: a tag for each of its bindings, or its period's."""

    slot: Slot
    tags: list[Tag]


def register(source: Source) -> None:
    """The app that keeps the approved wordings gives them to asking."""
    _sources.append(source)


def approved() -> list[Wording]:
    return [wording for source in _sources for wording in source()]


def is_open_to(user: User, wording: Wording) -> bool:
    routes = wording.chosen.routes
    return all(map(is_valid, routes)) and all(site.may_read(user, subject) for subject in subjects_in(routes))


def verified(tagged: Tagged, caller: Caller, needs_a_slot: bool = False) -> Parsed | None:
    """The wording with the most words of its own answers. Of two as long that disagree, neither does."""
    wordings = [wording for wording in approved() if wording.slots or not needs_a_slot]
    if not wordings or len(tagged.tokens) > MAX_TOKENS:
        return None
    question = Question(tagged)
    matched = [
        (len(wording.terms) - len(wording.slots), routes, fillings)
        for wording in wordings
        for fillings in question.fillings(wording.terms)
        if is_open_to(caller.user, wording) and (routes := _filled(wording, fillings, tagged, caller))
    ]
    best = [each for each in matched if each[0] == max(length for length, *_rest in matched)]
    if not best or any(routes != best[0][1] for _length, routes, _fillings in best):
        return None
    _length, routes, fillings = best[0]
    parsed = understanding_of(routes, tagged.lang, caller)
    parsed.notes = [*_notes(fillings, tagged), say(tagged.lang, "verified")]
    parsed.tagged, parsed.is_verified = tagged, True
    return parsed


class Question:
    def __init__(self, tagged: Tagged) -> None:
        self.tagged, self.names, self.periods = tagged, name_tags(tagged), period_tags(tagged)
        self.tokens = tokenize(tagged.text)  # as typed: mended spelling could make another word the verified one

    def fillings(self, terms: list[str | Slot], at: int = 0) -> Iterator[list[Filling]]:
        """Each way in which the tokens from `at` on are these terms."""
        if at == len(self.tokens):
            yield from [] if terms else [[]]
            return
        term, token = terms[0] if terms else None, self.tokens[at]
        if isinstance(term, Slot):
            for filling in (each for each in self.fitting(term) if each.tags[0].start == at):
                yield from ([filling, *rest] for rest in self.fillings(terms[1:], filling.tags[0].end))
        elif term == token.text:
            yield from self.fillings(terms[1:], at + 1)
        leads_a_period = isinstance(term, Slot) and term.period and token.text in words_that_are("before_a_period")
        if leads_a_period or not tells(token):
            yield from self.fillings(terms, at + 1)

    def fitting(self, slot: Slot) -> Iterator[Filling]:
        """A well's slot takes only a well, and a period's only a period."""
        if slot.period:
            yield from (Filling(slot, [each]) for each in self.periods)
        for span in dict.fromkeys((each.start, each.end) for each in self.names) if slot.bindings else ():
            there = [each for each in self.names if (each.start, each.end) == span]
            kinds = {(each.sense.subject, each.sense.field, each.sense.value.through): each for each in there}
            tags = [kinds.get((binding.subject, binding.field, binding.through)) for binding in slot.bindings]
            if all(tags):
                yield Filling(slot, list(filter(None, tags)))


def _filled(wording: Wording, fillings: list[Filling], tagged: Tagged, caller: Caller) -> list[Route] | None:
    moves = _moves(wording, fillings, tagged, caller)
    if moves is None:
        return None
    routes = with_periods_moved(wording.chosen.routes, moves)
    names = {
        (binding.subject, binding.field, old): list(each.sense.value.values)
        for slot, tags in fillings
        for binding, each in zip(slot.bindings, tags, strict=False)
        for old in binding.values
    }
    for each in list(selections_in(routes)):
        filled = (names.get((each.subject.name, each.field.name, old), [old]) for old in each.values)
        values = list(dict.fromkeys(value for values in filled for value in values))
        is_alone = len(values) == 1 and not isinstance(each.holder[each.key], list)
        each.holder[each.key] = values[0] if is_alone else values
    return routes if all(map(is_valid, routes)) and _names_only_known(routes, caller.user) else None


def _names_only_known(routes: list[Route], user: User) -> bool:
    """A wording may mean names that its words do not say, which another user chose."""
    for each in selections_in(routes):
        is_listed = each.field.kind in (Kind.NAME, Kind.CATEGORY, Kind.ID) and not each.field.compute
        known = known_values(user, each.subject, each.field.name) if is_listed else None
        if known is not None and not known.issuperset(each.values):
            return False
    return True


def _moves(wording: Wording, fillings: list[Filling], tagged: Tagged, caller: Caller) -> dict[Ends, Ends] | None:
    """Where each period of the plan goes. None if one that the question's own period should move cannot follow it."""
    chosen, slotted = wording.chosen, {}
    dated = [(slot, tags[0].sense.value) for slot, tags in fillings if slot.period]
    for (slot, _typed), when in zip(dated, completed([when for _slot, when in dated], []), strict=True):
        if not (slot.period and (period := period_of(when, tagged.today, slot.ahead))):
            return None
        slotted[ends_of(slot.period)] = ends_of(period)
    now = chosen.on(caller, tagged.today).worded
    worded = {ends_of(period): ends_of(now.get(words, period)) for words, period in chosen.worded.items()}
    moves = with_baselines(worded) | with_baselines(slotted) | worded | slotted
    stays = any(ends_of(node) not in moves for node, _subject in periods_in(chosen.routes))
    return None if stays and any(old != new for old, new in slotted.items()) else moves


def _notes(fillings: list[Filling], tagged: Tagged) -> list[str]:
    """Where a name stands for what is linked to it, the answer says so."""
    linked = [each for slot, tags in fillings if slot.bindings for each in tags if each.sense.value.taken_as]
    notes = (note_on(each.sense.value, tagged.typed(each.start, each.end), tagged.lang) for each in linked)
    return list(dict.fromkeys(notes))
