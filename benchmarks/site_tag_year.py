"""A whole question about a year of minute readings, against only the SQL that a person would write for it."""

from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from typing import Any

from django.db import connection

from benchmarks import asking, company
from benchmarks.harness import Row, medians
from benchmarks.sites import Sites

SQL = """
    SELECT DATE(ts_utc), AVG(value) FROM ts_value
    WHERE signal_id = (SELECT id FROM ts_signal WHERE name = %s) AND ts_utc >= %s AND ts_utc < %s AND quality <> 0
    GROUP BY 1 ORDER BY 1
"""


def measure(sites: Sites) -> Iterator[Row]:
    last = company.last_day()
    first, end = last - timedelta(days=364), last + timedelta(days=1)
    ask = partial(asking.ask_here, f"Average {company.MINUTE_TAG} by day from {first} to {last}")

    def by_hand() -> list[Any]:
        with connection.cursor() as cursor:
            cursor.execute(SQL, [company.MINUTE_TAG, str(first), str(end)])
            return list(cursor.fetchall())

    asking.require_figure(ask(), by_hand()[0][1])
    seconds, baseline_seconds = medians(ask, by_hand, rounds=9)
    yield Row("a tag's year of minute readings, by day", "hand-written SQL", seconds, baseline_seconds, limit=1 / 5)
