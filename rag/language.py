"""Words, stems, identifiers and sentences, in English and Indonesian."""

import functools
import re
import tomllib
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import Stemmer

from core.formats import Lang

LANGUAGES: tuple[Lang, ...] = ("en", "id")


def word_file(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "words" / f"{name}.toml").read_text(encoding="utf-8"))


GRAMMAR = word_file("grammar")
_STOP_WORDS = {lang: frozenset(GRAMMAR["stop_words"][lang].split()) for lang in LANGUAGES}
STOP_WORDS = _STOP_WORDS["en"] | _STOP_WORDS["id"]
_ABBREVIATIONS = frozenset(GRAMMAR["abbreviations"]["words"].split())

_NORDIC = str.maketrans({"æ": "ae", "ø": "o"})
# A figure is split from its unit (3500mMD), and a code is kept whole (16A, Q4).
_WORD = re.compile(r"\d+(?:[.,]\d+)+|\d{3,}(?=[a-z]{1,5}\b)|[^\W_]+")
_PLURAL_ACRONYM = re.compile(r"(?<=[A-Z][A-Z])s\b")
_BEFORE_A_POWER = re.compile(r"(?<=\d)(?=[⁰¹²³⁴-⁹])")  # or a footnote's mark: 600¹ is not 6001
_THOUSANDS = re.compile(r"\d{1,3}([.,])\d{3}(?:\1\d{3})*")
_CODE = re.compile(r"(?<![^\W_])[^\W_]+(?:[-/_][^\W_]+)+(?: [A-Z]{1,2}\d?\b)?")
_SPACED_CODE = re.compile(r"\b([A-Z]{1,4}) (\d{1,4})\b(?![.,]\d)")
_NUMBERED = re.compile(rf"\b({'|'.join(GRAMMAR['numbered']['words'].split())})\b\.? ?#?(\d+(?:\.\d+)*)\b", re.I)
_ITEM = re.compile(r"(?:\d{1,2}|[a-l]|ii|iii|iv)\.")  # of a list that runs on within a paragraph
LIST_MARKER = re.compile(r"[•▪■●○◦·*–‣➢✓\uf000-\uf8ff-]|\(?(?:\d{1,2}|[a-zA-Z]|[ivx]{2,5})\)|(?:\d{1,2}|[a-z])\.")


def words(text: str) -> list[str]:
    """The words and numbers of a text, without case or accents."""
    text = _PLURAL_ACRONYM.sub("", text)
    if not text.isascii():
        text = _BEFORE_A_POWER.sub(" ", text)
        text = "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
        text = text.casefold().translate(_NORDIC)
    return _WORD.findall(text.casefold())


def language_of(text: str) -> Lang:
    found = words(text)
    english, indonesian = (sum(word in _STOP_WORDS[lang] for word in found) for lang in LANGUAGES)
    return "id" if indonesian > english else "en"


@functools.lru_cache(maxsize=200_000)
def stem(word: str, lang: Lang) -> str:
    # A stemmer cannot be shared between threads, and a new one costs microseconds.
    return Stemmer.Stemmer(lang, 0).stemWord(word) if word.isalpha() else _plain_number(word)


def _plain_number(word: str) -> str:
    return re.sub(r"[.,]", "", word) if _THOUSANDS.fullmatch(word) else word.replace(",", ".")


def stems(word: str) -> set[str]:
    """A word's stem in each language, for questions, which mix them."""
    return {stem(word, lang) for lang in LANGUAGES}


def identifiers(text: str) -> list[str]:
    """One term for each code, and for its short forms: `15/9-F-14` gives `15-9f14`, `f14` and others."""
    found = [name.casefold() + number for name, number in _NUMBERED.findall(text) + _SPACED_CODE.findall(text)]
    for code in _CODE.findall(text):
        parts = words(code)[:8]
        if any(char.isdigit() for char in code):
            runs = (parts[start:end] for start in range(len(parts)) for end in range(start + 2, len(parts) + 1))
            found += [joined(run) for run in runs if not run[0].isdigit() or run[0] == parts[0]]
    return found


def joined(parts: list[str]) -> str:
    return functools.reduce(lambda key, part: key + "-" * (key[-1].isdigit() and part[0].isdigit()) + part, parts)


def index_terms(text: str, lang: Lang) -> list[str]:
    return [stem(word, lang) for word in words(text) if word not in STOP_WORDS] + identifiers(text)


def sentence_spans(tokens: Sequence[str]) -> Iterator[slice]:
    """Split the space-separated tokens of a paragraph into sentences."""
    start = 0
    for end in range(1, len(tokens)):
        last, following = tokens[end - 1].rstrip("\"'”’)"), tokens[end].lstrip("\"'“‘(")
        stop = last.endswith((".", "?", "!")) and (following[:1].isupper() or following[:1].isdigit())
        shortened = last[:-1].lstrip("(").casefold() in _ABBREVIATIONS or (len(last) == 2 and last[0].isupper())
        item = _ITEM.fullmatch(tokens[end]) and (last.endswith((".", ":", ";")) or following[0].isalpha())
        item = item and last.lower() not in ("huruf", "point", "item") and end + 1 < len(tokens)
        if (item or (stop and not shortened)) and end - start > 1:
            yield slice(start, end)
            start = end
    if tokens:
        yield slice(start, len(tokens))


def sentences(text: str) -> list[str]:
    paragraphs = [line.split() for line in text.splitlines()]
    return [" ".join(tokens[span]) for tokens in paragraphs for span in sentence_spans(tokens)]
