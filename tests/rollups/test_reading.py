import re
from datetime import date

import pytest
from django.contrib.auth.models import Group
from django.db import connection
from django.db.models import Sum
from django.test.utils import CaptureQueriesContext

from core import groups
from core.access import visible
from core.caller import Caller
from core.models import GroupLimit, SiteSettings
from core.refusals import Refusal
from domains.analyses import series
from domains.analyses.sensors import AnomalyParams, find_anomalies
from domains.catalog import SUBJECTS
from domains.models import Production
from domains.query import Period
from domains.query.scope import Scope
from domains.rollups import reading as rollups
from domains.rollups import upkeep
from tests.query.records import NOW, at, cells, days, produce, read, well, work_order
from tests.rollups.conftest import tables_summed

RAW_DAYS, MONTHS, RAW_READINGS, HOURS = "prod_allocation_daily", "production_months", "ts_value", "reading_hours"


@pytest.fixture
def a_quarter(db):
    well("S-1", field="Selat")
    produce("R-1", "2025-01-01", 90, oil=10, water=30, hours_on=18)
    produce("S-1", "2025-02-01", 10, oil=1)
    upkeep.refresh()


@pytest.fixture
def two_days(db):
    """A reading every half hour, which is its number."""
    read("PT-1", range(96), step=1800, bad={1})
    upkeep.refresh()


def test_whole_months_come_from_the_rollup_alone(a_quarter, ask):
    with tables_summed() as tables:
        table = ask("production", "oil", "mean oil", "water_cut", "uptime", "count", group_by=["well_id"])
    assert cells(table, "well_id", "oil", "mean_oil", "water_cut", "uptime", "count") == [
        ("R-1", 900, 10, 75, 75, 90),
        ("S-1", 10, 1, None, None, 10),
    ]
    assert (table.span, tables) == (("2025-01-01", "2025-03-31"), {MONTHS})


def test_parts_of_months_come_from_the_days(a_quarter, ask):
    with tables_summed() as tables:
        table = ask("production", "oil", "mean oil", period=days("2025-01-30", "2025-03-03"))
    assert (cells(table, "oil", "mean_oil"), tables) == ([(340, pytest.approx(340 / 33))], {MONTHS, RAW_DAYS})


def test_a_month_so_far_comes_from_the_rollup_until_it_has_later_days(a_quarter, ask):
    produce("R-1", "2025-04-01", 10, oil=10)
    upkeep.refresh()
    for last, oil, table in (("2025-04-10", 100, MONTHS), ("2025-04-09", 90, RAW_DAYS)):
        with tables_summed() as tables:
            assert cells(ask("production", "oil", period=days("2025-04-01", last)), "oil") == [(oil,)]
        assert tables == {table}


def test_a_later_day_that_arrives_while_a_month_so_far_is_read_does_not_count(a_quarter):
    produce("R-1", "2025-04-01", 10, oil=10)
    upkeep.refresh()
    arriving = ["2025-04-11"]

    def import_first(execute, sql, *arguments):
        if "stale_rollups" in sql and arriving:
            produce("R-1", arriving.pop(), 1, oil=10)
        return execute(sql, *arguments)

    with connection.execute_wrapper(import_first):
        so_far = Production.objects.filter(date__gte=date(2025, 4, 1), date__lte=date(2025, 4, 10))
        assert (rollups.count(so_far), arriving) == (10, [])


@pytest.mark.parametrize(
    ("measure", "more", "figure"),
    [
        ("max oil", {}, 10),
        ("oil", {"filters": [{"field": "oil", "op": "lt", "values": [5]}]}, 10),
        ("oil", {"group_by": ["week"], "limit": 1}, 50),
    ],
)
def test_what_depends_on_single_days_is_never_rolled_up(a_quarter, ask, measure, more, figure):
    with tables_summed() as tables:
        table = ask("production", measure, **more)
    assert (table.rows[0][measure.replace(" ", "_")], tables) == (figure, {RAW_DAYS})


def test_a_change_counts_before_it_is_summed_again(a_quarter, ask):
    Production.objects.filter(date=date(2025, 2, 1)).update(oil_sm3=100)
    with tables_summed() as tables:
        assert cells(ask("production", "oil"), "oil") == [(1099,)]
    assert tables == {MONTHS, RAW_DAYS}


def test_a_limited_group_gets_only_its_fields_from_the_rollup(a_quarter, ask, engineer):
    GroupLimit.objects.create(group=Group.objects.get(name=groups.ENGINEERS), fields=["Selat"])
    with tables_summed() as tables:
        table = ask("production", "oil", by=Caller(engineer, NOW))
    assert (cells(table, "oil"), tables) == ([(10,)], {MONTHS})


