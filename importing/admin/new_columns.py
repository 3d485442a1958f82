"""The controls on which a person chooses a file's columns to keep, and corrects what Sumur guessed of each."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from core.models import User
from domains.models import OwnColumn
from importing.admin.controls import choice, subjects_with_ids, text, tick
from importing.grid import Column, Grid
from importing.guessing.proposal import Proposal
from importing.guessing.roles import ROLE_TITLES
from importing.guessing.types import Guess

_SAMPLES = 4
_CORRECTED = ("unit", "is_level", "role", "label_en", "label_id", "words")


class NewColumnControls:
    """Adds its fields to the form. Only what a person changes becomes an option: the rest is guessed from every row."""

    def __init__(
        self, form: forms.Form, offered: Sequence[tuple[Grid, Column]], proposal: Proposal | None, user: User
    ) -> None:
        self.form, self.offered, self.user = form, offered, user
        self.is_of_new_table = bool(proposal and proposal.table)
        by_column = {guess.cells.column: guess for guess in proposal.guesses} if proposal else {}
        self.guesses = [by_column.get(column) for _grid, column in offered]
        for number, ((_grid, column), guess) in enumerate(zip(offered, self.guesses, strict=True)):
            controls = {"keep": tick(_("Keep"), initial=bool(guess))} | (self._controls(guess) if guess else {})
            for part, control in controls.items():
                name = f"{column.group} {column}".strip()
                control.widget.attrs["aria-label"] = f"{name}: {control.label}"
                form.fields[f"new-{number}-{part}"] = control

    def _controls(self, guess: Guess) -> dict[str, forms.Field]:
        column, levels = guess.column, [("", _("Adds up")), ("level", _("A level"))]
        controls = {
            "type": choice(_("Type"), self._types(), initial=":".join(filter(None, (column.type, column.refers_to)))),
            "unit": text(_("Unit or currency"), 20, initial=column.unit),
            "is_level": choice(_("Amount or level"), levels, initial="level" * column.is_level),
            "label_en": text(_("Name in English"), 100, initial=column.label_en, required=True),
            "label_id": text(_("Name in Indonesian"), 100, initial=column.label_id),
            "words": text(_("Other words"), 2000, initial=column.words),
        }
        if self.is_of_new_table:
            roles = [("", _("No role")), *((role, capfirst(title)) for role, title in ROLE_TITLES.items())]
            controls["role"] = choice(_("Role"), roles, initial=column.role)
            controls["key"] = tick(_("Part of the key"), initial=column.is_key)
        return controls

    def _types(self) -> list[tuple[str, str]]:
        types = [pair for pair in OwnColumn.Type.choices if self.is_of_new_table or pair[0] not in OwnColumn.LINKS]
        referring = [
            (f"id:{s.name}", _("ID of one of the %(table)s") % {"table": s.model._meta.verbose_name_plural})
            for s in subjects_with_ids(self.user)
        ]
        return [(value, capfirst(str(label))) for value, label in (*types, *referring)]

    def rows(self) -> list[dict[str, Any]]:
        return [
            {
                "column": column,
                "samples": list(guess.cells.values if guess else dict.fromkeys(grid.sample_of(column)))[:_SAMPLES],
                "notes": guess.notes if guess else [],
                **{name.rpartition("-")[2]: self.form[name] for name in self._names(number)},
            }
            for number, ((grid, column), guess) in enumerate(zip(self.offered, self.guesses, strict=True))
        ]

    def _names(self, number: int) -> list[str]:
        return [name for name in self.form.fields if name.startswith(f"new-{number}-")]

    def references(self, kept: bool) -> list[str]:
        """Of the columns that are ticked, or of those that are not."""
        ticks = (self.form.cleaned_data[f"new-{number}-keep"] for number in range(len(self.offered)))
        return [grid.reference(column) for (grid, column), on in zip(self.offered, ticks, strict=True) if on == kept]

    def key(self) -> list[str] | None:
        """None, if the guessed one stands."""
        data, changed = self.form.cleaned_data, self.form.changed_data
        ticked = {n: guess for n, guess in enumerate(self.guesses) if guess and data[f"new-{n}-key"]}
        key = [guess.cells.reference for n, guess in ticked.items() if data[f"new-{n}-keep"]]
        is_changed = any(f"new-{number}-key" in changed for number in range(len(self.offered)))
        return key if is_changed or len(key) < len(ticked) else None

    def apply(self, values: dict[str, Any]) -> None:
        """Write the corrections into the values of the options."""
        for number, guess in enumerate(self.guesses):
            if guess and self.form.cleaned_data[f"new-{number}-keep"]:
                self._correct(number, guess.cells.reference, values)
            elif guess:
                for option in ("type", "columns"):
                    values[option].pop(guess.cells.reference, None)

    def _correct(self, number: int, reference: str, values: dict[str, Any]) -> None:
        names = (name for name in self._names(number) if name in self.form.changed_data)
        changed = {name.rpartition("-")[2]: self.form.cleaned_data[name] for name in names}
        correction = values["columns"].get(reference, {})
        if "type" in changed:
            values["type"][reference], _colon, refers_to = changed["type"].partition(":")
            correction |= {"refers_to": refers_to, "role": None}
        correction |= {name: bool(v) if name == "is_level" else v for name, v in changed.items() if name in _CORRECTED}
        if correction:
            values["columns"][reference] = correction
