"""What a short follow-up keeps of the question before it."""

from datetime import date, timedelta

import pytest

from asking.chosen.starting import from_route
from core.caller import Caller
from domains.models import Asset, Deferment, DrillingEvent, Incident, Location, Production, Target, Well, WorkOrder
from mcp_router.plans import Route
from tests.asking.company import oil
from tests.asking.talking import NOW, converse, figure_of, orders_in, table_of

pytestmark = pytest.mark.usefixtures("company")


def test_a_count_becomes_a_share(buyer):
    (row,) = table_of(converse(buyer, "how many POs are late?", "as a percentage?"))["rows"]
    assert row["share"] == 25


def test_a_follow_up_may_give_bare_days(engineer):
    assert figure_of(converse(engineer, "minyak A12 1-10 Maret", "kalau 11-15?")) == 5 * 103


def test_a_follow_up_may_correct_the_well(engineer):
    assert figure_of(converse(engineer, "oil of A12 in March", "not A12, D02")) == oil("WELL_D02", 3)


def test_a_follow_up_with_nothing_to_compare_is_asked_back(engineer):
    assert converse(engineer, "oil of A12 in March", "and the difference?")["outcome"] == "clarify"


def test_a_location_lends_its_well_to_the_next_subject(administrator):
    Incident.objects.create(incident_id="I-1", event_time=NOW, location=Location.objects.create(name="Rig B07"))
    assert table_of(converse(administrator, "how many incidents at Rig B07", "and NPT?"))["rows"][0]["count"] == 1


def test_a_target_is_set_beside_the_well_that_was_asked_about(engineer):
    for well in Well.objects.filter(name__in=["WELL_A12", "WELL_D02"]):
        Target.objects.create(well=well, date=date(2025, 3, 1), grain="month", oil_sm3=6386, oil_unit="Sm³")
    assert "50% of" in converse(engineer, "oil of A12 in March", "vs target")["answer"]


def test_a_target_keeps_the_last_breakdown(engineer):
    for well in Well.objects.filter(name__in=["WELL_A12", "WELL_D02"]):
        Target.objects.create(well=well, date=date(2025, 3, 1), grain="month", oil_sm3=900, oil_unit="Sm³")
    rows = table_of(converse(engineer, "oil by well in March", "and the target?"))["rows"]
    assert {row["well_id"]: row["oil"] for row in rows} == {"WELL_A12": 900, "WELL_D02": 900}


@pytest.mark.parametrize("words", ["how many are still going?", "yang sesuai tanggal order berapa?"])
def test_a_condition_that_brings_the_same_rows_back_is_asked_about(buyer, words):
    assert converse(buyer, "how many POs did we place in October?", words)["outcome"] == "clarify"


def test_a_bare_count_of_the_last_rows_needs_no_condition(buyer):
    assert "2 late purchase orders" in converse(buyer, "list the late POs", "how many are there?")["answer"]


def test_a_bare_superlative_ranks_the_last_records(engineer):
    (row,) = table_of(converse(engineer, "NPT cost on 1-2 October", "which well was the biggest?"))["rows"]
    assert (row["well_id"], row["cost_usd"]) == ("WELL_A12", 2700)


def test_a_noun_that_the_last_records_share_means_them(administrator):
    reply = converse(administrator, "how many work orders in 2025?", "which was the largest order?")
    assert [row["wo_id"] for row in table_of(reply)["rows"]] == ["WO-505"]


@pytest.mark.parametrize(
    "turns",
    [
        ["how many incidents in November?", "which field had the most?"],
        ["how many incidents in November?", "which well had the most?"],
        ["berapa insiden bulan November?", "yang sudah rampung berapa?"],
    ],
)
def test_a_follow_up_that_names_no_records_turns_to_no_others(administrator, turns):
    Incident.objects.create(incident_id="I-1", event_time=NOW, category="Spill")
    assert converse(administrator, *turns)["outcome"] in ("clarify", "declined")


@pytest.mark.parametrize("words", ["which is our biggest field?", "which well made the most oil?"])
def test_a_ranking_that_stands_alone_is_of_production(administrator, words):
    assert "oil production" in converse(administrator, "how many work orders in 2025?", words)["answer"]


@pytest.fixture
def wet_well():
    Production.objects.filter(well__name="WELL_D02", date__month=3).update(water_sm3=9000, oil_sm3=900)


@pytest.mark.parametrize(
    ("turns", "well"),
    [
        (["water cut in March", "which well is worst?"], "WELL_D02"),
        (["which well had the worst water cut in March?", "and oil?"], "WELL_A12"),
    ],
)
def test_the_worst_is_judged_by_the_measure_in_hand(engineer, wet_well, turns, well):
    assert [row["well_id"] for row in table_of(converse(engineer, *turns))["rows"]] == [well]


def test_a_bare_limit_after_late_orders_is_on_their_lateness(buyer):
    assert orders_in(converse(buyer, "list the late POs", "over 10 days?")) == {2}


@pytest.mark.parametrize("words", ["and now?", "kalau sekarang?", "sekarang berapa?"])
def test_now_after_a_past_period_is_the_latest_figure(engineer, words):
    assert figure_of(converse(engineer, "oil of A12 in March", words)) == 111


def test_the_latest_carries_over_to_other_records(engineer):
    assert figure_of(converse(engineer, "latest NPT event on B07", "and its oil?")) == 211


def test_that_day_is_the_day_that_was_picked(engineer):
    Production.objects.filter(well__name="WELL_A12", date=date(2025, 3, 9)).update(oil_sm3=999, gas_sm3=7)
    assert figure_of(converse(engineer, "highest oil day of A12", "and the gas that day?")) == 7


