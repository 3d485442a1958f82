"""Whether a quotation may stand in for the records. One that merely shares a question's words may not."""

import re
from dataclasses import dataclass, field
from datetime import date

from domains.models.base import days_in_month
from domains.query import Period
from importing.dates import dates_in, meanings_of
from rag.quotes import Quote, Quoted

BEYOND_DOUBT = 0.9  # the chance that a quotation needs where the question reads like one for the records

Days = tuple[date | None, date | None]
_YEAR = re.compile(r"(?<![\w/-])(?:(?:Q|(?:quarter|kuartal|triwulan) )([1-4]) )?((?:19|20)\d\d)(?![\w/-]|[.,]\d)", re.I)
_OUGHT = re.compile(r"\b(?:should|shall|must|ought|harus|wajib|sebaiknya|seharusnya|hendaknya)\b", re.I)


@dataclass
class Demands:
    """What a passage must say to answer a question about records."""

    words: tuple[str, ...] = ()  # one of these
    measures: list[list[str]] = field(default_factory=list)  # and one word for each of these
    periods: list[Period] = field(default_factory=list)
    names_the_period: bool = False  # as a total must: one month's figure is no answer for the year
    least_chance: float = 0
    names: list[str] = field(default_factory=list)  # a passage about another well is no answer for this one
    is_of_a_fact: bool = False  # what a store should hold is not what it has

    def met_in(self, quoted: Quoted) -> list[Quote]:
        """A model's choice has no chance, and counts as sure."""
        is_sure = quoted.chance is None or quoted.chance >= self.least_chance
        return [quote for quote in quoted.quotes if is_sure and self._are_met_by(quote)]

    def _are_met_by(self, quote: Quote) -> bool:
        text = f"{quote.title}. {quote.text}".casefold()
        if not all(any(word.casefold() in text for word in words) for words in (self.words, *self.measures) if words):
            return False
        if self.is_of_a_fact and _OUGHT.search(quote.text):
            return False
        if self.names and all(_is_of_another(text, name) for name in self.names):
            return False
        asked, stated = {(period.first_day, period.last_day) for period in self.periods}, _periods_in(text)
        if self.names_the_period and asked:
            return not asked.isdisjoint(stated)
        return not (_years(asked) and _years(stated)) or not _years(asked).isdisjoint(_years(stated))


def _is_of_another(text: str, name: str) -> bool:
    """It has a name that differs from this one in its digits alone, and not this one."""
    parts = re.findall(r"[^\W\d_]+|\d+", name.casefold())
    pattern = r"[-_/ ]?".join(r"(\d+)" if part.isdecimal() else re.escape(part) for part in parts)
    numbers = [int(part) for part in parts if part.isdecimal()]
    found = [list(map(int, each.groups())) for each in re.finditer(rf"(?<!\w){pattern}", text)]
    return len(numbers) < len(parts) and bool(found) and numbers not in found


def _periods_in(text: str) -> set[Days]:
    """Its days, months, quarters and years. The year of “24 June 2025” is no period of its own."""
    found: set[Days] = set()
    for written in dates_in(text):
        text = text.replace(written, " ")
        for moment in meanings_of(written):
            day = moment.value.date()
            found.add((day, day.replace(day=days_in_month(day)) if moment.is_month else day))
    for quarter, year in _YEAR.findall(text):
        first, last = (3 * int(quarter) - 2, 3 * int(quarter)) if quarter else (1, 12)
        end = date(int(year), last, 1)
        found.add((date(int(year), first, 1), end.replace(day=days_in_month(end))))
    return found


def _years(periods: set[Days]) -> set[int]:
    return {year for first, last in periods if first and last for year in range(first.year, last.year + 1)}
