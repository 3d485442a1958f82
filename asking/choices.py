"""Completing a question that was asked back, once the user picks or types a name."""

from asking import site
from asking.grammar.reading import HARMLESS
from asking.memory import Pending
from asking.tagging import Tagged
from asking.tagging.directory import Directory
from asking.tagging.entries import domain_of
from core.models import User
from domains.catalog import SUBJECTS, Kind

_ORDINALS = {
    "1": 0,
    "first": 0,
    "pertama": 0,
    "2": 1,
    "second": 1,
    "kedua": 1,
    "3": 2,
    "third": 2,
    "ketiga": 2,
    "4": 3,
    "5": 4,
}
_YES = {"yes", "yeah", "yep", "ya", "iya", "betul", "benar"}


def may_be_offered(choice: str, user: User) -> bool | None:
    """Whether the user may read a subject that holds this name or category. None if no record holds it any longer."""
    entries = Directory(user).by_key(choice)
    domains = {entry.domain for entry in entries if entry.value == choice} or {entry.domain for entry in entries}
    if not domains:
        return None
    return any(
        domain_of(subject, field) in domains and site.may_read(user, subject)
        for subject in SUBJECTS.values()
        for field in subject.fields
        if field.kind in (Kind.NAME, Kind.CATEGORY) and not field.compute
    )


def completed(pending: Pending, reply: Tagged) -> str | None:
    """The waiting question, if this reply is one of its choices or another name, and nothing more."""
    names = [tag for tag in reply.tags if tag.sense.kind == "value"]
    name = max(names, key=lambda tag: tag.end - tag.start, default=None)
    idle = [tag for tag in reply.tags if tag.sense.kind in (*HARMLESS, "not") or tag is name]
    rest = {t.text for i, t in enumerate(reply.tokens) if not t.is_mark and not any(g.start <= i < g.end for g in idle)}
    if name and not rest:
        meant = [choice for choice in pending.choices if any(choice in tag.sense.value.values for tag in names)]
        return pending.before + (meant[0] if len(meant) == 1 else reply.typed(name.start, name.end)) + pending.after
    words = [token.text for token in reply.tokens]
    agrees = len(pending.choices) == 1 and not _YES.isdisjoint(words)
    chosen = next((_ORDINALS[word] for word in words if word in _ORDINALS), 0 if agrees else None)
    if chosen is not None and chosen < len(pending.choices) and rest <= {*_ORDINALS, *_YES}:
        return pending.before + pending.choices[chosen] + pending.after
    return None
