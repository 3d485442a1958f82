"""A question as tokens: runs of letters, numbers and single marks, each with its place in the text."""

import re
import tomllib
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from core.phrases import Phrases
from domains.catalog import split_words

T = TypeVar("T")

VOCABULARY = Path(__file__).parent / "vocabulary"
say = Phrases(VOCABULARY / "replies.toml")

_TOKEN = re.compile(
    r"\d+(?:[.,:]\d+)*|[^\W\d_]+?(?=n['’]t\b)|n['’]t\b|(?<=\w)['’](?:s|re|ve|ll|d|m)\b|[^\W\d_]+|\S", re.I
)
_NOT_A_CLITIC = frozenset(split_words(tomllib.loads((VOCABULARY / "fillers.toml").read_text("utf-8"))["whole_words"]))
_ENDS_IN_A_DOT = {"excluding", "including", "average", "cumulative", "previous", "volume", "tanggal", "bulan", "tahun"}
_CONTRACTED = {"ca": "can", "wo": "will"}


@dataclass
class Token:
    raw: str
    text: str  # lower case, with chat spellings written out and the clitic -nya taken off
    start: int
    end: int
    glued: bool = False  # no space before it
    possessed: bool = False  # it had -nya, which may point back at something

    @property
    def is_word(self) -> bool:
        return self.text[0].isalpha()

    @property
    def is_number(self) -> bool:
        return self.text[0].isdigit()

    @property
    def is_mark(self) -> bool:
        return not self.text[0].isalnum()


@cache
def vocabulary(name: str) -> dict[str, Any]:
    return tomllib.loads((VOCABULARY / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def grammar(name: str) -> frozenset[str]:
    return frozenset(split_words(vocabulary("grammar")[name]))


@cache
def _spellings() -> dict[str, str]:
    tables = [vocabulary("spellings")[lang] for lang in ("en", "id")]
    return {short: full for table in tables for full, shorts in table.items() for short in split_words(shorts)}


def clean(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).split())


def tokenize(text: str) -> list[Token]:
    tokens: list[Token] = []
    for found in _TOKEN.finditer(text):
        raw, word = found[0], found[0].casefold().replace("’", "'")
        glued = bool(tokens) and tokens[-1].end == found.start()
        if word == "n't":
            if tokens:
                tokens[-1].text = _CONTRACTED.get(tokens[-1].text, tokens[-1].text)
            word, glued = "not", False
        elif (word.startswith("'") and len(word) > 1) or (
            word == "." and glued and tokens[-1].text in _ENDS_IN_A_DOT and tokens[-1].raw.casefold() != tokens[-1].text
        ):
            continue
        elif word == "nya" and tokens:
            del tokens[len(tokens) - (tokens[-1].text == "-" and len(tokens) > 1) :]
            tokens[-1].possessed = True
            continue
        elif glued and tokens[-1].is_word and len(tokens[-1].text) > 3 and word == "2" and tokens[-1].raw.islower():
            tokens[-1].end = found.end()  # rata2, sumur2
            continue
        elif glued and len(word) > 3 and [token.text for token in tokens[-2:]] == [word.removesuffix("nya"), "-"]:
            tokens.pop()  # rata-rata, sumur-sumur
            tokens[-1].end, tokens[-1].possessed = found.end(), word.endswith("nya")
            continue
        possessed = word.endswith("nya") and len(word) > 4 and word not in _NOT_A_CLITIC
        end = found.end() - 3 * possessed
        word = word[:-3] if possessed else word
        in_a_code = len(word) < 3 and (
            (glued and tokens[-1].is_number) or text[found.end() : found.end() + 1].isdigit()
        )
        for part in (word if in_a_code else _spellings().get(word, word)).split():
            tokens.append(Token(raw, part, found.start(), end, glued, possessed))
    return tokens


def spell_out(tokens: list[Token], lang: str) -> None:
    """Some spellings depend on the language, and some are letters that a name may end in."""
    table = vocabulary("spellings")[f"only_{lang}"]
    for token, following in zip(tokens, [*tokens[1:], None], strict=True):
        is_in_a_code = token.glued or (following and following.glued and following.text not in ",.?!/")
        if not is_in_a_code and token.raw.islower():
            token.text = table.get(token.text, token.text)


def singular(word: str) -> str:
    """Enough stemming for catalog words. A full stemmer confuses order with ordered, and product with production."""
    if len(word) < 4 or not word.endswith("s") or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "tuses", "ches", "xes")) else word[:-1]


def without_plural(typed: str) -> str:
    """The start that a typed plural shares with its singular, to look for in text. "Gas" and "access" stay whole."""
    last_word = re.split(r"\W", typed)[-1]
    return typed[:-1] if len(typed) > 4 and singular(last_word) != last_word else typed


def phrase_key(text: str) -> tuple[str, ...]:
    return tuple(singular(token.text) for token in tokenize(text) if token.text not in "-_")


def chunks(tokens: list[Token]) -> list[tuple[int, int]]:
    """The stretches that are written as one word or code, such as 15/9-F-11 or W3_P-TPT."""
    found: list[tuple[int, int]] = []
    for i, token in enumerate(tokens):
        if token.is_mark:
            continue
        previous = found[-1][1] if found else -2
        joined = previous == i or (previous == i - 1 and tokens[i - 1].glued and tokens[i - 1].text in "-_/.#")
        if token.glued and joined:
            found[-1] = (found[-1][0], i + 1)
        else:
            found.append((i, i + 1))
    return found


def runs_of(places: Iterable[int]) -> list[range]:
    """These tokens in order, with neighbours joined."""
    inside = set(places)
    starts, ends = sorted(i for i in inside if i - 1 not in inside), sorted(i for i in inside if i + 1 not in inside)
    return [range(first, last + 1) for first, last in zip(starts, ends, strict=True)]


def side_by_side(
    options: Iterable[T], places: Iterable[int], tokens_in: Callable[[T], range]
) -> tuple[list[T], set[int]]:
    """Each option, the best first, that fits in the places still free. Returns those, and the places left over."""
    chosen, free = [], set(places)
    for option in options:
        if free.issuperset(tokens_in(option)):
            free.difference_update(tokens_in(option))
            chosen.append(option)
    return chosen, free
