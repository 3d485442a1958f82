"""Changes to watched models, whether a page, a command or a sign-in made them. `QuerySet.update` is not seen."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.db.models import Field, Model
from django.db.models.signals import m2m_changed, post_save, pre_delete, pre_save
from django.utils import translation

from core.audit import origins
from core.audit.entries import Action, record

HIDDEN = "•••"


def watch(model: type[Model], action: Action, *, secret: Collection[str] = (), ignore: Collection[str] = ()) -> None:
    """Record each row added, changed or deleted, with old and new values. Of a `secret`, only that it changed."""
    watcher = _Watcher(action, [f for f in model._meta.concrete_fields if f.name not in {"id", *ignore}], secret)
    pre_save.connect(watcher.before_saving, model, weak=False)
    post_save.connect(watcher.saved, model, weak=False)
    pre_delete.connect(watcher.deleting, model, weak=False)
    for field in model._meta.many_to_many:
        m2m_changed.connect(partial(watcher.linked, field), field.remote_field.through, weak=False)
        pre_delete.connect(partial(watcher.deleting_linked, field), field.related_model, weak=False)


@dataclass
class _Watcher:
    action: Action
    fields: list[Field]
    secret: Collection[str]

    def before_saving(self, sender: type[Model], instance: Any, **_: Any) -> None:
        instance._audited_before = sender._base_manager.filter(pk=instance.pk).first() if instance.pk else None

    def saved(self, instance: Any, update_fields: Collection[str] | None, **_: Any) -> None:
        before = vars(instance).pop("_audited_before")
        fields = [f for f in self.fields if update_fields is None or {f.name, f.attname} & set(update_fields)]
        if before is None:
            self._record(instance, added=self._values(instance, fields))
        elif changed := [f for f in fields if f.value_from_object(before) != f.value_from_object(instance)]:
            self._record(
                instance, changed={f.name: [self._shown(f, before), self._shown(f, instance)] for f in changed}
            )

    def deleting(self, instance: Model, **_: Any) -> None:
        links = {f.name: sorted(map(_name_of, getattr(instance, f.name).all())) for f in instance._meta.many_to_many}
        self._record(instance, deleted=self._values(instance, self.fields) | links)

    def deleting_linked(self, field: Any, instance: Model, **_: Any) -> None:
        """Its links go with it, and Django sends no signal for those."""
        for row in field.model._base_manager.filter(**{field.name: instance}):
            self._record(row, removed={field.name: [_name_of(instance)]})

    def linked(self, field: Any, instance: Any, action: str, reverse: bool, pk_set: set | None, **_: Any) -> None:
        """A link is recorded under the watched model's row, from whichever side it was made."""
        if action == "post_add":
            verb, others = (
                "added",
                (field.model if reverse else field.related_model)._base_manager.filter(pk__in=pk_set),
            )
        elif action in ("pre_remove", "pre_clear"):
            linked = getattr(instance, field.remote_field.get_accessor_name() if reverse else field.name)
            verb, others = "removed", linked.all() if pk_set is None else linked.filter(pk__in=pk_set)
        else:
            return
        for row, links in [(other, [instance]) for other in others] if reverse else [(instance, list(others))]:
            if links:
                self._record(row, **{verb: {field.name: sorted(map(_name_of, links))}})

    def _values(self, row: Model, fields: list[Field]) -> dict[str, Any]:
        told = (f for f in fields if f.value_from_object(row) or f.get_default())  # also what is switched off
        return {f.name: self._shown(f, row) for f in told}

    def _shown(self, field: Field, row: Model) -> str:
        value = getattr(row, field.name)
        return "" if value in (None, "") else HIDDEN if field.name in self.secret else str(value)

    def _record(self, row: Model, **detail: Any) -> None:
        with translation.override(None):
            record(origins.current().user(), self.action, f"{row._meta.verbose_name} {row}", **detail)


def _name_of(row: Model) -> str:
    return getattr(row, "codename", None) or str(row)  # a permission's label is long, and translated