@pytest.mark.parametrize("words", ["no, D02", "wrong well, D02", "salah, D02"])
def test_a_follow_up_may_take_the_last_question_back(engineer, words):
    assert figure_of(converse(engineer, "oil of A12 in March", words)) == oil("WELL_D02", 3)


def test_a_wells_depth_leaves_only_the_well_to_the_next_question(engineer):
    DrillingEvent.objects.update(depth_m=1200)
    (row,) = table_of(converse(engineer, "current depth of A12", "and the total cost?"))["rows"]
    assert row["cost_usd"] == 2700


def test_the_latest_record_lends_no_name_to_a_count_that_does_not_point_at_it(administrator):
    for n, place in enumerate(["North Jetty", "South Yard"]):
        location = Location.objects.create(name=place)
        Incident.objects.create(incident_id=f"I-{n}", event_time=NOW - timedelta(days=n + 1), location=location)
    assert figure_of(converse(administrator, "latest incident", "how many this year?")) == 2


def test_that_vendor_is_the_picked_orders(buyer):
    reply = converse(buyer, "biggest PO in September", "how many POs did that vendor have?")
    assert "NOV" in reply["understood"]
    assert table_of(reply)["rows"][0]["count"] == 1


@pytest.fixture
def pumps():
    for n, (name, kind) in enumerate([("P-7A", "Preventive"), *[("P-7A", "Corrective")] * 2, ("P-7B", "Corrective")]):
        asset, day = Asset.objects.get_or_create(name=name)[0], date(2025, 5, n + 1)
        failure = int(kind == "Corrective")
        WorkOrder.objects.create(
            wo_id=f"WO-9{n}", asset=asset, type=kind, breakdown=failure, created_date=day, due_date=day, currency="USD"
        )


@pytest.mark.parametrize(
    ("turns", "count"),
    [
        (["how many PMs in May 2025?", "and breakdowns?"], 3),
        (["how many breakdowns did P-7A have in May 2025?", "and the B one?"], 1),
    ],
)
def test_a_follow_up_may_turn_to_sister_rows(administrator, pumps, turns, count):
    assert f"{count} breakdown" in converse(administrator, *turns)["answer"]


def test_the_worst_mtbf_is_the_shortest(administrator, pumps):
    assert "P-7A" in converse(administrator, "MTBF in May 2025", "which asset is worst?")["answer"].partition(".")[0]


def test_a_month_of_breakdowns_is_never_one_to_come(administrator, pumps):
    assert "2 breakdowns" in converse(administrator, "how many breakdowns did P-7A have in May?")["answer"]


@pytest.mark.parametrize(
    ("words", "cost"), [("and the day before?", 900), ("and the next day?", 2700), ("hari sebelumnya?", 900)]
)
def test_another_day_keeps_the_hours(engineer, words, cost):
    reply = converse(engineer, "NPT cost on 2 October 05:00-07:00", words)
    assert (figure_of(reply), "05:00–07:00" in reply["answer"].replace(".", ":")) == (cost, True)


def test_a_well_that_was_left_out_stays_out_of_the_next_subject(engineer):
    reply = converse(engineer, "oil except A12 in October", "and NPT?")
    assert table_of(reply)["rows"][0]["cost_usd"] == 2700
    assert "WELL_A12" in reply["answer"] and table_of(reply)["rows"][0]["count"] == 1


def test_a_well_that_was_left_out_stays_out_when_the_subject_is_changed_by_hand(engineer):
    left_out = [{"field": "well_id", "op": "not_in", "values": ["WELL_B07"]}]
    route = Route(tool="query_production", params={"measures": [{"name": "oil"}], "filters": left_out})
    for tool in ("query_targets", "query_deferments"):
        route = from_route(route, tool, Caller(engineer, NOW))
        assert (route.tool, route.params["filters"]) == (tool, left_out)


@pytest.mark.parametrize(
    ("words", "cost"),
    [("how much did that well cost?", 7700), ("total biaya sumur itu berapa?", 7700), ("what did that cost?", 2700)],
)
def test_the_cost_of_a_well_is_not_that_of_its_npt(administrator, words, cost):
    well, start = Well.objects.get(name="WELL_A12"), NOW - timedelta(days=40)
    times = {"start_time": start, "end_time": start + timedelta(hours=9)}
    DrillingEvent.objects.create(well=well, event_type="Drilling", cost_usd=5000, **times)
    assert figure_of(converse(administrator, "NPT on A12", words)) == cost


@pytest.mark.parametrize("words", ["what was the biggest cause?", "penyebab utamanya apa?"])
def test_the_main_cause_after_a_ranking_is_the_winners(administrator, words):
    DrillingEvent.objects.filter(well__name="WELL_B07").update(cost_usd=2000)
    (row,) = table_of(converse(administrator, "which well had the highest NPT cost?", words))["rows"]
    assert (row["sub_cause"], row["cost_usd"]) == ("Weather", 1800)


def test_the_main_losses_are_several(administrator):
    for n, well in enumerate(Well.objects.all()[:3], 1):
        start = NOW - timedelta(days=30 + n)
        times = {"start_time": start, "end_time": start + timedelta(hours=n)}
        Deferment.objects.create(well=well, cause=f"Leak {n}", oil_sm3=10 * n, oil_unit="Sm³", **times)
    reply = converse(administrator, "oil in October", "what were the biggest losses that month?")
    assert [row["oil"] for row in table_of(reply)["rows"]] == [30, 20, 10]
