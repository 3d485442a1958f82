"""Where a question writes one of the company's names or categories, or a range of names."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

from asking.tagging.directory import Directory
from asking.tagging.entries import EXACT, PART, Entry
from asking.tagging.words import lexicon, stem
from asking.tokens import Token, chunks, grammar, vocabulary
from domains.catalog import Entity, split_words
from domains.keys import name_key
from domains.listings import Domain

_LONGEST_NAME = 10  # in written words
_LONGEST_RANGE_WORD = 3  # tokens: s/d
_NUMBERED = re.compile(r"(.*?)(\d+)(\D*)")  # a key's last number, and what stands around it


@dataclass(frozen=True)
class Match:
    """The stored values that some words may mean."""

    values: tuple[str, ...]
    closeness: int
    is_also_a_word: bool = False  # so it needs a label or a capital to count
    means_all: bool = False  # several values are no ambiguity: a range, or all that is linked to a place
    wells: tuple[str, ...] = ()  # where a well's name stands for its locations, assets or tags
    through: Entity | None = None  # what the words name, where the values are only linked to that
    taken_as: str = ""  # the key of the note that tells how the words were taken


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    typed: str
    domain: Domain
    entity: Entity | None
    values: tuple[str, ...]
    closeness: int
    is_range: bool = False

    def overlaps(self, start: int, end: int) -> bool:
        return self.start < end and start < self.end


def words_for(job: str) -> list[str]:
    return split_words(vocabulary("names")[job])


def mentions_in(text: str, tokens: list[Token], known: Directory) -> list[Mention]:
    entries: dict[tuple[int, int, Domain], list[Entry]] = defaultdict(list)
    for start, end, entry in (*_by_key(text, tokens, known), *_by_words(tokens, known)):
        entries[start, end, entry.domain].append(entry)
    found = []
    for (start, end, domain), each in entries.items():
        typed = text[tokens[start].start : tokens[end - 1].end]
        found.append(Mention(start, end, typed, domain, known.entities[domain], *_closest(each, typed)))
    return [*found, *_ranges(text, tokens, found, known)]


def _by_key(text: str, tokens: list[Token], known: Directory) -> Iterator[tuple[int, int, Entry]]:
    words = _written_words(tokens)
    for n, (start, _) in enumerate(words):
        for _, end in words[n : n + _LONGEST_NAME]:
            typed = text[tokens[start].start : tokens[end - 1].end]
            for entry in known.by_key(typed):
                is_parted = any(mark in typed and mark not in entry.value for mark in ",?;")
                is_a_well = known.entities[entry.domain] == Entity.WELL
                if not is_parted and (" " not in typed or is_a_well or _spaced_alike(typed, entry.value)):
                    yield start, end, entry


def _by_words(tokens: list[Token], known: Directory) -> Iterator[tuple[int, int, Entry]]:
    words = _written_words(tokens)
    starts, ends = {start for start, _ in words}, {end for _, end in words}
    places = [i for i, token in enumerate(tokens) if not token.is_mark or token.text in ",?;:"]
    for first, last, entry in known.by_words([tokens[i] for i in places], [stem(tokens[i].text) for i in places]):
        start, end = places[first], places[last - 1] + 1
        runs_into_a_number = any(token.is_number and token.glued for token in tokens[end : end + 2])
        ends_well = end in ends or (tokens[end - 1].is_word and not runs_into_a_number)
        if ends_well and (start in starts or tokens[start].is_word):
            yield start, end, entry


def _spaced_alike(typed: str, value: str) -> bool:
    """ "Local Supplier B" is LocalSupplierB, but "as a" is not ASA."""
    return len(name_key(typed)) > 5 or " " in value or any(character.isdigit() for character in typed)


def _written_words(tokens: list[Token]) -> list[tuple[int, int]]:
    """Chunks, and the halves of those like A12/E05."""
    words = chunks(tokens)
    for start, end in list(words):
        cuts = [i for i in range(start + 1, end - 1) if tokens[i].text == "/" and tokens[i + 1].is_word]
        words += zip([start, *(cut + 1 for cut in cuts)], [*cuts, end], strict=True) if cuts else ()
    return sorted(words)


def _closest(entries: list[Entry], typed: str) -> tuple[tuple[str, ...], int]:
    closeness = max(entry.closeness for entry in entries)
    values = sorted({entry.value for entry in entries if entry.closeness == closeness})
    key = name_key(typed)
    as_typed = [value for value in values if name_key(value) == key] if closeness > PART else []
    return tuple(as_typed or values), closeness


def _ranges(text: str, tokens: list[Token], mentions: list[Mention], known: Directory) -> Iterator[Mention]:
    """ "W-01 to W-04" and "W-01 to 04" are every stored name between those numbers."""
    names = [m for m in mentions if m.entity and m.closeness > PART and len(m.values) == 1]
    for first, length in product(names, range(1, _LONGEST_RANGE_WORD + 1)):
        at = first.end + length
        numbered = _NUMBERED.fullmatch(name_key(first.values[0]))
        if not (numbered and at < len(tokens) and _joins_a_range(tokens, first.end, at)):
            continue
        lasts = [(m.end, name_key(m.values[0])) for m in names if m.start == at and m.domain == first.domain]
        if _is_a_last_number(tokens, at, numbered[2]):
            lasts.append((at + 1, f"{numbered[1]}{tokens[at].text}{numbered[3]}"))
        for end, last in lasts:
            if values := _between(numbered, last, known.values(first.domain)):
                typed = text[tokens[first.start].start : tokens[end - 1].end]
                yield replace(first, end=end, typed=typed, values=values, closeness=EXACT, is_range=True)


def _joins_a_range(tokens: list[Token], start: int, end: int) -> bool:
    """In "compare W-01 to W-04" there are only two."""
    word = "".join(token.text for token in tokens[start:end])
    compares = word == "to" and any(stem(token.text) in words_for("takes_to") for token in tokens)
    return word in words_for("joins_a_range") and not compares


def _is_a_last_number(tokens: list[Token], at: int, first: str) -> bool:
    """Not the day of "W-01 to 15 March"."""
    following = tokens[at + 1].text if at + 1 < len(tokens) else "?"
    stands_alone = following in "?,." or following in grammar("before_a_name") | grammar("before_a_place")
    return tokens[at].text.isdecimal() and len(tokens[at].text) == len(first) and stands_alone


def _between(first: re.Match[str], last_key: str, names: list[str]) -> tuple[str, ...]:
    def number(key: str) -> int:
        found = _NUMBERED.fullmatch(key)
        return int(found[2]) if found and (found[1], found[3]) == (first[1], first[3]) else -1

    low, high = int(first[2]), number(last_key)
    numbers = sorted((number(name_key(name)), name) for name in names) if low < high else []
    return tuple(name for each, name in numbers if low <= each <= high)


def is_plain(tokens: list[Token]) -> bool:
    """Whether these are only ordinary words, single letters and numbers."""
    return all(t.is_mark or t.is_number or len(t.text) == 1 or lexicon().is_plain(t.text) for t in tokens)


def is_also_a_word(mention: Mention, tokens: list[Token], is_a_name: bool, has_a_scale: bool = False) -> bool:
    """Whether a question could hold these words without meaning the stored value."""
    own = tokens[mention.start : mention.end]
    is_a_code = len(own) > 1 and any(token.is_number for token in own)
    is_in_full = mention.closeness == EXACT and " " in mention.typed and mention.typed in mention.values
    if is_a_code or is_in_full:
        return False
    return (is_plain(own) and not has_a_scale) or (is_a_name and all(t.text in lexicon().known for t in own))
