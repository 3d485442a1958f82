"""Single dates: a day, a month, a quarter or a year, named or counted from today."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date, datetime

from django.utils import timezone

from asking.tagging.dates import DAY, MONTHS_IN, Point, add_months, calendar_unit
from asking.tagging.periods.clocks import TIME, clock_of
from asking.tagging.periods.symbols import Found, Symbols

_ROMAN = {"i": 1, "ii": 2, "iii": 3, "iv": 4}
_SATURDAY = 5
_OR = r"(?:vs|versus|and|or|atau|dengan)"


class Points:
    def __init__(self, symbols: Symbols, now: datetime, today: date, day_first: bool) -> None:
        self.symbols, self.match, self.today, self.day_first = symbols, symbols.match, today, day_first
        # A morning report counts its weeks and months from the day that it tells of, and calls that day yesterday.
        self.morning = timezone.localdate(now)
        self._read: dict[tuple[int, bool], list[tuple[int, Point]]] = {}

    def at(self, at: int, bare_day: bool = False) -> list[tuple[int, Point]]:
        if (at, bare_day) not in self._read:
            self._read[at, bare_day] = list(self._read_points(at, bare_day))
        return self._read[at, bare_day]

    def _read_points(self, at: int, bare_day: bool) -> Iterator[tuple[int, Point]]:
        """Every reading of a date here, with the part of it and the time of day that may go with it."""
        parts: dict[str, Callable[[Found], tuple[str, int]]] = {
            r"(?:the )?(early|mid|late)(?: -)?": lambda f: (f[1], 0),
            r"(?:the )?(?:O|(?=\d th))(\d)(?: th)? week(?: of)?": lambda f: ("week", int(f[1])),
            r"week (?:O|to (?:- )?)?(\d)(?: of)?(?= M| month)": lambda f: ("week", int(f[1])),
            r"(?:the )?last week of|week past(?: of)?": lambda f: ("last", 7),
            r"(?:the )?last day of|day past(?: of)?": lambda f: ("last", 1),
            r"(?:the )?O1 day of|day O1(?: of)?": lambda f: ("first", 1),
            r"(?:the )?O([12]) half of(?= M)|half O([12])(?= M| month)": lambda f: ("half", int(f[1] or f[2])),
            r"(?:the )?O1 (\d+) (day|week) of": lambda f: ("first", int(f[1]) * (7 if f[2] == "week" else 1)),
            r"(\d+) (day|week) O1(?: of)?": lambda f: ("first", int(f[1]) * (7 if f[2] == "week" else 1)),
            r"(?:the )?last (\d+) (day|week) of": lambda f: ("last", int(f[1]) * (7 if f[2] == "week" else 1)),
            r"(\d+) (day|week) past(?: of)?": lambda f: ("last", int(f[1]) * (7 if f[2] == "week" else 1)),
            r"(?:the )?O1 ([1-9]) month of|([1-9]) month O1(?: of)?": lambda f: ("first_months", int(f[1] or f[2])),
            r"(?:the )?O1 month of|month O1(?: of)?": lambda f: ("first_months", 1),
            r"(?:the )?last ([1-9]) month of|([1-9]) month past(?= (?:of )?(?:year )?\d{4})(?: of)?": lambda f: (
                "last_months",
                int(f[1] or f[2]),
            ),
            # The first of two parts of one month
            rf"(?:the )?O(\d)(?= {_OR} (?:the )?O\d week)|week O(\d)(?= {_OR} )": lambda f: ("week", int(f[1] or f[2])),
            rf"(?:the )?O1(?: half)?(?= {_OR} (?:the )?O2 half)|half O1(?= {_OR} )": lambda f: ("half", 1),
        }
        for template, read in parts.items():
            if found := self.match(template, at):
                if bare := self.match(r"(?:the )?(week|month|year)", found.end()):
                    yield bare.end(), Point(fixed=calendar_unit(bare[1], self.today), part=read(found))
                if link := self.match(_OR, found.end()):  # the second has the month
                    later = (point for _, point in self.at(link.end()) if point.part)
                    yield from ((found.end(), replace(point, part=read(found))) for point in later)
                for end, point in self._dates(found.end(), False):
                    if not self.symbols.may_be_a_name(found.end(), end):
                        yield end, replace(point, part=read(found))
        if lead := self.match(rf"({TIME})(?: Z\d)? (?:on|of|date)", at):
            for end, point in self._dates(lead.end(), False):
                yield end, replace(point, clock=clock_of(lead[1]))
        for end, point in self._dates(at, bare_day):
            yield end, point
            ranged = self.match(rf"(?:, |on |t )?(?:{TIME}) (?:<TO>|and) (?:{TIME})(?! (?:on|of|date) )", end)
            if not ranged and (point.day or point.fixed) and (found := self.match(rf"(?:, |on |t )?({TIME})", end)):
                yield found.end(), replace(point, clock=clock_of(found[1]))
        if found := self.match(r"(?:the )?week (?:of|starting|since|beginning|commencing|from)", at):
            for end, point in self._dates(found.end(), False):
                if (
                    point.day
                    and point.month
                    and 1 <= point.day <= 28 + 3 * (point.month != 2) - (point.month in (4, 6, 9, 11))
                ):
                    yield end, Point(fixed=calendar_unit("week", point.days(self.today, ahead=False)[0]))

    def _dates(self, at: int, bare_day: bool) -> Iterator[tuple[int, Point]]:
        if lead := self.match(
            r"(?:(?:the|date|month(?= M|\ \d+ /)|year(?= \d{4})|W\d(?: ,)?(?= \d| M| date)) ?)+(?<! )", at
        ):
            yield from self._dates(lead.end(), bare_day or "date" in lead[0])
        for template in (
            r"<Y> <S> (?P<m>[01]?\d) <S> <D>",
            r"<Y> (?:-|/) (?P<m>0\d|1[0-2])(?! M)",
            r"(?P<m>[01]?\d) / <Y>",
            r"<D> (?:of |- |month )?<M>(?: \.(?= \d{4}))?<YEAR>",
            r"<M>(?: \.)? (?:the )?<D>(?![:.,]\d)(?! (?:hour|day|minute|week|M\d))<YEAR>",
            r"<M><YEAR>",
            r"<D>" if bare_day else r"(?P<d>[0-3]?\d) th(?! week| quarter)",
            r"<D><YEAR>" if bare_day else r"(?!)",
            r"<Y>",
        ):
            if (found := self.match(template, at)) and (point := self._point(found)):
                yield found.end(), point
                if not point.year and point.month and (past := self.match("ago|D-1", found.end())):
                    yield past.end(), replace(point, strictly_past=True)
        if found := self.match(r"(?P<last>last |this )<M>", at):
            yield (
                found.end(),
                Point(
                    self.today.year if found["last"] == "this " else None,
                    int(found["m"]),
                    strictly_past=found["last"] == "last ",
                ),
            )
        yield from self._numeric(at, bare_day)
        yield from self._quarters(at)
        yield from self._relative(at)

    def _point(self, found: Found) -> Point | None:
        fields = found.groupdict()
        month, day = (int(fields[name]) if fields.get(name) else None for name in ("m", "d"))
        if month is not None and not 1 <= month <= 12:
            return None
        year = self._year(found)
        return Point(year, 1, months=12) if month is None and day is None else Point(year, month, day)

    def _year(self, found: Found) -> int | None:
        fields = found.groupdict()
        if relative := fields.get("ry"):
            return self.today.year + (0 if "this" in relative else 1 if "next" in relative else -1)
        if short := fields.get("yy"):
            return 2000 + int(short) - 100 * (2000 + int(short) > self.today.year + 10)
        return int(fields["y"]) if fields.get("y") else None

    def _numeric(self, at: int, led: bool) -> Iterator[tuple[int, Point]]:
        for template in (
            r"(?P<a>\d\d?) (?:/|-) (?P<b>\d\d?) (?:/|-) <Y>",
            r"(?P<a>\d\d?) / (?P<b>\d\d?) / (?P<yy>\d\d)",
            r"(?P<a>\d\d?)\.(?P<b>\d\d?)\.<Y>",
            r"(?P<a>\d\d?) / (?P<b>\d\d?)(?! /)" + ("" if led else "(?! -)"),
        ):
            if found := self.match(template, at):
                day, month = (int(found[name]) for name in ("ab" if self.day_first else "ba"))
                day, month = (month, day) if month > 12 else (day, month)
                if 1 <= month <= 12:
                    yield found.end(), Point(self._year(found), month, day)

    def _quarters(self, at: int) -> Iterator[tuple[int, Point]]:
        for template in (
            r"(?P<unit>quarter|half) (?:O|to (?:- )?|- )?(?P<n>[1-4]|i{1,3}|iv)<YEAR>",
            r"(?:the )?(?:O|(?=\d th))(?P<n>[1-4])(?: th)? (?P<unit>quarter|half)(?: of the year)?<YEAR>",
            r"<Y> (?:- )?(?P<unit>quarter|half) (?P<n>[1-4])",
            # Two quarters may share their noun: "the first and second quarters", "kuartal pertama dan kedua".
            rf"(?:the )?(?:O|(?=\d th))(?P<n>[1-4])(?: th)?(?= (?:{_OR}|to) (?:the )?(?:O\d|\d th) (?P<unit>quarter))",
            r"(?:(?<=quarter O\d and )O|(?<=quarter \d and ))(?P<n>[2-4])(?P<unit>)<YEAR>",
        ):
            if found := self.match(template, at):
                months, n = MONTHS_IN[found["unit"] or "quarter"], _ROMAN.get(found["n"]) or int(found["n"])
                if n * months <= 12:
                    yield found.end(), Point(self._year(found), (n - 1) * months + 1, months=months)

    def _relative(self, at: int) -> Iterator[tuple[int, Point]]:
        def unit(name: str, offset: int) -> Point:
            return Point(fixed=calendar_unit(name, self.morning if name == "day" and offset else self.today, offset))

        if found := self.match(r"D(-?\d)", at):
            yield found.end(), unit("day", int(found[1]))
        now = r"(?:this (month|quarter)|(month|quarter) this|D0)"
        if found := self.match(rf"{now} (?:of |on )?(?:last year|year ago|year D-1)", at):
            first, last = calendar_unit(found[1] or found[2] or "day", add_months(self.today, -12))
            yield found.end(), Point(fixed=(first, last))
        if found := self.match(r"(?<=over )the weekend", at):
            yield found.end(), unit("weekend", 0 if self.today.weekday() >= _SATURDAY else -1)
        for template, offset in (
            (r"this <U>", 0),
            (r"<U> this(?! (?:week|month|quarter|year) (?!ago|D-1|this))", 0),
            (r"(?:the )?last (?!day)<U>", -1),
            (r"(?!day)<U> (?:ago|D-1)", -1),
            (r"(?:the )?next <U>", 1),
            (r"<U> (?:next|D1)", 1),
            (r"(?:the )?<U> before last", -2),
        ):
            if found := self.match(template, at):
                yield found.end(), unit(found["unit"], offset)
        if (found := self.match(r"(?P<n>\d{1,3}|a) <U> ago", at)) and (found["unit"] != "year" or len(found["n"]) < 3):
            yield found.end(), unit(found["unit"], -int(found["n"].replace("a", "1")))
        if found := self.match(
            r"(?P<before>last |this |next )?W(?P<n>\d)(?P<after> ago| D-1| next| this| last week| week ago)?", at
        ):
            which, weekday = (found["before"] or found["after"] or "").strip(), int(found["n"])
            back = (self.today.weekday() - weekday) % 7
            day = self.today - back * DAY
            if "week" in which or which in ("this", "next"):
                day = calendar_unit("week", self.today, {"this": 0, "next": 1}.get(which, -1))[0] + weekday * DAY
            elif which and not back:
                day -= 7 * DAY
            yield found.end(), Point(fixed=(day, day))
