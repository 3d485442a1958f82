"""Holding an import to the limits of whoever makes it. A refusal reads the same whether a name is outside or new."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from django.db.models import Q
from django.utils.translation import gettext as _

from core.access import within_limits
from core.limits import limits_of
from core.models import User
from core.refusals import Forbidden
from domains.catalog import SUBJECTS, Entity, Kind
from domains.journal.ledger import pages
from domains.keys import name_key
from domains.limits import hidden_names
from domains.limits.rows import references
from domains.limits.writing import OtherFields, are_within, outside_message
from domains.linking import MODELS
from domains.models import Import
from domains.names import find_ids
from importing.batch import Batch
from importing.ids import Ids
from importing.kinds import ImportField, ImportKind
from importing.report import ImportRefused

_ACTIONS = ("view", "add", "change")


def is_limited(user: User, model: Any) -> bool:
    return any(limits_of(user).on(model, action=action) for action in _ACTIONS)


class Guard:
    """For a subject's import by a user who has a limit on it."""

    def __init__(self, kind: ImportKind, user: User) -> None:
        self.kind, self.user, self.subject = kind, user, SUBJECTS[kind.name]
        self.hidden = hidden_names(user, self.subject)
        limits = (limits_of(user).on(kind.model, action=action) for action in _ACTIONS)
        self.limits = [limit for limit in limits if limit.fields is not None]
        self.other_fields = OtherFields(user, kind.model)
        self._ids = cache(Ids)

    @property
    def own_rows(self) -> Q:
        """The stored rows that the import may replace."""
        rows = (within_limits(self.user, action, self.kind.model).order_by().values("pk") for action in _ACTIONS)
        return Q(*(Q(pk__in=each) for each in rows)) if self.limits else Q()

    def check_columns(self, names: Iterable[str]) -> None:
        """A preview would show a hidden column's stored values, and "unchanged" would confirm a guess at them."""
        if hidden := self.hidden.intersection(names):
            message = _("Your account may not see %(field)s. Leave that column out.")
            raise Forbidden(message % {"field": min(hidden)})

    def check(self, batch: Batch) -> None:
        """Reject the rows that name another field, or anything of one."""
        self.check_columns(batch.values)
        for field in (field for field in self.kind.fields if self.limits and field.name in batch.values):
            refused = self._refused(field, {value for value in batch.values[field.name] if value})
            for position, value in batch.rows(field.name) if refused else ():
                if value in refused:
                    message = _("Its %(field)s is not one of those in your account's fields.")
                    batch.reject(position, message % {"field": field.name})
        batch.drop_bad()

    def _refused(self, field: ImportField, values: set[Any]) -> set[Any]:
        if field.names in MODELS.values():
            return values - self._names_allowed(field.names, values)
        if self.subject.entity_of(field.name) == Entity.FIELD:
            allowed = set.intersection(*({name_key(name) for name in limit.fields or ()} for limit in self.limits))
            return {value for value in values if name_key(value) not in allowed}
        for attr, other, key in references(self.kind.model):
            if attr == field.column:
                return self._ids_refused(other, key, values, may_be_new=all(limit.unassigned for limit in self.limits))
        is_key = field.kind == Kind.ID and self.kind.key == (field.name,)
        return self._ids_refused(self.kind.model, field.column, values, may_be_new=True) if is_key else set()

    def _names_allowed(self, model: Any, names: set[str]) -> set[str]:
        """Only a file of wells or tags may bring new ones: its own columns say where they are."""
        ids = find_ids(model, names)
        is_register = model is self.kind.model
        known = self._own_among(model, "pk", ids.values(), "change" if is_register else "view")
        return {name for name in names if (ids[name] in known if name in ids else is_register)}

    def _ids_refused(self, model: Any, key: str, ids: set[str], may_be_new: bool) -> set[str]:
        stored = self._ids(model, key).stored_as(ids)
        own = self._own_among(model, key, {each for spellings in stored.values() for each in spellings})
        return {
            text for text, spellings in stored.items() if not (own.issuperset(spellings) if spellings else may_be_new)
        }

    def _own_among(self, model: Any, column: str, values: Iterable[Any], action: str = "view") -> set[Any]:
        own = within_limits(self.user, action, model).order_by().values_list(column, flat=True)
        return {value for page in pages(values) for value in own.filter(Q((f"{column}__in", page)))}

    def check_matches(self, staging: Any) -> None:
        """Before the preview: no row may have the key of a stored one that is not the user's."""
        has_a_place = any(self.kind.by_name[name].names in MODELS.values() for name in self.kind.key)
        if has_a_place and not self.subject.is_own:
            return
        if not all(are_within(self.user, action, staging.matched()) for action in _ACTIONS):
            raise ImportRefused(outside_message())

    def check_stored(self, source: Import) -> None:
        """Inside the commit: where a row belongs is sure only once it is stored with its links."""
        stored = self.kind.model.objects.filter(last_import=source)
        if not all(are_within(self.user, action, stored) for action in _ACTIONS) or self.other_fields.have_moved():
            raise ImportRefused(outside_message())
