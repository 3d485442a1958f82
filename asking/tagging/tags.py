"""What a stretch of tokens may mean. Tags overlap freely until a subject is chosen."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from asking.cues import Cue
from asking.tokens import Token, phrase_key, singular

T = TypeVar("T")


@dataclass(frozen=True)
class Sense:
    kind: Cue
    value: Any = None
    subject: str = ""  # empty where it holds for every subject
    field: str = ""
    weight: float = 0  # how strongly it points at its subject


@dataclass(frozen=True)
class Tag:
    start: int
    end: int
    sense: Sense


def tokens_of(tags: Iterable[Tag]) -> set[int]:
    return {i for tag in tags for i in range(tag.start, tag.end)}


class PhraseBook(Generic[T]):
    """Finds phrases among tokens, whatever their plurals and hyphens."""

    def __init__(self) -> None:
        self.entries: dict[tuple[str, ...], list[T]] = {}
        self._added: set[tuple[tuple[str, ...], T]] = set()  # "pump" alone may stand for 50,000 assets
        self._beginnings: set[tuple[str, ...]] = set()

    def add(self, phrase: str | tuple[str, ...], meaning: T) -> None:
        key = (phrase_key(phrase) or (phrase,)) if isinstance(phrase, str) else phrase
        if (key, meaning) not in self._added:
            self._added.add((key, meaning))
            self.entries.setdefault(key, []).append(meaning)
        self._beginnings.update(key[:n] for n in range(1, len(key) + 1))

    def find(self, tokens: list[Token], words: list[str] | None = None) -> list[tuple[int, int, T]]:
        words = words or [singular(token.text) for token in tokens]
        found = []
        for start in range(len(tokens)):
            key: tuple[str, ...] = ()
            for end in range(start, len(tokens)):
                if key and words[end] in ("-", "_") and tokens[end].glued:
                    continue
                key += (words[end],)
                if key not in self._beginnings:
                    break
                found += [(start, end + 1, meaning) for meaning in self.entries.get(key, ())]
        return found
