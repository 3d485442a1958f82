"""What a cell's number format adds to its value: a per cent sign, a currency, or that it is a month or a time.

A comma follows that for each thousand by which the format divides the value.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from locale import windows_locale

from babel import Locale, UnknownLocaleError
from babel.numbers import get_currency_symbol, get_territory_currencies

from domains.currencies import find_currency

PERCENT, MONTH, CLOCK = "%", "month", "clock"

# The formats that a file may use without defining them, where they change a meaning. Numbers 5 to 8, 42 and 44 show
# the currency of whichever computer opens the file, so undefined they name none.
_BUILT_IN = {9: "0%", 10: "0.00%", 17: "mmm-yy", 18: "h:mm", 19: "h:mm:ss", 20: "h:mm", 21: "h:mm:ss", 45: "mm:ss"}
_LOCALES = windows_locale | {0x4809: "en_SG"}  # which Python 3.11 takes for India
_TAGGED_SIGN = re.compile(r"\[\$([^-\]]+)(?:-([^\]]*))?]")


def meanings(styles: Iterable[int], defined: Mapping[int, str]) -> dict[int, str]:
    """Number a workbook's styles, given as their formats' numbers, and keep those that add something."""
    by_format = {number: meaning_of(code) + _scale_of(code) for number, code in (_BUILT_IN | dict(defined)).items()}
    return {style: by_format[number] for style, number in enumerate(styles) if by_format.get(number)}


def _scale_of(code: str) -> str:
    """Each comma after the last digit shows the number a thousand times smaller."""
    commas = re.search(r"[0#?](,+)[^0#?]*$", re.sub(r'\[.*?]|".*?"|[\\_*].', " ", code).partition(";")[0])
    return commas[1] if commas and meaning_of(code) not in (PERCENT, MONTH, CLOCK) else ""


def meaning_of(code: str) -> str:
    """A currency's sign that is not known is returned too, so that the amount is not taken for the site's."""
    marks = re.sub(r'\[[^hH].*?]|".*?"|[\\_*].|general', "", code, flags=re.IGNORECASE).lower()
    if "%" in marks:
        return PERCENT
    if tagged := _TAGGED_SIGN.search(code):
        return _currency_in(tagged[1].strip(), tagged[2] or "")
    literal = re.sub(r'\[.*?]|[_*].|["\\]', "", code)
    if sign := next(filter(_is_currency, re.findall(r"[^\s\d#?.,;:()@+/-]+", literal)), ""):
        return sign
    if "d" in marks:
        return ""
    return MONTH if "yy" in marks else CLOCK if "h" in marks or "m:s" in marks else ""


def _is_currency(text: str) -> bool:
    return bool(find_currency(text)) or text == "kr" or any(unicodedata.category(c) == "Sc" for c in text)


def _currency_in(sign: str, place: str) -> str:
    """In Singapore's format, $ is not the US dollar. `place` is a Windows locale number, or a tag such as en-SG."""
    tag = _LOCALES.get(int(place, 16) & 0xFFFF, "") if re.fullmatch(r"[\dA-Fa-f]+", place) else place
    try:
        locale = Locale.parse(tag.replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        return sign
    for code in get_territory_currencies(locale.territory or ""):
        is_its_sign = unicodedata.normalize("NFKC", get_currency_symbol(code, locale)) == sign
        if (is_its_sign or (sign == "$" and code.endswith("D"))) and find_currency(sign) != code:
            return code
    return sign
