"""The days, months and years that a question or a passage names."""

import re
from dataclasses import dataclass

from rag import tags
from rag.thesaurus import Concept, Wording

_DATES = [
    re.compile(pattern, re.I)
    for pattern in (
        rf"{tags.DAY} (?:of )?{tags.MONTH}(?:,? {tags.YEAR})?",
        rf"\b{tags.MONTH} {tags.DAY}(?:,? {tags.YEAR})?",
        rf"\b{tags.MONTH} {tags.YEAR}",
    )
]
_FULL_DATE = re.compile(r"\b\d{4}-\d\d-\d\d\b|\b\d\d?[/.-]\d\d?[/.-]\d{4}\b")
_YEAR = re.compile(r"(?<![\w/.-])(?:19|20)\d\d(?![\w/-]|[.,]\d| ?(?:m|ft|feet|psi|bar|bbl|meter|metre|ppm)s?\b)")
_MONTH_ALONE = re.compile(rf"\b(?:{'|'.join(name for name in tags.MONTHS if len(name) > 3)}|mei)\b", re.I)


@dataclass(frozen=True)
class When:
    """A day, a month or a year. A part that was not given is empty."""

    month: int
    year: str
    day: int
    written: str

    @property
    def pattern(self) -> str:
        """Matches its ISO dates."""
        return f"{self.year or '....'}-{self.month:02}-{f'{self.day:02}' if self.day else '..'}"

    @property
    def concept(self) -> Concept:
        names = [name for name, number in tags.MONTHS.items() if number == self.month]
        days = {str(self.day), f"{self.day:02}"} if self.day else {self.year}
        asked, *others = (Wording(f"{day} {month}") for day in sorted(days) for month in (*names, f"{self.month:02}"))
        return Concept(asked, tuple(others))

    def overlaps(self, other: "When") -> bool:
        parts = ((self.year, other.year), (self.month, other.month), (self.day, other.day))
        return all(own == others for own, others in parts if own and others)


def take_periods(text: str) -> tuple[list[When], str]:
    """The periods in a text, and the text without them."""
    found = [
        When(day.month, str(day.year), day.day, written)
        for written in _FULL_DATE.findall(text)
        for day in tags.dates_in(written)
    ]
    text = _FULL_DATE.sub(" ", text)
    for pattern in _DATES:
        for match in pattern.finditer(text):
            if match["month"] != "may":
                day = int(match.groupdict().get("day") or 0)
                found.append(When(tags.MONTHS[match["month"].lower()], match["year"] or "", day, match[0]))
                text = text.replace(match[0], " ")
    return found + [When(0, year, 0, year) for year in _YEAR.findall(text)], _YEAR.sub(" ", text)


def periods_in(text: str, year: str = "") -> list[When]:
    """The periods that a document's text names. One with no year of its own is in `year`."""
    found, rest = take_periods(text)
    found += [When(tags.MONTHS[name.lower()], "", 0, name) for name in _MONTH_ALONE.findall(rest)]
    return [When(when.month, when.year or year, when.day, when.written) for when in found]
