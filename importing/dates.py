"""Dates, months and times, as spreadsheets and people write them in English and Indonesian."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from typing import NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from babel.dates import get_month_names
from django.utils.timezone import now
from django.utils.translation import gettext as _

from importing import advice
from importing.forms import Form, Votes
from importing.report import Ambiguous, BadValue

MONTHS = {
    name.casefold().rstrip("."): number
    for lang in ("en", "id")
    for width in ("wide", "abbreviated")
    for number, name in get_month_names(width, locale=lang).items()
} | {"sept": 9, "agt": 8, "ags": 8, "agst": 8, "agust": 8, "peb": 2, "pebruari": 2, "nop": 11, "nopember": 11}
YEARS = range(1850, 2200)
_ZONE_HOURS = {"z": 0, "utc": 0, "gmt": 0, "wib": 7, "wita": 8, "wit": 9}
_EXCEL_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001
_SERIALS = range(10_000, 80_000)  # 1927 to 2119; a smaller number is more likely a year or a quantity

_LONGEST = 80
_FEW = 2000
_ZEROS = str.maketrans("123456789", "0" * 9)

_ZONE = r"(?P<zone>z|utc|gmt|wita|wib|wit)?\s*(?:(?P<sign>[-+])(?P<hours>\d{1,2})(?::?(?P<minutes>\d\d))?)?"
_CLOCK = re.compile(
    r"(?:^|(?<=\d)t|[\s,]+(?:at |pukul |jam )?)(?P<hour>\d{1,2})"
    r"(?:(?P<mark>[:.])(?P<minute>\d\d)(?:(?P=mark)(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?|(?=\s*[ap]\.?m))"
    rf"\s*(?:(?P<half>[ap])\.?m\.?)?\s*{_ZONE}$"
)
_WEEKDAY = re.compile(
    r"^(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?|senin|selasa|rabu|kamis|jum'?at|sabtu|minggu)\b[\s,.]*"
)
_PARTS = re.compile(r"(\d+|[a-z]+)(?:[-/.,'\s]+|(?<=\d)(?=[a-z])|(?<=[a-z])(?=\d))" * 2 + r"?(\d+|[a-z]+)?\.?")
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ](?:[01]\d|2[0-3]):\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:\d\d)?)?")
_YEAR_LAST = re.compile(r"(?m)^\D{0,12}(\d{1,2})[-/ ]+(\d{1,2})[-/ ]+\d\d")
_MONTH_NAME = "|".join(sorted(MONTHS, key=len, reverse=True))
MONTH_OR_DAY = re.compile(rf"({_MONTH_NAME})[-.\s]+([0-2]\d|3[01])", re.IGNORECASE)
_IN_TEXT = re.compile(
    rf"(?<![\w/.])(?P<range>\d{{1,2}}\s*(?:[-–]|s/d|s\.d\.?|sd|to|sampai)\s*(?=\d{{1,2}}\s*[a-z]))?(?P<date>"
    rf"\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ]\d\d?[-/. ](?:\d{{4}}|\d\d)|(?:19|20)\d\d[01]\d[0-3]\d"
    rf"|\d\d?[-\s]*(?:{_MONTH_NAME})\.?[-\s]*(?:\d{{4}}|\d\d)|(?:{_MONTH_NAME})\.?\s+\d\d?(?:st|nd|rd|th)?,?\s+\d{{4}}"
    rf"|(?:{_MONTH_NAME})\.?[-\s]*\d{{4}}|\d\d?[-/]\d{{4}}|\d{{4}}[-/]\d\d)(?![\w/]|[-.]\d)"
)


class Moment(NamedTuple):
    value: datetime  # with a zone only if the text names one
    is_month: bool = False


def read_moment(text: str, day_first: Form[bool]) -> Moment:
    try:
        moment = Moment(datetime.fromisoformat(text)) if _ISO.fullmatch(text) else _read(_plain(text), day_first)
    except BadValue:
        raise
    except (ValueError, OverflowError, KeyError):
        raise BadValue(advice.NULL.after(_("is not a date."))) from None
    if moment.value.year not in YEARS:
        raise BadValue(advice.NULL.after(_("is not a likely date.")))
    return moment


def is_clock(text: str) -> bool:
    """Tell whether this is a time of day alone."""
    return bool((match := _CLOCK.match(_plain(text))) and not (match["mark"] == "." and match["second"]))


def meanings_of(text: str) -> set[Moment]:
    """What the text would be with the day first, and with the month first."""
    found = set()
    for day_first in (True, False):
        with suppress(BadValue):
            found.add(read_moment(text, Form(day_first)))
    return found


def is_date(text: str) -> bool:
    return bool(meanings_of(text))


def is_day(text: str) -> bool:
    return any(not moment.is_month for moment in meanings_of(text))


def is_month(text: str) -> bool:
    return any(moment.is_month for moment in meanings_of(text))


def dates_in(text: str) -> list[str]:
    """Find the dates and months in a title. A range of days counts as two."""
    found = [match for match in _IN_TEXT.finditer(_plain(text.replace("_", " "))) if is_date(match["date"])]
    return [part for match in found for part in (match["range"], match["date"]) if part]


def zone_in(header: str) -> tzinfo | None:
    """The time zone that a header names."""
    if named := re.search(r"\b[A-Z][A-Za-z]+(?:/[A-Z][\w+-]+)+", header):
        try:
            return ZoneInfo(named[0])
        except (ZoneInfoNotFoundError, OSError):
            pass  # such as Date/Time
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", header).casefold()
    match = re.search(rf"\b(?=(?:utc|gmt|wita|wib|wit)\b){_ZONE}", words)
    return _zone(match) if match else None


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _read(text: str, day_first: Form[bool]) -> Moment:
    if len(text) > _LONGEST:
        raise ValueError(text)
    if re.fullmatch(r"\d{5}(?:[.,]\d+)?|\d{10}(?:\.\d+)?|\d{13}", text):
        return Moment(_from_number(float(text.replace(",", "."))))
    if re.fullmatch(r"\d{14}|\d{8}t\d{6}z?", text):
        return Moment(datetime.fromisoformat(f"{text[:8]}T{text[8:].lstrip('t')}".upper()))
    text = _WEEKDAY.sub("", re.sub(r"(?<=\d)(?:st|nd|rd|th)\b", "", text))
    clock = _CLOCK.search(text)
    # 01.02.25 and 2 Jan 10.30 look like times as well: dots make one only after a whole date.
    if clock and clock["mark"] == "." and len(re.findall(r"\d+|[a-z]+", text[: clock.start()])) < 3:
        clock = None
    if clock and not clock.start():
        raise BadValue(advice.DATE_AND_TIME.after(_("is a time with no date.")))
    day = _read_day(text[: clock.start()] if clock else text, day_first)
    if clock is None:
        return day
    if day.is_month or (clock["sign"] and not _zone(clock)):
        raise ValueError(text)
    return Moment(day.value.replace(tzinfo=_zone(clock)) + _time_of_day(clock))


def _from_number(number: float) -> datetime:
    if number >= 1e9:
        return datetime.fromtimestamp(number / 1000 if number >= 1e12 else number, UTC)
    if int(number) not in _SERIALS:
        raise ValueError(number)
    return _EXCEL_EPOCH + timedelta(seconds=round(number * 86_400))


def _read_day(text: str, day_first: Form[bool]) -> Moment:
    if re.fullmatch(r"\d{5}", text):
        return Moment(_from_number(int(text)))
    if re.fullmatch(r"(?:19|20)\d\d[01]\d(?:\d\d)?", text):
        text = f"{text[:4]}-{text[4:6]}-{text[6:]}".rstrip("-")
    if not (match := _PARTS.fullmatch(text)):
        raise ValueError(text)
    a, b, c = match.groups()
    if c is None:
        year, month = (a, b) if a.isdigit() and len(a) == 4 else (b, a)
        if len(year) != 4 and month.isdigit():
            raise ValueError(text)  # 09/25 may as well be a day
        return Moment(_midnight(year, month, "1"), is_month=True)
    if a.isdigit() and len(a) == 4:
        return Moment(_midnight(a, b, c))
    if a.isalpha():
        return Moment(_midnight(c, a, b))
    if b.isalpha() or "." in text or int(a) == int(b):  # nobody writes the month first with dots
        return Moment(_midnight(c, b, a))
    if not day_first.is_settled and max(int(a), int(b)) <= 12:
        raise Ambiguous(advice.DATE_ORDER.after(_("may have the day or the month first.")))
    if int(b if day_first.choice else a) > 12 >= int(a if day_first.choice else b):
        raise BadValue(_("has its day and month in another order than the rest of its column."))
    return Moment(_midnight(c, b, a) if day_first.choice else _midnight(c, a, b))


def _midnight(year: str, month: str, day: str) -> datetime:
    number = int(year)
    if len(year) == 2:
        latest = now().year + 10
        number = latest - (latest - number) % 100
    return datetime(number, int(month) if month.isdigit() else MONTHS[month], int(day))  # noqa: DTZ001


def _time_of_day(clock: re.Match[str]) -> timedelta:
    hour, minute, second = (int(clock[part] or 0) for part in ("hour", "minute", "second"))
    if minute > 59 or second > 59 or (hour, minute, second) > ((12, 59, 59) if clock["half"] else (24, 0, 0)):
        raise ValueError(clock[0])
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"] == "p")
    return timedelta(hours=hour, minutes=minute, seconds=second + float(f"0.{clock['fraction'] or 0}"))


def _zone(match: re.Match[str]) -> tzinfo | None:
    if match["sign"]:
        offset = timedelta(hours=int(match["hours"]), minutes=int(match["minutes"] or 0))
        return timezone(offset if match["sign"] == "+" else -offset) if offset <= timedelta(hours=14) else None
    return timezone(timedelta(hours=_ZONE_HOURS[match["zone"]])) if match["zone"] else None


@dataclass
class DateSurvey:
    """Whether the cells of a column put the day first, and what they are if they are few."""

    votes: Votes[bool] = field(default_factory=Votes)
    distinct: set[str] = field(default_factory=set)

    def see(self, cells: Sequence[str]) -> None:
        if len(self.distinct) <= _FEW:
            self.distinct.update(cells)
        if all_iso(cells):
            return
        for first, second in _YEAR_LAST.findall(unicodedata.normalize("NFKC", "\n".join(cells))):
            if (int(first) > 12) != (int(second) > 12):
                self.votes.counts[int(first) > 12] += 1
            self.votes.has_ambiguous |= int(first) != int(second) and max(int(first), int(second)) <= 12

    def month_edges(self, day_first: Form[bool]) -> set[date]:
        """The column's dates, if each is the first or last day of a month of its own."""
        if len(self.distinct) > _FEW:
            return set()
        days = set()
        for text in self.distinct:
            if not day_first.is_settled and len(meanings_of(text.strip())) > 1:
                return set()
            with suppress(BadValue):
                moment = read_moment(text.strip(), day_first)
                if moment.is_month or 1 not in (moment.value.day, (moment.value + timedelta(1)).day):
                    return set()
                days.add(moment.value.date())
        return days if len({(day.year, day.month) for day in days}) == len(days) else set()

    def stray_day(self, day_first: Form[bool]) -> date | None:
        """Where nearly every date is the first of a month, one that is not."""
        if len(self.distinct) > _FEW:
            return None
        days = set()
        for text in self.distinct:
            with suppress(BadValue):
                moment = read_moment(text.strip(), day_first)
                days.add(None if moment.is_month else moment.value.date())
        strays = {day for day in days if day and day.day != 1}
        firsts = len(days - strays - {None})
        return min(strays) if strays and firsts >= 3 * len(strays) else None

    def looks_year_first(self) -> bool:
        """25-09-01, 25-09-02 and 25-09-03 are hardly 25 September of three years."""
        parts = [found.groups() for text in self.distinct if (found := re.match(r"(\d\d)\D\d\d\D(\d\d)\b", text))]
        firsts, lasts = {first for first, _last in parts}, {last for _first, last in parts}
        return len(lasts) > 2 * len(firsts) and min(firsts) > "12"

    def looks_yearless(self) -> bool:
        """Sep 11, Sep 12 and Sep 13 are hardly the Septembers of three years."""
        parts = [found.groups() for text in self.distinct if (found := MONTH_OR_DAY.fullmatch(text.strip()))]
        months, numbers = {month.casefold() for month, _number in parts}, {number for _month, number in parts}
        return len(months) < 3 and len(numbers) > len(months)

    def looks_wholly_swapped(self) -> bool:
        """The 3rd of January, February, March and April are more likely the first four days of March."""
        dates = {text[:10] for text in self.distinct if _ISO.fullmatch(text)}
        days, months = {(text[:4], text[8:]) for text in dates}, {int(text[5:7]) for text in dates}
        return len(days) == 1 and "01" < min(days)[1] <= "12" and 2 < len(months) == max(months) - min(months) + 1

    def looks_swapped(self) -> bool:
        """A spreadsheet that expects the other order converts days 1 to 12, wrongly, and leaves the rest as text."""
        converted = [text for text in self.distinct if _ISO.fullmatch(text) and text[8:10] != text[5:7]]
        months, days = ({text[at : at + 2] for text in converted} for at in (5, 8))
        is_in_order = len(days) > 2 * len(months)  # the first days of one month, beside a slip of the keys
        is_split = bool(self.votes.counts and converted) and not self.votes.has_ambiguous and max(days) <= "12"
        return is_split and not is_in_order


def all_iso(cells: Sequence[str]) -> bool:
    """Tell quickly whether every cell has one plain ISO shape, with no offset."""
    shapes = set("\n".join(cells).translate(_ZEROS).split("\n"))
    return all(_ISO.fullmatch(shape) and not re.search("Z|[-+]00:", shape[10:]) for shape in shapes)
