"""Hours, days and months are the site's own."""

import pytest

from core.refusals import NotRecorded
from tests.query.records import cells, days, incident, produce, read


@pytest.mark.parametrize(
    ("bucket", "before", "after"),
    [
        ("hour", "2023-12-31T23:00:00+07:00", "2024-01-01T00:00:00+07:00"),
        ("6hour", "2023-12-31T18:00:00+07:00", "2024-01-01T00:00:00+07:00"),
        ("day", "2023-12-31", "2024-01-01"),
        ("week", "2023-12-25", "2024-01-01"),
        ("month", "2023-12-01", "2024-01-01"),
        ("quarter", "2023-10-01", "2024-01-01"),
        ("year", "2023-01-01", "2024-01-01"),
    ],
)
def test_buckets_turn_at_midnight_in_jakarta(ask, settings, bucket, before, after):
    settings.TIME_ZONE = "Asia/Jakarta"
    for time in ("16:59:59", "17:00:00", "17:30:00"):
        incident(f"2023-12-31 {time}")
    assert cells(ask("hsse_incidents", "count", group_by=[bucket]), bucket, "count") == [(before, 1), (after, 2)]
    assert ask("hsse_incidents", "count", period=days("2024-01-01")).rows == [{"count": 2}]


@pytest.mark.parametrize(
    ("start", "hours"), [("2025-03-29 00:00+01:00", [24, 23, 24]), ("2024-10-26 00:00+02:00", [24, 25, 24])]
)
def test_a_day_on_which_the_clocks_change_has_its_own_length(ask, settings, start, hours):
    settings.TIME_ZONE = "Europe/Oslo"
    read("PT-1", [1] * sum(hours), start, step=3600)
    assert [row["count"] for row in ask("readings", "count", group_by=["day"]).rows] == hours


def test_an_hour_that_the_clocks_repeat_is_two_hours(ask, settings):
    settings.TIME_ZONE = "Europe/Oslo"
    read("PT-1", [1, 3, 10, 30], "2024-10-27 02:00+02:00", step=1800)
    assert cells(ask("readings", "median value", group_by=["hour"]), "hour", "median_value") == [
        ("2024-10-27T02:00:00+02:00", 2),
        ("2024-10-27T02:00:00+01:00", 20),
    ]


def test_hours_start_on_the_sites_hour(ask, settings):
    settings.TIME_ZONE = "Asia/Kolkata"
    read("PT-1", [1, 2], "2025-09-01 00:29")
    assert cells(ask("readings", "count", group_by=["hour"]), "hour") == [
        ("2025-09-01T05:00:00+05:30",),
        ("2025-09-01T06:00:00+05:30",),
    ]


def test_a_production_date_is_not_moved_by_the_time_zone(ask, settings):
    settings.TIME_ZONE = "America/Chicago"
    produce("R-1", "2025-08-31", 3, oil=10)
    assert cells(ask("production", "oil", group_by=["month"]), "month", "oil") == [
        ("2025-08-01", 10),
        ("2025-09-01", 20),
    ]


@pytest.mark.parametrize("finer", [{"group_by": ["hour"]}, {"period": {"start": "2025-09-01T06:00"}}])
def test_dated_records_have_no_hours(ask, finer):
    produce("R-1", "2025-09-01", oil=10)
    with pytest.raises(NotRecorded, match="no time of day"):
        ask("production", "oil", **finer)
