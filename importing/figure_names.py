"""Which figures a title, a sheet's name or a header speaks of: “Net oil” is oil, and “Water cut” is not water."""

from dataclasses import dataclass, field
from functools import cache

from domains.catalog import split_words
from importing.headers import OTHER_FIGURES, Matcher, header_key, words_of
from importing.kinds import WORDS, ImportKind

QUALIFIERS = frozenset(split_words(WORDS["qualifiers"]))
_LONGEST = 4  # words in a figure's name


@dataclass
class Mentions:
    measures: set[str] = field(default_factory=set)
    others: list[str] = field(default_factory=list)  # figures that the kind does not store
    rest: list[str] = field(default_factory=list)


@cache
def _vocabulary(kind: ImportKind) -> tuple[set[str], frozenset[str]]:
    """The names of the figures that the kind does not store, and the words that make one of its own another."""
    own = {word for target in kind.measures for header in kind.headers_of(target) for word in words_of(header)}
    return {header_key(name) for name in kind.other_figures}, (QUALIFIERS | OTHER_FIGURES) - own


def mentions(text: str, kind: ImportKind, matcher: Matcher) -> Mentions:
    others, qualifiers = _vocabulary(kind)
    words, found, start = words_of(text), Mentions(), 0
    while start < len(words):
        for end in range(min(start + _LONGEST, len(words)), start, -1):
            run = " ".join(words[start:end])
            if matcher.is_measure(name := matcher.exactly(run)):
                if beside := [word for word in (*words[:start][-1:], *words[end:][:1]) if word in qualifiers]:
                    found.others.append(f"{run} {beside[0]}")
                else:
                    found.measures.add(name)
                break
            if header_key(run) in others:
                found.others.append(run)
                break
        else:
            end = start + 1
            if words[start] not in qualifiers or not found.others:
                found.rest.append(words[start])
        start = end
    return found
