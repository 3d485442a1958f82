"""The sentences of status answers, and figures short enough for them."""

import math
from pathlib import Path

from core import formats
from core.formats import Lang
from core.phrases import Phrases, listed
from domains.analyses.common import Headings

NAMED = 3  # in one sentence
say = Phrases(Path(__file__).with_name("phrases.toml"))
heading = Headings(say)


def brief(value: float) -> float:
    """Four significant digits, or all that stand before the decimal mark."""
    return round(value, max(0, 3 - math.floor(math.log10(abs(value))))) if value else 0


def amount(value: float, unit: str, lang: Lang) -> str:
    return formats.amount(brief(value), unit, lang)


def signed(value: float, unit: str, lang: Lang) -> str:
    return ("−" if value < 0 else "+") + amount(abs(value), unit, lang)


def a_few(texts: list[str], lang: Lang) -> str:
    more = [say(lang, "more", n=len(texts) - NAMED)] * (len(texts) > NAMED)
    return listed([*texts[:NAMED], *more], lang)
