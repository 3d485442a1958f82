"""All wells' totals over all time, against the same question with the rollups out of use."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from django.db import connection, transaction
from django.test import override_settings

from benchmarks import asking
from benchmarks.harness import Row, medians
from benchmarks.sites import Sites
from domains.rollups.models import Filled

QUESTION = "Total oil, gas and water by well, all time"
SQL = "SELECT SUM(oil_sm3) FROM prod_allocation_daily WHERE well_id = 96"  # one of the best, which are listed


@override_settings(ROUTE_TIMEOUT_SECONDS=600)
def over_the_daily_rows() -> dict[str, Any]:
    with transaction.atomic():
        Filled.objects.all().delete()
        reply = asking.ask_here(QUESTION)
        transaction.set_rollback(True)
    return reply


def measure(sites: Sites) -> Iterator[Row]:
    with connection.cursor() as cursor:
        cursor.execute(SQL)
        asking.require_figure(asking.ask_here(QUESTION), cursor.fetchone()[0])
    seconds, baseline_seconds = medians(partial(asking.ask_here, QUESTION), over_the_daily_rows, rounds=3)
    yield Row("all wells' totals over all time", "the same over the daily rows", seconds, baseline_seconds, limit=1 / 3)
