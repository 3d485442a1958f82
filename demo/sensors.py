"""Minute readings that follow each well's rate and outages."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from itertools import islice
from typing import Any

import numpy as np
from django.db import connection

from demo.basics import DAY, FIRST_DAY, STORY_MONTH, at, days, dice, fixture, instant
from demo.operations import Operations
from domains.models import Reading, Signal

_MINUTE = timedelta(minutes=1)
_SMOOTHING = 45  # minutes over which the slow wander is averaged
_BAD_SHARE = 0.0005
_ROWS_A_STATEMENT = 180  # within an older SQLite's 999 values; row by row it takes three times as long


def signals(assets: dict[str, int]) -> Iterator[Signal]:
    for tag in fixture("wells")["tags"]:
        yield Signal(asset_id=assets[tag["well"]], **{key: tag[key] for key in tag.keys() - {"well", "follows"}})


def days_with_readings(until: date) -> list[date]:
    wanted = {*days(STORY_MONTH, STORY_MONTH.replace(day=30)), *days(until - 7 * DAY, until)}
    return sorted(day for day in wanted if FIRST_DAY <= day <= until)


def store_readings(operations: Operations, ids: dict[str, int], import_id: int) -> int:
    """Plain SQL, since building 400,000 model instances would take most of the load's time."""
    columns = "signal_id, last_import_id, ts_utc, value, quality"
    insert = f"INSERT INTO {Reading._meta.db_table} ({columns}) VALUES "
    times = {
        day: [
            connection.ops.adapt_datetimefield_value(at(day) + n * _MINUTE)
            for n in range(_minute_of(day, at(day + DAY)))
        ]
        for day in days_with_readings(operations.until)
    }
    count = 0
    with connection.cursor() as cursor:
        for tag in fixture("wells")["tags"]:
            for day, stamps in times.items():
                readings = zip(stamps, *_series(operations, tag, day, len(stamps)), strict=True)
                while rows := list(islice(readings, _ROWS_A_STATEMENT)):
                    values = [value for row in rows for value in (ids[tag["name"]], import_id, *row)]
                    cursor.execute(insert + ", ".join(["(%s, %s, %s, %s, %s)"] * len(rows)), values)
                count += len(stamps)
    return count


def _minute_of(day: date, moment: datetime) -> int:
    return max(0, (moment - at(day)) // _MINUTE)


def _series(operations: Operations, tag: dict[str, Any], day: date, length: int) -> tuple[list[float], list[int]]:
    well = operations.wells[tag["well"]]
    random = np.random.default_rng(dice("readings", tag["name"], day).getrandbits(64))
    flowing = np.ones(length)
    for outage in operations.outages_on(well.name, day):
        flowing[_minute_of(day, outage.start) : _minute_of(day, outage.end)] -= outage.share

    if tag["follows"] == "rate":
        level = next(iter(well.potential(day).values())) * flowing
    else:  # pressure builds up behind a closing choke
        level = well.wellhead_pressure(day) * (1 + 0.3 * (1 - flowing))
    wander = np.convolve(random.normal(0, 0.03, length + _SMOOTHING - 1), np.ones(_SMOOTHING) / _SMOOTHING, "valid")
    values = np.round(
        level * (1 + wander + random.normal(0, 0.004, length)), 4 if well.rate < 100 and tag["follows"] == "rate" else 1
    )

    quality = (random.random(length) > _BAD_SHARE).astype(int)
    for fault in fixture("wells")["frozen"]:
        first, last = (min(length, _minute_of(day, instant(fault[edge]))) for edge in ("start", "end"))
        if fault["tag"] == tag["name"] and first < last:
            values[first:last], quality[first:last] = well.rate, 0
    return values.tolist(), quality.tolist()
