"""The totals above a list. They cover every filtered row, and never add what must stay apart."""

from dataclasses import dataclass, replace
from typing import Any

from django.db.models import BooleanField, ExpressionWrapper, F, Max, Min, Q, QuerySet, Sum
from django.http import HttpRequest
from django.utils.translation import gettext as _

from core.access import can
from core.models import SiteSettings
from domains.admin.columns import caller_of, figure, is_measured, label, site_unit, worked_out
from domains.admin.long_lists import of_all_pages
from domains.catalog import Agg, Field, Kind, Subject
from domains.models import Target
from domains.models.base import Grain
from domains.query.scope import Scope
from domains.rollups import reading as rollups
from domains.rollups.kinds import ROLLUPS
from domains.sql import hours_between


@dataclass(frozen=True)
class Totals:
    of: str  # which rows, where the list holds several sorts
    figures: list[tuple[str, str]]


def totals(request: HttpRequest, subject: Subject, rows: QuerySet) -> list[Totals]:
    annotated = (f for f in subject.fields if worked_out(f.name) in rows.query.annotations)
    given = {f.name: replace(f, attr=worked_out(f.name), compute=None) for f in annotated}
    fields = list(filter(_adds_up, (given.get(f.name, f) for f in subject.fields)))
    if (rollup := ROLLUPS.get(subject.model)) and can(request.user, "view", subject.model):
        scope = Scope(rollup.subject, caller_of(request))  # a rollup tells at once which columns a site leaves empty
        fields = [f for f in fields if f.name not in rollup.summed or scope.is_recorded(f.name)]
    if not fields:
        return []
    sums: dict[str, Any] = {}
    for f in fields:
        sums[f"sum_{f.name}"] = Sum(hours_between(F("start_time"), F("end_time")) if f.compute else f.attr)
        if is_measured(f):
            has_value = Q(**{f"{f.attr}__isnull": False})
            sums |= {f"{end.name}_{f.name}": end(f.unit_attr, filter=has_value) for end in (Min, Max)}

    apart = _kept_apart(subject, fields)
    groups = of_all_pages(request, rows, tuple(sums), lambda: rollups.grouped(rows, apart, sums))
    site = SiteSettings.current()
    lines = [Totals(_title(group, groups), _figures(subject, fields, group, site)) for group in groups]
    return [line for line in lines if line.figures]


def _adds_up(field: Field) -> bool:
    if field.unit_attr and not (field.quantity or field.is_money):  # drums and metres
        return False
    return field.kind == Kind.NUMBER and field.aggregate == Agg.SUM and (field.is_stored or field.name == "hours")


def _kept_apart(subject: Subject, fields: list[Field]) -> dict[str, Any]:
    apart: dict[str, Any] = {}
    if currency := next((f.unit_attr for f in fields if f.is_money and f.unit_attr), ""):
        apart["by_currency"] = F(currency)
    if subject.model is Target:
        apart |= {"by_plan": F("plan"), "by_level": ExpressionWrapper(Q(well__isnull=True), BooleanField())}
    if subject.is_periodic and subject.model._base_manager.filter(grain=Grain.MONTH).exists():  # it may repeat its days
        apart["by_grain"] = F("grain")
    return apart


def _title(group: dict[str, Any], groups: list[dict[str, Any]]) -> str:
    names = {
        "by_plan": group.get("by_plan"),
        "by_level": _("fields") if group.get("by_level") else _("wells"),
        "by_grain": _("monthly rows") if group.get("by_grain") == Grain.MONTH else _("daily rows"),
    }
    return ", ".join(name for key, name in names.items() if name and len({g.get(key) for g in groups}) > 1)


def _figures(subject: Subject, fields: list[Field], group: dict[str, Any], site: SiteSettings) -> list[tuple[str, str]]:
    def symbol(f: Field) -> str:
        if not is_measured(f):
            return group.get("by_currency", "") if f.is_money and f.unit_attr else ""
        first, last = group[f"Min_{f.name}"], group[f"Max_{f.name}"]
        return first if first and first == last else site_unit(f, site).symbol

    present = [f for f in fields if group[f"sum_{f.name}"] is not None]
    return [(label(subject, f.name), figure(f, group[f"sum_{f.name}"], symbol(f))) for f in present]
