"""Phrases that only the records' own descriptions explain, such as "dry gas seal cartridge"."""

from collections.abc import Iterator
from itertools import combinations

from asking import site
from asking.grammar.reading import RANK_CUES
from asking.tagging import Tagged
from asking.tagging.entries import PART, spellings_of
from asking.tagging.tags import Sense, Tag, tokens_of
from asking.tagging.words import WEAK
from core.caller import Caller
from domains.catalog import SUBJECTS, Entity, Field, Kind, Role, Subject

_LONGEST = 6  # words
_MAX_TRIED = 16
_HINTS = 0.9  # the weight of a word that says anything about the subject


def tag_topics(tagged: Tagged, places: list[int], caller: Caller) -> bool:
    """Tag such phrases for the subjects that the question hints at, and say whether there were any."""
    hinted = {tag.sense.subject for tag in tagged.tags if tag.sense.weight >= _HINTS and tag.sense.kind != "value"}
    phrases, found = sorted(_phrases(tagged, places), key=lambda phrase: phrase[0] - phrase[1])[:_MAX_TRIED], []
    for subject in SUBJECTS.values():
        topical = places if _asks_for_work_done(tagged, subject) else _troubled(tagged, subject)
        tried = [*(phrases if subject.name in hinted or topical else ()), *_unknown(tagged, topical)]
        for field in (field for field in subject.fields if field.kind == Kind.TEXT):
            for start, end in tried:
                if texts := _spellings_in(subject, field, tagged.typed(start, end), caller):
                    found.append(Tag(start, end, Sense("topic", texts, subject.name, field.name, WEAK)))
                    break
    tagged.tags += found
    return bool(found)


def _spellings_in(subject: Subject, field: Field, typed: str, caller: Caller) -> tuple[str, ...]:
    return tuple(text for text in spellings_of(typed) if site.has_text(caller.user, subject, field, text))


def _asks_for_work_done(tagged: Tagged, subject: Subject) -> bool:
    """The "last overhaul of G-2" is in the descriptions of its work. But "ganti seal" is not any work on a seal."""
    asset = subject.name_of(Entity.ASSET) if subject.name_of(Role.FINISHED) else None
    names_one = any(tag.sense.kind == "value" and tag.sense.field == asset for tag in tagged.tags)
    says_how = any(tag.sense.kind == "filler" and "text" in (tag.sense.value or ()) for tag in tagged.tags)
    return (
        names_one and not says_how and any(tag.sense.kind in ("latest", "since_last", "often") for tag in tagged.tags)
    )


def _troubled(tagged: Tagged, subject: Subject) -> list[int]:
    """Where a log's words for trouble say what had it: the "MWD" of "MWD problems" and of "masalah MWD"."""
    rules = [tag for tag in tagged.tags if tag.sense.kind == "flag" and tag.sense.subject == subject.name]
    return [at for tag in rules if tag.sense.field == subject.exceptions for at in (tag.start - 1, tag.end)]


def _unknown(tagged: Tagged, places: list[int]) -> list[tuple[int, int]]:
    known = tokens_of(tagged.tags)
    words = {i for i, token in enumerate(tagged.tokens) if token.is_word and len(token.text) > 2}
    return [(i, i + 1) for i in places if i in words - known]


def _phrases(tagged: Tagged, places: list[int]) -> Iterator[tuple[int, int]]:
    """Runs of two or more words that hold an unknown one, with no word of the question's own grammar at either end."""
    sure = [tag for tag in tagged.tags if tag.sense.kind != "value" or tag.sense.value.closeness != PART]
    known = tokens_of(sure)  # "mud motor" is no part of a vendor's name
    general = tokens_of(tag for tag in tagged.tags if not tag.sense.subject)
    general -= {tag.start for tag in tagged.tags if tag.sense.kind in RANK_CUES}  # a top drive is no ranking
    words = {i for i in places if tagged.tokens[i].is_word}
    for start, last in combinations(sorted(words - general), 2):
        inside = range(start, last + 1)
        if len(inside) <= _LONGEST and words.issuperset(inside) and not known.issuperset(inside):
            yield start, last + 1
