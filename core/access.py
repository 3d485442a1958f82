"""The one gate. Admin, REST, chat, MCP, exports and downloads all take their rows from `visible`."""

from typing import Any, Protocol, TypeVar

from django.contrib.auth import get_permission_codename
from django.contrib.auth.models import AnonymousUser
from django.db.models import Model, QuerySet

from core.limits import Limit, limits_of
from core.models import User

M = TypeVar("M", bound=Model)
Person = User | AnonymousUser


class Gate(Protocol):
    """What a group's limit means for a family of models."""

    def narrow(self, rows: QuerySet[M], limit: Limit, action: str) -> QuerySet[M]:
        """The rows within the limit, in which hidden columns read as blank."""

    def hidden_fields(self, model: type[Model], limit: Limit) -> list[Any]: ...


GATES: dict[type[Model], Gate] = {}  # by the family's base class


def operator() -> User:
    """Whoever runs manage.py: full access, and no row in the database."""
    return User(username="manage.py", is_superuser=True)


def can(user: Person, action: str, model: type[Model]) -> bool:
    """Tell whether the user may view, add, change or delete rows of this model."""
    has_right = user.has_perm(f"{model._meta.app_label}.{get_permission_codename(action, model._meta)}")
    return has_right and not is_site_wide_for(user, action, model)


def is_site_wide_for(user: Person, action: str, model: type[Model]) -> bool:
    """A limited group gives no right to what cannot be limited, such as accounts, settings and the audit log."""
    is_limited = bool(limits_of(user).on(model, action=action))
    return is_limited and not (hasattr(model, "rows_for") or _gate_of(model))


def visible(user: Person, model: type[M]) -> QuerySet[M]:
    """Return the rows that this user may read.

    A model whose rows have owners or audiences decides for itself, in a `rows_for(user)` class method.
    Any other needs its view permission, and is held to the limits of the groups that give it.
    """
    if user.is_active and (rows_for := getattr(model, "rows_for", None)):
        return rows_for(user)
    return within_limits(user, "view", model) if can(user, "view", model) else model._default_manager.none()


def within_limits(user: Person, action: str, model: type[M]) -> QuerySet[M]:
    """The rows that this user's limits leave for the action. Whether they have the right to it is for `can`."""
    rows, limit = model._default_manager.all(), limits_of(user).on(model, action=action)
    return gate.narrow(rows, limit, action) if limit and (gate := _gate_of(model)) else rows


def hidden_fields(user: Person, model: Any) -> list[Any]:
    """The model's fields that are hidden from this user's groups."""
    if limits_of(user) and (gate := _gate_of(model)):
        return gate.hidden_fields(model, limits_of(user).on(model))
    return []


def closed_fields(user: Person, model: Any) -> list[Any]:
    """The hidden fields, and those whose values name what this user may not read, which `closed_to(user)` tells."""
    return [*hidden_fields(user, model), *(model.closed_to(user) if hasattr(model, "closed_to") else ())]


def _gate_of(model: Any) -> Gate | None:
    return next((gate for base, gate in GATES.items() if model and issubclass(model, base)), None)
