"""The wells, dates and abbreviations that a text mentions."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date

from core import generations
from domains.keys import name_key
from domains.models import Well, WellAlias
from domains.models.base import RECORDS
from domains.names import find_ids
from rag.language import GRAMMAR, STOP_WORDS

MOST_TAGS = 1000

MONTHS = {name: number for number, names in enumerate(GRAMMAR["months"]["names"], 1) for name in names.split()}
MONTH = rf"(?P<month>{'|'.join(MONTHS)})(?![a-z])\.?"
DAY = r"(?<![\d.,/])(?P<day>\d{1,2})(?!\d)(?:st|nd|rd|th)?"
YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_WRITTEN_DATES = [
    re.compile(pattern, re.I)
    for pattern in (
        rf"(?<!\d){YEAR}[-/._](?P<month>\d\d)[-/._](?P<day>\d\d)(?!\d)",
        rf"{DAY}[ .-]*(?:of )?{MONTH}[ ,-]*{YEAR}",
        rf"{DAY}-{MONTH}-(?P<year>\d\d)\b",
        rf"(?<![a-z]){MONTH} {DAY},? {YEAR}",
    )
]
_NO_YEAR = r"(?![\d ,.-]*(?:19|20)\d\d)"
_YEARLESS_DATES = [re.compile(rf"\b{pattern}{_NO_YEAR}", re.I) for pattern in (f"{DAY} {MONTH}", f"{MONTH} {DAY}")]
_NUMERIC_DATE = re.compile(r"(?<![\d./-])(\d{1,2})([./-])(\d{1,2})\2((?:19|20)\d\d|(?<=/\d\d/)\d\d)(?![\d/])")

_SIDETRACK = r"(?: (?:[A-D]|AH?|BH?|H|S|T\d|ST\d?)\b(?![-/.]\w))?"
_NUMBERED_WELLBORE = re.compile(rf"(?<![\d/])\d{{1,4}}/\d{{1,2}}-(?:[A-Z]{{1,2}}-?)?\d{{1,2}}(?![\d/]){_SIDETRACK}")
_CALLED_A_WELL = re.compile(
    rf"\b(?i:wells?|wellbore|sumur)(?i: name)?[:_ ]+"
    rf"((?:[A-Z][A-Za-z]+ )?(?:[A-Z][A-Za-z]*-?\d|\d+[A-Z])[\w-]*{_SIDETRACK})"
)
_NAME_PART = re.compile(r"[^\W_]+(?:[-/_][^\W_]+)*")
_BRACKETED = re.compile(r"\(([A-Z][A-Z\d&]{1,7})s?\)")


def dates_in(text: str) -> list[date]:
    """Every full date. One such as 03/04/2025 is read as the text's other dates are written, or else both ways."""
    found: list[tuple[str, str, str]] = [
        (match["year"], match["month"], match["day"]) for pattern in _WRITTEN_DATES for match in pattern.finditer(text)
    ]
    numeric = [(first, second, year) for first, _, second, year in _NUMERIC_DATE.findall(text)]
    day_first = any(int(first) > 12 for first, _, _ in numeric)
    month_first = any(int(second) > 12 for _, second, _ in numeric)
    if day_first or not month_first:
        found += [(year, second, first) for first, second, year in numeric]
    if month_first or not day_first:
        found += [(year, first, second) for first, second, year in numeric]
    days = []
    for year, month, day in found:
        with suppress(ValueError):
            full_year = int(year) if len(year) == 4 else int(year) + (1900 if int(year) > 68 else 2000)
            days.append(date(full_year, MONTHS.get(month.lower()) or int(month), int(day)))
    return list(dict.fromkeys(days))[:MOST_TAGS]


def dates_as_written(text: str) -> list[str]:
    return [match[0] for pattern in (*_WRITTEN_DATES, _NUMERIC_DATE) for match in pattern.finditer(text)]


def is_date(text: str) -> bool:
    return any(pattern.fullmatch(text) for pattern in (*_WRITTEN_DATES, _NUMERIC_DATE))


def days_mentioned(text: str) -> list[date]:
    """The full dates, and those such as "4 September" in the year that puts them nearest to the text's first date."""
    full = dates_in(text)
    days = list(full)
    for match in (match for pattern in _YEARLESS_DATES for match in pattern.finditer(text)) if full else ():
        if match["month"] != "may":
            with suppress(ValueError):
                near = (
                    date(full[0].year + off, MONTHS[match["month"].lower()], int(match["day"])) for off in (-1, 0, 1)
                )
                days.append(min(near, key=lambda day: abs(day - full[0])))
    return list(dict.fromkeys(days))[:MOST_TAGS]


def well_key(name: str) -> str:
    return re.sub(r"^(?:well|sumur)(?=.)", "", name_key(name))


def well_keys(names: Iterable[str]) -> set[str]:
    """The keys under which these wells may be tagged: those of all their names."""
    names = list(names)
    ids = find_ids(Well, names).values()
    names += Well.objects.filter(pk__in=ids).values_list("name", flat=True)
    names += WellAlias.objects.filter(target__in=ids).values_list("name", flat=True)
    return {well_key(name) for name in names}


def wells_in(text: str) -> dict[str, str]:
    """Map key to name for the site's wells that the text names, and for other names that can only be a well's."""
    known = _known_wells.get()
    names = _NUMBERED_WELLBORE.findall(text) + _CALLED_A_WELL.findall(text)
    names = [known.get(well_key(name), name) for name in names]
    parts, start = _NAME_PART.findall(text) if known else [], 0
    numbered = [any(char.isdigit() for char in part) for part in parts]
    while start < len(parts):
        spans = (parts[start:end] for end in range(start + 3, start, -1) if any(numbered[start:end]))
        span = next((span for span in spans if _is_known(span, known)), [])
        names += [known[well_key(" ".join(span))]] if span else []
        start += len(span) or 1
    return {well_key(name): name for name in names[: MOST_TAGS * 10]}


def _is_known(span: list[str], known: dict[str, str]) -> bool:
    # "a 12 inch line" is not well A12, and "F-11 a week later" is not its sidetrack.
    return not any(part in STOP_WORDS for part in span) and well_key(" ".join(span)) in known


def _load_wells() -> dict[str, str]:
    named = [(name, name) for name in Well.objects.values_list("name", flat=True)]
    named += WellAlias.objects.values_list("name", "target__name")
    short: dict[str, set[str]] = {}
    for name, well in named:
        short.setdefault(well_key(re.sub(r"^(?:NO )?\d+/\d+-", "", name)), set()).add(well)
    known = {key: wells.pop() for key, wells in short.items() if len(wells) == 1 and not key[0].isdigit()}
    return known | {well_key(name): well for name, well in named if not well_key(name).isdigit()}


_known_wells = generations.Cached(RECORDS, _load_wells)


def abbreviations_in(text: str) -> dict[str, str]:
    """What the text spells out, as in "job safety analysis (JSA)"."""
    spelt: dict[str, str] = {}
    for match in _BRACKETED.finditer(text):
        letters = re.sub(r"[^a-z]", "", match[1].lower())
        before = re.findall(r"[^\W\d_]+", text[max(0, match.start() - 120) : match.start()].lower())
        for count in range(max(2, len(letters)), len(letters) + 3):
            name = before[-count:]
            initials = ("".join(word[0] for word in name if word not in left_out) for left_out in (STOP_WORDS, ()))
            if letters in initials:
                spelt.setdefault(match[1].lower(), " ".join(name))
                break
    return spelt
