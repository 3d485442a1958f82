"""The runs of words by which a name is found, and the few words under which it can wait until one is asked for."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache

from asking.tagging.entries import PART, SHORT, stems, synonyms
from asking.tagging.words import stem
from asking.tokens import Token, grammar, tokenize
from domains.catalog import Entity

Phrase = tuple[str, ...]  # as stems
_LONGEST_PART = 4
_JOINING = ("of", "the", "and", "on", "from", "to")
_RUNS = re.compile(r"\d+|[^\W\d_]+")
_RUNS_BUT_PREFIXES = re.compile(r"\d+|[^\W\d_]+(?![^\W\d_]|[-_]?\d)")  # not the GEN of GEN-204


def wordings(
    text: str, with_parts: bool, entity: Entity | None, is_plain: Callable[[str], bool]
) -> Iterator[tuple[Phrase, int]]:
    """The whole text and its runs of words, each with its synonyms and its closeness."""
    words = [token for token in tokenize(text) if not token.is_mark]
    key = tuple(stem(token.text) for token in words)
    tells = [_may_tell(token.text) and (entity == Entity.VENDOR or not is_plain(token.text)) for token in words]
    runs = {key: SHORT} if key else {}
    for start, end in _parts(words, entity) if with_parts else ():
        if any(tells[start:end]) or key[start:end] in synonyms():
            runs.setdefault(key[start:end], PART)
    for run, closeness in runs.items():
        yield run, closeness
        yield from ((other, closeness) for other in _alike().get(run, ()))


def _may_tell(word: str) -> bool:
    return len(word) > 2 and word[0].isalpha() and word not in grammar("legal_forms")


def _parts(words: list[Token], entity: Entity | None) -> Iterator[tuple[int, int]]:
    # The rig Merak-3 is "Merak" to its crew, but the asset GEN-204 is not "gen".
    in_a_code = [*(word.glued and word.is_number for word in words), False]
    may_end = [
        word.text not in _JOINING and (entity == Entity.RIG or not in_a_code[n]) for n, word in enumerate(words, 1)
    ]
    for start, word in enumerate(words):
        if not in_a_code[start] and word.text not in _JOINING:
            yield from ((start, last + 1) for last in range(len(words))[start : start + _LONGEST_PART] if may_end[last])


def headwords_of(text: str, entity: Entity | None) -> list[str]:
    """Each of the text's wordings has one of these, or is a synonym of a run that has."""
    runs = (_RUNS if entity == Entity.RIG else _RUNS_BUT_PREFIXES).findall(text.casefold())
    found = [word for run in runs for word in ((run,) if run.isdigit() else _headwords_in(run))]
    return found or list(stems(text))


@lru_cache(maxsize=50_000)
def _headwords_in(run: str) -> set[str]:
    words = {run, *(token.text for token in tokenize(run))}.difference(_JOINING)
    return {stem(word) for word in words if _may_tell(word) or stem(word) in _words_of_synonyms()}


def headwords_for(words: Iterable[str]) -> set[str]:
    """Those under which a name may wait that these stems could spell."""
    asked = set(words)
    alike = [other for run, others in _alike().items() if asked.issuperset(run) for other in others]
    found = asked.union(*alike)
    return found.union(*(_RUNS.findall(word) for word in found if word[:1].isdigit()))


@cache
def _alike() -> dict[Phrase, list[Phrase]]:
    return {run: list(dict.fromkeys(map(stems, others))) for run, others in synonyms().items()}


@cache
def _words_of_synonyms() -> set[str]:
    return {word for run in synonyms() for word in run}
