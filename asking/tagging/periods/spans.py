"""Periods with two ends or one: the last so many days, ranges, and since or before a date."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, timedelta

from asking.tagging.dates import DAY, MONTHS_IN, Point, When, add_months, calendar_unit
from asking.tagging.periods.points import Points
from asking.tagging.periods.symbols import Symbols

_LEADS = r"(?:(?:the|date|on) )*"


def rolling(symbols: Symbols, now: datetime, today: date, at: int) -> Iterator[tuple[int, When]]:
    """The last or next so many days, and the month or year so far."""
    patterns = {
        r"(?:the )?(?:last|past|previous) <N> (?:- )?<R>(?! of (?:M|\d))": -1,
        r"(?:the )?<N> <R> (?:previous|before that)": -1,
        r"(?:the )?past <R>": -1,
        r"(?:the |a )?(?:last )?rolling (?:- )?<N> (?:- )?(?P<unit>week|month|quarter)": -1,
        r"(?:the |a )?(?:last |past )?<N> (?:- )?(?P<unit>week|month|quarter) rolling": -1,
        r"(?:the |a )?(?:last )?rolling <R>": -1,
        r"(?:the )?last (?P<unit>hour|fortnight)": -1,
        r"<N> <R> (?:past(?: this)?|this)(?! (?:of |month )*(?:M|\d{4}))": -1,
        r"(?:the )?next <N> <R>": 1,
        r"within <N> <R>": 1,
        r"<N> <R> next": 1,
    }
    for template, direction in patterns.items():
        if found := symbols.match(template, at):
            n, unit = int(found.groupdict().get("n") or 1), found["unit"]
            if n and (unit != "year" or n < 100) and (unit not in MONTHS_IN or n < 400):
                when = _counted(now, today, n * direction, unit)
                yield found.end(), replace(when, counts_back=bool(re.search("previous|before", found[0])))
    whole = (
        r"(?:the )?(?:last|past|previous) ([1-9]\d?) (?:full|complete|whole) (week|month|quarter|year)"
        r"|([1-9]\d?) (week|month|quarter|year) penuh past"
    )
    if found := symbols.match(whole, at):
        n, unit = int(found[1] or found[3]), found[2] or found[4]
        first, last = calendar_unit(unit, today, -n)[0], calendar_unit(unit, today, -1)[1]
        yield found.end(), When(Point(fixed=(first, last)))
    if found := symbols.match(r"([YQMW])TD", at):
        first, _ = calendar_unit({"Y": "year", "Q": "quarter", "M": "month", "W": "week"}[found[1]], today)
        yield found.end(), When(Point(fixed=(first, today)))


def _counted(now: datetime, today: date, n: int, unit: str) -> When:
    if unit in ("minute", "hour"):
        other = now + timedelta(**{f"{unit}s": n})
        return When(exact=(min(other, now), max(other, now) + timedelta(seconds=1)))
    days = {"day": 1, "week": 7, "fortnight": 14}.get(unit)
    other_day = today + n * days * DAY if days else add_months(today, n * MONTHS_IN[unit])
    return When(Point(fixed=(other_day + DAY, today) if n < 0 else (today, other_day)))


def ranges(points: Points, at: int) -> Iterator[tuple[int, When]]:
    text, lead = points.symbols.text, points.match(r"from|between|since|week|month", at)
    for start in {at, lead.end() if lead else at}:
        between = start != at and lead and lead[0] == "between "
        for middle, left in points.at(start, bare_day=True):
            if not (link := points.match(r"<TO>|and" if between else "<TO>", middle)):
                continue
            if found := points.match(r"now", link.end()):
                yield found.end(), When(left, Point(fixed=(points.today,) * 2))
            for end, right in points.at(
                link.end(),
                bare_day=left.day is not None and (left.month is not None or "date" in text[at:middle]),
            ):
                opens_another = points.match(r"<TO> \d{1,2}(?: th)? M\d+", end) and right.month is None
                is_dated = (
                    left.month or right.month or right.fixed or left.fixed or "date" in points.symbols.text[at:end]
                )
                if (
                    is_dated
                    and not opens_another
                    and not (left.month is None and right.day is None and not left.fixed and not right.fixed)
                ):
                    pair = (left.month is not None or left.fixed is not None) and not left.clock
                    right = replace(right, month=left.month) if right.month is None and not right.fixed else right
                    yield end, When(left, right, is_pair=pair and link[0] != "- ")
    if found := points.match(r"between now (?:and|<TO>)|(?:from )?now <TO>", at):
        today = Point(fixed=(points.today,) * 2)
        yield from ((end, When(today, right)) for end, right in points.at(found.end()) if not right.clock)
    # "11 and 12 September" is both days; "3 and 9 September" is two periods.
    if found := points.match(
        rf"{_LEADS}<D>(?= (?:and|,|vs|or|atau|dengan|with) (?:date )?(?:\d+ (?:and |, )+)*\d+ (?:th )?M\d)", at
    ):
        yield found.end(), When(Point(day=int(found["d"])))


def open_ended(points: Points, at: int) -> Iterator[tuple[int, When]]:
    if lead := points.match(r"since|after|before|by|to", at):
        mode = {"by": "until", "to": "until"}.get(lead[0].strip(), lead[0].strip())
        word = points.symbols.tokens[points.symbols.token_at[at]].text
        # "Oil to 30 June" closes a period; "compared to 2014" and "from May to 8-14 June" do not.
        is_a_link = re.search(
            r"\b(?:compar\w+|relative|next|chang\w+|switch|from|M\d+|\d{4}|last|this) ", points.symbols.text[:at]
        )
        if word not in ("ke", "~") and not (word == "to" and is_a_link):
            yield from (
                (end, When(replace(point, part=point.part if mode != "until" else None), mode=mode))
                for end, point in points.at(lead.end())
                if not points.symbols.may_be_a_name(lead.end(), end)
            )
    lead = points.match("from", at)
    for end, point in points.at(lead.end() if lead else at):
        if found := points.match("onward", end):
            yield found.end(), When(point, mode="since")
