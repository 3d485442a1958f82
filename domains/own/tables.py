"""A model for each own table, so that rights, the gate, the journal and the admin treat it as any other."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.apps import apps
from django.contrib.auth import get_permission_codename
from django.contrib.auth.models import Group, Permission
from django.contrib.contenttypes.models import ContentType
from django.db import models
from django.utils.functional import lazy
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from core import groups
from core.access import Person, can
from domains.models.own import Definition, OwnColumn, OwnRow, OwnTable
from domains.own.fields import field_for

PREFIX = "own_"

# By label. A process keeps a table's class for good, so that a request under way still knows it after a change.
_models: dict[str, Any] = {}
_defined: list[Any] = []


class _TableRows(models.Manager[Any]):
    def get_queryset(self) -> models.QuerySet[Any]:
        return super().get_queryset().filter(table=self.model.definition.pk)


def label_of(definition: Definition) -> Any:
    labels = definition.labels
    return lazy(lambda: labels["id" if get_language() == "id" else "en"], str)()


def model_for(name: str) -> Any:
    label = f"domains.{PREFIX}{name}"
    if label not in _models:
        meta = type("Meta", (), {"proxy": True, "app_label": "domains", "base_manager_name": "objects"})
        body = {"__module__": __name__, "Meta": meta, "objects": _TableRows(), "__init__": _begin, "__str__": _title}
        _models[label] = type(f"{PREFIX}{name}".capitalize(), (OwnRow,), body)
        del apps.all_models["domains"][f"{PREFIX}{name}"]  # migrations and backups know only OwnRow
        apps.clear_cache()
    return _models[label]


def _begin(row: Any, *args: Any, **kwargs: Any) -> None:
    OwnRow.__init__(row, *args, **kwargs)
    row.__dict__["table_id"] = row.definition.pk


def _title(row: Any) -> str:
    return " ".join(str(value) for attr in row.key_attrs if (value := getattr(row, attr)))


def define(table: OwnTable, columns: Sequence[OwnColumn]) -> Any:
    model, live = model_for(table.name), [column for column in columns if column.state != Definition.State.RETIRED]
    model.definition, model.key_attrs = table, tuple(column.attr for column in live if column.is_key)
    model._meta.verbose_name = model._meta.verbose_name_plural = label_of(table)
    model._meta.ordering = [*(f"-{column.attr}" for column in live if column.is_time), "id"]
    attach(model, columns)
    return model


def attach(model: Any, columns: Iterable[OwnColumn]) -> None:
    """Drafts and retired columns have fields too, so that the journal keeps their values."""
    fields = []
    for column in (column for column in columns if column.is_in_json):
        fields.append(field_for(column, verbose_name=label_of(column), editable=column.state == column.State.IN_USE))
        fields[-1].bind(model, column.attr)
    model.own_fields = tuple(fields)
    model._meta.private_fields = fields
    model._meta._expire_cache()


def set_defined(defined: Sequence[Any]) -> None:
    _defined[:] = defined


def own_models() -> list[Any]:
    """Of every own table, in any state."""
    return list(_defined)


def model_called(label: str) -> Any:
    return _models.get(label) or apps.get_model(label)


def referrers(model: Any) -> list[tuple[Any, Any]]:
    """Each model whose rows may name this one's, with its relation. Own tables stand each for itself."""
    relations = model._meta.related_objects
    return [(m, r) for r in relations for m in (own_models() if r.related_model is OwnRow else [r.related_model])]


def title_for(user: Person, model: Any) -> str:
    """What a refusal calls the rows in the way. An own table is named only to those who may see it."""
    title = str(model._meta.verbose_name_plural)
    if not issubclass(model, OwnRow):
        return title
    if not can(user, "view", model):
        return _("a table that only its groups and administrators see")
    return _("%(table)s (retired)") % {"table": title} if model.definition.state == Definition.State.RETIRED else title


def rights_to(table: OwnTable) -> dict[str, Permission]:
    """By action. They are made when first asked for, and no group has them until it is given them."""
    meta = model_for(table.name)._meta
    kind, _ = ContentType.objects.get_or_create(app_label=meta.app_label, model=meta.model_name)
    return {
        action: Permission.objects.update_or_create(
            content_type=kind,
            codename=get_permission_codename(action, meta),
            defaults={"name": f"Can {action} {table}"},
        )[0]
        for action in groups.EDIT
    }


def set_audience(table: OwnTable, readers: Iterable[Group], editors: Iterable[Group]) -> None:
    editing = list(editors)
    for action, right in rights_to(table).items():
        right.group_set.set([*readers, *editing] if action == "view" else editing)
