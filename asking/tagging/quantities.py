"""Tags for numbers, with their scale, unit or currency, for units alone, and for quoted text."""

import re
from dataclasses import dataclass
from functools import cache

from asking.tagging.tags import PhraseBook, Sense, Tag
from asking.tokens import Token, vocabulary
from core.formats import Lang
from domains.catalog import split_words
from domains.units import find_unit

_GROUPED = {mark: re.compile(rf"[1-9]\d{{0,2}}(?:\{mark}\d{{3}})+") for mark in ".,"}
_QUOTED = re.compile(r"""["“]([^"“”]+)["”]|(?<!\w)['‘]([^'‘’]+)['’](?!\w)""")
_LONGEST_UNIT = 6  # tokens, as in "1000 Sm3 per day"
# Alone, these are ordinary words more often than units.
_ONLY_AFTER_A_NUMBER = {"m", "l", "h", "min", "bo", "bw", "cf", "pa", "bara", "gal", "foot", "hr"}
_ALL_OF_A_NAME = ("bopd", "bwpd", "bcpd", "blpd", "bpd", "mbopd", "boepd", "mboepd")


@dataclass(frozen=True)
class Amount:
    value: float
    unit: str = ""  # a unit's spelling, a currency's code or "%"
    scaled: bool = False

    @property
    def is_whole(self) -> bool:
        return not self.unit and not self.scaled and self.value == int(self.value)

    def like(self, high: "Amount") -> "Amount":
        """In "between 200 and 350k" the scale and the unit are given once."""
        scales = (n for n in (1e9, 1e6, 1e3) if high.scaled and not self.scaled and self.value * n <= high.value)
        return Amount(self.value * next(scales, 1), self.unit or high.unit)


@cache
def _book(table: str) -> PhraseBook[str]:
    book: PhraseBook[str] = PhraseBook()
    for meaning, phrases in vocabulary("numbers")[table].items():
        for phrase in split_words(phrases):
            book.add(phrase, meaning)
    return book


def _longest(table: str, tokens: list[Token]) -> dict[int, tuple[int, str]]:
    return {start: (end, meaning) for start, end, meaning in _book(table).find(tokens)}


def numbers_in_words(tokens: list[Token]) -> dict[int, tuple[int, str]]:
    return _longest("numbers", tokens)


def read_number(text: str, lang: Lang) -> float | None:
    """1,234.5 in English and 1.234,5 in Indonesian. What only the other language could mean is read its way."""
    group, point = (".", ",") if lang == "id" else (",", ".")
    for thousands, decimal in ((group, point), (point, group)):
        whole, _, fraction = text.partition(decimal)
        if (whole.isdigit() or _GROUPED[thousands].fullmatch(whole)) and (not fraction or fraction.isdigit()):
            value = float(f"{whole.replace(thousands, '')}.{fraction or 0}")
            return value if value < 1e18 else None
    return None


