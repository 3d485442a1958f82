"""The form on which a person makes a table from a file: its name, its audience, and what its columns are."""

from dataclasses import dataclass, field
from typing import Any

from django import forms
from django.contrib.auth.models import Group
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

from core.models import User
from core.refusals import Refusal
from domains.models import Import
from domains.own import defining
from importing import advice, uploads
from importing.admin.controls import ReadingForm, choice, text, tick
from importing.admin.glance import GLANCED_ROWS
from importing.admin.new_columns import NewColumnControls
from importing.files import XML, unpacked
from importing.grid import Grid
from importing.guessing import drafting
from importing.guessing.proposal import Proposal
from importing.guessing.types import DATES
from importing.options import NewTable, Options
from importing.report import Findings
from importing.tables import sheets_to_try

_SAMPLE_ROWS = 6
_NAMING = ("name", "label_en", "label_id", "words")


@dataclass
class TableGlance:
    """What would be made of a draft's first rows, with these options."""

    sheets: list[str] = field(default_factory=list)
    proposal: Proposal | None = None
    problem: str = ""

    @classmethod
    def at(cls, source: Import, options: Options, user: User) -> "TableGlance":
        glance = cls()
        try:
            with advice.on_a_page(), uploads.local_copies(source) as given, unpacked(given, Findings()) as files:
                options.check()
                if files[0].suffix not in XML:
                    sheets, _tried = sheets_to_try(files[0], options.model_copy(update={"sheet": []}))
                    glance.sheets = [sheet.name for sheet in sheets if sheet.name]
                glance.proposal = drafting.propose_table_in(files[:1], options, user, GLANCED_ROWS)
        except Refusal as refusal:
            glance.problem = str(refusal)
        return glance

    @property
    def grid(self) -> Grid | None:
        return self.proposal.contents.tables[0][0] if self.proposal else None

    @property
    def sample(self) -> list[list[str]]:
        return self.grid.sample[:_SAMPLE_ROWS] if self.grid else []

    @property
    def sheets_read(self) -> list[str]:
        return [grid.sheet.name for grid, _columns in self.proposal.contents.tables] if self.proposal else []


def _ticks(label: Any, names: list[str], initial: list[str]) -> forms.MultipleChoiceField:
    widget, choices = UnfoldAdminCheckboxSelectMultipleWidget, [(name, name) for name in names]
    return forms.MultipleChoiceField(label=label, choices=choices, initial=initial, required=False, widget=widget)


class TableForm(ReadingForm):
    def __init__(self, source: Import, user: User, data: Any = None) -> None:
        options = Options(**source.options)
        super().__init__(options, data)
        assert options.table is not None
        self.upload, self.user, self.given = source, user, options.table
        self.glance = glance = TableGlance.at(source, options, user)
        self._settings = list(self.fields)
        if len(glance.sheets) > 1:
            self.fields["sheet"] = _ticks(_("Sheets to read"), glance.sheets, options.sheet or glance.sheets_read)
        self._add_names(glance.proposal)
        self._add_audience()
        grid = glance.grid
        offered = [(grid, column) for column in grid.columns if column.name or grid.sample_of(column)] if grid else []
        self.columns = NewColumnControls(self, offered, glance.proposal, user)

    def _add_names(self, proposal: Proposal | None) -> None:
        table = proposal.table if proposal and proposal.table else self.given
        self.fields["label_en"] = text(_("Name in English"), 100, initial=table.label_en, required=True)
        self.fields["label_id"] = text(_("Name in Indonesian"), 100, initial=table.label_id)
        hint = _("What people call it, in either language, parted by commas.")
        self.fields["words"] = text(_("Other words"), 2000, initial=table.words, help_text=hint)
        hint = _("Leave it blank to have it made from the name in English. It cannot be changed later.")
        name = self.given.name
        self.fields["name"] = text(_("Name in commands and tools"), 40, initial=name, help_text=hint)
        self.fields["name"].widget.attrs["placeholder"] = drafting.name_of(self.given)
        dates = [guess for guess in proposal.guesses if guess.column.type in DATES] if proposal else []
        self.fields["time"] = choice(
            _("The column that dates each row"),
            [("", _("None")), *((guess.cells.reference, guess.cells.header) for guess in dates)],
            initial=next((guess.cells.reference for guess in dates if guess.column.is_time), ""),
            help_text=_("“Last month” in a question applies to it."),
        )

    def _add_audience(self) -> None:
        groups = list(Group.objects.order_by("name").values_list("name", flat=True))
        self.fields["readers"] = _ticks(_("Groups that see it"), groups, self.given.readers)
        self.fields["editors"] = _ticks(_("Groups that also import and edit it"), groups, self.given.editors)
        self.fields["is_private"] = tick(_("No group for now"), initial=self.given.is_private)

    def settings(self) -> list[forms.BoundField]:
        return [self[name] for name in self._settings]

    def names(self) -> list[forms.BoundField]:
        return [self[name] for name in ("label_en", "label_id", "words", "name", "time")]

    def clean(self) -> None:
        if self.errors:
            self.add_error(None, _("Some fields below need correcting."))
            return
        options, data = self.chosen_options(), self.cleaned_data
        assert options.table is not None
        if "preview" in self.data and not (data["readers"] or data["editors"] or data["is_private"]):
            self.add_error(None, _("Choose who may see this table, or tick “No group for now”."))
        try:
            with advice.on_a_page():
                options.check()
            defining.check_name(drafting.name_of(options.table))
        except Refusal as refusal:
            self.add_error(None, str(refusal))
        # Corrections that cannot stand are not saved: the page would have no columns on which to take them back.
        if not (self.errors or self._reads_other_cells) and (
            problem := TableGlance.at(self.upload, options, self.user).problem
        ):
            self.add_error(None, problem)

    @property
    def _reads_other_cells(self) -> bool:
        return not {"sheet", "encoding"}.isdisjoint(self.changed_data)

    def chosen_options(self) -> Options:
        data, values = self.cleaned_data, self.option_values()
        table = values["table"]
        table |= {name: data[name] for name in _NAMING if name in self.changed_data}
        table |= {name: data[name] for name in ("readers", "editors", "is_private")}
        if "sheet" in self.changed_data:
            values["sheet"] = data["sheet"]
        if self._reads_other_cells:  # what was said of the columns may be of other columns
            values |= {"map": {}, "type": {}, "columns": {}, "suggested": None}
            table |= {"key": None, "time": None}
        elif self.glance.proposal:
            self.columns.apply(values)
            values["map"] = dict.fromkeys(self.columns.references(kept=False), "")
            table["key"] = table["key"] if (key := self.columns.key()) is None else key
            table["time"] = self._time(table["time"], values)
        return Options(**values | {"table": NewTable(**table)})

    def _time(self, earlier: str | None, values: dict[str, Any]) -> str | None:
        """It is guessed anew if its column is left out, or is no longer one of dates."""
        time = self.cleaned_data["time"] if "time" in self.changed_data else earlier
        is_gone = time in values["map"] or values["type"].get(time, DATES[0]) not in DATES
        return None if is_gone else time
