from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.db.models import Case, F, Func, Max, Min, OuterRef, Q, QuerySet, Subquery, When
from django.db.models.functions import Coalesce, NullIf
from django.utils import timezone

from domains.catalog import Agg, Field, Kind, Ratio, Role, Row, Subject, flag, measured, register
from domains.formulas.shipped import formula, register_calculated
from domains.meanings import Meanings
from domains.models import DrillingEvent, DrillingJob, Meaning
from domains.query.buckets import local_date
from domains.sql import hours_between
from domains.subjects.production import DURATION
from domains.subjects.wells import OF_A_WELL
from domains.units import Quantity

# What a job's type, or an event's, says in the words of any company.
JOB_KINDS = {
    "drilling": r"(?i)drill|sidetrack|pemboran|pengeboran|^bor( |$)|^drl$|^new well|^sumur baru",
    "workover": r"(?i)work.?over|kerja ulang|^(wo|wov|kupl)$",
}

DRILLING_EVENTS = register(
    Subject(
        "drilling_events",
        DrillingEvent,
        key=("well_id", "start_time", "event_type"),
        time="start_time",
        exceptions="npt",
        summary=("count", "hours", "cost_usd"),
        fields=(
            *OF_A_WELL,
            Field("start_time", Kind.TIME),
            Field("end_time", Kind.TIME),
            Field("event_type", Kind.CATEGORY, scale=Meaning.Scale.ACTIVITY, role=Role.KIND),
            Field("sub_cause", Kind.CATEGORY, role=Role.CAUSE),
            DURATION,
            Field("cost_usd", Kind.NUMBER, unit="USD", is_money=True, higher_is_better=False),
            Field("rig", Kind.NAME),
            Field("contractor", Kind.CATEGORY, role=Role.PARTY),
            measured("depth", Quantity.LENGTH, aggregate=Agg.MAX, role=Role.DEPTH),
            Field("description", Kind.TEXT, role=Role.DESCRIPTION),
            flag("npt", lambda row: row.means("event_type", "npt"), "event_type", higher_is_better=False),
        ),
        ratios=(
            Ratio("npt_share", "hours", "hours", where="npt", higher_is_better=False),
            Ratio("cost_per_hour", "cost_usd", "hours", unit="USD/h", higher_is_better=False),
        ),
    )
)


def with_jobs(events: QuerySet[Any], jobs: QuerySet[Any]) -> QuerySet[Any]:
    """Events with their `job`: the well's job whose dates hold their start. Of two such, it is the later."""
    ends = DrillingEvent.objects.aggregate(first=Min("start_time"), last=Max("start_time"))
    first, last = ends["first"] or timezone.now(), (ends["last"] or timezone.now()) + timedelta(days=1)
    lasting = Q(end_date__isnull=True) | Q(end_date__gte=OuterRef("day"))
    holding = jobs.filter(lasting, well=OuterRef("well"), start_date__lte=OuterRef("day"))
    return events.annotate(
        day=local_date("start_time", first, last),
        last_day=Coalesce(local_date("end_time", first, last), "day"),
        job=Subquery(holding.order_by("-start_date", "-job_id").values("pk")[:1]),
    )


def _of_events(row: Row, function: str, column: Any) -> Any:
    events = with_jobs(row.visible(DrillingEvent), row.visible(DrillingJob))
    its_own = events.filter(well=OuterRef("well"), job=OuterRef("pk"))
    return Subquery(its_own.values(figure=Func(column, function=function)))


def _hours(row: Row) -> Any:
    return hours_between("start_date", Coalesce("end_date", _of_events(row, "MAX", "last_day")))


def _npt_hours(row: Row) -> Any:
    meanings, types = Meanings(Meaning.Scale.ACTIVITY), row.visible(DrillingEvent).values_list("event_type", flat=True)
    is_npt = Q(event_type__in=[word for word in types.distinct() if meanings.of(word) == "npt"])
    return _of_events(row, "SUM", Case(When(is_npt, then=hours_between("start_time", "end_time")), default=0.0))


def _kind_of_job(name: str) -> Field:
    return flag(name, lambda row: Q(type__iregex=JOB_KINDS[name]), "type")


def _figure(name: str, compute: Callable[[Row], Any], *needs: str, **options: Any) -> Field:
    options.setdefault("higher_is_better", False)
    return Field(name, Kind.NUMBER, compute=compute, needs=needs, **options)


DRILLING_JOBS = register_calculated(
    Subject(
        "drilling_jobs",
        DrillingJob,
        key=("job_id",),
        required=("well_id",),
        time="start_date",
        summary=("count", "days", "cost_usd"),
        fields=(
            Field("job_id", Kind.ID),
            *OF_A_WELL,
            Field("type", Kind.CATEGORY, role=Role.KIND),
            Field("rig", Kind.NAME),
            Field("start_date", Kind.DATE, role=Role.START),
            Field("end_date", Kind.DATE, role=Role.DONE_DATE),
            _figure(
                "days",
                _hours,
                "start_date",
                quantity=Quantity.DURATION,
                unit="days",
                role=Role.DURATION,
            ),
            _figure("cost_usd", lambda row: _of_events(row, "SUM", "cost_usd"), unit="USD", is_money=True),
            _figure(
                "depth",
                lambda row: NullIf(_of_events(row, "MAX", "depth_m"), 0.0),
                quantity=Quantity.LENGTH,
                aggregate=Agg.MAX,
                role=Role.DEPTH,
                higher_is_better=None,
            ),
            _figure("npt_hours", _npt_hours, quantity=Quantity.DURATION),
            Field("planned_days", Kind.NUMBER),
            measured("planned_depth", Quantity.LENGTH, aggregate=Agg.MAX),
            Field("afe_usd", Kind.NUMBER, unit="USD", is_money=True),
            formula("overspend", "cost_usd - afe_usd", is_money=False, higher_is_better=False),
            _figure("extra_days", lambda row: _hours(row) / 24.0 - F("planned_days"), "planned_days"),
            *(_kind_of_job(name) for name in JOB_KINDS),
            flag("finished", lambda row: Q(end_date__lte=row.today), "start_date", role=Role.FINISHED),
            flag(
                "under_way",
                lambda row: Q(start_date__lte=row.today) & ~Q(end_date__lte=row.today),
                "start_date",
                role=Role.UNFINISHED,
            ),
            formula("over_afe", "cost_usd > afe_usd"),
            formula("under_afe", "cost_usd <= afe_usd and end_date <= today", needs=("afe_usd",)),
            formula("over_plan", "days > planned_days"),
        ),
        ratios=(Ratio("cost_per_metre", "cost_usd", "depth", within="drilling", unit="USD/m", higher_is_better=False),),
    )
)
