"""Owning up, in a result, that another source differs on the rows which it rests on."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

from django.db.models import Count, Q, QuerySet

from core import formats
from core.caller import Caller
from core.phrases import listed, sentence
from core.refusals import Refusal
from domains.catalog import Field, Kind, Subject
from domains.journal.gaps import compared_fields
from domains.limits.columns import read_by
from domains.listings import listings
from domains.models import Difference, Import, Source
from domains.models.journal import journalled_models
from domains.query import Measure, Query, Table
from domains.query.describe import period_text
from domains.query.links import query_linked
from domains.query.measuring import measure
from domains.query.nesting import each_period, rested_on, selection_for
from domains.query.scope import Scope
from domains.query.spec import COUNT
from domains.sources.months import outranked_months
from domains.sources.telling import Pair, apart, paired, say

_FIGURES_TOLD = 3
_BESIDE_THE_RESULT = ("whole", "out_of")

Selected = list[tuple[Subject, QuerySet[Any]]]
_selected: ContextVar[Selected | None] = ContextVar("selected", default=None)


@contextmanager
def watching_rows() -> Iterator[Selected]:
    """A flat result has no link that names its queries, so its tool tells of them with `rests_on`."""
    selected: Selected = []
    token = _selected.set(selected)
    try:
        yield selected
    finally:
        _selected.reset(token)


def rests_on(subject: Subject, rows: QuerySet[Any]) -> None:
    if (selected := _selected.get()) is not None:
        selected.append((subject, rows))


def differences_in(selected: Selected, caller: Caller) -> list[str]:
    """A sentence for each source that differs on these rows, which have come through the gate."""
    notes = []
    for subject, rows in selected:
        found = Difference.objects.filter(Difference.within(rows.order_by(), caller.user))
        for pk, count in found.values_list("source").annotate(Count("row_id", distinct=True)).order_by("source__rank"):
            source = Source.objects.get(pk=pk)
            text = say(caller.lang, "differs_in_matching", source=source, n=count)
            notes.append(sentence(_in_fields(text, subject, _differing(found, subject, source), caller)))
    return list(dict.fromkeys(notes))


def note_differences(table: Table, caller: Caller) -> None:
    """A result's link names the queries that it rests on, whether it is a query's or an analysis's."""
    if not table.matched or "sources" in table.summary or not _may_differ():
        return
    if (link := query_linked(table.admin_url, caller.user)) and not (linked := link[0]).source:
        for query in linked.behind if linked.behind and not linked.measures else [linked]:
            _note(table, query, caller)


def _may_differ() -> bool:
    """That comes only with a change to records."""
    of_others = Import.objects.filter(given_by__is_default=False, state=Import.State.DONE)
    return listings.get().kept(
        Difference,
        journalled_models(),
        lambda: len(Source.ranked()) > 1 and (Difference.objects.exists() or of_others.exists()),
    )


def _note(table: Table, query: Query, caller: Caller) -> None:
    subject = query.about
    has_months = subject.is_periodic and Scope(subject, caller).may_have_months()
    if not (has_months or Difference.objects.filter(model=subject.model._meta.label_lower).exists()):
        return
    is_only_counted = bool(table.headline) and all(each.name == COUNT for each in query.measures)
    columns = _columns_used(query, table, is_only_counted)
    for selection in each_period(query, caller):
        found = Difference.objects.filter(Difference.within(rested_on(selection), caller.user), column__in=columns)
        period = selection.query.period
        when = f"{period_text(period, caller.lang)}: " if query.compare_with and period else ""
        of_rows = _by_source(found, selection.query.but(measures=[]) if is_only_counted else selection.query, caller)
        for told in (*of_rows, *outranked_months(selection, [compared_fields(subject)[c] for c in columns])):
            if (note := sentence(when + told.pop("text"))) not in table.notes:
                table.notes.append(note)
                table.summary.setdefault("differences", []).append(told)


