"""Finds what can be checked in a text: its figures, dates, times, names and citations."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from babel.dates import get_month_names

from core.formats import Lang
from domains.keys import name_key
from domains.units import find_unit

Day = tuple[int | None, int, int | None]  # year, month and day, as far as they were written

CITATION = re.compile(r"\[([^\[\]]+#p\d+)\]")
_SENTENCE_END = re.compile(r"""[.!?]["”')]*(?:\s*\[[^\]]*\])*\s+(?=[^\s\[])|\n\s*(?=[^\s\[])""")
_LIST_NUMBER = re.compile(r"\s*\d{1,2}[.)]\s+")
_LINK = re.compile(r"(?:\w+://|www\.)[^\s)\]\"']*[^\s)\]\"'.,;]")
_MONTHS = {
    name.casefold(): number
    for lang in ("en", "id")
    for width in ("wide", "abbreviated")
    for number, name in get_month_names(width, locale=lang).items()
} | {"sept": 9}
_MONTH = rf"(?P<month>{'|'.join(sorted(_MONTHS, key=len, reverse=True))})\b\.?"
_DAYS = r"(?<![\w.,/-])(?P<days>\d{1,2}(?:st|nd|rd|th)?(?:\s*(?:[–-]|to|and|dan|sampai|hingga)\s*\d{1,2})?)"
_DATES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?<![\w-])(?P<year>\d{4})-(?P<month>[01]\d)(?:-(?P<days>[0-3]\d))?(?:T|\b)",
        rf"{_DAYS}\s+{_MONTH}(?:,?\s+(?P<year>\d{{4}})\b)?",
        rf"\b{_MONTH}\s+{_DAYS}\b(?![.,]\d)(?:,?\s+(?P<year>\d{{4}})\b)?",
        rf"\b{_MONTH}\s+(?P<year>\d{{4}})\b(?P<days>)",
    )
]
_CLOCK = re.compile(r"(?<![\d:])(\d{1,2}):(\d\d)(?::\d\d(?:\.\d+)?)?(?:Z|(?<=:\d\d:\d\d)[+-]\d\d:\d\d)?")
_WORD = re.compile(r"\w+(?:[/-]\w+)*")
_IDENTIFIER = re.compile(r"[^\W\d].*\d|\d+/\d+-")
_SCALES = {"k": 1e3, "thousand": 1e3, "ribu": 1e3, "million": 1e6, "juta": 1e6, "billion": 1e9, "miliar": 1e9}
_SCALES |= {"bn": 1e9, "milyar": 1e9, "trillion": 1e12, "triliun": 1e12, "hundred": 100, "ratus": 100}
_CURRENCIES = {"$": "USD", "us$": "USD", "dollars": "USD", "dolar": "USD", "rp": "IDR", "rupiah": "IDR", "€": "EUR"}
_CURRENCIES |= {code.lower(): code for code in ("USD", "IDR", "EUR", "NOK", "GBP", "SGD", "AUD", "MYR")}
_FIGURE = re.compile(
    rf"(?:(?<!\w)(?P<currency>{'|'.join(map(re.escape, _CURRENCIES))})\s?)?"
    r"(?P<minus>(?<![\w)])[-−])?(?P<digits>(?:(?<![\w.])\.)?\d+(?:[.,]\d+)*)"
    rf"(?:\s?(?P<scale>{'|'.join(_SCALES)})\b)?"
    r"(?=(?:\*+)?(?:\s?(?P<unit>%|[^\W\d][\w/]*(?: (?:per|a) (?:day|hari)\b)?))?)",
    re.IGNORECASE,
)
_NOTATION = {
    "en": re.compile(r"(?P<whole>\d{1,3}(?:,\d{3})+|\d*)(?:\.(?P<fraction>\d+))?"),
    "id": re.compile(r"(?P<whole>\d{1,3}(?:\.\d{3})+|\d+)(?:,(?P<fraction>\d+))?"),
}
_SMALL_NUMBERS = {
    word: value
    for words in (
        "zero - two three four five six seven eight nine ten eleven twelve",
        "nol - dua tiga empat lima enam tujuh delapan sembilan sepuluh sebelas",
    )
    for value, word in enumerate(words.split())
}
# Amounts in words, which cannot be compared with a figure.
_VAGUE_AMOUNT = re.compile(
    r"\b(\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|dozens?|half|twice|doubled?|tripled?|halved|hundreds?"
    r"|thousands?|[mb]illions?|setengah|separuh|belas(?:an)?|(?:se)?(?:puluhan|ratus|ribu|juta|miliar)(?:an)?|puluh)\b"
)


