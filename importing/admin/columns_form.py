"""The form on which a person corrects what the importer guessed."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from core.models import User
from core.phrases import first_of
from domains.units import find_unit, unit_symbols
from importing import advice
from importing.admin.controls import ReadingForm, choice, text
from importing.admin.glance import Glance
from importing.admin.new_columns import NewColumnControls
from importing.admin.parts import PartControls
from importing.guessing.drafting import can_keep
from importing.kinds import ImportField, ImportKind
from importing.measures import measure_of
from importing.options import Options
from importing.report import ImportRefused

LEFT_OUT = "$-"  # no column is referred to like this


class ColumnsForm(ReadingForm):
    """Only what a person changes becomes an option, so that guesses still adapt to each sheet and file."""

    grain = choice(
        _("Each row is for"),
        [("", _("What its date shows")), ("month", _("A whole month")), ("day", _("One day"))],
    )
    overlap = choice(
        _("A file without ids, in a period already stored"),
        [("", _("Ask")), ("append", _("Adds to it")), ("replace", _("Replaces it"))],
    )
    tag_prefix = text(_("Before each tag's name"))
    save_profile = text(_("Save these settings as a profile named"), 100)

    def __init__(self, kind: ImportKind, options: Options, glance: Glance, user: User, data: Any = None) -> None:
        super().__init__(options, data, grain=options.set.get("grain", ""))
        self.kind, self.glance, self.layout = kind, glance, glance.layout
        is_useful = {
            "grain": kind.is_periodic,
            "overlap": kind.id_field,
            "tag_prefix": kind.rules.get("wide"),
        }
        for name in (name for name, useful in is_useful.items() if not useful):
            del self.fields[name]
        self._settings = list(self.fields)
        self._mapped = kind.shown_fields if self.layout else []
        for target in self._mapped:
            self._add_fields(target)
        self.parts = PartControls(self, kind, options, glance)
        self.columns = NewColumnControls(self, glance.keepable if can_keep(user, kind) else [], glance.proposal, user)

    def _guessed(self, guess: object) -> str:
        return _("%(guess)s (guessed)") % {"guess": guess} if guess else str(_("Automatic"))

    def _add_fields(self, target: ImportField) -> None:
        assert self.layout is not None
        name, grid = target.name, self.layout.grid
        source = self.layout.records[0].get(name)
        mapped = self.options.map.get(name)
        parts = [grid.reference(column) for column in source.columns] if source and mapped else []
        first, second = parts if len(parts) == 2 else (LEFT_OUT if mapped == "" else mapped or "", "")
        columns = {grid.reference(column): f"{column.letters} · {column.header}" for column in grid.columns}
        if name in self.options.map or name in self.options.set:
            guess = self._guessed("")
        elif source:
            guess = self._guessed(f"{source}, …" if name not in self.layout.sources else source)
        else:
            guess = str(_("No column found"))
        choices = {"": guess, LEFT_OUT: _("Leave out")} | columns
        choices.setdefault(first, first)
        self.fields[f"map-{name}"] = choice(_("Column"), choices.items(), initial=first)
        self.fields[f"plus-{name}"] = choice(_("Joined with"), [("", "–"), *columns.items()], initial=second)
        self.fields[f"set-{name}"] = text(_("Same for every row"), initial=self.options.set.get(name, ""))
        given = self.options.unit.get(name, "")
        if target.quantity:
            units = [find_unit(symbol) for symbol in unit_symbols(target.quantity)]
            rates = [
                unit.rate_symbol
                for unit in units
                if unit and unit.rate_symbol and (self.kind.is_periodic or target.is_rate)
            ]
            symbols = dict.fromkeys([*map(str, units), *rates, *filter(None, [given])])
            choices = {"": self._unit_found(target)} | {symbol: symbol for symbol in symbols}
            self.fields[f"unit-{name}"] = choice(_("Unit"), choices.items(), initial=given)
        elif (
            target.is_money
            or target.name == "water_cut"
            or (self.kind.rules.get("wide") and target in self.kind.measures)
        ):
            self.fields[f"unit-{name}"] = text(_("Unit"), initial=given)
        for part in ("map", "plus", "set", "unit"):
            if control := self.fields.get(f"{part}-{name}"):
                control.widget.attrs["aria-label"] = f"{name}: {control.label}"

    def _unit_found(self, target: ImportField) -> str:
        assert self.layout is not None
        if not (source := self.layout.records[0].get(target.name)):
            return "–"
        if target.name in self.options.unit:
            return self._guessed("")
        try:
            measure = measure_of(target, self.layout, source, source.parts[0], ())
        except ImportRefused:
            measure = None
        return self._guessed(measure.unit) if measure else str(_("Not known: choose"))

    def settings(self) -> list[forms.BoundField]:
        return [self[name] for name in self._settings]

    def rows(self) -> list[dict[str, Any]]:
        return [
            {
                "field": target,
                "is_required": target.name in self.kind.required and target.name != self.kind.id_field,
                "controls": [
                    self[key] if (key := f"{part}-{target.name}") in self.fields else ""
                    for part in ("map", "plus", "unit", "set")
                ],
            }
            for target in self._mapped
        ]

    def clean(self) -> None:
        if not self.errors:
            if unsettled := self.parts.unsettled_sheets(self.cleaned_data):
                self.add_error(
                    None, _("Say whether to read these sheets too: %(sheets)s.") % {"sheets": first_of(unsettled)}
                )
            try:
                with advice.on_a_page():
                    self.chosen_options().check()
            except ImportRefused as refusal:
                self.add_error(None, str(refusal))

    def chosen_options(self) -> Options:
        data, values = self.cleaned_data, self.option_values()
        values |= {"overlap": data.get("overlap") or None, "tag_prefix": data.get("tag_prefix", "")}
        values["set"].pop("grain", None)
        values["set"] |= {"grain": data["grain"]} if data.get("grain") else {}
        self.parts.apply(data, values)
        for name in (target.name for target in self._mapped):
            column = "+".join(filter(None, (data[f"map-{name}"] or self._guess_for(name), data[f"plus-{name}"])))
            chosen = {"map": "" if data[f"set-{name}"] else column, "set": data[f"set-{name}"]}
            for part, given in (chosen | {"unit": data.get(f"unit-{name}", "")}).items():
                values[part].pop(name, None)
                if given:
                    values[part][name] = "" if part == "map" and given.startswith(LEFT_OUT) else given
        self._keep(values)
        return Options(**values)

    def _keep(self, values: dict[str, Any]) -> None:
        """A column that a field now takes is no longer a new one."""
        self.columns.apply(values)
        kept = [
            reference for reference in self.columns.references(kept=True) if reference not in values["map"].values()
        ]
        if kept != [
            grid.reference(c)
            for (grid, c), guess in zip(self.columns.offered, self.columns.guesses, strict=True)
            if guess
        ]:
            values |= {"keep": kept, "keep_rest": False, "suggested": None}
        if not self.glance.proposal:  # corrections that could not stand are dropped
            values |= {"type": {}, "columns": {}}

    def _guess_for(self, name: str) -> str:
        """The guessed column, where a second one is joined to it."""
        source = self.layout and self.cleaned_data[f"plus-{name}"] and self.layout.sources.get(name)
        return self.layout.grid.reference(source.columns[0]) if self.layout and source and source.columns else ""
