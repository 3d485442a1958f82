"""The controls that settle a file sheet by sheet, and a wide table column by column."""

from typing import Any

from django import forms
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from unfold.widgets import UnfoldAdminSelectWidget

from importing.admin.glance import Glance
from importing.grid import Column
from importing.kinds import ImportKind
from importing.layout import Layout
from importing.options import Options

READ, SKIP = "read", "skip"
_SAMPLE_ROWS = 8
_MOST_CONTROLS = 300  # for a table's columns, beside those in doubt


class PartControls:
    """Adds its fields to the form. A blank choice leaves the matter to the importer."""

    def __init__(self, form: forms.Form, kind: ImportKind, options: Options, glance: Glance) -> None:
        self.form, self.kind, self.options, self.glance = form, kind, options, glance
        self.sheets = glance.sheets if len(glance.sheets) > 1 or options.sheet else {}
        self.columns: dict[str, None] = {}
        self.figures: list[str] = []
        if not glance.layouts:  # the named sheets may be what is wrong
            self.sheets = dict.fromkeys(options.sheet)
        for name, layout in self.sheets.items():
            self._add_sheet(name, layout)
        for layout in glance.layouts:
            if self._has_names_across(layout) or layout.needs_figures:
                self._add_figures(layout)
        for layout in filter(self._has_names_across, glance.tables):
            for column in self._may_be_names(layout):
                self._add_column(layout, column)

    def _add(self, key: str, label: str, choices: dict[str, str], initial: str) -> None:
        widget = UnfoldAdminSelectWidget(attrs={"aria-label": label, "id": f"part-{len(self.form.fields)}"})
        field = forms.ChoiceField(label=label, choices=choices.items(), required=False, initial=initial, widget=widget)
        self.form.fields[key] = field

    def _add_sheet(self, name: str, layout: Layout | None) -> None:
        choices = {READ: _("Read"), SKIP: _("Leave out")}
        guess = _choose() if name in self.glance.unclear_sheets else _guessed(choices[READ if layout else SKIP])
        is_named = name.strip().casefold() in (given.strip().casefold() for given in self.options.sheet)
        initial = (READ if is_named else SKIP) if self.options.sheet else ""
        self._add(f"sheet-{name}", name, {"": _("Automatic") if initial else guess} | choices, initial)

    def _add_figures(self, layout: Layout) -> None:
        if len(self.kind.measures) < 2 or not self.kind.is_periodic or (layout.spreads and not layout.needs_figures):
            return
        name = layout.grid.sheet.name
        choices = {target.name: capfirst(target.title) for target in self.kind.measures}
        found = [choices[field] for field in layout.first_record if field in choices and layout.spreads]
        given = self.options.figures_of(name)
        guess = _("Automatic") if given else _guessed(found[0]) if found else _choose()
        self._add(f"figures-{name}", _("What its figures are"), {"": guess} | choices, given)
        self.figures.append(name)

    def _has_names_across(self, layout: Layout) -> bool:
        names = self.kind.rules.get("either", [self.kind.name_field])
        return (
            bool(self.kind.name_field) and self.kind.period[0] in layout.sources and not layout.sources.keys() & names
        )

    def _may_be_names(self, layout: Layout) -> list[Column]:
        shared = {column for source in layout.sources.values() for column in source.columns}
        columns = [column for column in layout.grid.columns if column.name and column not in shared]
        return list(dict.fromkeys([*columns[:_MOST_CONTROLS], *layout.undecided[:_MOST_CONTROLS]]))

    def _add_column(self, layout: Layout, column: Column) -> None:
        reference = layout.grid.reference(column)
        if reference in self.kind.by_name:  # leaving it out by that name would leave out the field
            reference = f"${column.letters}"
        choices = {READ: capfirst(self.kind.by_name[self.kind.name_field].title), SKIP: _("Leave out")}
        is_included = any(column in layout.grid.named(text) for text in self.options.include)
        initial = READ if is_included else SKIP if column in layout.left_out else ""
        found = _("Total") if column in layout.totals else choices[SKIP if column in layout.unused else READ]
        guess = _("Automatic") if initial else _choose() if column in layout.undecided else _guessed(found)
        self._add(f"column-{reference}", f"{column.group} {column.name}".strip(), {"": guess} | choices, initial)
        self.columns[reference] = None

    def _control(self, key: str) -> forms.BoundField | None:
        return self.form[key] if key in self.form.fields else None

    def sheet_rows(self) -> list[dict[str, Any]]:
        return [
            {
                "name": name,
                "control": self.form[f"sheet-{name}"],
                "figures": self._control(f"figures-{name}"),
                "first_rows": self.glance.others.get(name),
                "is_unclear": name in self.glance.unclear_sheets,
            }
            for name in self.sheets
        ]

    def tables(self) -> list[dict[str, Any]]:
        return [
            {
                "layout": layout,
                "figures": None if self.sheets else self._control(f"figures-{layout.grid.sheet.name}"),
                "columns": self._columns_of(layout),
                "sample": layout.grid.sample[:_SAMPLE_ROWS],
            }
            for layout in self.glance.tables
        ]

    def _columns_of(self, layout: Layout) -> list[dict[str, Any]]:
        uses: dict[Column, dict[str, None]] = {column: {} for column in layout.grid.columns}
        for record in layout.records:
            for name, source in record.items():
                for column in source.columns:
                    uses[column][name] = None
        controlled = set(self._may_be_names(layout)) if self._has_names_across(layout) else set()
        return [
            {
                "column": column,
                "used_as": ", ".join(names),
                "is_in_doubt": column in layout.undecided,
                "control": column in controlled
                and (
                    self._control(f"column-{layout.grid.reference(column)}")
                    or self._control(f"column-${column.letters}")
                ),
            }
            for column, names in uses.items()
        ]

    def unsettled_sheets(self, data: dict[str, Any]) -> list[str]:
        """Naming some sheets leaves out the rest, so that none in doubt may be passed over."""
        is_answered = any(data[f"sheet-{name}"] for name in self.sheets)
        return [name for name in self.glance.unclear_sheets if is_answered and not data.get(f"sheet-{name}")]

    def apply(self, data: dict[str, Any], values: dict[str, Any]) -> None:
        """Write the choices into the values of the options."""
        chosen = {name: data[f"sheet-{name}"] for name in self.sheets}
        read = [name for name, choice in chosen.items() if choice == READ or (not choice and self.sheets[name])]
        if chosen:
            values["sheet"] = read if any(chosen.values()) else []
        for name in self.figures:
            values["figures"].pop(name, None)
            if field := data[f"figures-{name}"]:
                values["figures"][name] = field
        for reference in self.columns:
            choice = data[f"column-{reference}"]
            values["include"] = [text for text in values["include"] if text != reference] + [reference] * (
                choice == READ
            )
            values["map"].pop(reference, None)
            if choice == SKIP:
                values["map"][reference] = ""


def _guessed(guess: str) -> str:
    return _("%(guess)s (guessed)") % {"guess": guess}


def _choose() -> str:
    return _("Not known: choose")
