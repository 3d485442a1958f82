from django.db.models import Case, Q, When

from domains.catalog import Agg, Entity, Field, Kind, Ratio, Role, Row, Subject, flag
from domains.formulas.shipped import formula, register_calculated
from domains.models import Meaning, WorkOrder
from domains.subjects.purchasing import days_between
from domains.units import Quantity


def _backlog(row: Row) -> Q:
    return row.means("status", "open", "in_progress", "on_hold")


WORK_ORDERS = register_calculated(
    Subject(
        "work_orders",
        WorkOrder,
        key=("wo_id",),
        time="due_date",
        fields=(
            Field("wo_id", Kind.ID),
            Field("asset_id", Kind.NAME, "asset"),
            Field("area", Kind.CATEGORY, entity=Entity.AREA),
            Field("priority", Kind.NUMBER, aggregate=Agg.MEAN, role=Role.PRIORITY),
            Field("status", Kind.CATEGORY, scale=Meaning.Scale.WORK_STATUS),
            Field("created_date", Kind.DATE, role=Role.START),
            Field("due_date", Kind.DATE, role=Role.DUE_DATE),
            Field("completed_date", Kind.DATE, role=Role.DONE_DATE),
            Field("type", Kind.CATEGORY, role=Role.KIND),
            Field("description", Kind.TEXT, role=Role.DESCRIPTION),
            Field("cost", Kind.NUMBER, unit_attr="currency", is_money=True, higher_is_better=False),
            Field("currency", Kind.CATEGORY),
            Field("breakdown", Kind.NUMBER),
            Field("downtime_hours", Kind.NUMBER, quantity=Quantity.DURATION, higher_is_better=False),
            Field(
                "repair_time",
                Kind.NUMBER,
                quantity=Quantity.DURATION,
                aggregate=Agg.MEAN,
                compute=lambda row: Case(When(breakdown=1, then="downtime_hours")),
                needs=("breakdown", "downtime_hours"),
                higher_is_better=False,
            ),
            formula("broke_down", "breakdown = 1", higher_is_better=False),
            days_between("turnaround", "created_date", "completed_date"),
            days_between("days_overdue", "due_date", "completed_date", or_today=True, role=Role.TIME_OVERDUE),
            flag("backlog", _backlog, "status", role=Role.UNFINISHED),
            flag(
                "overdue",
                lambda row: _backlog(row) & Q(due_date__lt=row.today),
                "status",
                "due_date",
                role=Role.OVERDUE,
            ),
            flag("finished", lambda row: row.means("status", "completed", "closed"), "status", role=Role.FINISHED),
            formula("completed_late", "completed_date > due_date", role=Role.DONE_LATE),
            formula("on_time", "completed_date <= due_date", role=Role.DONE_ON_TIME),
            flag(
                "fell_due",
                lambda row: Q(due_date__lt=row.today) & ~row.means("status", "cancelled"),
                "due_date",
            ),
        ),
        ratios=(Ratio("compliance", "count", "count", where="on_time", within="fell_due", higher_is_better=True),),
    )
)
