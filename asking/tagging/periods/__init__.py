"""A small grammar of periods, for both languages."""

import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta

from asking.tagging.dates import DAY, MONTHS_IN, Clock, Point, When
from asking.tagging.periods.clocks import clocks
from asking.tagging.periods.points import Points
from asking.tagging.periods.spans import open_ended, ranges, rolling
from asking.tagging.periods.symbols import Symbols
from asking.tagging.tags import Sense, Tag
from asking.tokens import Token, grammar


def period_tags(tokens: list[Token], now: datetime, today: date, day_first: bool) -> list[Tag]:
    symbols = Symbols(tokens)
    points, token_at = Points(symbols, now, today, day_first), symbols.token_at
    found, taken = [], 0
    for at in list(token_at)[:-1]:
        readings = [*_mentions(points, now, at), *clocks(symbols, today, at)] if at >= taken else []
        if (zone := symbols.match(r"Z(\d)", at)) and not _opens_a_code(tokens, token_at[at]):
            found.append(Tag(token_at[at], token_at[zone.end()], Sense("zone", int(zone[1]))))
        if readings := [reading for reading in readings if reading[0] in token_at]:
            end, sense = max(readings, key=lambda reading: reading[0])
            found.append(Tag(token_at[at], token_at[end], sense))
            # In "run me through yesterday" the date stands alone, so it is tagged alone too.
            taken = at if sense.kind == "period" and sense.value.mode else end
    return found


def _opens_a_code(tokens: list[Token], i: int) -> bool:
    return any(token.glued and token.is_number for token in tokens[i + 1 : i + 2])


def _mentions(points: Points, now: datetime, at: int) -> Iterator[tuple[int, Sense]]:
    if found := points.match(r"the next day", at):  # after the day last spoken of, or else tomorrow
        yield found.end(), Sense("period", When(previous="day", forwards=True))
    counted = rolling(points.symbols, now, points.today, at)
    for end, when in (*counted, *ranges(points, at), *open_ended(points, at), *_shifted(points, at)):
        yield end, Sense("period", when)
    for end, point in points.at(at):
        if not _is_doubtful(points.symbols, at, end):
            yield end, Sense("period", When(point))
    previous = (
        r"(?:the )?previous (?P<unit>\w+)|(?:the |a |1 )?(?P<after>\w+) "
        + r"(?:previous|earlier|before(?: that)?(?! (?:the |date )?(?:\d|M\d|D)))"
    )
    if (found := points.match(previous, at)) and (unit := found["unit"] or found["after"]) in (
        *MONTHS_IN,
        "day",
        "week",
        "period",
        "periode",
    ):
        yield found.end(), Sense("period", When(previous=unit.removesuffix("e")))
    following = r"(?:the |a |1 )?(?:following <U>|(day|week|month|quarter|year) (?:following|after(?: that)?(?! M?\d)))"
    if found := points.match(following, at):
        yield found.end(), Sense("period", When(previous=found[1] or found[2], forwards=True))
    if found := points.match(r"last night|overnight|semalam|tadi P18-24", at):
        night = Clock(timedelta(hours=18), timedelta(hours=30), is_vague=True)
        yield found.end(), Sense("period", When(Point(fixed=(points.morning - DAY,) * 2, clock=night)))


def _shifted(points: Points, at: int) -> Iterator[tuple[int, When]]:
    """ "The same day last week" and "a year ago" move the period beside them."""
    same = r"(?:(?:the )?same (?:period|month|week|day|quarter|time)|this time|\w+ yang sama)"
    unit = r"(week|month|quarter|year)"
    back = rf"(?:(?:the )?(?:last|previous) {unit}|(?:a |1 |the )?{unit} (?:ago|D-1|earlier|previous|before))"
    if found := points.match(rf"{same} (?:of |on )?{back}|{back} (?:, |of |on )?{same}", at):
        is_whole = bool(re.search(r"same (?:month|week|quarter)|(?:month|week|quarter) yang sama", found[0]))
        yield found.end(), When(previous=next(filter(None, found.groups())), so_far=not is_whole)
    if found := points.match(r"(?:a|1) (week|year) ago", at):
        yield found.end(), When(previous=found[1])


def _is_doubtful(symbols: Symbols, at: int, end: int) -> bool:
    """ "May I ask" names no month."""
    token = symbols.tokens[symbols.token_at[at]]
    alone = symbols.token_at.get(end) == symbols.token_at[at] + 1
    following = symbols.text[end:].split(" ", 1)[0]
    if re.fullmatch(r"the M\d+ ", symbols.text[at:end]):
        return True  # the month follows by itself, unless it is a vendor's name
    before = symbols.tokens[: symbols.token_at[at]][-1:]
    is_a_noun = following != "i" and any(each.text in grammar("before_the_month_may") for each in before)
    return alone and token.text == "may" and following in grammar("after_the_verb_may") and not is_a_noun
