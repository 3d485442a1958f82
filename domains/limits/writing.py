"""Holding what a user writes to their limits. A refusal never says what lies outside, or whether anything does."""

from copy import deepcopy
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _

from core.access import Person, within_limits
from core.limits import limits_of
from core.refusals import Forbidden
from domains.catalog import subject_of
from domains.keys import name_key
from domains.limits.territory import Side, territory_of
from domains.models import Named
from domains.models.base import Alias, Keyed


def outside_message() -> str:
    return _("Your account may change only the records of its own fields.")


def is_field_limited(user: Person, action: str, model: Any) -> bool:
    return limits_of(user).on(model, action=action).fields is not None


def are_within(user: Person, action: str, rows: QuerySet[Any]) -> bool:
    if not is_field_limited(user, action, rows.model):
        return True
    return not rows.exclude(Exists(within_limits(user, action, rows.model).filter(pk=OuterRef("pk")))).exists()


def require_within(user: Person, action: str, rows: QuerySet[Any]) -> None:
    if not are_within(user, action, rows):
        raise Forbidden(outside_message())


def would_be_within(user: Person, action: str, row: Any) -> bool:
    """Where a row belongs follows from all the links, so it is saved to see, and taken back."""
    with transaction.atomic():
        trial = deepcopy(row)
        trial.save()
        is_within = are_within(user, action, type(row).objects.filter(pk=trial.pk))
        transaction.set_rollback(True)
    return is_within


def knows_twin_of(user: Person, row: Any) -> bool:
    """Whether the user may read another row with this one's name or key, and so may be told of it."""
    model = type(row)
    kinds: tuple[Any, ...]
    if isinstance(row, Keyed):
        kinds, same = row.namesakes(), {"key": name_key(row.name)}
    elif subject := subject_of(model):
        columns = (model._meta.get_field(subject.by_name[name].attr).attname for name in subject.key)
        kinds, same = (model,), {column: getattr(row, column) for column in columns}
    else:
        return False
    twins = (within_limits(user, "view", kind).filter(**same) for kind in kinds)
    return any((rows.exclude(pk=row.pk) if rows.model is model else rows).exists() for rows in twins)


class OtherFields:
    """What lies in other fields before a write. Things are linked by their names, so a new name could draw them in."""

    def __init__(self, user: Person, model: Any) -> None:
        actions = ("add", "change") if issubclass(model, Named | Alias) else ()
        limits = {limits_of(user).on(model, action=action) for action in actions}
        self._before = {limit: territory_of(limit) for limit in limits if limit.fields is not None}

    def have_moved(self) -> bool:
        return any(
            set(before.ids[model][Side.OUTSIDE]).intersection([*now[Side.INSIDE], *now[Side.UNASSIGNED]])
            for limit, before in self._before.items()
            for model, now in territory_of(limit).ids.items()
        )