@dataclass(frozen=True)
class Figure:
    written: str
    readings: tuple[tuple[float, float], ...]  # each value that it can mean, with the step of its last digit
    unit: str

    def could_be(self, value: float) -> bool:
        """Whether it is this value, or a close rounding. Without a minus it may be the size of a fall."""
        return any(
            abs(read - (value if read < 0 else abs(value))) <= min(step / 2, abs(value) * 0.005) + abs(value) * 1e-12
            for read, step in self.readings
        )


@dataclass
class Claims:
    figures: list[Figure] = field(default_factory=list)
    days: list[Day] = field(default_factory=list)
    times: list[tuple[int, int]] = field(default_factory=list)
    identifiers: list[str] = field(default_factory=list)  # name keys
    verbatim: list[str] = field(default_factory=list)  # links and amounts in words


def sentences(pieces: Iterable[str]) -> Iterator[str]:
    """Regroup a stream of text into whole sentences, each with the citations and the space that follow it."""
    waiting = ""
    for piece in pieces:
        waiting += piece
        while end := _sentence_end(waiting):
            yield waiting[:end]
            waiting = waiting[end:]
    if waiting.strip():
        yield waiting


def _sentence_end(text: str) -> int:
    ends = (found.end() for found in _SENTENCE_END.finditer(text))
    return next((end for end in ends if not _LIST_NUMBER.fullmatch(text[:end])), 0)


def unit_key(text: str) -> str:
    """One spelling for each unit and currency, and none for any other word."""
    text = text.casefold().replace(" a day", "/day")
    if text in ("%", "percent", "persen"):
        return "%"
    return _CURRENCIES.get(text) or str(find_unit(text) or "")


def claims_in(text: str, lang: Lang | None) -> Claims:
    """With no language, a figure has both readings: 1.234 may be a thousand and more, or one and a bit."""
    claims = Claims()
    text = "".join(c for c in unicodedata.normalize("NFKC", text) if unicodedata.category(c) != "Cf")
    text = CITATION.sub("|", text)
    if listed := _LIST_NUMBER.match(text):
        text = text[listed.end() :] or text
    claims.verbatim += _LINK.findall(text)
    text = _LINK.sub("|", text)
    for pattern in _DATES:
        claims.days += [day for found in pattern.finditer(text) for day in _days(found)]
        text = pattern.sub("|", text)
    claims.times += [(int(hour), int(minute)) for hour, minute in _CLOCK.findall(text)]
    text = _WORD.sub(lambda word: _without_identifier(word[0], claims), _CLOCK.sub("|", text))
    claims.figures += [_figure(found, lang) for found in _FIGURE.finditer(text) if not _is_in_unit(found)]
    words = _FIGURE.sub("|", text).casefold()
    claims.verbatim += _VAGUE_AMOUNT.findall(words)
    claims.figures += [Figure(w, ((_SMALL_NUMBERS[w], 0),), "") for w in _WORD.findall(words) if w in _SMALL_NUMBERS]
    return claims


def _days(found: re.Match[str]) -> list[Day]:
    month = _MONTHS.get(found["month"].casefold()) or int(found["month"])
    year = int(found["year"]) if found["year"] else None
    return [(year, month, int(day)) for day in re.findall(r"\d+", found["days"] or "")] or [(year, month, None)]


def _without_identifier(word: str, claims: Claims) -> str:
    is_money = re.match(r"rp\d", word, re.IGNORECASE)
    if not _IDENTIFIER.match(word) or find_unit(word) or is_money:
        return word
    claims.identifiers.append(name_key(word))
    return "|"


def _is_in_unit(found: re.Match[str]) -> bool:
    """The 3 of Sm3 is no figure."""
    return found[0] == "3" and found.string[: found.start()].endswith(("m", "M", "ft"))


def _figure(found: re.Match[str], lang: Lang | None) -> Figure:
    scale = _SCALES.get((found["scale"] or "").casefold(), 1)
    readings = []
    for notation in [_NOTATION[lang]] if lang else _NOTATION.values():
        if parts := notation.fullmatch(found["digits"]):
            whole, fraction = re.sub(r"\D", "", parts["whole"]), parts["fraction"] or ""
            value = float(f"0{whole}.{fraction}") * scale
            readings.append((-value if found["minus"] else value, 10.0 ** -len(fraction) * scale))
    return Figure(found[0].strip(), tuple(readings), unit_key(found["currency"] or found["unit"] or ""))
