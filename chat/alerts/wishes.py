"""Reading a typed wish for an alert, such as "tell me when it goes above 500". It only fills in the form."""

import re
import tomllib
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from asking.language import detect
from asking.tagging.quantities import Amount, quantity_tags
from asking.tokens import clean, tokenize
from chat.alerts.models import Alert
from core.formats import Lang
from domains.catalog import split_words

Condition = Alert.Condition
MAX_LENGTH = 300

# Each {name} stands for that entry of wishes.toml, and takes the space after it.
_OPENER = "(?:{watch}{it}(?:and |dan )?)?(?:(?P<sure>{alert})|{tell}){me}?{courtesy}?"
_JOINER = "(?:(?P<whenever>{whenever})|(?P<if>{if})|{when})"
_PATTERNS = {
    "wish": "{courtesy}*" + _OPENER + _JOINER + "(?P<rest>.+? ){courtesy}*",
    "wish_last": "{courtesy}*" + _JOINER + "(?P<rest>.+? ){courtesy}*" + _OPENER,
    "watch": "{courtesy}*(?:{watch}{it}(?:for me )?|{alert}{me}?(?:(?:for |untuk )?{it})?){courtesy}*",
    "limit": "(?P<subject>.*?)(?<![^ ])(?:ever )?(?:(?:{is}|(?P<moves>{becomes}+))?(?:back )?"
    "(?:(?P<above>{above})|(?P<below>{below}))|(?P<exceeds>{exceeds})|{reaches})(?P<number>.+?)(?:again |lagi )?",
    "rows": "{it}?(?:{has}{new}?{rows}*{new}?|{new}?{rows}*{new}?{appears})",
    "named_rows": "(?P<subject>.+? ){has}{new}?(?:rows |results |baris ){new}?",
    "changes": "{it}?{changes}",
    "it": "{it}?",
    "indonesian": "{courtesy}*{only_indonesian}.*",
    "on_it": "(?:it |they ).*",
    "any": "(?:(?:there is |there are |there 's |ada )(?:an? |any )?(?:new )?|{any}new |(?={any}))(?P<subject>.+)",
}


@dataclass(frozen=True)
class Wish:
    lang: Lang
    question: str = ""  # its own, if it is not about the last answer
    condition: str = ""
    limit: Amount | None = None

    @property
    def is_bare(self) -> bool:
        return not self.question


def read(text: str, default_lang: Lang = "en") -> Wish | None:
    if len(text) > MAX_LENGTH:
        return None
    spaced = _spaced(text)
    found = _match("wish", spaced) or _match("wish_last", spaced)
    if not found and not _match("watch", spaced):
        return None
    lang: Lang = "id" if _match("indonesian", spaced) else detect(tokenize(text), default_lang)
    if not found:
        return Wish(lang)
    wish, looks_ahead = _condition(found["rest"], lang, is_if=bool(found["if"]))
    return replace(wish, question=wish.question.strip()) if found["sure"] or found["whenever"] or looks_ahead else None


def question_in(text: str) -> str:
    """Without the wish for an alert that it may be wrapped in."""
    return (wish.question or text) if (wish := read(text)) else text


def _condition(rest: str, lang: Lang, is_if: bool) -> tuple[Wish, bool]:
    """And whether the words can only be about the future: "tell me if it is above 500" asks about now."""
    if _match("rows", rest):
        return Wish(lang, condition=Condition.ROWS), not is_if or lang == "id" or bool(re.search("new|appear", rest))
    if _match("changes", rest):
        return Wish(lang), True
    if named := _match("named_rows", rest):
        return Wish(lang, named["subject"], Condition.ROWS), not is_if
    passing = _match("limit", rest)
    is_about_it = passing and _match("it", passing["subject"])
    if not is_about_it and (some := _match("any", rest)):
        is_present = bool(re.search(r"\b(is|are|'s|goes|has)\b", rest, re.I))
        return Wish(lang, some["subject"], Condition.ROWS), is_present and not is_if
    if passing and (limit := _amount(passing["number"].strip(), lang)):
        condition = Condition.BELOW if passing["below"] else Condition.ABOVE
        if is_about_it:
            return Wish(lang, "", condition, limit), not is_if or lang == "id" or not re.search(r"\b(is|are|s)\b", rest)
        return Wish(lang, passing["subject"], condition, limit), bool(
            passing["moves"] or (passing["exceeds"] and not is_if)
        )
    if is_about_it or _match("on_it", rest):
        return Wish(lang), bool(passing and passing["moves"])
    return Wish(lang, rest), False


def _amount(text: str, lang: Lang) -> Amount | None:
    """The number, with its scale and unit, if the text holds nothing else."""
    sign, text = (-1, text[1:]) if text.startswith(("-", "−")) else (1, text)
    tokens = tokenize(text)
    for tag in quantity_tags(text, tokens, lang):
        if tag.sense.kind == "number" and (tag.start, tag.end) == (0, len(tokens)):
            return replace(tag.sense.value, value=sign * tag.sense.value.value)
    return None


def _spaced(text: str) -> str:
    """Each word with one space after it, and no marks between the clauses."""
    text = re.sub(r"[,.!?;]+(?= |$)", " ", clean(text).replace("’", "'"))
    return " ".join(re.sub(r"(?<=it|at|re)(?='s\b)|(?<=[<>])|(?=[<>])", " ", text).split()) + " "


def _match(name: str, text: str) -> re.Match[str] | None:
    return _patterns()[name].fullmatch(text)


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    entries = tomllib.loads(Path(__file__).with_name("wishes.toml").read_text(encoding="utf-8"))
    phrases = {name: sorted(map(_spaced, split_words(text)), key=len, reverse=True) for name, text in entries.items()}
    words = {name: f"(?:{'|'.join(map(re.escape, its))})" for name, its in phrases.items()}
    return {name: re.compile(pattern.format_map(words), re.I) for name, pattern in _PATTERNS.items()}
