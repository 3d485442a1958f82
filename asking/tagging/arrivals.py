"""Everyday words for a status. Unlike synonyms, they are not matched by stem: what is "arriving" has not "arrived"."""

from collections.abc import Iterator
from dataclasses import replace

from asking.tagging.directory import Directory
from asking.tagging.names import name_tags
from asking.tagging.tags import Sense, Tag
from asking.tokens import Token, grammar, tokenize
from core.models import User
from domains.catalog import SUBJECTS, Role

_STATUS = "delivered"


def with_arrivals(tags: list[Tag], tokens: list[Token], user: User, known: Directory) -> list[Tag]:
    """Words that say that an order came, and may name the day on which it did, are also its status."""
    tags = list(_in_their_tense(tags, tokens))
    limits = {tag.start for tag in tags if tag.sense.kind in ("gt", "lt")}  # "came in under USD 900"
    came = {(t.start, t.end, t.sense.subject) for t in tags if t.sense.kind == "done" and t.end not in limits}
    for tag in [tag for tag in tags if (tag.start, tag.end, tag.sense.subject) in came]:
        subject = SUBJECTS[tag.sense.subject]
        if subject.role_of(tag.sense.field) == Role.DONE_DATE:
            status = subject.name, subject.name_of(Role.STATUS)
            senses = (each.sense for each in name_tags(_STATUS, tokenize(_STATUS), known, user))
            tags += [Tag(tag.start, tag.end, sense) for sense in senses if (sense.subject, sense.field) == status]
    return tags


def _in_their_tense(tags: list[Tag], tokens: list[Token]) -> Iterator[Tag]:
    """When it "did arrive" is not when it was due."""
    words = [token.text for token in tokens]
    for tag in tags:
        is_past = tag.sense.kind == "weak_field" and "did" in words[: tag.start] and "not" not in words
        if is_past and " ".join(words[tag.start : tag.end]) in grammar("arrives"):
            subject = SUBJECTS[tag.sense.subject]
            if done := subject.name_of(Role.DONE_DATE):
                yield Tag(tag.start, tag.end, replace(tag.sense, field=done))
                yield Tag(tag.start, tag.end, Sense("done", None, subject.name))
                continue
        yield tag
