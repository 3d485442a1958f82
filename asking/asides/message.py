"""A message seen as stretches between punctuation. A stretch is a list of token positions."""

import tomllib
from functools import cache
from pathlib import Path

from asking.cues import Cue
from asking.tagging import Tagged
from asking.tagging.entries import PART
from asking.tagging.tags import Tag, tokens_of
from asking.tagging.words import CLEAR, WEAK
from domains.catalog import split_words

Stretch = list[int]
SENTENCE_MARKS = ".?!:;—"
PHRASE_MARKS = SENTENCE_MARKS + ",-–()"
RESTRICTS: tuple[Cue, ...] = ("not", "not_yet", "not_after", "only", "quote", "including", "by", "split", "gt", "lt")
ASKS_A_FIGURE: tuple[Cue, ...] = ("count", "often", "amount", "which", "sum", "mean")
ASKS: tuple[Cue, ...] = (
    *ASKS_A_FIGURE,
    *("when", "list", "show", "why", "trend", "summary", "compare", "share", "rank", "doing", "since_last"),
    *("asks", "correlation"),
)
_COURTESY = ("greeting", "thanks", "exclaims")


@cache
def word_class(name: str) -> frozenset[str]:
    return frozenset(split_words(tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))[name]))


def is_key(tag: Tag) -> bool:
    """A name, a period or a subject's own word: something that an answer would turn on."""
    sense = tag.sense
    if sense.kind == "value":
        return not sense.value.is_also_a_word and sense.value.closeness > PART
    return sense.kind in ("period", "title") or sense.weight > WEAK


def names_a_subject(tag: Tag) -> bool:
    return tag.sense.weight >= CLEAR and tag.sense.kind != "value"


class Message:
    def __init__(self, tagged: Tagged) -> None:
        self.tagged, self.tokens, self.whole = tagged, tagged.tokens, list(range(len(tagged.tokens)))
        known = tokens_of(tag for tag in tagged.tags if tag.sense.kind != "value" or is_key(tag))
        self._unknown = {i for i in self.whole if self.tokens[i].is_word and i not in known}

    def word(self, i: int) -> str:
        return self.tokens[i].text

    def text(self, stretch: Stretch) -> str:
        return self.tagged.typed(stretch[0], stretch[-1] + 1).strip(PHRASE_MARKS + " ")

    def tags(self, stretch: Stretch, *kinds: Cue) -> list[Tag]:
        return [tag for tag in self.tagged.tags if tag.start in stretch and (not kinds or tag.sense.kind in kinds)]

    def keys(self, stretch: Stretch, *kinds: Cue) -> list[Tag]:
        return list(filter(is_key, self.tags(stretch, *kinds)))

    def unknown(self, stretch: Stretch) -> set[int]:
        return self._unknown.intersection(stretch)

    def opens(self, stretch: Stretch, name: str) -> bool:
        return bool(stretch) and self.word(stretch[0]) in word_class(name)

    def has_a_subject(self, stretch: Stretch) -> bool:
        return any(map(names_a_subject, self.tags(stretch)))

    def is_courtesy(self, tokens: set[int]) -> bool:
        """Whether nothing in it is worth a note."""
        idle = tokens_of(t for t in self.tagged.tags if t.sense.kind in _COURTESY or t.sense.kind == "filler")
        return all(i in idle or self.tokens[i].is_mark for i in tokens)

    def is_ahead(self, tag: Tag) -> bool:
        """Today or later is when the meeting is, and seldom what the question is about."""
        return tag.sense.kind == "period" and bool(tag.sense.value.is_ahead_of(self.tagged.today))

    def split(self, stretch: Stretch, marks: str) -> list[Stretch]:
        """Each part ends with its mark."""
        inside = tokens_of([*self.tags(stretch, "period", "number", "quote"), *self.keys(stretch, "value")])
        parts: list[Stretch] = [[]]
        for i in stretch:
            parts[-1].append(i)
            if self.word(i) in marks and i not in inside and not self._is_in_a_word(i):
                parts.append([])
        return [part for part in parts if any(not self.tokens[i].is_mark for i in part)]

    def _is_in_a_word(self, i: int) -> bool:
        is_followed = any(following.glued for following in self.tokens[i + 1 : i + 2])
        return self.tokens[i].glued and (is_followed or self.word(i) in "-–")
