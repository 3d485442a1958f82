"""The form on which a person corrects what the importer guessed."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from unfold.widgets import (
    UnfoldAdminSelectWidget,
    UnfoldAdminTextareaWidget,
    UnfoldAdminTextInputWidget,
    UnfoldBooleanWidget,
)

from core.phrases import first_of
from domains.units import find_unit, unit_symbols
from importing import advice
from importing.admin.glance import Glance
from importing.admin.parts import PartControls
from importing.kinds import ImportField, ImportKind
from importing.measures import measure_of
from importing.options import Options
from importing.report import ImportRefused

LEFT_OUT = "$-"  # no column is referred to like this


def _choice(label: Any, choices: Any = (), **options: Any) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=choices, required=False, widget=UnfoldAdminSelectWidget, **options)


def _text(label: Any, max_length: int = 190, **options: Any) -> forms.CharField:
    options.setdefault("widget", UnfoldAdminTextInputWidget)
    return forms.CharField(label=label, max_length=max_length, required=False, **options)


class ColumnsForm(forms.Form):
    """Only what a person changes becomes an option, so that guesses still adapt to each sheet and file."""

    day_first = _choice(
        _("Dates such as 03/09/2025"),
        [
            ("", _("As the file shows")),
            ("day", _("3 September")),
            ("month", _("March 9")),
        ],
    )
    decimal = _choice(_("Decimal mark"), [("", _("As the file shows")), (".", "1,234.5"), (",", "1.234,5")])
    grain = _choice(
        _("Each row is for"),
        [("", _("What its date shows")), ("month", _("A whole month")), ("day", _("One day"))],
    )
    on_duplicate = _choice(
        _("Rows with the same key"),
        [("error", _("Are bad rows")), ("last", _("The last one counts")), ("sum", _("Are added up"))],
    )
    overlap = _choice(
        _("A file without ids, in a period already stored"),
        [("", _("Ask")), ("append", _("Adds to it")), ("replace", _("Replaces it"))],
    )
    encoding = _text(_("Encoding"), help_text=_("UTF-8 if blank. Excel's plain CSV is often cp1252."))
    tz = _text(_("Time zone"), help_text=_("The site's if blank."))
    tag_prefix = _text(_("Before each tag's name"))
    null = _text(
        _("Also means “missing”"),
        2000,
        widget=UnfoldAdminTextareaWidget(attrs={"rows": 2}),
        help_text=_("One text a line."),
    )
    skip_bad = forms.BooleanField(label=_("Leave out bad rows"), required=False, widget=UnfoldBooleanWidget)
    ignore_totals = forms.BooleanField(
        label=_("Do not check the file's totals"), required=False, widget=UnfoldBooleanWidget
    )
    save_profile = _text(_("Save these settings as a profile named"), 100)

    def __init__(self, kind: ImportKind, options: Options, glance: Glance, data: Any = None) -> None:
        order = {None: "", True: "day", False: "month"}[options.day_first]
        initial = options.model_dump() | {"day_first": order, "null": "\n".join(options.null)}
        super().__init__(data, initial=initial | {"grain": options.set.get("grain", "")})
        self.kind, self.options, self.glance, self.layout = kind, options, glance, glance.layout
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
        self.fields[f"map-{name}"] = _choice(_("Column"), choices.items(), initial=first)
        self.fields[f"plus-{name}"] = _choice(_("Joined with"), [("", "–"), *columns.items()], initial=second)
        self.fields[f"set-{name}"] = _text(_("Same for every row"), initial=self.options.set.get(name, ""))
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
            self.fields[f"unit-{name}"] = _choice(_("Unit"), choices.items(), initial=given)
        elif (
            target.is_money
            or target.name == "water_cut"
            or (self.kind.rules.get("wide") and target in self.kind.measures)
        ):
            self.fields[f"unit-{name}"] = _text(_("Unit"), initial=given)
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
        data = self.cleaned_data
        values = self.options.model_dump()
        values |= {
            name: data[name] for name in ("encoding", "tz", "tag_prefix", "skip_bad", "ignore_totals") if name in data
        }
        values |= {name: data.get(name) or None for name in ("decimal", "overlap")}
        values["on_duplicate"] = data["on_duplicate"] or "error"
        values["day_first"] = {"day": True, "month": False}.get(data["day_first"])
        values["null"] = [line.strip() for line in data["null"].splitlines() if line.strip()]
        values["set"].pop("grain", None)
        values["set"] |= {"grain": data["grain"]} if data.get("grain") else {}
        self.parts.apply(data, values)
        for name in (target.name for target in self._mapped):
            column = "+".join(filter(None, (data[f"map-{name}"] or self._guess_for(name), data[f"plus-{name}"])))
            chosen = {"map": "" if data[f"set-{name}"] else column, "set": data[f"set-{name}"]}
            for part, text in (chosen | {"unit": data.get(f"unit-{name}", "")}).items():
                values[part].pop(name, None)
                if text:
                    values[part][name] = "" if part == "map" and text.startswith(LEFT_OUT) else text
        return Options(**values)

    def _guess_for(self, name: str) -> str:
        """The guessed column, where a second one is joined to it."""
        source = self.layout and self.cleaned_data[f"plus-{name}"] and self.layout.sources.get(name)
        return self.layout.grid.reference(source.columns[0]) if self.layout and source and source.columns else ""
