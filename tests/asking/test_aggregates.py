"""Rankings, thresholds and comparisons that are easily taken for a simpler one."""

from datetime import date

import pytest

from domains.models import DrillingEvent, Incident, Location, Production, Well
from tests.asking.company import WELLS, oil
from tests.asking.talking import NOW, converse, figure_of, table_of

pytestmark = pytest.mark.usefixtures("company")


def test_each_group_has_its_own_best(engineer):
    reply = converse(engineer, "best well for oil in each field in March")
    assert [(row["field"], row["well_id"], row["oil"]) for row in table_of(reply)["rows"]] == [
        ("Cendana", "31/4-K-11 B", oil("31/4-K-11 B", 3)),
        ("Kenari", "WELL_B07", oil("WELL_B07", 3)),
    ]
    assert "Kenari, WELL_B07" in reply["answer"]


def test_a_threshold_on_injected_water_is_not_on_produced_water(engineer):
    well = Well.objects.create(name="WELL_J09")
    for day, injected in ((1, 900), (2, 400), (3, 800)):
        Production.objects.create(well=well, date=date(2025, 3, day), water_injection_sm3=injected)
    reply = converse(engineer, "on how many days did J09 inject more than 500 Sm3 of water?")
    assert table_of(reply)["rows"][0]["groups"] == 2


def test_periods_that_overlap_get_no_total(engineer):
    answer = converse(engineer, "oil of A12 in March vs the first quarter")["answer"]
    assert "Together" not in answer
    assert "Together" in converse(engineer, "oil of A12 in March vs April")["answer"]


def test_a_comparison_with_an_empty_period_is_still_told(engineer):
    reply = converse(engineer, "NPT hours by cause on 1 October vs 9 October")
    assert "Stuck Pipe" in reply["answer"]


def test_gas_wells_are_ranked_by_their_gas(engineer):
    (row,) = table_of(converse(engineer, "lowest producing gas well in March"))["rows"]
    assert (row["well_id"], row["gas"]) == ("WELL_B07", 50 * oil("WELL_B07", 3))


def test_the_day_of_the_biggest_drop_is_not_the_biggest_day(engineer):
    assert converse(engineer, "which day had the biggest drop in oil")["outcome"] == "clarify"


@pytest.mark.parametrize(
    ("question", "column", "figure"),
    [
        ("average number of POs per vendor", "count", 8 / 5),
        ("median daily oil of A12 in the first quarter", "oil", 102),
    ],
)
def test_groups_are_summarised(administrator, question, column, figure):
    assert table_of(converse(administrator, question))["rows"][0][column] == figure


def test_a_superlative_that_may_be_of_an_event_or_of_a_total_gets_both(engineer):
    reply = converse(engineer, "NPT terlama terjadi di sumur mana?")
    by_well, events = (source["data"]["rows"] for source in reply["sources"])
    assert {row["well_id"] for row in by_well} == {"WELL_A12", "WELL_B07"}  # 2 + 4, and 6
    assert [(row["well_id"], row["hours"]) for row in events] == [("WELL_B07", 6)]


def test_an_average_while_flowing_leaves_out_the_days_shut_in(engineer):
    well = Well.objects.create(name="WELL_J09")
    for day, hours, choke in ((1, 24, 40), (2, 0, 2), (3, 12, 60)):
        Production.objects.create(well=well, date=date(2025, 3, day), hours_on=hours, choke=choke)
    assert figure_of(converse(engineer, "average choke of J09 while flowing")) == 50


@pytest.mark.parametrize(
    ("question", "column", "figure"),
    [("how many rows have negative water?", "count", 1), ("berapa hari J09 mati?", "groups", 2)],
)
def test_rows_and_idle_days_are_counted(engineer, question, column, figure):
    well = Well.objects.create(name="WELL_J09")
    for day, hours, water in ((1, 24, -3), (2, 0, 0), (3, 0, 0)):
        Production.objects.create(well=well, date=date(2025, 3, day), hours_on=hours, oil_sm3=hours, water_sm3=water)
    assert table_of(converse(engineer, question))["rows"][0][column] == figure


def test_how_a_field_is_doing_is_its_production(administrator):
    Incident.objects.create(incident_id="I-1", event_time=NOW, location=Location.objects.create(name="Kenari Jetty"))
    reply = converse(administrator, "how was Kenari doing in March?")
    figures = {row["key"]: row["value"] for row in table_of(reply)["rows"]}
    assert figures["oil"] == oil("WELL_A12", 3) + oil("WELL_B07", 3)


@pytest.mark.parametrize("question", ["which NPT cause cost the most?", "most expensive NPT cause"])
def test_the_cause_that_cost_most_is_no_single_event(engineer, question):
    (row,) = table_of(converse(engineer, question))["rows"]
    assert (row["sub_cause"], row["cost_usd"]) == ("Weather", 1800 + 2700)


def test_months_that_are_put_together_are_one_period(engineer):
    reply = converse(engineer, "oil of A12 in March and April together")
    assert figure_of(reply) == oil("WELL_A12", 3) + oil("WELL_A12", 4)


def test_npt_of_another_type_of_event_is_not_zero(engineer):
    DrillingEvent.objects.create(well=Well.objects.get(name="WELL_B07"), event_type="Workover", start_time=NOW)
    assert converse(engineer, "how many NPT hours did the B07 workover have?")["outcome"] == "clarify"


@pytest.mark.parametrize(
    ("question", "days"),
    [
        ("oil of A12, first week vs second week of March", [7, 7]),
        ("minyak A12 minggu pertama vs minggu kedua Maret", [7, 7]),
        ("oil of A12 in the first vs the second half of March", [15, 16]),
    ],
)
def test_two_parts_share_the_month_that_follows_them(engineer, question, days):
    assert [row["oil"] for row in table_of(converse(engineer, question))["rows"]] == [103 * n for n in days]


@pytest.mark.parametrize("opening", ["total", "how much"])
def test_a_total_and_its_leader_are_two_questions(engineer, opening):
    reply = converse(engineer, f"{opening} oil in March and which well made the most")
    total, leader = (source["data"]["rows"][0]["oil"] for source in reply["sources"])
    assert (total, leader) == (sum(oil(well, 3) for well in WELLS), oil("31/4-K-11 B", 3))
