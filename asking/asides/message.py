"""A message seen as stretches between punctuation. A stretch is a list of token positions."""

import re
import tomllib
from functools import cache
from pathlib import Path

from asking.cues import Cue
from asking.tagging import Tagged
from asking.tagging.entries import PART
from asking.tagging.tags import PhraseBook, Tag, tokens_of
from asking.tagging.words import CLEAR, WEAK
from asking.tokens import tokenize
from domains.catalog import SUBJECTS, Kind, split_words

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
_CONTRACTION = re.compile(
    r"\w+['’](?:m|re|ve|ll|d)\b|\w+['’]s (?:been|for|not|an?|\w+ing)\b|(?:it|that|s?he)['’]s", re.I
)


@cache
def _word_classes() -> PhraseBook[str]:
    book: PhraseBook[str] = PhraseBook()
    for name, phrases in tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8")).items():
        for phrase in split_words(phrases):
            book.add(tuple(token.text for token in tokenize(phrase)), name)
    return book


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
        names = (tag for tag in tagged.tags if tag.sense.kind == "value" and tag.end > tag.start + 1 and is_key(tag))
        in_names = tokens_of(names)  # the "Delta" of "Delta Valves" compares nothing
        self._tags = [t for t in tagged.tags if t.sense.subject or not in_names.issuperset(range(t.start, t.end))]
        self._classed = _word_classes().find(self.tokens, [token.text for token in self.tokens])

    def word(self, i: int) -> str:
        return self.tokens[i].text

    def text(self, stretch: Stretch) -> str:
        return self.tagged.typed(stretch[0], stretch[-1] + 1).strip(PHRASE_MARKS + " ")

    def tags(self, stretch: Stretch, *kinds: Cue) -> list[Tag]:
        return [tag for tag in self._tags if tag.start in stretch and (not kinds or tag.sense.kind in kinds)]

    def keys(self, stretch: Stretch, *kinds: Cue) -> list[Tag]:
        return list(filter(is_key, self.tags(stretch, *kinds)))

    def unknown(self, stretch: Stretch) -> set[int]:
        return self._unknown.intersection(stretch)

    def words(self, stretch: Stretch) -> Stretch:
        return [i for i in stretch if not self.tokens[i].is_mark]

    def find(self, stretch: Stretch, *classes: str) -> list[range]:
        """Where it has the words that words.toml lists under these names."""
        return [range(start, end) for start, end, name in self._classed if name in classes and start in stretch]

    def opens(self, stretch: Stretch, *classes: str) -> bool:
        return bool(self.find(stretch[:1], *classes))

    def is_contracted(self, i: int) -> bool:
        """Whether a verb is joined to it, as in "I'm" and "it's". Tokens leave that out."""
        return bool(_CONTRACTION.match(self.tagged.text, self.tokens[i].start))

    def names(self, stretch: Stretch) -> list[Tag]:
        """Of wells, vendors and the like, and the numbers of records."""
        fields = ((tag, SUBJECTS[tag.sense.subject].by_name[tag.sense.field]) for tag in self.keys(stretch, "value"))
        words = {(tag.start, tag.end) for tag in self.tags(stretch, "field", "hint")}  # a sensor may be called "oil"
        named = (tag for tag, field in fields if field.entity or field.kind == Kind.ID)
        return [tag for tag in named if (tag.start, tag.end) not in words]

    def has_a_subject(self, stretch: Stretch) -> bool:
        return any(map(names_a_subject, self.tags(stretch)))

    def is_courtesy(self, tokens: set[int]) -> bool:
        """Whether nothing in it is worth a note."""
        idle = tokens_of(t for t in self.tagged.tags if t.sense.kind in _COURTESY or t.sense.kind == "filler")
        return all(i in idle or self.tokens[i].is_mark for i in tokens)

    def is_ahead(self, tag: Tag) -> bool:
        """Today or later is when the meeting is, and seldom what the question is about."""
        return tag.sense.kind == "period" and bool(tag.sense.value.is_ahead_of(self.tagged.today))

    def is_under_way(self, period: Tag) -> bool:
        point = period.sense.value.left
        return bool(point and point.fixed and point.fixed[1] >= self.tagged.today)

    def is_in_the_present(self, stretch: Stretch) -> bool:
        """Indonesian has no tenses."""
        return self.tagged.lang == "en" and bool(self.find(stretch, "present")) and not self.find(stretch, "past")

    def is_a_day(self, period: Tag) -> bool:
        point = period.sense.value.left
        return not point or bool(point.day or (point.fixed and point.fixed[0] == point.fixed[1]))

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