def _columns_used(query: Query, table: Table, is_only_counted: bool) -> list[str]:
    """An analysis whose link only counts its rows may have used any."""
    subject, compared = query.about, compared_fields(query.about)
    if is_only_counted:
        return list(compared)
    terms = [term for each in query.measures for term in each.terms]
    conditions = [*query.filters, *query.share, *(condition for term in terms for condition in term.where)]
    names = {
        *(each.name for each in query.measures),
        *(term.name for term in terms),
        *(each.field for condition in conditions for each in (condition, *condition.alternatives)),
        *query.group_by,
        *(column.name for column in table.columns if not query.measures),
        *([query.period.field or subject.time] if query.period else ()),
    }
    used = {read for name in names for read in read_by(subject).get(name, ())}
    return [column for column, field in compared.items() if field.name in used]


def _by_source(found: QuerySet[Difference], query: Query, caller: Caller) -> Iterator[dict[str, Any]]:
    lang, subject = caller.lang, query.about
    counts = {"n": Count("row_id", distinct=True), "open": Count("row_id", distinct=True, filter=Q(settled_by=None))}
    for pk, rows, unsettled in found.values_list("source").annotate(**counts).order_by("source__rank"):
        source = Source.objects.get(pk=pk)
        fields = _differing(found, subject, source)
        text = say(lang, "differs", source=source, n=rows)
        if unsettled < rows:
            text += " " + (say(lang, "some_settled", n=rows - unsettled) if unsettled else say(lang, "all_settled"))
        whole = _as_one_figure(query, [field.name for field in fields if field.kind == Kind.NUMBER])
        pairs = _with_its_figures(whole, source, caller)[:_FIGURES_TOLD]
        if pairs:
            figures = (_would_be(pair, whole is not query, caller) for pair in pairs)
            text = say(lang, "with_its_figures", differs=text, figures="; ".join(figures))
        else:
            text = _in_fields(text, subject, fields, caller)
        yield {
            "text": text,
            "source": source.name,
            "rows": rows,
            "settled": rows - unsettled,
            "fields": [field.name for field in fields],
            "figures": [
                {"column": p.column, "value": p.theirs, "difference": p.difference, "unit": p.unit} for p in pairs
            ],
        }


def _differing(found: QuerySet[Difference], subject: Subject, source: Source) -> list[Field]:
    columns = set(found.filter(source=source).values_list("column", flat=True).distinct())
    return [field for column, field in compared_fields(subject).items() if column in columns]


def _in_fields(differs: str, subject: Subject, fields: list[Field], caller: Caller) -> str:
    labels = listed((subject.label(caller.lang, field.name) for field in fields), caller.lang)
    return say(caller.lang, "in_fields", differs=differs, fields=labels)


def _as_one_figure(query: Query, numbers: list[str]) -> Query:
    """A list, or a result with groups, is compared over all the rows that it rests on."""
    if query.measures and not query.result_keys:
        return query
    units = {shown.name: shown.unit for shown in query.show}
    return query.but(
        measures=query.measures or [Measure(name=name, unit=units.get(name)) for name in numbers],
        behind=[query] if query.having or query.is_ranking else query.behind,
        **{part: [] for part in ("group_by", "having", "show")},
        **dict.fromkeys(("rollup", "order", "limit", "limit_per")),
        share_of_total=False,
        offset=0,
    )


def _with_its_figures(query: Query, source: Source, caller: Caller) -> list[Pair]:
    with suppress(Refusal):  # figures that cannot be put together, such as those of several tags
        if query.measures:
            queries = query, query.but(source=source.name, fills_in=True)
            ours, theirs = (measure(selection_for(each, caller)) for each in queries)
            return [pair for pair in paired(ours, theirs) if pair.difference and pair.column not in _BESIDE_THE_RESULT]
    return []


def _would_be(pair: Pair, is_overall: bool, caller: Caller) -> str:
    lang, groups = caller.lang, pair.names
    what = " ".join([say(lang, "overall", what=pair.label) if is_overall else pair.label, *(f"({g})" for g in groups)])
    figure = formats.amount(pair.theirs, pair.unit, lang)
    return say(lang, "would_be", what=what, figure=figure, apart=apart(pair.difference, pair.unit, lang))
