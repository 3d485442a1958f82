"""The limits under which an answer was given. It is shown again only to a reader who has all that its asker had."""

from collections.abc import Iterable
from typing import Any

from core.limits import Limit, limits_of
from core.models import User
from domains.catalog import SUBJECTS, Subject
from domains.limits import hidden_names


def _limit_on(subject: Subject, user: User) -> Limit:
    limit = limits_of(user).on(subject.model)
    return Limit(limit.fields, limit.unassigned, hidden_names(user, subject))


def stored_limits(user: User) -> dict[str, Any]:
    """By subject, for those that are limited."""
    limits = {name: _limit_on(subject, user) for name, subject in SUBJECTS.items()} if limits_of(user) else {}
    return {
        name: {"fields": sorted(limit.fields or ()), "unassigned": limit.unassigned, "hidden": sorted(limit.hidden)}
        for name, limit in limits.items()
        if limit
    }


def has_as_much(reader: User, stored: dict[str, Any], subjects: Iterable[Subject]) -> bool:
    for subject in subjects if limits_of(reader) else ():
        now, kept = _limit_on(subject, reader), stored.get(subject.name, {})
        then = Limit(frozenset(kept.get("fields", ())) or None, kept.get("unassigned", True))
        if not (now.covers(then) and now.hidden.issubset(kept.get("hidden", ()))):
            return False
    return True
