"""Why production moved, what coincided, and one well across all subjects."""

import pytest

from core.caller import Caller
from core.refusals import Forbidden
from domains.analyses.change import ChangeParams, explain_change
from domains.analyses.events import EventParams, well_events
from domains.analyses.overview import CoverageParams, OverviewParams, data_coverage, well_overview
from domains.models import Asset, Location
from tests.query.records import NOW, cells, days, defer, drill, incident, produce, work_order

AUGUST, SEPTEMBER = days("2025-08-01", "2025-08-31"), days("2025-09-01", "2025-09-30")
SPLIT = ("well_id", "change", "from_uptime", "from_rate")


@pytest.fixture
def explain(caller):
    return lambda period=SEPTEMBER, **more: explain_change(ChangeParams(product="oil", period=period, **more), caller)


@pytest.fixture
def a_fall(db):
    produce("R-1", "2025-08-01", 31, oil=240, hours_on=24)
    produce("R-1", "2025-09-01", 30, oil=144, hours_on=18)
    produce("R-2", "2025-08-01", 31, oil=100, hours_on=24)
    produce("R-2", "2025-09-01", 30, oil=110, hours_on=24)
    defer("R-1", "2025-08-31 22:00", 6, "Compressor trip", oil=60)
    defer("R-1", "2025-08-20", 6, "Pigging", oil=60)
    drill("R-2", "2025-09-10", 3, sub_cause="Stuck pipe")
    work_order("WO-1", asset_id="R-1", status="TECO", due_date="2025-08-01", completed_date="2025-09-04")
    work_order("WO-2", asset_id="Pump 7", status="open", due_date="2025-09-04")


def test_a_change_is_split_by_well_into_uptime_and_rate(explain, a_fall):
    table = explain()
    assert (table.summary["before"], table.summary["after"]) == (340, 254)
    assert cells(table, *SPLIT) == [("R-1", -96, -60, -36), ("R-2", 10, 0, 10)]
    assert "fell by 86 Sm³/d" in table.headline
    assert "Compressor trip" in table.headline and "Pigging" not in table.headline


def test_the_baseline_may_be_the_later_period(explain, a_fall):
    assert cells(explain(AUGUST, baseline=SEPTEMBER), *SPLIT)[0] == ("R-1", 96, 48, 48)


def test_hours_are_averaged_over_the_days_even_when_nothing_flowed(explain):
    produce("R-1", "2025-08-01", 31, oil=240, hours_on=24)
    produce("R-1", "2025-09-01", 30, oil=0, hours_on=6)
    assert cells(explain(), *SPLIT) == [("R-1", -240, -180, -60)]


def test_a_missing_volume_is_not_a_fall_to_zero(explain):
    produce("R-1", "2025-08-01", 31, oil=240)
    produce("R-1", "2025-09-01", 30, gas=1000)
    table = explain()
    assert (table.summary["has_data"], table.rows) == (False, [])


def test_without_hours_there_is_no_split_and_missing_days_are_owned_up_to(explain):
    produce("R-1", "2025-08-01", 10, oil=50)
    produce("R-1", "2025-09-01", 30, oil=40)
    table = explain()
    assert cells(table, *SPLIT) == [("R-1", -10, None, None)]
    assert table.notes == ["August 2025: Data exists for 10 of the period's 31 days."]


def test_events_overlap_the_period_and_come_in_order(caller, a_fall):
    assert cells(well_events(EventParams(period=SEPTEMBER), caller), "well_id", "what", "duration") == [
        ("R-1", "Compressor trip", 6),
        ("R-1", "WO-1", None),
        ("R-2", "Stuck pipe", 3),
    ]


def test_work_on_shared_equipment_is_an_event_of_each_of_its_wells(caller, a_fall):
    pump = Asset.objects.get(name="Pump 7")
    pump.location = Location.objects.create(name="Pad R-1 / R-2")
    pump.save()
    for well in ("R-1", "R-2"):
        found = well_events(EventParams(wells=[well], period=SEPTEMBER), caller)
        assert (well, "WO-2") in cells(found, "well_id", "what")


def test_records_that_a_user_may_not_see_are_not_said_to_be_absent(a_fall, buyer, outsider):
    params = EventParams(wells=["R-2"], period=SEPTEMBER)
    table = well_events(params, Caller(buyer, NOW))
    assert (table.rows, len(table.notes)) == ([], 2)
    assert "that you may see" in table.headline
    with pytest.raises(Forbidden):
        well_events(params, Caller(outsider, NOW))


def test_an_overview_covers_the_wells_last_month_in_each_subject(caller, a_fall):
    incident("2025-09-05", "Wellpad R-2")
    incident("2025-09-05", "Wellpad R-21")
    table = well_overview(OverviewParams(well="r-2"), caller)
    assert table.understood.endswith("R-2 · September 2025")
    assert cells(table, "value", "unit") == [(110, "Sm3/d"), (100, "%"), (1, ""), (3, "hours"), (1, "")]


def test_an_overview_says_why_a_subject_is_missing(caller):
    produce("R-1", "2025-09", oil=600)
    table = well_overview(OverviewParams(well="R-1", period=days("2025-09-05")), caller)
    assert "never split" in table.notes[0]
    assert "nothing is recorded" not in table.headline.lower()


def test_coverage_lists_only_what_the_user_may_see(a_fall, buyer):
    table = data_coverage(CoverageParams(), Caller(buyer, NOW))
    assert cells(table, "subject", "first", "last") == [("work_orders", "2025-08-01", "2025-09-04")]
