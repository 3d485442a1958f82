"""A route taken apart: the parts that it has, in words, and those that could be added."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.utils.text import capfirst
from django.utils.translation import gettext as _

from asking.checking.outline import EXCEPT
from asking.chosen.parameters import field_selected_by, label_of
from chat.editing.conditions import ConditionForm, why_fixed
from chat.editing.figures import GroupForm, MeasureForm, RankingForm, RollupForm, orders_of, query_of
from chat.editing.forms import NamesForm, OptionForm, PartForm, ToolForm, item_type, option_label, parameter_label
from chat.editing.periods import PeriodForm
from chat.editing.phrases import say
from chat.editing.places import RANKING, TOOL, Place, Step
from core.phrases import listed
from domains.catalog import Agg, Kind
from domains.models import Source
from domains.phrases import say as say_of_records
from domains.query import Filter, Measure, Period, describe
from domains.query.spec import DEFAULT_ROWS

MAX_GROUPS = 3
_QUERY_PARTS = {
    "measures",
    "behind",
    "filters",
    "share",
    "group_by",
    "having",
    "rollup",
    "period",
    "compare_with",
    "show",
    *RANKING,
}


@dataclass(frozen=True)
class Part:
    place: Place
    label: str
    title: str  # of its form
    form: type[PartForm] | None = None
    why_fixed: str = ""  # where it has no form
    is_new: bool = False

    @property
    def is_removable(self) -> bool:
        declared = self.place.step.declared.get(self.place.name)
        return not self.is_new and declared is not None and not declared.is_required()


def parts_of(step: Step) -> list[Part]:
    tool = Part(Place(step, TOOL), label_of(step.tool, step.caller.lang), _("Subject or indicator"), ToolForm)
    return [tool, *(_of_a_query(step) if step.query else _of_an_analysis(step))]


def _items(step: Step, name: str) -> Iterator[Place]:
    return (Place(step, name, index) for index in range(len(step.params.get(name, ()))))


def _of_a_query(step: Step) -> Iterator[Part]:
    query, lang = query_of(step), step.caller.lang
    yield from map(_measure, _items(step, "measures"))
    for place, other in zip(_items(step, "behind"), query.behind, strict=True):
        label = say_of_records(lang, "behind", records=query.about.noun(lang), query=describe.understood(other, lang))
        yield Part(place, label, _("Filter"), why_fixed=_("It keeps the records on which another result rests."))
    yield from map(_condition, (*_items(step, "filters"), *_items(step, "share")))
    for place in _items(step, "group_by"):
        label = say_of_records(lang, "by", groups=describe.group_label(query.about, place.held, lang))
        yield Part(place, label, _("Grouping"), GroupForm)
    yield from map(_condition, _items(step, "having"))
    if query.rollup:
        groups = describe.groups_noun(query.about, query.group_by[-1], lang)
        key, agg = "rollup_count" if query.rollup == Agg.COUNT else "rollup", say(lang, f"agg_{query.rollup}")
        yield Part(
            Place(step, "rollup"), say(lang, key, agg=agg, groups=groups), _("Summary of the groups"), RollupForm
        )
    if any(step.params.get(name) for name in RANKING):
        yield Part(Place(step, RANKING[0]), _ranking_label(step), _("Order and limit"), RankingForm)
    yield from map(_period, (*[Place(step, "period")] * bool(query.period), *_items(step, "compare_with")))
    yield from map(_measure, _items(step, "show"))
    yield from (_option(Place(step, name)) for name in step.params if name not in _QUERY_PARTS)


def _measure(place: Place) -> Part:
    step, measure = place.step, Measure.model_validate(place.held)
    lang, is_a_column = step.caller.lang, place.name == "show"
    label = (
        say(lang, "column", label=step.label(measure.name))
        if is_a_column
        else describe.measure_label(step.subject, measure, lang)
    )
    if label == step.subject.noun(lang):
        label = say(lang, "agg_count")
    label = " ".join([label, *[say_of_records(lang, "in_unit", unit=measure.unit)] * bool(measure.unit)])
    if measure.terms:
        return Part(
            place, label, _("Measure"), why_fixed=_("It is a ratio of two figures with conditions of their own.")
        )
    return Part(place, label, _("Column") if is_a_column else _("Measure"), MeasureForm)


def _condition(place: Place) -> Part:
    step, condition, lang = place.step, Filter.model_validate(place.held), place.step.caller.lang
    if place.name == "having":
        label, kind = describe.having_text(query_of(step), condition, lang), Kind.NUMBER
        title = orders_of(step)[condition.field]
    else:
        label, kind = describe.filter_text(step.subject, condition, lang), step.subject.by_name[condition.field].kind
        title = step.label(condition.field)
    label = say_of_records(lang, "share_of", part=label) if place.name == "share" else label
    reason = why_fixed(condition, kind)
    return Part(place, label, capfirst(title), None if reason else ConditionForm, reason)


def _ranking_label(step: Step) -> str:
    query, lang = query_of(step), step.caller.lang
    if not query.order:
        return say(lang, "first_rows", n=query.limit or DEFAULT_ROWS)
    by, descending = orders_of(step)[query.order.by], query.order.descending
    if not query.is_ranking:
        return say(lang, "ordered_down" if descending else "ordered_up", label=by)
    is_top = descending if query.measures else query.about.is_top_first(query.order.by, descending)
    rank = say_of_records(lang, "top" if is_top else "bottom", n=query.limit)
    if query.limit_per:
        rank = say_of_records(lang, "in_each", rank=rank, group=orders_of(step)[query.limit_per])
    is_plain = [measure.column for measure in query.measures] == [query.order.by]
    return rank if is_plain else say_of_records(lang, "ordered_by", rank=rank, label=by)


def _period(place: Place) -> Part:
    step, period, lang = place.step, Period.model_validate(place.held), place.step.caller.lang
    label = describe.period_text(period, lang) or say(lang, "any_time")
    label = f"{step.label(period.field)} {label}" if period.field else label
    label = label if place.name == "period" else say(lang, "compared_with", period=label)
    if period.of_event:
        label += f" ({say_of_records(lang, 'counted_from', query=describe.understood(period.of_event, lang))})"
        return Part(place, label, _("Period"), why_fixed=_("It is counted from an event that another query finds."))
    return Part(place, label, _("Period"), PeriodForm)


def _of_an_analysis(step: Step) -> Iterator[Part]:
    for name in (name for name in step.declared if step.params.get(name) not in (None, [])):
        place = Place(step, name)
        if _takes_conditions(step, name):
            yield from map(_condition, _items(step, name))
        elif item_type(step, name) == (Period, False):
            yield _period(place)
        elif field_selected_by(step.tool, name):
            names = listed(place.held if isinstance(place.held, list) else [place.held], step.caller.lang)
            label = say_of_records(step.caller.lang, "except", values=names) if name.startswith(EXCEPT) else names
            yield Part(place, label, _title(step, name), NamesForm)
        else:
            yield _option(place)


def _takes_conditions(step: Step, name: str) -> bool:
    return bool(step.fields) and item_type(step, name) == (Filter, True)


def _title(step: Step, name: str) -> str:
    if not (selected := field_selected_by(step.tool, name)):
        return _("Period") if name == "period" else capfirst(parameter_label(step, name))
    label = selected[0].label(step.caller.lang, selected[1].name)
    return capfirst(say_of_records(step.caller.lang, "except", values=label) if name.startswith(EXCEPT) else label)


def _option(place: Place) -> Part:
    step, name, held = place.step, place.name, place.held
    values = [option_label(step, value) for value in (held if isinstance(held, list) else [held])]
    label = parameter_label(step, name) if held is True else f"{parameter_label(step, name)}: {', '.join(values)}"
    if OptionForm.suits(step, name):
        return Part(place, label, _title(step, name), OptionForm)
    return Part(place, label, _title(step, name), why_fixed=_("There is no control for this kind of parameter."))


def additions(step: Step) -> dict[str, list[Part]]:
    """What can be added, under headings."""
    found = {_("Add"): list(_query_additions(step) if step.query else _analysis_additions(step))}
    columns = {field.name: step.label(field.name) for field in step.fields}
    if "filters" in step.declared and _takes_conditions(step, "filters"):
        found[_("Filter by")] = _new_conditions(step, "filters", columns)
    if (query := step.query) and query.group_by:
        figures = {measure.column: orders_of(step)[measure.column] for measure in query.measures}
        found[_("Keep only some groups, by")] = _new_conditions(step, "having", figures)
    if query and query.measures and not query.share_of_total:
        kinds = {f.name: columns[f.name] for f in step.subject.fields if f.is_dimension or f.kind == Kind.FLAG}
        found[_("Give the share of some rows, by")] = _new_conditions(step, "share", kinds)
    return {heading: parts for heading, parts in found.items() if parts}


def _new(place: Place, title: str, form: type[PartForm]) -> Part:
    return Part(place, capfirst(title), capfirst(title), form, is_new=True)


def _end_of(step: Step, name: str, field: str = "") -> Place:
    return Place(step, name, len(step.params.get(name, ())), field)


def _new_conditions(step: Step, name: str, labels: dict[str, str]) -> list[Part]:
    return [_new(_end_of(step, name, field), label, ConditionForm) for field, label in labels.items()]


def _query_additions(step: Step) -> Iterator[Part]:
    query = query_of(step)
    has_dates = any(field.is_time for field in query.about.fields)
    offers: list[tuple[Any, Place, str, type[PartForm]]] = [
        (True, _end_of(step, "measures"), _("Measure"), MeasureForm),
        (len(query.group_by) < MAX_GROUPS, _end_of(step, "group_by"), _("Grouping"), GroupForm),
        (has_dates and not query.period, Place(step, "period"), _("Period"), PeriodForm),
        (query.period, _end_of(step, "compare_with"), _("Period to compare with"), PeriodForm),
        (not query.measures, _end_of(step, "show"), _("Column"), MeasureForm),
        (
            (query.group_by or not query.measures) and not any(map(step.params.get, RANKING)),
            Place(step, RANKING[0]),
            _("Order and limit"),
            RankingForm,
        ),
        (query.group_by and not query.rollup, Place(step, "rollup"), _("Summary of the groups"), RollupForm),
    ]
    yield from (_new(place, title, form) for is_open, place, title, form in offers if is_open)
    switches = {
        "share_of_total": query.group_by and not query.share,
        "all_quality": query.about.trusted and query.measures,
        "source": Source.ranked()[1:],
    }
    for name in (name for name, is_open in switches.items() if is_open and name not in step.params):
        yield _new(Place(step, name), parameter_label(step, name), OptionForm)


def _analysis_additions(step: Step) -> Iterator[Part]:
    for name in (name for name in step.declared if step.params.get(name) in (None, [])):
        if item_type(step, name) == (Period, False):
            yield _new(Place(step, name), _title(step, name), PeriodForm)
        elif field_selected_by(step.tool, name):
            yield _new(Place(step, name), _title(step, name), NamesForm)
        elif OptionForm.suits(step, name):
            yield _new(Place(step, name), _title(step, name), OptionForm)
