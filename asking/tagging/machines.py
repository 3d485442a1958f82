"""Machines that are spoken of by their kind: "the pumps", or what is overdue "on the crane"."""

import re
from collections.abc import Iterator
from itertools import pairwise

from asking import site
from asking.tagging.directory import Directory
from asking.tagging.entries import PART
from asking.tagging.mentions import Match, words_for
from asking.tagging.tags import Sense, Tag
from asking.tagging.words import FAINT, WEAK
from asking.tokens import Token, grammar, singular, vocabulary
from core.models import User
from domains.catalog import SUBJECTS, Entity, Role, split_words


def kinds_of_machine(tokens: list[Token], names: list[Tag], user: User, known: Directory) -> Iterator[Tag]:
    """ "The pumps" are P-101 and P-102, where no asset is named and none has the word in its name."""
    named = (tag.sense for tag in names if tag.sense.value.through is None)
    if any(SUBJECTS[sense.subject].entity_of(sense.field) in (Entity.ASSET, Entity.WELL) for sense in named):
        return
    for i, token in enumerate(tokens):
        if not (prefixes := split_words(vocabulary("names")["prefixes"].get(singular(token.text), ""))):
            continue
        pattern = re.compile(rf"(?:\w+-)?(?:{'|'.join(prefixes)})[- ]?\d+(?:[- ]?[A-Z](?:/[A-Z])*)?", re.IGNORECASE)
        assets = set(filter(pattern.fullmatch, known.names(Entity.ASSET))) - set(known.names(Entity.WELL))
        match = Match(tuple(sorted(assets)), PART, means_all=True, through=Entity.ASSET, taken_as="taken_as_kind")
        for subject in site.readable(user).values() if assets else ():
            if (asset := subject.name_of(Entity.ASSET)) and subject.name_of(Role.FINISHED):
                yield Tag(i, i + 1, Sense("value", match, subject.name, asset, WEAK + FAINT))


def as_of_work(tags: list[Tag], tokens: list[Token]) -> list[Tag]:
    """Beside a machine, a flag that subjects share is of those that have assets, unless another is spoken of."""
    if not _has_a_machine(tokens):
        return tags
    flags = [tag for tag in tags if tag.sense.kind == "flag"]
    of_work = {(tag.start, tag.end) for tag in flags if _has_assets(tag)}
    shared = [tag for tag in flags if (tag.start, tag.end) in of_work and not _has_assets(tag)]
    spoken_of = {tag.sense.subject for tag in tags if _speaks_of_its_subject(tag) and tag not in shared}
    return [tag for tag in tags if tag not in shared or tag.sense.subject in spoken_of]


def _has_a_machine(tokens: list[Token]) -> bool:
    words = pairwise(singular(token.text) for token in tokens if token.text not in grammar("determiners"))
    return any(lead in words_for("before_equipment") and word in words_for("equipment") for lead, word in words)


def _has_assets(tag: Tag) -> bool:
    return SUBJECTS[tag.sense.subject].field_for(Entity.ASSET) is not None


def _speaks_of_its_subject(tag: Tag) -> bool:
    if tag.sense.kind == "value":
        return bool(tag.sense.value.closeness > PART)
    return tag.sense.kind in ("hint", "field", "weak_field", "flag")
