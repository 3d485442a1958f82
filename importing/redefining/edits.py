"""One definition's part in a change, as plain data that a job and the history can hold."""

from typing import Any

from django.apps import apps
from django.contrib.auth.models import Group
from pydantic import BaseModel

from domains.models import OwnColumn, OwnTable
from domains.models.own import Definition
from domains.own import tables

AUDIENCE = ("readers", "editors")  # of a table, as the ids of groups
TYPING = ("type", "unit")  # of a column. A change to either converts its values


class Reading(BaseModel):
    """How a column's values are to be understood in their new type."""

    day_first: bool | None = None
    decimal: str | None = None
    converts: bool = False  # to the new unit. Otherwise the figures stay, and were in that unit all along


class Edit(BaseModel):
    model: str
    id: int | None  # None, until what it adds is saved
    before: dict[str, Any]
    after: dict[str, Any]
    reading: Reading = Reading()
    former: int | None = None  # the column that holds the values from before it
    restores: int | None = None  # of an undo, the former column whose values come back

    def definition(self) -> Any:
        model = apps.get_model("domains", self.model)
        return model() if self.id is None else model.objects.filter(pk=self.id).first()

    @property
    def retypes(self) -> bool:
        return self.model == "owncolumn" and "type" in self.before

    def reversed(self) -> "Edit":
        before = {name: self.after[name] for name in self.before}
        return self.model_copy(update={"before": before, "after": self.before, "restores": self.former, "former": None})


def values_of(definition: Definition, names: Any) -> dict[str, Any]:
    return {name: _audience(definition, name) if name in AUDIENCE else getattr(definition, name) for name in names}


def _audience(table: Any, name: str) -> list[int]:
    assert isinstance(table, OwnTable)
    meta = tables.model_for(table.name)._meta
    readers, editors = (
        set(Group.objects.filter(permissions__codename=f"{action}_{meta.model_name}").values_list("pk", flat=True))
        for action in ("view", "change")
    )
    return sorted(editors if name == "editors" else readers - editors)


def edit(definition: Definition, reading: Reading | None = None, **wanted: Any) -> Edit:
    """Only what differs is part of it."""
    model = str(definition._meta.model_name)
    if definition.pk is None:  # undoing an addition retires it
        return Edit(
            model=model,
            id=None,
            before={"state": Definition.State.RETIRED},
            after=wanted | {"state": Definition.State.IN_USE},
        )
    if isinstance(definition, OwnColumn) and wanted.get("unit", definition.unit) != definition.unit:
        is_converted = reading and reading.converts
        wanted["unit_in_files"] = (definition.unit_in_files or definition.unit) if is_converted else ""
    names = [name for name, value in values_of(definition, wanted).items() if value != wanted[name]]
    for together in (AUDIENCE, *([TYPING] if model == "owncolumn" else [])):
        names += together if set(together) & set(names) else ()
    before = values_of(definition, names)
    after = {name: wanted.get(name, value) for name, value in before.items()}
    return Edit(model=model, id=definition.pk, before=before, after=after, reading=reading or Reading())
