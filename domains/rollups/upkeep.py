"""Summing again what is stale. Answers are right without it, and only slower."""

import logging
import time
from datetime import date, timedelta
from typing import Any

from django.db import DatabaseError, connection, transaction
from django.db.models import Q

from core import generations, jobs
from core.models import Job
from domains.models import RECORDS
from domains.rollups import triggers
from domains.rollups.kinds import ROLLUPS, Rollup
from domains.rollups.models import Filled, Stale

logger = logging.getLogger(__name__)

_MARKS_AT_ONCE = 5000
_SQLITE_RETRY_SECONDS = 0.1  # how often a waiting writer tries for the lock


def after_migrating(**kwargs: Any) -> None:
    if Filled._meta.db_table in connection.introspection.table_names():
        fill()


@jobs.handler("roll_up", every=timedelta(hours=1))
def roll_up(job: Job) -> None:
    """For what was written from outside the program, or by a process that died before it had summed it."""
    fill()


def fill() -> None:
    """Bring the rollups up to date from any state: new, restored, or without their triggers."""
    for rollup in ROLLUPS.values():
        if _is_watched(rollup) and not Filled.objects.filter(kind=rollup.kind).exists():
            with transaction.atomic():
                generations.lock(RECORDS)
                rollup.table._default_manager.all().delete()
                triggers.mark_everything(rollup)
                Filled.objects.get_or_create(kind=rollup.kind)
    refresh()


def after_writing() -> None:
    """A `migrate` that was cut short, or a dump without triggers, leaves a rollup that this write did not mark."""
    if unwatched := [rollup.kind for rollup in ROLLUPS.values() if triggers.missing(rollup)]:
        Filled.objects.filter(kind__in=unwatched).delete()
    refresh()


def refresh() -> None:
    """In short transactions, between which others can write."""
    for rollup in ROLLUPS.values():
        while Stale.objects.filter(kind=rollup.kind).exists():
            with transaction.atomic():
                generations.lock(RECORDS)
                is_done = _sum_some(rollup)
            if is_done:
                break
            if connection.vendor == "sqlite":
                time.sleep(_SQLITE_RETRY_SECONDS)


def _is_watched(rollup: Rollup) -> bool:
    for event in triggers.missing(rollup):
        Filled.objects.filter(kind=rollup.kind).delete()  # writes may have gone unmarked
        try:
            triggers.create(rollup, event)
        except DatabaseError as error:
            logger.warning("Totals over long periods will be slow, since the database refused a trigger: %s", error)
            return False
    return True


def _sum_some(rollup: Rollup) -> bool:
    """Sum the earliest stale rows again, and tell whether they were the last."""
    stale = Stale.objects.filter(kind=rollup.kind)
    marks = list(stale.order_by("start", "owner_id").values_list("start", "owner_id")[:_MARKS_AT_ONCE])
    if not (taken := _one_batch(rollup, marks)):
        return True
    first, last, owners = taken[0][0], taken[-1][0], {owner for _start, owner in taken}
    # The marks go first: what is written from here on makes new ones.
    stale.filter(start__range=(first, last), owner_id__in=owners).delete()
    start, end = rollup.stale_span(first, last)
    theirs = Q(**{f"{rollup.owner}__in": owners, f"{rollup.time}__gte": start, f"{rollup.time}__lt": end})
    rollup.table._default_manager.filter(theirs).delete()
    _insert_sums(rollup, theirs)
    return len(taken) == len(marks) < _MARKS_AT_ONCE


def _one_batch(rollup: Rollup, marks: list[tuple[date, int]]) -> list[tuple[date, int]]:
    """A batch is all the days of some owners between two dates, whether stale or not, which one statement can name."""
    owners: set[int] = set()
    for number, (day, owner) in enumerate(marks):
        owners.add(owner)
        start, end = rollup.stale_span(marks[0][0], day)
        if len(owners) * (end - start).days > rollup.days_at_once:
            return marks[:number]
    return marks


def _insert_sums(rollup: Rollup, chosen: Q) -> None:
    keys, aggregates = rollup.keys(), rollup.aggregates()
    rows = rollup.model.objects.filter(chosen).order_by()
    grouped = rows.values(**_aliased(keys)).annotate(**_aliased(aggregates))
    select, parameters = grouped.query.sql_with_params()
    columns = [name for name in (*keys, *aggregates) if name in rollup.columns]
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {rollup.kind} ({', '.join(map(connection.ops.quote_name, columns))}) "
            f"SELECT {', '.join(_aliased(dict.fromkeys(columns)))} FROM ({select}) rolled",
            parameters,
        )


def _aliased(expressions: dict[str, Any]) -> dict[str, Any]:
    """An annotation may not have a field's name."""
    return {f"rolled_{name}": expression for name, expression in expressions.items()}
