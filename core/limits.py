"""How the limits of a user's groups combine. Each right reaches as far as the groups that give it, and no further."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from django.contrib.auth import get_permission_codename
from django.contrib.auth.models import Group
from django.db.models import Model

from core.models import GroupLimit
from core.prepared import ID, Prepared

_stored_for_a_user = Prepared(lambda: GroupLimit.objects.filter(group__user=ID))


@dataclass(frozen=True)
class Limit:
    """How far one right reaches. It is false where it holds nothing back."""

    fields: frozenset[str] | None = None  # oil and gas fields; None is all of them
    unassigned: bool = True  # the rows of no field
    hidden: frozenset[str] = frozenset()
    former_fields: frozenset[str] = frozenset()

    def __bool__(self) -> bool:
        return self.fields is not None or bool(self.hidden)

    @classmethod
    def of(cls, stored: GroupLimit) -> "Limit":
        hidden = frozenset(stored.hidden)
        if not stored.fields:
            return cls(hidden=hidden)
        return cls(frozenset(stored.fields), stored.unassigned, hidden, frozenset(stored.former_fields))

    def covers(self, other: "Limit") -> bool:
        """Whether it has all the other's rows."""
        if self.fields is None or other.fields is None:
            return self.fields is None
        return self.fields >= other.fields and self.unassigned >= other.unassigned


NO_LIMIT = Limit()


@lru_cache(maxsize=1000)
def combined(limits: frozenset[Limit]) -> Limit:
    """The rows of any of them. A column stays hidden unless those that show it have all these rows."""
    rows = _rows_of(limits)
    columns = {column for limit in limits for column in limit.hidden}
    showing = {column: [limit for limit in limits if column not in limit.hidden] for column in columns}
    hidden = frozenset(column for column, some in showing.items() if not (some and _rows_of(some).covers(rows)))
    return Limit(rows.fields, rows.unassigned, hidden, rows.former_fields)


def _rows_of(limits: Collection[Limit]) -> Limit:
    if not limits or any(limit.fields is None for limit in limits):
        return NO_LIMIT
    return Limit(
        frozenset(field for limit in limits for field in limit.fields or ()),
        any(limit.unassigned for limit in limits),
        former_fields=frozenset.intersection(*(limit.former_fields for limit in limits)),
    )


@dataclass(frozen=True)
class Limits:
    """All that limits one user. It is false if nothing does, and equal for users who are limited alike."""

    groups: frozenset[tuple[Limit, frozenset[str]]] = frozenset()  # each one's limit and permissions

    def __bool__(self) -> bool:
        return bool(self.groups)

    def on(self, *models: type[Model], action: str = "view") -> Limit:
        """The limit of the right to these models. A right that no group gives has that of the limited groups."""
        if not self.groups:
            return NO_LIMIT
        rights = {f"{m._meta.app_label}.{get_permission_codename(action, m._meta)}" for m in models}
        giving = [limit for limit, permissions in self.groups if not rights.isdisjoint(permissions)]
        return combined(frozenset(giving or (limit for limit, _permissions in self.groups if limit)))


NO_LIMITS = Limits()


def limits_of(user: Any) -> Limits:
    """Kept on the user, as Django keeps their permissions."""
    if user.is_superuser or user.pk is None:
        return NO_LIMITS
    if not hasattr(user, "_limits"):
        user._limits = _load(user)
    return user._limits


def _load(user: Any) -> Limits:
    limited = {stored.group_id: Limit.of(stored) for stored in _stored_for_a_user.instances(user.pk)}
    if not any(limited.values()):
        return NO_LIMITS
    permissions: dict[int, set[str]] = defaultdict(set)
    names = ("pk", "permissions__content_type__app_label", "permissions__codename")
    for group, app, codename in Group.objects.filter(user=user.pk).values_list(*names):
        permissions[group].add(f"{app}.{codename}")
    return Limits(frozenset((limited.get(group, NO_LIMIT), frozenset(its)) for group, its in permissions.items()))
