"""The records' boxes on the admin's home page. Their figures come from the engine that answers questions."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any

from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _

from core import formats
from core.access import can, visible
from core.admin.panels import HOME_PANELS
from core.caller import Caller
from core.refusals import Refusal
from domains.admin.columns import caller_of, language
from domains.analyses.attainment import AttainmentParams, attainment_figures
from domains.analyses.common import local_day
from domains.catalog import SUBJECTS, Subject
from domains.limits import coverage_note
from domains.models import Import
from domains.models.base import days_in_month
from domains.models.imports import can_import
from domains.query import Filter, Measure, Period, Query, Table, run
from domains.query.selection import Selection, iso


@dataclass(frozen=True)
class Figure:
    title: str
    value: str
    detail: str
    url: str
    percent: float | None = None


def _last_day(subject: Subject, caller: Caller) -> date | None:
    covers = Selection(Query(subject=subject.name), caller).covers
    return local_day(iso(covers[1])) if covers else None


def _latest_month(subject: str, caller: Caller) -> tuple[Period, str]:
    """This month or, where the records stop before it, their last month."""
    day = min(_last_day(SUBJECTS[subject], caller) or caller.today, caller.today)
    return Period.of_days(day.replace(day=1), day.replace(day=days_in_month(day))), formats.month(day, caller.lang)


def _measure(caller: Caller, subject: str, *names: str, rule: str = "", period: Period | None = None) -> Table:
    filters = [Filter(field=rule, values=[True])] if rule else []
    return run(
        Query(subject=subject, measures=[Measure(name=n) for n in names], filters=filters, period=period), caller
    )


def _amount(table: Table, name: str, row: int = 0) -> str:
    value = table.rows[row][name]
    return "–" if value is None else formats.amount(value, table.column(name).unit, language())


def _production(caller: Caller) -> Iterator[Figure]:
    period, month = _latest_month("production", caller)
    for product in ("oil", "gas"):
        title = f"{SUBJECTS['production'].label(caller.lang, product)} · {month}"
        with suppress(Refusal):
            total = _measure(caller, "production", product, period=period)
            if total.rows and total.rows[0][product] is not None:
                against = list(_against_target(product, total, period, caller))
                detail = "; ".join(text for text, _share in against) or _("No target")
                percent = against[0][1] if len(against) == 1 else None
                yield Figure(title, _amount(total, product), detail, total.admin_url, percent)


def _against_target(product: Any, total: Table, period: Period, caller: Caller) -> Iterator[tuple[str, float | None]]:
    """Each plan's attainment in words and, where the plan covers all of the total, as a number."""
    with suppress(Refusal):
        table = attainment_figures(AttainmentParams(products=[product], period=period), caller)
        for number, row in enumerate(table.rows):
            facts = {part: _amount(table, f"{product}_{part}", number) for part in ("actual", "target", "attainment")}
            is_of_all = math.isclose(row[f"{product}_actual"], total.rows[0][product], rel_tol=1e-6)
            text = (
                _("%(attainment)s of the target of %(target)s")
                if is_of_all
                else _("Wells and days with a target: %(actual)s, %(attainment)s of %(target)s")
            )
            plan = f" ({row['plan']})" if row["plan"] else ""
            yield text % facts + plan, row[f"{product}_attainment"] if is_of_all else None


def _npt(caller: Caller) -> Iterator[Figure]:
    period, month = _latest_month("drilling_events", caller)
    table = _measure(caller, "drilling_events", "hours", "count", rule="npt", period=period)
    detail = _("Events: %(count)s") % {"count": _amount(table, "count")}
    yield Figure(f"NPT · {month}", _amount(table, "hours"), ". ".join([detail, *table.notes]), table.admin_url)


def _incidents(caller: Caller) -> Iterator[Figure]:
    period, month = _latest_month("hsse_incidents", caller)
    table = _measure(caller, "hsse_incidents", "count", period=period)
    detail = _count_of(_("Recordable: %(count)s"), caller, "hsse_incidents", "recordable", period)
    yield Figure(f"{_('HSSE incidents')} · {month}", _amount(table, "count"), detail, table.admin_url)


def _late_orders(caller: Caller) -> Iterator[Figure]:
    table = _measure(caller, "purchase_orders", "count", rule="late")
    detail = _count_of(_("All open orders: %(count)s"), caller, "purchase_orders", "outstanding")
    yield Figure(_("Late purchase orders"), _amount(table, "count"), detail, table.admin_url)


def _backlog(caller: Caller) -> Iterator[Figure]:
    table = _measure(caller, "work_orders", "count", rule="backlog")
    detail = _count_of(_("Overdue: %(count)s"), caller, "work_orders", "overdue")
    yield Figure(_("Work order backlog"), _amount(table, "count"), detail, table.admin_url)


def _count_of(text: str, caller: Caller, subject: str, rule: str, period: Period | None = None) -> str:
    with suppress(Refusal):
        return text % {"count": _amount(_measure(caller, subject, "count", rule=rule, period=period), "count")}
    return ""


_FIGURES = {
    "production": _production,
    "drilling_events": _npt,
    "hsse_incidents": _incidents,
    "purchase_orders": _late_orders,
    "work_orders": _backlog,
}


@HOME_PANELS.register("admin/domains/home_figures.html", position=10)
def key_figures(request: HttpRequest) -> dict[str, Any] | None:
    caller = caller_of(request)
    figures: list[Figure] = []
    for subject, build in _FIGURES.items():
        if visible(caller.user, SUBJECTS[subject].model).exists():
            with suppress(Refusal):  # what was never recorded has no figure, and is never shown as 0
                figures += build(caller)
    coverage = coverage_note(caller.user, [SUBJECTS[subject].model for subject in _FIGURES], caller.lang)
    return {"figures": figures, "coverage": coverage} if figures else None


@HOME_PANELS.register("admin/domains/home_freshness.html", position=30)
def freshness(request: HttpRequest) -> dict[str, Any] | None:
    caller = caller_of(request)
    subjects = [subject for subject in SUBJECTS.values() if can(caller.user, "view", subject.model)]
    if not any(visible(caller.user, subject.model).exists() for subject in subjects):
        return None
    imports = visible(caller.user, Import).filter(state=Import.State.DONE)
    imported = dict(imports.order_by("created_at").values_list("kind", "created_at"))
    rows = []
    for subject in subjects:
        last = _last_day(subject, caller) if subject.time and subject.name != "wells" else None
        rows.append(
            {
                "label": subject.label(caller.lang),
                "url": reverse(f"admin:domains_{subject.model._meta.model_name}_changelist"),
                "is_empty": not last and not visible(caller.user, subject.model).exists(),
                "is_limited": bool(coverage_note(caller.user, [subject.model], caller.lang)),
                "last": last,
                "age": (caller.today - last).days if last and last < caller.today else 0,
                "imported": imported.get(subject.name),
            }
        )
    return {"rows": rows}


@HOME_PANELS.register("admin/domains/home_first_steps.html", position=5)
def first_steps(request: HttpRequest) -> dict[str, Any] | None:
    readable = [subject for subject in SUBJECTS.values() if can(request.user, "view", subject.model)]
    if any(visible(request.user, subject.model).exists() for subject in readable):
        return None
    importable = [(s.name, s.label(language())) for s in readable if can_import(request.user, s.model)]
    return {"may_read": bool(readable), "kinds": importable}
