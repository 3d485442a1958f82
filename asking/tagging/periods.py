"""A small grammar of periods. Both languages' words become the symbols of time.toml, and patterns read those."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import cache

from django.utils import timezone

from asking.tagging.dates import DAY, MONTHS_IN, Clock, Point, When, add_months, calendar_unit
from asking.tagging.quantities import numbers_in_words
from asking.tagging.tags import PhraseBook, Sense, Tag
from asking.tokens import Token, chunks, tokenize, vocabulary
from domains.catalog import split_words

_PIECES = {
    "D": r"(?P<d>[0-3]?\d)(?: th)?",
    "M": r"M(?P<m>\d+)",
    "Y": r"(?P<y>(?:19[5-9]|20\d)\d)",
    "U": r"(?P<unit>day|week|weekend|month|quarter|half|year)",
    "R": r"(?P<unit>minute|hour|day|week|fortnight|month|quarter|year)",
    "N": r"(?P<n>\d{1,4})",
    "S": r"(?:/|-|\.)",
    "TO": r"(?:to|-)",
    # A year, named or relative, after a month or a quarter.
    "YEAR": r"(?: (?:, |of |- |/ )?(?:year )?(?P<y>(?:19[5-9]|20\d)\d)| ['’-] (?P<yy>\d\d)(?! M)"
    r"| (?:of )?(?P<ry>this year|year this|last year|year ago|year D-1|next year|year next))?",
}
_ROMAN = {"i": 1, "ii": 2, "iii": 3, "iv": 4}
_TIME = r"(?:clock |hour )?(?:\d{1,2}[:.]\d\d(?::\d\d)?(?: [ap]m)?|\d{1,2} [ap]m)|(?:clock|hour) \d{1,2}(?: P\d+-\d+)?"
_BARE_TIME = rf"(?:{_TIME}|\d{{1,2}}(?: P\d+-\d+)?)"
_OR = r"(?:vs|versus|and|or|atau|dengan)"
_LEADS = r"(?:(?:the|date|on) )*"
_COUNTED = ("minute", "hour", "day", "week", "month", "quarter", "year")
_OPENS_A_DATE = re.compile(r"M\d+|quarter|half|year|date|week|clock|to|mid|early")
_WITHIN_A_DATE = re.compile(r"M\d+|Z\d|t|th|[ap]m|to|minute|hour|day|week|month|quarter|year")
_DAYS_IN = {"day": 1, "week": 7, "fortnight": 14, "month": 30}
Found = re.Match[str]


@cache
def _pattern(template: str) -> re.Pattern[str]:
    return re.compile("(?:" + re.sub(r"<([A-Z]+)>", lambda piece: _PIECES[piece[1]], template) + ") ")


@cache
def time_words() -> PhraseBook[str]:
    book: PhraseBook[str] = PhraseBook()
    for table in vocabulary("time").values():
        for symbol, phrases in table.items():
            for phrase in split_words(phrases):
                book.add(tuple(token.text for token in tokenize(phrase)), "-" if phrase in "-–—" else symbol)
    return book


class PeriodGrammar:
    def __init__(self, tokens: list[Token], now: datetime, today: date, day_first: bool) -> None:
        self.tokens, self.now, self.today, self.day_first = tokens, now, today, day_first
        # A morning report counts its weeks and months from the day that it tells of, and calls that day yesterday.
        self.morning = timezone.localdate(now)
        self._points_read: dict[tuple[int, bool], list[tuple[int, Point]]] = {}
        known = {start: (end, symbol) for start, end, symbol in time_words().find(tokens, [t.text for t in tokens])}
        for start, (end, number) in numbers_in_words(tokens).items():
            # "Two weeks" counts; "the NOV one" is no date.
            before = next((symbol for stop, symbol in known.values() if stop == start), "")
            unit_at = end + any(token.text in ("full", "complete", "whole") for token in tokens[end : end + 1])
            if known.get(unit_at, (0, ""))[1] in _COUNTED or before in (
                "quarter",
                "half",
                "week",
                "clock",
                "hour",
                "date",
            ):
                known.setdefault(start, (end, number))
        coded = {i for start, end in chunks(tokens) if _is_a_code(tokens, start, end, known) for i in range(start, end)}
        self.text, self.token_at, i = "", {}, 0
        while i < len(tokens):
            end, symbol = known.get(i, (i + 1, tokens[i].text))
            if tokens[i].raw.upper() == "H" and end < len(tokens) and tokens[end].text in ("1", "2"):
                symbol = "half"
            self.token_at[len(self.text)] = i
            self.text += f"{'?' if i in coded and tokens[i].is_number else symbol} "
            i = end
        self.token_at[len(self.text)] = len(tokens)

    def tags(self) -> list[Tag]:
        found, taken = [], 0
        for at in list(self.token_at)[:-1]:
            readings = [*self._mentions(at), *self._clocks(at)] if at >= taken else []
            if (zone := self._match(r"Z(\d)", at)) and not self._opens_a_code(self.token_at[at]):
                found.append(Tag(self.token_at[at], self.token_at[zone.end()], Sense("zone", int(zone[1]))))
            if readings := [reading for reading in readings if reading[0] in self.token_at]:
                end, sense = max(readings, key=lambda reading: reading[0])
                found.append(Tag(self.token_at[at], self.token_at[end], sense))
                # In "run me through yesterday" the date stands alone, so it is tagged alone too.
                taken = at if sense.kind == "period" and sense.value.mode else end
        return found

    def _opens_a_code(self, i: int) -> bool:
        return any(token.glued and token.is_number for token in self.tokens[i + 1 : i + 2])

    def _match(self, template: str, at: int) -> Found | None:
        return _pattern(template).match(self.text, at)

    def _mentions(self, at: int) -> Iterator[tuple[int, Sense]]:
        for end, when in (*self._rolling(at), *self._ranges(at), *self._open_ended(at)):
            yield end, Sense("period", when)
        for end, point in self._points(at):
            if not self._is_doubtful(at, end):
                yield end, Sense("period", When(point))
        previous = (
            r"(?:the )?previous (?P<unit>\w+)|(?:the |a |1 )?(?P<after>\w+) "
            + r"(?:previous|earlier|before(?: that)?(?! (?:the |date )?(?:\d|M\d|D)))"
        )
        if (found := self._match(previous, at)) and (unit := found["unit"] or found["after"]) in (
            *MONTHS_IN,
            "day",
            "week",
            "period",
            "periode",
        ):
            yield found.end(), Sense("period", When(previous=unit.removesuffix("e")))
        following = (
            r"(?:the |a |1 )?(?:following <U>|(day|week|month|quarter|year) (?:following|after(?: that)?(?! M?\d)))"
        )
        if found := self._match(following, at):
            yield found.end(), Sense("period", When(previous=found[1] or found[2], forwards=True))
        if found := self._match(r"last night|overnight|semalam|tadi P18-24", at):
            night = Clock(timedelta(hours=18), timedelta(hours=30), is_vague=True)
            yield found.end(), Sense("period", When(Point(fixed=(self.morning - DAY,) * 2, clock=night)))
        if found := self._match(
            r"(?:the )?(?:same (?:period|month|week|day|quarter|time) (?:of )?last year|\w+ yang sama year ago)", at
        ):
            yield found.end(), Sense("period", When(previous="year", so_far=bool(re.search("period|time", found[0]))))

    def _is_doubtful(self, at: int, end: int) -> bool:
        """ "May I ask" names no month."""
        token = self.tokens[self.token_at[at]]
        alone = self.token_at.get(end) == self.token_at[at] + 1
        following = self.text[end:].split(" ", 1)[0]
        if re.fullmatch(r"the M\d+ ", self.text[at:end]):
            return True  # the month follows by itself, unless it is a vendor's name
        return alone and token.text == "may" and following in ("i", "we", "be", "have", "you", "not")

    def _may_be_a_name(self, at: int, end: int) -> bool:
        """ "Orders sent to NOV" and "late NOV orders" are a vendor's."""
        words = self.tokens[self.token_at[at] : self.token_at.get(end)]
        is_shouted = all(token.raw == token.raw.upper() for token in self.tokens)
        return len(words) == 1 and words[0].raw.isupper() and not is_shouted

    def _rolling(self, at: int) -> Iterator[tuple[int, When]]:
        """The last or next so many days, and the month or year so far."""
        patterns = {
            r"(?:the )?(?:last|past|previous) <N> (?:- )?<R>(?! of (?:M|\d))": -1,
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
            if found := self._match(template, at):
                n, unit = int(found.groupdict().get("n") or 1), found["unit"]
                if n and (unit != "year" or n < 100) and (unit not in MONTHS_IN or n < 400):
                    yield found.end(), self._counted(n * direction, unit)
        whole = (
            r"(?:the )?(?:last|past|previous) ([1-9]\d?) (?:full|complete|whole) (week|month|quarter|year)"
            r"|([1-9]\d?) (week|month|quarter|year) penuh past"
        )
        if found := self._match(whole, at):
            n, unit = int(found[1] or found[3]), found[2] or found[4]
            first, last = calendar_unit(unit, self.today, -n)[0], calendar_unit(unit, self.today, -1)[1]
            yield found.end(), When(Point(fixed=(first, last)))
        if found := self._match(r"([YQMW])TD", at):
            first, _ = calendar_unit({"Y": "year", "Q": "quarter", "M": "month", "W": "week"}[found[1]], self.today)
            yield found.end(), When(Point(fixed=(first, self.today)))

    def _counted(self, n: int, unit: str) -> When:
        if unit in ("minute", "hour"):
            other = self.now + timedelta(**{f"{unit}s": n})
            return When(exact=(min(other, self.now), max(other, self.now) + timedelta(seconds=1)))
        days = {"day": 1, "week": 7, "fortnight": 14}.get(unit)
        other_day = self.today + n * days * DAY if days else add_months(self.today, n * MONTHS_IN[unit])
        return When(Point(fixed=(other_day + DAY, self.today) if n < 0 else (self.today, other_day)))

    def _ranges(self, at: int) -> Iterator[tuple[int, When]]:
        lead = self._match(r"from|between|since|week|month", at)
        for start in {at, lead.end() if lead else at}:
            between = start != at and lead and lead[0] == "between "
            for middle, left in self._points(start, bare_day=True):
                if not (link := self._match(r"<TO>|and" if between else "<TO>", middle)):
                    continue
                if found := self._match(r"now", link.end()):
                    yield found.end(), When(left, Point(fixed=(self.today,) * 2))
                for end, right in self._points(
                    link.end(),
                    bare_day=left.day is not None and (left.month is not None or "date" in self.text[at:middle]),
                ):
                    opens_another = self._match(r"<TO> \d{1,2}(?: th)? M\d+", end) and right.month is None
                    is_dated = left.month or right.month or right.fixed or left.fixed or "date" in self.text[at:end]
                    if (
                        is_dated
                        and not opens_another
                        and not (left.month is None and right.day is None and not left.fixed and not right.fixed)
                    ):
                        pair = (left.month is not None or left.fixed is not None) and not left.clock
                        right = replace(right, month=left.month) if right.month is None and not right.fixed else right
                        yield end, When(left, right, is_pair=pair and link[0] != "- ")
        # "11 and 12 September" is both days; "3 and 9 September" is two periods.
        if found := self._match(
            rf"{_LEADS}<D>(?= (?:and|,|vs|or|atau|dengan|with) (?:date )?(?:\d+ (?:and |, )+)*\d+ (?:th )?M\d)", at
        ):
            yield found.end(), When(Point(day=int(found["d"])))

    def _open_ended(self, at: int) -> Iterator[tuple[int, When]]:
        if lead := self._match(r"since|after|before|by|to", at):
            mode = {"by": "until", "to": "until"}.get(lead[0].strip(), lead[0].strip())
            word = self.tokens[self.token_at[at]].text
            # "Oil to 30 June" closes a period; "compared to 2014" and "from May to 8-14 June" do not.
            is_a_link = re.search(
                r"\b(?:compar\w+|relative|next|chang\w+|switch|from|M\d+|\d{4}|last|this) ", self.text[:at]
            )
            if word not in ("ke", "~") and not (word == "to" and is_a_link):
                yield from (
                    (end, When(replace(point, part=point.part if mode != "until" else None), mode=mode))
                    for end, point in self._points(lead.end())
                    if not self._may_be_a_name(lead.end(), end)
                )
        lead = self._match("from", at)
        for end, point in self._points(lead.end() if lead else at):
            if found := self._match("onward", end):
                yield found.end(), When(point, mode="since")

    def _points(self, at: int, bare_day: bool = False) -> list[tuple[int, Point]]:
        if (at, bare_day) not in self._points_read:
            self._points_read[at, bare_day] = list(self._read_points(at, bare_day))
        return self._points_read[at, bare_day]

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
            # The first of two parts of one month
            rf"(?:the )?O(\d)(?= {_OR} (?:the )?O\d week)|week O(\d)(?= {_OR} )": lambda f: ("week", int(f[1] or f[2])),
            rf"(?:the )?O1(?: half)?(?= {_OR} (?:the )?O2 half)|half O1(?= {_OR} )": lambda f: ("half", 1),
        }
        for template, read in parts.items():
            if found := self._match(template, at):
                if bare := self._match(r"(?:the )?(week|month|year)", found.end()):
                    yield bare.end(), Point(fixed=calendar_unit(bare[1], self.today), part=read(found))
                if link := self._match(_OR, found.end()):  # the second has the month
                    later = (point for _, point in self._points(link.end()) if point.part)
                    yield from ((found.end(), replace(point, part=read(found))) for point in later)
                for end, point in self._dates(found.end(), False):
                    if not self._may_be_a_name(found.end(), end):
                        yield end, replace(point, part=read(found))
        if lead := self._match(rf"({_TIME})(?: Z\d)? (?:on|of|date)", at):
            for end, point in self._dates(lead.end(), False):
                yield end, replace(point, clock=_clock(lead[1]))
        for end, point in self._dates(at, bare_day):
            yield end, point
            ranged = self._match(rf"(?:, |on |t )?(?:{_TIME}) (?:<TO>|and) (?:{_TIME})(?! (?:on|of|date) )", end)
            if not ranged and (point.day or point.fixed) and (found := self._match(rf"(?:, |on |t )?({_TIME})", end)):
                yield found.end(), replace(point, clock=_clock(found[1]))
        if found := self._match(r"(?:the )?week (?:of|starting|since|beginning|commencing|from)", at):
            for end, point in self._dates(found.end(), False):
                if (
                    point.day
                    and point.month
                    and 1 <= point.day <= 28 + 3 * (point.month != 2) - (point.month in (4, 6, 9, 11))
                ):
                    yield end, Point(fixed=calendar_unit("week", point.days(self.today, ahead=False)[0]))

    def _dates(self, at: int, bare_day: bool) -> Iterator[tuple[int, Point]]:
        if lead := self._match(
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
            if (found := self._match(template, at)) and (point := self._point(found)):
                yield found.end(), point
                if not point.year and point.month and (past := self._match("ago|D-1", found.end())):
                    yield past.end(), replace(point, strictly_past=True)
        if found := self._match(r"(?P<last>last |this )<M>", at):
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
            if found := self._match(template, at):
                day, month = (int(found[name]) for name in ("ab" if self.day_first else "ba"))
                day, month = (month, day) if month > 12 else (day, month)
                if 1 <= month <= 12:
                    yield found.end(), Point(self._year(found), month, day)

    def _quarters(self, at: int) -> Iterator[tuple[int, Point]]:
        for template in (
            r"(?P<unit>quarter|half) (?:O|to (?:- )?|- )?(?P<n>[1-4]|i{1,3}|iv)<YEAR>",
            r"(?:the )?(?:O|(?=\d th))(?P<n>[1-4])(?: th)? (?P<unit>quarter|half)(?: of the year)?<YEAR>",
            r"<Y> (?:- )?(?P<unit>quarter|half) (?P<n>[1-4])",
        ):
            if found := self._match(template, at):
                months, n = MONTHS_IN[found["unit"]], _ROMAN.get(found["n"]) or int(found["n"])
                if n * months <= 12:
                    yield found.end(), Point(self._year(found), (n - 1) * months + 1, months=months)

    def _relative(self, at: int) -> Iterator[tuple[int, Point]]:
        def unit(name: str, offset: int) -> Point:
            return Point(fixed=calendar_unit(name, self.morning if name == "day" and offset else self.today, offset))

        if found := self._match(r"D(-?\d)", at):
            yield found.end(), unit("day", int(found[1]))
        for template, offset in (
            (r"this <U>", 0),
            (r"<U> this(?! (?:week|month|quarter|year) (?!ago|D-1|this))", 0),
            (r"(?:the )?last (?!day)<U>", -1),
            (r"(?!day)<U> (?:ago|D-1)", -1),
            (r"(?:the )?next <U>", 1),
            (r"<U> (?:next|D1)", 1),
            (r"(?:the )?<U> before last", -2),
        ):
            if found := self._match(template, at):
                yield found.end(), unit(found["unit"], offset)
        if (found := self._match(r"(?P<n>\d{1,3}|a) <U> ago", at)) and (found["unit"] != "year" or len(found["n"]) < 3):
            yield found.end(), unit(found["unit"], -int(found["n"].replace("a", "1")))
        if found := self._match(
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

    def _clocks(self, at: int) -> Iterator[tuple[int, Sense]]:
        ranged = "|".join(
            [
                rf"(?:from )?({_TIME})(?: Z\d)? <TO> ({_BARE_TIME})",
                rf"between ({_TIME}) (?:and|<TO>) ({_BARE_TIME})",
                r"(?:from )?(\d\d?) <TO> (\d\d? [ap]m)",
            ]
        )
        if found := self._match(ranged, at):
            start, end = (_clock(text) for text in found.groups() if text)
            if start and end:
                yield found.end(), Sense("clock", Clock(start.start, end.end))
        if (found := self._match(rf"(since |after |before )?({_TIME})", at)) and (clock := _clock(found[2])):
            mode = (found[1] or "").strip()
            is_decimal = re.fullmatch(r"\d+\.\d\d", found[2])
            open_ended = Clock(timedelta(), clock.start) if mode == "before" else Clock(clock.start, DAY)
            if not is_decimal:
                yield found.end(), Sense("clock", open_ended if mode else clock)
        if found := self._match(r"(this |tadi )?P(\d+)-(\d+)( this| tadi)?", at):
            part = Clock(timedelta(hours=int(found[2])), timedelta(hours=int(found[3])), is_vague=True)
            today = When(Point(fixed=(self.today,) * 2, clock=part))
            yield found.end(), Sense("period", today) if found[1] or found[4] else Sense("clock", part)


def _is_a_code(tokens: list[Token], start: int, end: int, known: dict[int, tuple[int, str]]) -> bool:
    """Inside A12, F-14 or 15/9-F-11 nothing is a date, as it is in Q4, 5-Sep or 2025-09-05T10:00Z."""
    symbols = [known.get(i, (0, tokens[i].text))[1] for i in range(start, end) if tokens[i].is_word]
    if tokens[start].is_word:
        return not _OPENS_A_DATE.fullmatch(symbols[0]) and tokens[start].text + tokens[end - 1].text not in ("h1", "h2")
    return any(not _WITHIN_A_DATE.fullmatch(symbol) for symbol in symbols)


def _clock(text: str) -> Clock | None:
    hour, minute, second = (*map(int, re.findall(r"(?<![P\d-])\d+", text.split(" P")[0])), 0, 0)[:3]
    after_noon = text.endswith("pm") or bool(re.search(r"P1[158]", text) and hour < 11)
    hour = hour % 12 + 12 if after_noon else hour % 12 if text.endswith("am") else hour
    if hour > 24 or minute > 59 or second > 59:
        return None
    start = timedelta(hours=hour, minutes=minute, seconds=second)
    return Clock(start, min(DAY, start + timedelta(seconds=1 if text.count(":") == 2 else 60)))


def days_ending_at(tokens: list[Token], end: int) -> tuple[int, int | None]:
    """Where "7 days", "two weeks" or "the day" starts if it ends here, and its length in days."""
    numbers = {stop: (start, number) for start, (stop, number) in numbers_in_words(tokens).items()}
    numbers |= {
        i + 1: (i, token.text) for i, token in enumerate(tokens) if token.text.isdecimal() and len(token.text) < 4
    }
    for start, stop, symbol in time_words().find(tokens, [token.text for token in tokens]):
        if stop == end and (days := _DAYS_IN.get(symbol.removeprefix("1 "))):
            if start in numbers and numbers[start][1].isdecimal() and not tokens[start - 1].glued:
                return numbers[start][0], days * int(numbers[start][1])
            return start, None if tokens[start].text.endswith("s") else days
    return end, None


def period_tags(tokens: list[Token], now: datetime, today: date, day_first: bool) -> list[Tag]:
    return PeriodGrammar(tokens, now, today, day_first).tags()
