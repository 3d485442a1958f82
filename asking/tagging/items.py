"""Goods by the words of their descriptions: the "7 inch casing" of "the last price of 7 inch casing"."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial

from asking import site
from asking.tagging.entries import PART, domain_of, stems, synonyms
from asking.tagging.tags import Sense, Tag, tokens_of
from asking.tagging.words import WEAK
from asking.tokens import Token, phrase_key, singular, tokenize
from core.models import User
from domains.catalog import SUBJECTS, Role, Subject
from domains.listings import Domain

Phrase = tuple[str, ...]  # in the singular
Speller = Callable[[Phrase], list[str]]
_LONGEST = 8  # words and numbers
_WEIGHT = 1.6  # enough to make a question one about records, and less than another subject's own word
_SHORT = 10  # tokens
_INCHES = ("inch", "inches", "inci", "in", '"')
_SPEAKS_OF_IT = ("hint", "field", "weak_field", "flag", "highest", "lowest")


class Items:
    """One subject's descriptions, by their words."""

    def __init__(self) -> None:
        self.having: dict[str, set[str]] = defaultdict(set)
        self._texts: list[str] = []

    def update(self, texts: list[str]) -> None:
        if texts is not self._texts:
            for text in set(self._texts).symmetric_difference(texts):
                for word in {singular(token.text) for token in tokenize(text)}:
                    self.having[word] ^= {text}
            self._texts = texts

    def spellings(self, phrase: Phrase, allowed: frozenset[str] | None) -> list[str]:
        """How the descriptions write these words in a row, or another phrase for the same thing."""
        alike = list(map(phrase_key, synonyms().get(stems(" ".join(phrase)), ())))
        others = alike if phrase in alike else ()  # "cementing" is no cement
        return sorted({found for each in (phrase, *others) for found in self._written(each, allowed)})

    def _written(self, phrase: Phrase, allowed: frozenset[str] | None) -> Iterator[str]:
        texts = set.intersection(*(self.having.get(word, set()) for word in phrase))
        texts = texts if allowed is None else texts & allowed
        # The few ways to spell one word are in any few descriptions.
        for text in texts if phrase[1:] else sorted(texts)[:200]:
            yield from _stretches(text, phrase)


def _stretches(text: str, phrase: Phrase) -> Iterator[str]:
    words = [token for token in tokenize(text) if not token.is_mark]
    for at in range(len(words) - len(phrase) + 1):
        if tuple(singular(word.text) for word in words[at : at + len(phrase)]) == phrase:
            yield text[words[at].start : words[at + len(phrase) - 1].end].casefold()


_items: dict[Domain, Items] = defaultdict(Items)
_updating = threading.Lock()


def _speller(subject: Subject, user: User) -> Speller:
    field = subject.by_name[subject.name_of(Role.DESCRIPTION)]
    domain = domain_of(subject, field)
    with _updating:
        _items[domain].update(site.listings().values(domain))
    return partial(_items[domain].spellings, allowed=site.known_in(user, [(subject, field)]))


def item_tags(tokens: list[Token], others: list[Tag], user: User) -> list[Tag]:
    """Only beside some word of the subject, or in a follow-up: "casing" and "crane" are in many other questions."""
    spoken_of = {tag.sense.subject for tag in others if tag.sense.kind in _SPEAKS_OF_IT}
    follows_up = len(tokens) <= _SHORT and any(tag.sense.kind in ("follow", "and") and not tag.start for tag in others)
    found: list[Tag] = []
    for subject in (s for s in SUBJECTS.values() if s.field_with(Role.PRICE)):
        if (subject.name in spoken_of or follows_up) and site.may_read(user, subject):
            found += _of_subject(tokens, others, subject, user, _WEIGHT * (subject.name in spoken_of))
    return found


def _of_subject(tokens: list[Token], others: list[Tag], subject: Subject, user: User, weight: float) -> list[Tag]:
    own = [tag for tag in others if tag.sense.subject in ("", subject.name) and not _is_a_part(tag)]
    taken = tokens_of(tag for tag in own if tag.sense.kind != "number")
    if not any(_is_of_buying(tag, subject) for tag in own):  # "production cost" is not of a production packer
        terms = (tag for tag in others if tag.sense.kind in ("hint", "field") and tag.sense.weight >= WEAK)
        taken |= tokens_of(terms)
    named, sizes = [], []
    for start, end, spellings in _runs(tokens, _speller(subject, user)):
        is_a_size = not any(token.is_word for token in tokens[start:end])
        has_inches = tokens[end - 1].is_number and end < len(tokens) and _is_inches(tokens, end)
        sense = Sense("topic", tuple(spellings), subject.name, subject.name_of(Role.DESCRIPTION), weight)
        tag = Tag(start, end + has_inches, sense)
        if is_a_size and (has_inches or any(token.text == "/" for token in tokens[start:end])):
            sizes.append(tag)
        elif any(tokens[i].is_word and i not in taken for i in range(start, end)):
            named.append(tag)
    beside = [size for size in sizes if any(size.end == tag.start or size.start == tag.end for tag in named)]
    return named + beside


def _is_of_buying(tag: Tag, subject: Subject) -> bool:
    telling = (subject.key[0], subject.name_of(Role.PRICE))
    return tag.sense.subject == subject.name and (tag.sense.kind == "hint" or tag.sense.field in telling)


def _is_a_part(tag: Tag) -> bool:
    """The "valves" of a vendor's name are goods before they are that vendor."""
    return tag.sense.kind == "value" and tag.end == tag.start + 1 and tag.sense.value.closeness == PART


def _is_inches(tokens: list[Token], at: int) -> bool:
    return tokens[at].text in _INCHES and (tokens[at].text != "in" or tokens[at].glued)


def _runs(tokens: list[Token], spell: Speller) -> Iterator[tuple[int, int, list[str]]]:
    """The longest stretches that some description has, from left to right."""
    places = [i for i, token in enumerate(tokens) if not token.is_mark]
    at = 0
    while at < len(places):
        length = 1
        for length in range(min(_LONGEST, len(places) - at), 0, -1):
            run = places[at : at + length]
            if spellings := spell(tuple(singular(tokens[i].text) for i in run)):
                yield run[0], run[-1] + 1, spellings
                break
        at += length
