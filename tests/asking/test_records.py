"""Questions about one record, about counts beside money, and about the best of each group."""

from datetime import date

import pytest

from domains.models import Incident, Location, Production, PurchaseOrder, Target, Well
from tests.asking.company import oil
from tests.asking.talking import NOW, converse, figure_of, orders_in, table_of

pytestmark = pytest.mark.usefixtures("company")


@pytest.mark.parametrize(
    ("question", "opening"),
    [
        ("is PO-7002 late?", "Yes. PO-7002"),
        ("is PO-7003 late?", "No. PO-7003"),
        ("PO-7003 sudah dibatalkan?", "Tidak. PO-7003"),
        ("what is the status of PO-7003?", "PO-7003"),
    ],
)
def test_a_question_about_one_order_gets_that_order(buyer, question, opening):
    assert converse(buyer, question)["answer"].startswith(opening)


def test_a_delivered_order_stops_getting_later(buyer):
    PurchaseOrder.objects.filter(po_number="PO-7001").update(delivered_date=date(2025, 9, 23))
    assert table_of(converse(buyer, "how many days late was PO-7001?"))["rows"][0]["days_overdue"] == 3
    assert orders_in(converse(buyer, "PO yang datang lewat dari ETA")) == {1}


def test_a_count_is_not_split_by_currency(buyer):
    (row,) = table_of(converse(buyer, "what percent of POs are delivered?"))["rows"]
    assert (row["count"], row["whole"]) == (3, 8)
    rows = table_of(converse(buyer, "which status has the most POs?"))["rows"]
    assert {(row["status"], row["count"]) for row in rows} == {("approved", 3), ("delivered", 3)}


def test_a_count_becomes_a_share(buyer):
    (row,) = table_of(converse(buyer, "how many POs are late?", "as a percentage?"))["rows"]
    assert row["share"] == 25


def test_a_vendor_named_like_a_month_takes_its_share(buyer):
    reply = converse(buyer, "what percent of the number of POs went to NOV?")
    assert table_of(reply)["rows"][0]["share"] == 25


def test_spend_on_orders_is_not_spend_on_order(buyer):
    assert figure_of(converse(buyer, "spend with Delta Valves on orders placed in September")) == 1000


def test_an_order_is_found_by_what_it_is_for(buyer):
    PurchaseOrder.objects.filter(po_number="PO-7003").update(description="Gas lift mandrel, 3.5 in")
    reply = converse(buyer, "Who did we buy the gas lift mandrel from?")
    assert "Delta Pumps" in reply["answer"]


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


def test_a_follow_up_may_give_bare_days(engineer):
    assert figure_of(converse(engineer, "minyak A12 1-10 Maret", "kalau 11-15?")) == 5 * 103


def test_a_comparison_with_an_empty_period_is_still_told(engineer):
    reply = converse(engineer, "NPT hours by cause on 1 October vs 9 October")
    assert "Stuck Pipe" in reply["answer"]


def test_a_name_may_be_typed_without_its_accents(engineer):
    Well.objects.create(name="WELL_N01", field="Mærsk Sør")
    assert figure_of(converse(engineer, "how many wells in Maersk Sor")) == 1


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


def test_late_before_a_vendor_named_like_a_month_is_no_date(buyer):
    PurchaseOrder.objects.filter(po_number="PO-7005").update(status="approved")
    assert orders_in(converse(buyer, "list the late NOV orders")) == {5}


def test_rows_that_lack_a_value(buyer):
    PurchaseOrder.objects.filter(po_number="PO-7004").update(eta=None)
    assert orders_in(converse(buyer, "list the POs with no ETA")) == {4}


def test_a_blank_count_of_injuries_is_none(administrator):
    for number, injuries in enumerate((None, 0, 2)):
        Incident.objects.create(incident_id=f"I-{number}", event_time=NOW, injuries=injuries)
    assert figure_of(converse(administrator, "how many incidents with no injuries")) == 2


def test_orders_that_came_early(buyer):
    for number, day in (("PO-7001", 19), ("PO-7004", 30)):
        PurchaseOrder.objects.filter(po_number=number).update(eta=date(2025, 9, 20), delivered_date=date(2025, 9, day))
    assert orders_in(converse(buyer, "list the POs that arrived early")) == {1}
    assert orders_in(converse(buyer, "list the POs more than 5 days late")) == {2, 6}
    assert orders_in(converse(buyer, "list the POs delivered more than 5 days late")) == {4}


def test_an_average_while_flowing_leaves_out_the_days_shut_in(engineer):
    well = Well.objects.create(name="WELL_J09")
    for day, hours, choke in ((1, 24, 40), (2, 0, 2), (3, 12, 60)):
        Production.objects.create(well=well, date=date(2025, 3, day), hours_on=hours, choke=choke)
    assert figure_of(converse(engineer, "average choke of J09 while flowing")) == 50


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
