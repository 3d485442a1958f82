"""A plan chosen by hand. It keeps the words for its periods, so that "last month" moves on as a typed one does."""

from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from typing import Self

from pydantic import BaseModel

from asking.chosen.parameters import Ends, ends_of, periods_in, with_periods_moved
from asking.tagging import Tagged, tag
from asking.tagging.dates import When, resolve
from asking.tagging.tags import Tag
from asking.tokens import vocabulary
from core.caller import Caller
from core.formats import Lang
from domains.analyses.common import period_before
from domains.catalog import split_words
from domains.query import Period
from mcp_router.plans import Route

_SAME_MOMENT = timedelta(minutes=2)  # "the last 24 hours", as it was read and as it is read again
_MOST_STEPS_BACK = 24


class Chosen(BaseModel):
    routes: list[Route]
    worded: dict[str, Period] = {}  # what each wording stands for in the routes

    @classmethod
    def asked_with(cls, routes: list[Route], questions: Iterable[str], caller: Caller) -> Self:
        """`questions` led to these routes, at the caller's time."""
        held, worded = {ends_of(node) for node, _subject in periods_in(routes)}, {}
        for words in _wordings(questions, caller) if held else ():
            if (period := period_named(words, caller)) and (ends := _among(period, held)):
                worded[words] = Period(start=ends[0], end=ends[1])
                held.remove(ends)
        return cls(routes=routes, worded=worded)

    def wording_of(self, ends: Ends) -> str:
        return next((words for words, period in self.worded.items() if ends_of(period) == ends), "")

    def with_routes(self, routes: list[Route], worded: Mapping[str, Period] | None = None) -> Self:
        held = {ends_of(node) for node, _subject in periods_in(routes)}
        known = self.worded if worded is None else worded
        return type(self)(routes=routes, worded={w: period for w, period in known.items() if ends_of(period) in held})

    def on(self, caller: Caller, day: date | None = None) -> Self:
        """With its worded periods counted afresh."""
        now = {words: period_named(words, caller, day) or period for words, period in self.worded.items()}
        moves = {ends_of(self.worded[words]): ends_of(period) for words, period in now.items()}
        return self.with_routes(with_periods_moved(self.routes, with_baselines(moves)), now)

    def as_dated(self, caller: Caller) -> Self:
        """With the same dates, and without the words that no longer mean them."""
        return self.with_routes(self.routes, {w: p for w, p in self.worded.items() if period_named(w, caller) == p})


def usual_periods(lang: Lang) -> list[str]:
    return split_words(vocabulary("chosen")["periods"][lang])


def with_baselines(moves: Mapping[Ends, Ends]) -> dict[Ends, Ends]:
    """A change is measured from the period before, which moves with its period."""

    def before(ends: Ends) -> Ends:
        return ends_of(period_before(Period(start=ends[0], end=ends[1])))

    return {before(old): before(new) for old, new in moves.items() if all((*old, *new))} | dict(moves)


def period_tags(tagged: Tagged) -> list[Tag]:
    """Of "since May" and the "May" in it, only the longer."""
    found = [each for each in tagged.tags if each.sense.kind == "period"]
    return [a for a in found if not any(b.start <= a.start and a.end <= b.end and b != a for b in found)]


def period_of(when: When, today: date, ahead: bool = False) -> Period | None:
    """None for a date that does not exist, and for "the month before", which needs another beside it."""
    try:
        return None if when.previous else resolve(when, today, ahead)
    except (ValueError, OverflowError):
        return None


def period_named(words: str, caller: Caller, day: date | None = None) -> Period | None:
    tagged = tag(words, caller, day=day)
    return next((period_of(each.sense.value, tagged.today) for each in period_tags(tagged)), None)


def _among(period: Period, held: Iterable[Ends]) -> Ends | None:
    def is_near(ends: Ends) -> bool:
        pairs = zip(ends, ends_of(period), strict=True)
        return all(abs(a - b) < _SAME_MOMENT if a and b and not period.is_whole_days else a == b for a, b in pairs)

    return next(filter(is_near, held), None)


def _wordings(questions: Iterable[str], caller: Caller) -> list[str]:
    """The words that name periods, the latest first. After "last month", "the month before" is two months ago."""
    tagged = [tag(question, caller) for question in questions]
    named = [(each.typed(t.start, t.end), t.sense.value) for each in reversed(tagged) for t in period_tags(each)]
    if tagged and not named:  # so the period is a default or a verified question's, which goes with the day
        return usual_periods(caller.lang)
    wordings = [words for words, when in named if not when.previous]
    are_relative = [bool(when.left and when.left.fixed) for _words, when in named if not when.previous]
    for unit in {when.previous for _words, when in named} & {"day", "week", "month", "quarter", "year"}:
        if all(are_relative):
            wordings += [f"{n} {unit}s ago" for n in range(1, _MOST_STEPS_BACK)]
    return wordings
