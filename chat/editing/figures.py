"""The forms for what a query measures or lists, how it groups, and how it ranks."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from asking.chosen.parameters import Json
from chat.editing.forms import Choices, PartForm, as_choices
from chat.editing.phrases import say
from chat.editing.places import Step
from chat.editing.values import offered_units
from domains.catalog import Agg, Field, Kind
from domains.query import Measure, Query
from domains.query.describe import group_label, measure_label
from domains.query.spec import CALENDAR_BUCKETS, COUNT, MAX_ROWS

_OF_NUMBERS = (Agg.SUM, Agg.MEAN, Agg.MIN, Agg.MAX, Agg.MEDIAN, Agg.STDDEV, Agg.LATEST)
_OF_GROUPS = (Agg.COUNT, Agg.MEAN, Agg.SUM, Agg.MIN, Agg.MAX, Agg.MEDIAN, Agg.STDDEV)


def query_of(step: Step) -> Query:
    assert step.query
    return step.query


def _aggregates(field: Field, has_a_time: bool) -> Iterator[Agg | None]:
    if field.kind == Kind.NUMBER:
        yield None
        unfit = {field.aggregate, *[Agg.LATEST] * (not has_a_time), *[Agg.SUM] * (field.aggregate != Agg.SUM)}
        yield from (agg for agg in _OF_NUMBERS if agg not in unfit)
    elif field.is_time:
        yield from (Agg.MIN, Agg.MAX)
    elif field.is_dimension:
        yield Agg.DISTINCT


def _key(measure: Measure) -> str:
    return f"{measure.name}:{measure.agg or ''}"


class MeasureForm(PartForm):
    """A figure or, for a list of rows, a column."""

    def build(self) -> None:
        held, subject = Measure.model_validate(self.held) if self.held else None, self.step.subject
        is_a_column = self.place.name == "show"
        choices = self._columns() if is_a_column else self._figures(held)
        self.choose("what", _("Column") if is_a_column else _("Measure"), choices, held and _key(held))
        names = [*subject.by_name, *subject.ratio_by_name]
        self.units = {name: self._units_of(name, rates=not is_a_column) for name in names}
        units = dict.fromkeys(unit for own in self.units.values() for unit in own)
        if units or (held and held.unit):
            self.choose("unit", _("Unit"), as_choices(units), held and held.unit, blank=_("As imported"))

    def _units_of(self, name: str, rates: bool) -> list[str]:
        subject = self.step.subject
        measure = subject.by_name.get(name) or subject.ratio_by_name[name]
        return offered_units(subject, measure, self.step.caller, rates) if measure.quantity else []

    def _columns(self) -> Choices:
        return [
            (f"{f.name}:", capfirst(self.step.label(f.name))) for f in self.step.subject.fields if f.kind != Kind.FLAG
        ]

    def _figures(self, held: Measure | None) -> Choices:
        subject = self.step.subject
        of_fields = [
            Measure(name=f.name, agg=agg) for f in subject.fields for agg in _aggregates(f, bool(subject.time))
        ]
        measures = [Measure(name=COUNT), *of_fields, *(Measure(name=name) for name in subject.ratio_by_name)]
        measures += [held] if held and _key(held) not in map(_key, measures) else []

        def choices(are_plain: bool) -> Choices:
            own = (measure for measure in measures if (measure.agg is None) == are_plain)
            return [
                (_key(measure), capfirst(measure_label(subject, measure, self.step.caller.lang))) for measure in own
            ]

        return [(_("Usual figures"), choices(True)), (_("Other statistics"), choices(False))]

    def value(self) -> Any:
        name, _colon, agg = self.cleaned_data["what"].partition(":")
        unit = self.cleaned_data.get("unit") or None
        held = self.held or {}
        fits = unit in self.units.get(name, ()) or (name, unit) == (held.get("name"), held.get("unit"))
        if unit and not fits and "unit" in self.changed_data:
            raise forms.ValidationError(_("That measure cannot be given in %(unit)s.") % {"unit": unit})
        measure = Measure(name=name, agg=Agg(agg) if agg else None, unit=unit if fits else None)
        return measure.model_dump(mode="json", exclude_defaults=True)


class GroupForm(PartForm):
    def build(self) -> None:
        step, query = self.step, query_of(self.step)
        subject = step.subject
        has_hours = subject.time and subject.by_name[subject.time].kind == Kind.TIME
        takes_a_time = subject.time and query.bucket in (None, self.held)
        buckets = [*["minute", "hour"] * bool(has_hours), *CALENDAR_BUCKETS] if takes_a_time else []
        is_code = {name for name, entry in subject.words["fields"].items() if entry.get("is_code")}
        names = [*(f.name for f in subject.fields if f.is_dimension or f.name in is_code), *buckets]
        free = [name for name in names if name not in query.group_by]
        choices = [
            (name, capfirst(group_label(subject, name, step.caller.lang))) for name in filter(None, [self.held, *free])
        ]
        self.choose("by", _("Group by"), choices, self.held)

    def value(self) -> Any:
        return self.cleaned_data["by"]


class RollupForm(PartForm):
    def build(self) -> None:
        choices = [(agg.value, capfirst(say(self.step.caller.lang, f"agg_{agg}"))) for agg in _OF_GROUPS]
        self.choose("agg", _("One figure over the groups"), choices, self.held)

    def value(self) -> Any:
        return self.cleaned_data["agg"]


def orders_of(step: Step) -> dict[str, str]:
    """What a query's rows can be ordered by, with the labels."""
    query, lang = query_of(step), step.caller.lang
    if not query.measures:
        return {field.name: step.label(field.name) for field in query.about.fields if field.kind != Kind.FLAG}
    figures = {measure.column: measure_label(query.about, measure, lang) for measure in query.measures}
    return figures | {name: group_label(query.about, name, lang) for name in query.group_by}


class RankingForm(PartForm):
    def build(self) -> None:
        query, orders = query_of(self.step), orders_of(self.step)
        is_new = not (query.order or query.limit or query.limit_per or query.with_ties)
        by = query.order.by if query.order else next(iter(orders)) if is_new else None
        self.choose(
            "by", _("Order by"), [(n, capfirst(label)) for n, label in orders.items()], by, _("The usual order")
        )
        directions = [("True", _("Highest first")), ("False", _("Lowest first"))]
        self.choose("descending", _("Direction"), directions, not query.order or query.order.descending)
        self.fields["limit"] = forms.IntegerField(
            label=_("Keep only the first"), initial=query.limit, required=False, min_value=1, max_value=MAX_ROWS
        )
        if query.result_keys[1:] or query.limit_per:
            groups = [(name, capfirst(orders[name])) for name in query.result_keys]
            self.choose("limit_per", _("Within each"), groups, query.limit_per, blank=_("All together"))
        self.fields["with_ties"] = forms.BooleanField(label=_("Keep ties"), initial=query.with_ties, required=False)

    def params(self) -> Json:
        given = self.cleaned_data
        order = given["by"] and {"by": given["by"], "descending": given["descending"] == "True"}
        ranking = {"order": order} | {name: given.get(name) for name in ("limit", "limit_per", "with_ties")}
        return self.place.holding(None) | {name: value for name, value in ranking.items() if value}
