"""What is outstanding or overdue "on the crane" is work, though orders and incidents may be so too."""

from itertools import pairwise

from asking.tagging.entries import PART
from asking.tagging.mentions import words_for
from asking.tagging.tags import Tag
from asking.tokens import Token, grammar, singular
from domains.catalog import SUBJECTS, Entity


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