def test_a_hidden_column_is_blank_in_the_rollup_too(a_quarter, engineer):
    GroupLimit.objects.create(group=Group.objects.get(name=groups.ENGINEERS), hidden=["production.water"])
    rows = visible(engineer, Production)
    assert rollups.aggregate(rows, oil=Sum("oil_sm3"), water=Sum("water_sm3")) == {"oil": 910, "water": None}
    assert not rollups.exists(rows.filter(water_sm3__isnull=False))


@pytest.mark.parametrize(
    ("zone", "day_start", "counts", "table"),
    [
        ("UTC", 0, [48, 48], HOURS),
        ("Asia/Jakarta", 0, [34, 48, 14], HOURS),
        ("Asia/Jakarta", 6, [46, 48, 2], HOURS),
        ("Asia/Kolkata", 0, [37, 48, 11], RAW_READINGS),
    ],
)
def test_days_are_made_of_hours_only_where_they_start_on_one(two_days, ask, settings, zone, day_start, counts, table):
    settings.TIME_ZONE = zone
    site = SiteSettings.current()
    site.production_day_start = day_start
    site.save()
    with tables_summed() as tables:
        answer = ask("readings", "count", group_by=["day"], production_days=True)
    assert ([row["count"] for row in answer.rows], tables) == (counts, {table})


def test_bad_readings_and_parts_of_hours(two_days, ask):
    period = Period(start=at("2025-09-01T00:00"), end=at("2025-09-01T02:15"))
    with tables_summed() as tables:
        table = ask("readings", "value", "max value", period=period)
    assert (cells(table, "value", "max_value"), tables) == ([((0 + 2 + 3 + 4) / 4, 4)], {HOURS, RAW_READINGS})
    assert table.notes[0].startswith("1 ")


def test_what_is_recorded_is_known_without_reading_the_rows(a_quarter, caller):
    def recorded(subject, *names):
        return [name for name in names if Scope(SUBJECTS[subject], caller).is_recorded(name)]

    work_order("W-1")
    with CaptureQueriesContext(connection) as statements:
        assert recorded("production", "oil", "gas", "gor", "uptime", "remarks", "downhole_pressure") == [
            "oil",
            "uptime",
        ]
    assert not [each for each in statements if re.search(f'FROM [`"]{RAW_DAYS}', each["sql"])]

    assert recorded("work_orders", "downtime_hours") == []
    with CaptureQueriesContext(connection) as statements:
        assert recorded("work_orders", "downtime_hours") == []
    assert not [each for each in statements if "work_orders" in each["sql"]]

    work_order("W-2", downtime_hours=3)
    Production.objects.create(well=well("S-1"), date=date(2025, 3, 1), remarks="choked back")
    assert recorded("work_orders", "downtime_hours") + recorded("production", "remarks") == [
        "downtime_hours",
        "remarks",
    ]


def test_tags_are_searched_one_at_a_time_within_stated_limits(caller, monkeypatch):
    for tag in ("PT-1", "PT-2"):
        read(tag, [10 + n % 2 / 100 for n in range(30)] + [50] + [10 + n % 2 / 100 for n in range(30)])
    monkeypatch.setattr(series, "MAX_HELD", 61)
    found = find_anomalies(AnomalyParams(), caller)
    assert cells(found, "tag_id", "kind", "value") == [("PT-1", "spike", 50), ("PT-2", "spike", 50)]
    monkeypatch.setattr(series, "MAX_HELD", 60)
    with pytest.raises(Refusal, match="more than 60 readings"):
        find_anomalies(AnomalyParams(), caller)


@pytest.mark.parametrize(("page", "table", "count"), [("production", RAW_DAYS, 100), ("reading", RAW_READINGS, None)])
def test_a_list_is_read_in_the_order_of_an_index(a_quarter, two_days, client, engineer, page, table, count):
    """A join or a subquery would make MySQL sort the whole table."""
    client.force_login(engineer)
    with CaptureQueriesContext(connection) as statements:
        shown = client.get(f"/admin/domains/{page}/").context["cl"]
    (listing,) = (each["sql"] for each in statements if "LIMIT 50" in each["sql"] and table in each["sql"])
    assert "JOIN" not in listing
    assert connection.vendor == "sqlite" or listing.count("SELECT") == 1
    assert len(shown.result_list) == 50
    assert count in (None, shown.result_count)


@pytest.mark.parametrize(
    ("condition", "count"),
    [({"last_import__kind": "production"}, 0), ({"date__lte": date.max}, 100), ({"remarks__contains": "x"}, 0)],
)
def test_any_queryset_is_counted_rightly(a_quarter, condition, count):
    assert rollups.count(Production.objects.filter(**condition)) == count
