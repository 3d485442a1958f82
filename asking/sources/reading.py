"""Finding what a question says about sources, and what it asks apart from that."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from asking.memory import OfSources
from asking.sources.margins import find_margin
from asking.tagging import Tagged
from asking.tagging.tags import PhraseBook
from asking.tokens import Token, clean, phrase_key, tokenize
from core.phrases import Phrases
from domains.catalog import split_words
from domains.models import Source
from domains.sources.margins import Margin

say = Phrases(Path(__file__).with_name("messages.toml"))
_WORDS = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))

# A question becomes a line of letters, one for each phrase. N is a source's name, and x anything else.
_LETTERS = {
    **{"according": "A", "using": "u", "figures": "F", "says": "S", "has": "h", "does": "d", "disagree": "D"},
    **{
        "compare": "c",
        "ours": "O",
        "sources": "G",
        "team": "t",
        "joining": "j",
        "idle": "i",
        "which": "w",
        "mana": "m",
    },
    "discrepancy": "X",
}
_NAME = "t*Nt*"
_SURELY_ITS = re.compile(f"A(?:t*Fj?)?{_NAME}F?|d{_NAME}F?S")
_PERHAPS_ITS = re.compile(f"[uj]?t*Fj?{_NAME}[Sh]?|d?[uj]?{_NAME}F?[Sh]?")
_OURS = re.compile("[Auj]?F?OF?")
_COMPARING = re.compile(f"[jd]*(?:[AuF]*{_NAME}|[AFt]*[OG])[FSh]*|[dt]*[DXcFim]")
_ENDS = re.compile(r"[.?!;]")


@dataclass(frozen=True)
class Reading:
    asked: OfSources | None  # None for the figures in use, as in "and ours?"
    rest: str  # the question without its words about sources
    is_sure: bool = False  # else the name may be a department's, or an ordinary word
    is_of_figures: bool = False  # it has more than a bare name
    only_follows: bool = False  # it holds only if the rest asks nothing new


@dataclass(frozen=True)
class _Phrase:
    letter: str
    start: int
    end: int
    source: Source | None = None


@cache
def _vocabulary() -> PhraseBook[str]:
    book = PhraseBook[str]()
    for kind, words in _WORDS["words"].items():
        for word in split_words(words):
            book.add(word, _LETTERS[kind])
    return book


def may_be_about(sources: list[Source], text: str) -> bool:
    """A quick look, so that other questions are not tagged twice."""
    tokens = tokenize(clean(text))
    return bool(_names_in(tokens, sources)) or any(letter in "GX" for *_place, letter in _vocabulary().find(tokens))


def _names_in(tokens: list[Token], sources: list[Source]) -> list[_Phrase]:
    """A stored name beats another source's likely one."""
    book, stored = PhraseBook[Source](), {phrase_key(name): source for source in sources for name in source.names}
    for group in ([phrase_key(name) for name in split_words(line)] for line in _WORDS["alike"]):
        if source := next((stored[key] for key in group if key in stored), None):
            stored = dict.fromkeys(group, source) | stored
    for key, source in stored.items():
        book.add(key, source)
    return [_Phrase("N", start, end, source) for start, end, source in book.find(tokens)]


