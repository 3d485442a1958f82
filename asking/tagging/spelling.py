"""Mending unknown words that are a known one misspelt, abbreviated or said in slang."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA
from Sastrawi.Stemmer.StemmerFactory import StemmerFactory
from spellchecker import SpellChecker

from asking.tagging.periods.symbols import time_words
from asking.tagging.words import Lexicon, lexicon, stem
from asking.tokens import singular
from core.formats import Lang

_VOWELS = re.compile(r"(?<=.)[aeiou]")
# Spoken Indonesian: sempet for sempat, abis for habis, nyumbang for menyumbang, hitungin for hitungkan.
_SLANG = (
    (r"e([^aeiou]+)$", r"a\1"),
    (r"^(?=[aiu])", "h"),
    (r"^nge", ""),
    (r"^ny", "s"),
    (r"^ng", ""),
    (r"^ng", "k"),
    (r"^n(?=[aeiou])", "t"),
    (r"^(?=n[gy]|n[aeiou])", "me"),
    (r"in$", "kan"),
    (r"in$", ""),
    (r"e$", "ai"),
    (r"o$", "au"),
    (r"^(?:ke|ter|di)(?=....)", ""),
)


@lru_cache(maxsize=2)
def _ours(words: Lexicon) -> frozenset[str]:
    return frozenset(words.known | {word for key in time_words().entries for word in key})


def mend(word: str, lang: Lang, names: set[str]) -> str | None:
    """The known word, or word of a name, that this one stands for."""
    ours = _ours(lexicon())
    if singular(word) in ours or word in names:
        return None
    if lang == "id" and (spoken := _from_slang(word, ours)):
        return None if word in _indonesian_roots() else spoken
    mended = _from_slip(word, [*ours, *names]) or _from_consonants(word, ours, names)
    if mended and not _is_a_real_word(word, lang):  # "contact" is no slip for "contract"
        return mended
    return _from_the_start_of_a_name(word, names)


def _is_a_real_word(word: str, lang: Lang) -> bool:
    """An Indonesian question may hold English words too."""
    return word in _english_words() or (lang == "id" and word in _indonesian_roots())


@cache
def _english_words() -> frozenset[str]:
    return frozenset(SpellChecker(language="en"))


@cache
def _indonesian_roots() -> frozenset[str]:
    return frozenset(StemmerFactory().get_words())


def _variants(word: str) -> Iterator[str]:
    return (changed for pattern, new in _SLANG if (changed := re.sub(pattern, new, word, count=1)) != word)


def _from_slang(word: str, ours: frozenset[str]) -> str | None:
    once = list(_variants(word))
    forms = [*once, *(twice for each in once for twice in _variants(each))]
    return next((form for form in forms if len(form) > 2 and form in ours), None)


def _from_slip(word: str, known: list[str]) -> str | None:
    slips = 2 if len(word) > 11 else 1
    near = [
        (distance, other not in lexicon().meaningful, other)
        for typed in {word, singular(word)}
        if len(typed) > 3
        for other, distance, _ in process.extract(typed, known, scorer=OSA.distance, score_cutoff=slips, limit=8)
        if _is_slip(typed, other)
    ]
    closest = {other for distance, _, other in near if distance == min(near)[0]}
    is_a_toss_up = len(closest - lexicon().known) > 1  # between two names
    return min(near)[2] if near and not is_a_toss_up else None


def _is_slip(typed: str, word: str) -> bool:
    """Swapped letters are a slip at any length, a dropped or doubled one in longer words, a wrong one in long ones."""
    if typed[0] != word[0]:
        return False
    if sorted(typed) == sorted(word):
        return True
    if len(typed) == len(word):
        return len(word) > 7 and not typed.endswith("ing")  # shipping is no slip for skipping
    doubled = re.sub(r"(.)\1", r"\1", typed) == re.sub(r"(.)\1", r"\1", word)
    return doubled or max(len(typed), len(word)) > 7 or (len(word) > len(typed) >= 5 and not typed.endswith("ing"))


def _from_consonants(word: str, ours: frozenset[str], names: set[str]) -> str | None:
    """A word without its vowels: tgt, slm."""
    if len(word) < 3 or _VOWELS.search(word):
        return None
    in_order = re.compile(".*".join(word) + "[aeiou]?")
    options = {other for other in (*ours, *names) if len(other) > len(word) and in_order.fullmatch(other)}
    closest = min((len(_VOWELS.sub("", other)) for other in options), default=0)
    options = {other for other in options if len(_VOWELS.sub("", other)) == closest <= len(word) + 1}
    telling = {singular(other) for other in options if other in lexicon().meaningful or other not in ours}
    is_clear = options and len(telling) < 2 and (not telling or len(options) == 1)
    return min(telling or options, key=len) if is_clear else None


def _from_the_start_of_a_name(word: str, names: set[str]) -> str | None:
    """Such as "comp". The answer shows what it was taken for."""
    started = {other for other in names if len(word) > 3 and len(other) > len(word) + 2 and other.startswith(word)}
    return started.pop() if len({stem(other) for other in started}) == 1 else None
