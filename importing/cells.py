"""Which cells are missing or label a total, and how text is kept from becoming a formula."""

import re
from collections.abc import Iterable

from domains.catalog import split_words
from importing.kinds import WORDS

MISSING = frozenset(["", *split_words(WORDS["missing"])])
MISSING_VALUE = MISSING | frozenset(split_words(WORDS["missing_value"]))
TOTAL_WORDS = split_words(WORDS["totals"])
_TOTALS = "|".join(TOTAL_WORDS)
TOTAL = re.compile(rf"^\W*(?:{_TOTALS})(?:$|[\s:])|\s(?:{_TOTALS})\W*$", re.IGNORECASE)
ROW_NUMBERS = frozenset(split_words(WORDS["row_numbers"]))
RUNNING_NUMBER = re.compile(r"\d{1,6}\.?")
DITTO = re.compile(r"""-* ?(?:["“”„〃]|''|,,) ?-*|[Ss]da\.?|(?i:s\.d\.a\.?|idem|ditto)""")  # SDA is an abbreviation
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")


def missing_words(extra: Iterable[str], is_text: bool) -> frozenset[str]:
    return (MISSING if is_text else MISSING_VALUE) | {word.strip().casefold() for word in extra}


def guarded(text: str, against_formulas: bool = True) -> str:
    """Put an apostrophe before text that a spreadsheet would run, or that an import would take for no value."""
    bare = text.lstrip("'")
    is_no_value = bare.casefold() in MISSING or DITTO.fullmatch(bare)
    risky = is_no_value or (_FORMULA.match(bare) and (against_formulas or bare != text))
    return "'" + text if bare and risky else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and guarded(text[1:]) == text else text
