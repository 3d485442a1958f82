from django.db.models import F, Q

from domains.catalog import Agg, Field, Kind, Row, Subject, flag, register
from domains.models import Meaning, WorkOrder
from domains.subjects.purchasing import days_between


def _backlog(row: Row) -> Q:
    return row.means("status", "open", "in_progress", "on_hold")


WORK_ORDERS = register(
    Subject(
        "work_orders",
        WorkOrder,
        key=("wo_id",),
        time="due_date",
        fields=(
            Field("wo_id", Kind.ID),
            Field("asset_id", Kind.CATEGORY),
            Field("area", Kind.CATEGORY),
            Field("priority", Kind.NUMBER, aggregate=Agg.MEAN),
            Field("status", Kind.CATEGORY, scale=Meaning.Scale.WORK_STATUS),
            Field("due_date", Kind.DATE),
            Field("completed_date", Kind.DATE),
            Field("type", Kind.CATEGORY),
            Field("description", Kind.TEXT),
            Field("cost", Kind.NUMBER, unit_attr="currency", is_money=True),
            Field("currency", Kind.CATEGORY),
            days_between("days_overdue", "due_date", "completed_date", or_today=True),
            flag("backlog", _backlog, "status"),
            flag("overdue", lambda row: _backlog(row) & Q(due_date__lt=row.today), "status", "due_date"),
            flag("finished", lambda row: row.means("status", "completed", "closed"), "status"),
            flag("completed_late", lambda row: Q(completed_date__gt=F("due_date")), "completed_date", "due_date"),
            flag("on_time", lambda row: Q(completed_date__lte=F("due_date")), "completed_date", "due_date"),
        ),
    )
)