def quantity_tags(text: str, tokens: list[Token], lang: Lang) -> list[Tag]:
    spelt, scales, currencies = (_longest(table, tokens) for table in ("numbers", "scales", "currencies"))
    compared = {end for _start, end, _meaning in _book("longer_than").find(tokens)}
    found = [Tag(start, end, Sense("unit", code)) for start, (end, code) in currencies.items()]
    before = {end: (start, code) for start, (end, code) in currencies.items()}
    for i, token in enumerate(tokens):
        end, unit = _unit_at(tokens, i)
        is_in_metres = token.raw == "m" and i > 0 and tokens[i - 1].text in ("in", "dalam")
        if unit and token.is_word and (is_in_metres or not (end == i + 1 and token.text in _ONLY_AFTER_A_NUMBER)):
            found.append(Tag(i, end, Sense("unit", unit)))
        if i in scales and (scaled := _scaled_unit(tokens, *scales[i])):
            found.append(Tag(i, scaled[0], Sense("unit", scaled[1])))

        start, unit = before.get(i, (i, ""))
        if token.is_number and (unit or not _continues_a_code(tokens, i)):
            end, value = i + 1, read_number(token.text, lang)
        else:
            end, value = (spelt[i][0], float(spelt[i][1])) if i in spelt else (i, None)
        if i in compared and (long_time := _long_time(tokens, i, end, value)):
            found.append(long_time)
        if token.text in ("a", "an") and i and tokens[i - 1].text in ("than", "over", "under"):
            end, value = i + 1, 1.0 if _unit_at(tokens, i + 1)[1] in ("hours", "days") else None  # "over an hour"
        if value is None:
            continue
        scale = 1.0
        if end in scales:
            end, scale = scales[end][0], float(scales[end][1])
        elif end < len(tokens) and tokens[end].text in ("m", "b", "t") and (unit or tokens[end].raw.isupper()):
            # Rp 5 M is five miliar; $5M is five million.
            miliar = unit == "IDR" or (not unit and lang == "id")
            end, scale = end + 1, {"m": 1e9 if miliar else 1e6, "b": 1e9, "t": 1e12}[tokens[end].text]
        if not unit and end in currencies:
            end, unit = currencies[end]
        elif not unit and end < len(tokens) and tokens[end].text in ("%", "percent", "persen"):
            end, unit = end + 1, "%"
        elif not unit:
            # The unit may turn out to open a longer phrase, as in "23 hours on stream".
            found.append(Tag(start, end, Sense("number", Amount(value * scale, "", scale != 1))))
            bare, (end, unit) = (
                end,
                _unit_at(tokens, end + (end + 1 < len(tokens) and tokens[end].text == "-" and tokens[end].glued), end),
            )
            if end == bare:
                continue
        found.append(Tag(start, end, Sense("number", Amount(value * scale, unit, scale != 1))))

    for quoted in _QUOTED.finditer(text):
        inside = [i for i, token in enumerate(tokens) if quoted.start() <= token.start < quoted.end()]
        found.append(Tag(inside[0], inside[-1] + 1, Sense("quote", (quoted[1] or quoted[2]).strip())))
    return found


def _long_time(tokens: list[Token], start: int, end: int, count: float | None) -> Tag | None:
    """The days in "for more than 2 weeks". Anywhere but in such a comparison, weeks and months are periods."""
    if count is None:  # "a month", "sebulan"
        count, end = 1, start + (tokens[start].text in ("a", "an"))
    end, days = _longest("days_in", tokens).get(end, (end, ""))
    return Tag(start, end, Sense("number", Amount(count * int(days), "days"))) if days else None


def _continues_a_code(tokens: list[Token], i: int) -> bool:
    """The 12 of A12 or F-12 is no number."""
    if not tokens[i].glued:
        return False
    if tokens[i - 1].is_word:
        return tokens[i - 1].text not in ("top", "priority", "prioritas", "prio", "quality")
    after_a_hyphen = i > 1 and tokens[i - 1].text in "-_" and tokens[i - 1].glued and tokens[i - 2].is_word
    return after_a_hyphen and tokens[i - 2].text not in ("k", "top", "priority", "prioritas")


def _unit_at(tokens: list[Token], start: int, otherwise: int | None = None) -> tuple[int, str]:
    for end in range(min(len(tokens), start + _LONGEST_UNIT), start, -1):
        words = [
            token.raw.casefold() if token.glued or token.text == "sama" else token.text for token in tokens[start:end]
        ]
        if (
            tokens[start].is_mark
            or tokens[end - 1].is_mark
            or (end < len(tokens) and tokens[end].glued and not tokens[end].is_mark)
        ):
            continue
        spelt = " ".join(words).replace(" a day", "/d")
        if unit := find_unit(spelt):
            return end, spelt.upper() if spelt in _ALL_OF_A_NAME else str(unit)
    return start if otherwise is None else otherwise, ""


def _scaled_unit(tokens: list[Token], start: int, scale: str) -> tuple[int, str] | None:
    """A unit such as "million barrels"."""
    end, spelt = _unit_at(tokens, start)
    unit = find_unit(spelt)
    for candidate in (
        ("1000 Sm3", "1e6 Sm3", "1e9 Sm3", "Mbbl", "MMbbl", "MSCF", "MMSCF", "BSCF", "Mboe", "MMboe") if unit else ()
    ):
        larger = find_unit(candidate)
        if (
            unit
            and larger
            and larger.quantities == unit.quantities
            and abs(larger.factor / unit.factor / float(scale) - 1) < 1e-9
        ):
            return end, str(larger.per_day(unit.is_rate))
    return None
