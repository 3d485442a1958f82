import pytest

from core.refusals import NotRecorded
from domains.analyses.attainment import AttainmentParams, target_attainment
from domains.models import Well
from tests.query.records import cells, days, produce, target

FIGURES = ("oil_actual", "oil_target", "oil_attainment")


@pytest.fixture
def attain(caller):
    return lambda **params: target_attainment(AttainmentParams(**params), caller)


@pytest.fixture
def ten_days(db):
    produce("R-1", "2025-09-01", 10, oil=9)
    produce("R-2", "2025-09-01", 10, oil=21)
    produce("R-3", "2025-09-01", 10, oil=50)
    target("R-1", "2025-09", oil=300)
    target("R-2", "2025-09", oil=600)


def test_only_the_wells_and_days_that_have_both_count(attain, ten_days):
    table = attain(period=days("2025-09-01", "2025-09-30"))
    assert cells(table, *FIGURES) == [(300, 300, 100)]
    assert "the Budget target" in table.headline
    assert table.notes == ["Both figures run only to 10 September 2025."]


def test_a_months_targets_and_the_wells_names_are_followed_through_changes(attain, ten_days):
    asked = {"period": days("2025-09-01", "2025-09-30"), "group_by": "well_id"}
    assert cells(attain(**asked), "well_id", "oil_target") == [("R-1", 100), ("R-2", 200)]
    target("R-3", "2025-09", oil=900)
    renamed = Well.objects.get(name="R-1")
    renamed.name = "R-0"
    renamed.save()
    assert cells(attain(**asked), "well_id", "oil_target") == [("R-0", 100), ("R-2", 200), ("R-3", 300)]


def test_wells_are_ranked_by_attainment(attain, ten_days):
    table = attain(group_by="well_id", rank="best")
    assert cells(table, "well_id", *FIGURES) == [("R-2", 210, 200, 105), ("R-1", 90, 100, 90)]


def test_a_rate_is_over_the_days_compared(attain, ten_days):
    assert cells(attain(wells=["R-1"], unit="Sm3/d"), *FIGURES) == [(9, 10, 90)]


def test_each_plan_has_its_row(attain, ten_days):
    target("R-1", "2025-09", plan="Stretch", oil=360)
    assert cells(attain(), "plan", "oil_attainment") == [("Budget", 100), ("Stretch", 75)]
    assert cells(attain(plan="stretch"), "plan") == [("Stretch",)]


def test_a_fields_target_counts_once_and_stands_for_its_wells(attain, ten_days):
    target(None, "2025-09", field="Rimba", oil=3000)
    assert cells(attain(), *FIGURES) == [(800, 1000, 80)]
    assert cells(attain(except_wells=["R-2"]), *FIGURES) == [(90, 100, 90)]


def test_the_count_below_target_covers_the_rows_that_are_cut(attain, ten_days):
    target("R-3", "2025-09", oil=3000)
    table = attain(group_by="well_id", keep="below", limit=1)
    assert (len(table.rows), table.row_count) == (1, 2)
    assert table.headline.startswith("2 of 3 wells were below target")


def test_a_monthly_actual_counts_once_and_is_never_split(attain):
    target("R-1", "2025-09", oil=300)
    produce("R-1", "2025-09", oil=240)
    produce("R-1", "2025-09-01", 3, oil=5)
    assert cells(attain(), *FIGURES) == [(240, 300, 80)]
    assert cells(attain(period=days("2025-09-01", "2025-09-03")), *FIGURES) == [(15, 30, 50)]
    with pytest.raises(NotRecorded, match="never split"):
        attain(period=days("2025-09-10", "2025-09-12"))


@pytest.mark.parametrize(("count", "planned"), [(29, 100), (30, 40)])
def test_daily_targets_stand_for_their_month_only_if_they_cover_it(attain, ten_days, count, planned):
    target("R-1", "2025-09-01", count, oil=4)
    assert cells(attain(wells=["R-1"]), "oil_actual", "oil_target") == [(90, planned)]


def test_a_fields_target_for_some_days_stands_for_its_wells_on_those_days(attain, ten_days):
    target(None, "2025-09-02", 2, field="Rimba", oil=100)
    assert cells(attain(), "oil_actual", "oil_target") == [(8 * 30 + 2 * 80, 8 * 30 + 2 * 100)]
    by_day = attain(group_by="day", period=days("2025-09-01", "2025-09-04"))
    assert cells(by_day, "oil_actual", "oil_target") == [(30, 30), (80, 100), (80, 100), (30, 30)]


def test_no_targets_is_refused(attain):
    produce("R-1", "2025-09-01", oil=5)
    with pytest.raises(NotRecorded, match="No production targets"):
        attain()
