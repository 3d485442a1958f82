"""Both languages' words of time become the symbols of time.toml, which patterns can read."""

import re
from functools import cache

from asking.tagging.quantities import numbers_in_words
from asking.tagging.tags import PhraseBook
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
_COUNTED = ("minute", "hour", "day", "week", "month", "quarter", "year")
_OPENS_A_DATE = re.compile(r"M\d+|quarter|half|year|date|week|clock|to|mid|early")
_WITHIN_A_DATE = re.compile(r"M\d+|Z\d|t|th|[ap]m|to|minute|hour|day|week|month|quarter|year")
_PIPE_SIZE = re.compile(r"(?:[7-9]|[12]\d)-(?:1/2|[13]/4|[1357]/8)|[2-6]-1/2")  # 9-5/8 is no range of days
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


class Symbols:
    """A question as one string of symbols. A place in it is an offset, and `token_at` gives its token."""

    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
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

    def match(self, template: str, at: int) -> Found | None:
        return _pattern(template).match(self.text, at)

    def may_be_a_name(self, at: int, end: int) -> bool:
        """ "Orders sent to NOV" and "late NOV orders" are a vendor's."""
        words = self.tokens[self.token_at[at] : self.token_at.get(end)]
        is_shouted = all(token.raw == token.raw.upper() for token in self.tokens)
        return len(words) == 1 and words[0].raw.isupper() and not is_shouted


def _is_a_code(tokens: list[Token], start: int, end: int, known: dict[int, tuple[int, str]]) -> bool:
    """Inside A12, F-14 or 15/9-F-11 nothing is a date, as it is in Q4, 5-Sep or 2025-09-05T10:00Z."""
    if _PIPE_SIZE.fullmatch("".join(token.text for token in tokens[start:end])):
        return True
    symbols = [known.get(i, (0, tokens[i].text))[1] for i in range(start, end) if tokens[i].is_word]
    if tokens[start].is_word:
        return not _OPENS_A_DATE.fullmatch(symbols[0]) and tokens[start].text + tokens[end - 1].text not in ("h1", "h2")
    return any(not _WITHIN_A_DATE.fullmatch(symbol) for symbol in symbols)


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