class Question:
    def __init__(self, tagged: Tagged, sources: list[Source]) -> None:
        self.tagged, self.phrases = tagged, list(_phrases(tagged, sources))
        self.letters = "".join(phrase.letter for phrase in self.phrases)
        self.start = self._start()

    def _start(self) -> int:
        """Of the first sentence that asks. Those before it are remarks."""
        ends = [n + 1 for n, phrase in enumerate(self.phrases) if self._ends_a_sentence(phrase)]
        asked = (end for end in ends if self.tagged.tokens[self.phrases[end - 1].start].text == "?")
        last = next(asked, len(self.phrases))
        return max((end for end in ends if end < last), default=0)

    def _ends_a_sentence(self, phrase: _Phrase) -> bool:
        tokens = self.tagged.tokens
        is_inside = any(tag.start <= phrase.start < tag.end - 1 for tag in self.tagged.tags)
        is_abbreviated = phrase.start > 0 and tokens[phrase.start - 1].text == "vs"
        return bool(_ENDS.fullmatch(tokens[phrase.start].text)) and not (is_inside or is_abbreviated)

    @property
    def sources(self) -> list[Source]:
        return sorted({phrase.source for phrase in self.phrases if phrase.source}, key=lambda source: source.rank)

    def readings(self, last: OfSources | None) -> Iterator[Reading]:
        """The likeliest first. `last` is what the question before was about."""
        sources, asked = self.sources, self.letters[self.start :]
        its = _SURELY_ITS.search(self.letters, self.start) or re.match(f"A{_NAME}F?", self.letters)
        has_two_sides = len(sources) > 1 or (bool(sources or last) and "O" in asked)
        is_listed = len(sources) > 1 and bool(its or re.search(f"{_NAME}F?j[AF]*{_NAME}", asked))
        has_sides = bool(sources or last) or "G" in asked
        compares = is_listed or "X" in asked or (has_sides and ("D" in asked or "c" in asked))
        is_first = has_two_sides or "D" in asked or "X" in asked
        comparing = [self._comparison(bool(its), last)] if compares else []
        yield from comparing if is_first else ()
        if len(sources) == 1 and (found := its or self._perhaps_its()):
            rest = self._without(set(range(*found.span())), start=0)
            yield Reading(OfSources(names=[sources[0].name]), rest, bool(its), not set("FShu").isdisjoint(found[0]))
        elif not sources and last and (found := _OURS.search(self.letters)):
            yield Reading(None, self._without(set(range(*found.span())), start=0), only_follows=True)
        yield from () if is_first else comparing

    def _perhaps_its(self) -> re.Match[str] | None:
        """Not where it is quoted before the question, as in "Finance says it is low, what was it?"."""
        found = _PERHAPS_ITS.search(self.letters, self.start)
        later = self.tagged.tokens[self.phrases[found.end() - 1].end :] if found and found[0][-1] in "Sh" else []
        return None if any(token.text in ",:" for token in later) else found

    def _comparison(self, names_its_figures: bool, last: OfSources | None) -> Reading:
        letters, sources, asked = self.letters, self.sources, self.letters[self.start :]
        taken = {n for found in _COMPARING.finditer(letters, self.start) for n in range(*found.span())}
        margin, its_phrases = self._margin()
        taken |= its_phrases
        rest = " ".join([self._without(taken, self.start, groups=True), *self._lent()]).strip()
        is_named = any(not source.is_default for source in sources) or "G" in asked
        is_sure = names_its_figures or (is_named and any(letter in asked for letter in "DXF"))
        names = [source.name for source in sources[:2]] or (last.names if last else [])
        is_vague = not (sources or "G" in asked or "X" in asked or "O" in asked or "D" in asked)
        compared = OfSources(names=names, compares=True, more_than=margin)
        return Reading(compared, rest, is_sure, is_named, only_follows=is_vague)

    def _margin(self) -> tuple[Margin | None, set[int]]:
        """With the phrases that give it."""
        tokens = self.tagged.tokens
        ends = {tokens[phrase.end - 1].end for phrase in self.phrases if phrase.letter in "DXc"}
        margin, start, end = find_margin(self.tagged.text, ends, self.tagged.lang) or (None, 0, 0)
        return margin, {n for n, phrase in enumerate(self.phrases) if start <= tokens[phrase.start].start < end}

    def _lent(self) -> list[str]:
        """What the remarks before the question name, where it names nothing of that kind itself."""
        border, lent = self.phrases[self.start].start, []
        for kinds in ({"field", "hint"}, {"value"}, {"period"}):
            tags = [tag for tag in self.tagged.tags if tag.sense.kind in kinds]
            if tags and all(tag.end <= border for tag in tags):
                widest = max(tags, key=lambda tag: tag.end - tag.start)
                lent.append(self.tagged.typed(widest.start, widest.end))
        return lent

    def _without(self, taken: set[int], start: int, groups: bool = False) -> str:
        """With `groups`, "which wells" and "sumur mana" become "by well", since the differences are told by them."""
        text, tokens, by = self.tagged.text, self.tagged.tokens, say(self.tagged.lang, "by")
        kept, place = "", tokens[self.phrases[start].start].start
        for n, phrase in enumerate(self.phrases[start:], start):
            first, last = tokens[phrase.start].start, tokens[phrase.end - 1].end
            if groups and phrase.letter == "w":
                kept, place = re.sub(r"(?i)\bon\s+$", "", kept + text[place:first]) + f" {by} ", last
            elif groups and self.letters[n : n + 2] == "xm" and n == start + (self.letters[start] == "j"):
                kept, place = f"{kept} {by} ", first
            elif n in taken:
                suffix = re.match(r"(?:['’]s?|-?nya)(?!\w)", text[last:], re.I)
                kept, place = f"{kept}{text[place:first]} ", last + (suffix.end() if suffix else 0)
        return " ".join(f"{kept}{text[place:]}".split()).strip(",:;- ")


def _phrases(tagged: Tagged, sources: list[Source]) -> Iterator[_Phrase]:
    """From left to right, the longest. A word within a longer name or term, as in "Camar Operations Base", is none."""
    tokens = tagged.tokens
    found = [*_names_in(tokens, sources), *(_Phrase(letter, s, e) for s, e, letter in _vocabulary().find(tokens))]
    terms = [tag for tag in tagged.tags if tag.sense.subject or tag.sense.kind == "period"]
    place = 0
    while place < len(tokens):
        here = [phrase for phrase in found if phrase.start == place]
        phrase = max(here, key=lambda each: each.end, default=_Phrase("x", place, place + 1))
        if any(t.start <= place and phrase.end <= t.end and t.end - t.start > phrase.end - place for t in terms):
            phrase = _Phrase("x", place, phrase.end)
        elif phrase.source and any(token.text == "'" for token in tokens[phrase.end : phrase.end + 1]):
            phrase = replace(phrase, end=phrase.end + 1)  # Operations'
        yield phrase
        place = phrase.end
