"""What a formula gives on the table's real rows, before it is saved."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import Count
from django.utils.translation import gettext as _

from core import formats
from core.caller import Caller
from domains.admin.calculated import with_calculated
from domains.admin.columns import label, text_of
from domains.catalog import Agg, Field, Kind, Subject
from domains.formulas.calculated import CalculatedRatio
from domains.formulas.declaring import calculate
from domains.formulas.syntax import columns_in
from domains.models import OwnFormula
from domains.names import find_ids
from domains.query.scope import Scope

SHOWN_ROWS, SHOWN_WITHOUT = 7, 3  # with a value, and with none


@dataclass
class Preview:
    summary: list[str]
    warnings: list[str]
    headers: list[str]
    rows: list[list[str | None]]


def preview(formula: OwnFormula, subject: Subject, caller: Caller) -> Preview:
    """The subject has the formula already."""
    scope, field = Scope(subject, caller), subject.by_name.get(formula.name)
    names = dict.fromkeys([*subject.key, *columns_in(formula.text), *([field.name] if field else [])])
    fields = [subject.by_name[name] for name in names]
    if field:
        given = scope[field.name] if field.kind == Kind.FLAG else scope.present(field.name)
        rows, found = with_calculated(scope.select(), scope, fields), scope.select(given)
        shown = [*rows.filter(given)[:SHOWN_ROWS], *rows.exclude(given)[:SHOWN_WITHOUT]]
        summary = _of_a_field(field, found.count(), scope.all.count(), caller)
    else:
        shown = list(with_calculated(scope.all, scope, fields)[:SHOWN_ROWS])
        summary = list(_of_a_measure(subject.ratio_by_name[formula.name], scope))
    return Preview(
        summary,
        list(_unknown_words(formula, scope)),
        [label(subject, name) for name in names],
        [[text_of(each, row) for each in fields] for row in shown],
    )


def _of_a_field(field: Field, found: int, total: int, caller: Caller) -> list[str]:
    counts = {"found": formats.number(found, caller.lang), "total": formats.number(total, caller.lang)}
    if field.kind == Kind.FLAG:
        return [_("It holds of %(found)s of the %(total)s rows.") % counts]
    combined = {Agg.SUM: _("Over several rows it is added up."), Agg.MEAN: _("Over several rows it is averaged.")}
    how = [combined[field.aggregate]] if field.kind == Kind.NUMBER and field.aggregate in combined else []
    return [_("%(found)s of the %(total)s rows have a value.") % counts, *how]


def _of_a_measure(ratio: Any, scope: Scope) -> Iterator[str]:
    assert isinstance(ratio, CalculatedRatio)
    parts = {"figure": ratio.compute(scope), "counted": Count("pk")}
    apart = [
        scope.subject.by_name[name].attr for name in scope.subject.never_mixed if scope.subject.by_name[name].is_stored
    ]
    apart += [scope.subject.by_name[ratio.apart].unit_attr] if ratio.apart else []
    groups = scope.all.values(*apart).annotate(**parts)[:SHOWN_ROWS] if apart else [scope.all.aggregate(**parts)]
    for group in groups:
        figure = formats.amount(group["figure"], group[apart[-1]] if ratio.in_own_unit else ratio.unit, scope.lang)
        text = _("Over %(count)s rows: %(figure)s") % {
            "count": formats.number(group["counted"], scope.lang),
            "figure": figure,
        }
        yield " · ".join([*(str(group[attr]) for attr in apart), text])


def _unknown_words(formula: OwnFormula, scope: Scope) -> Iterator[str]:
    for field, word in calculate(scope.subject, formula.name, formula.text, formula.unit).sought:
        if field.kind == Kind.NAME:
            is_known = bool(find_ids(scope.subject.named_model(field.name), [word]))
        else:
            path = scope.path(field.name)
            is_known = scope.select().filter(**{f"{path}__iexact": word}).exists()
        if not is_known:
            yield _("No row has “%(word)s” as its %(column)s. Is it spelt so?") % {
                "word": word,
                "column": scope.label(field.name),
            }
