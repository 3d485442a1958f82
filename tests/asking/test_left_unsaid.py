"""What people leave out or part from its fellow, and what they ask that no record tells."""

from datetime import UTC, date, datetime

import pytest

from domains.models import Asset, Incident, Production, Reading, Signal, Well, WorkOrder
from tests.asking.company import oil
from tests.asking.talking import NOW, converse, figure_of, orders_in, query_for, table_of

pytestmark = pytest.mark.usefixtures("company")


def days_of(query):
    return sorted((period.first_day, period.last_day) for period in (query.period, *query.compare_with))


@pytest.mark.parametrize("question", ["May oil last year", "May oil of A12 in 2024", "minyak Mei Kenari tahun lalu"])
def test_a_month_may_stand_apart_from_its_year(engineer, question):
    assert days_of(query_for(question, engineer)) == [(date(2024, 5, 1), date(2024, 5, 31))]


@pytest.mark.parametrize(
    "question",
    [
        "May gas this year against May last year",
        "May gas vs last year",
        "against last year, gas in May",
        "gas Mei dibanding Mei tahun lalu",
    ],
)
def test_a_month_is_compared_with_the_same_month(engineer, question):
    assert days_of(query_for(question, engineer)) == [(date(year, 5, 1), date(year, 5, 31)) for year in (2024, 2025)]


@pytest.fixture
def family(db):
    for n, name in enumerate(["MRB-N01", "MRB-N02", "MRB-N10"], 1):
        Production.objects.create(
            well=Well.objects.create(name=name, field="Merbau"), date=date(2025, 3, 10), gas_sm3=n, gas_unit="Sm³"
        )


@pytest.mark.parametrize("tail", ["N02", "02"])
def test_a_name_may_be_given_by_its_tail(engineer, family, tail):
    assert query_for(f"gas of MRB-N01 and {tail} in March", engineer).filters[0].values == ["MRB-N01", "MRB-N02"]
    assert figure_of(converse(engineer, "gas of MRB-N01 in March", f"and {tail}?")) == 2


@pytest.mark.parametrize(
    ("question", "gas"), [("mrb gas in March", 6), ("gas of MRB on 10 March", 6), ("gas n02 March", 2)]
)
def test_a_prefix_stands_for_its_field_and_a_tail_for_its_well(engineer, family, question, gas):
    assert figure_of(converse(engineer, question)) == gas


def test_a_prefix_is_no_field_that_has_other_wells_too(engineer, family):
    Well.objects.create(name="Jati-1", field="Merbau")
    assert converse(engineer, "mrb gas in March")["outcome"] != "answered"


def test_a_prefix_with_an_unknown_number_is_no_field(engineer, family):
    assert converse(engineer, "gas of MRB N99 in March")["outcome"] == "clarify"


def test_a_machine_may_be_given_by_its_kind_and_number(administrator):
    for name, cost in [("K-204", 7), ("P-204", 9)]:
        WorkOrder.objects.create(wo_id=name[0], asset=Asset.objects.create(name=name), cost=cost, currency="USD")
    assert figure_of(converse(administrator, "total cost of work orders on compressor 204")) == 7


def test_chat_may_spell_with_digits(engineer):
    assert figure_of(converse(engineer, "can any1 tell me the oil of A12 b4 February")) == oil("WELL_A12", 1)


def test_a_day_is_no_tail(engineer, family):
    assert query_for("gas of MRB-N01, 10 March", engineer).filters[0].values == ["MRB-N01"]


def test_a_wells_gas_is_not_its_sensor(engineer, family):
    Reading.objects.create(
        signal=Signal.objects.create(name="MRBN01_GAS"), ts_utc=datetime(2025, 3, 10, tzinfo=UTC), value=77
    )
    assert figure_of(converse(engineer, "MRB-N01 gas on 10 March")) == 1


def test_a_fragment_about_other_records_keeps_the_name_and_the_period(engineer):
    reply = converse(engineer, "oil of B07 in October", "how much NPT?")
    assert "B07" in reply["understood"] and "October 2025" in reply["understood"]


def test_a_backlog_after_a_well_is_a_new_question(administrator):
    assert "There are 2 " in converse(administrator, "oil of B07 in October", "open work orders?")["answer"]


def test_a_part_of_a_month_is_compared_by_the_day(engineer):
    answer = converse(engineer, "oil of A12 this month vs last month")["answer"]
    assert answer.startswith("Per day, oil production of WELL_A12 rose by 1 Sm³")
    assert f"{oil('WELL_A12', 10):,} Sm³ and 2,220 Sm³, over 31 and 20 days" in answer


def test_a_new_wells_first_month_is_averaged_over_its_own_days(engineer):
    Production.objects.filter(well__name="WELL_A12", date__lt=date(2025, 10, 22)).delete()
    answer = converse(engineer, "oil of A12 this month vs last month")["answer"]
    assert answer.startswith("Per day, oil production of WELL_A12 rose by 1 Sm³") and "over 10 and 20 days" in answer


@pytest.mark.parametrize("question", ["how many days with NPT in October", "on how many days was there NPT in October"])
def test_days_with_events_are_counted(engineer, question):
    assert table_of(converse(engineer, question))["rows"][0]["groups"] == 3


@pytest.mark.parametrize(
    "question",
    [
        "how could we cut the NPT on A12",
        "can we increase the oil of D02",
        "what do you think about Kenari",
        "what if A12 has NPT",
        "what time do work orders close",
    ],
)
def test_records_give_no_advice(administrator, question):
    assert converse(administrator, question)["outcome"] in ("clarify", "declined")


@pytest.mark.parametrize(
    "question",
    [
        "It looked rather weak versus D02 to my eye. Oil of A12 in March?",
        "The auditor needs water as evidence. Oil of A12 in March?",
    ],
)
def test_a_remark_that_asks_for_more_is_not_set_aside(engineer, question):
    reply = converse(engineer, question)
    assert reply["outcome"] == "clarify" or "background" not in reply["answer"]


def test_so_far_keeps_the_well(engineer):
    assert "B07" in converse(engineer, "oil of B07 in October", "NPT so far")["understood"]


def test_other_records_are_as_late_as_the_last(administrator):
    late = converse(administrator, "overdue work orders")["answer"]
    assert converse(administrator, "late purchase orders", "and work orders?")["answer"] == late


def test_full_months_leave_out_the_running_one(engineer):
    assert figure_of(converse(engineer, "A12 oil over the past two full months")) == oil("WELL_A12", 9) + oil(
        "WELL_A12", 10
    )


def test_two_unknown_words_are_about_the_last_answer(buyer):
    assert converse(buyer, "PO-7003", "already inspected?")["outcome"] == "clarify"


def test_a_total_after_one_month_is_of_that_month(engineer):
    assert figure_of(converse(engineer, "NPT hours on A12 in October", "how much water did we produce?")) == 2 * oil(
        "WELL_A12", 10
    )


def test_wells_are_ranked_within_the_last_field(engineer):
    reply = converse(engineer, "minyak Kenari Maret", "sumur mana yang paling tinggi airnya?")
    assert [row["well_id"] for row in table_of(reply)["rows"]] == ["WELL_B07"]


def test_a_breakdown_in_a_remark_is_not_set_aside(engineer):
    assert converse(engineer, "Oil in March? I need it per well for the meeting.")["outcome"] == "clarify"


def test_days_without_in_a_past_month_are_not_days_since(engineer):
    assert converse(engineer, "how many days without NPT in October")["outcome"] == "clarify"


def test_the_same_period_last_year_ends_on_the_same_day(engineer):
    reply = converse(engineer, "NPT hours this year", "and the same period last year?")
    assert "1 January – 20 November 2024" in reply["understood"]


def test_counted_spills_stay_spills_beside_their_volume(administrator):
    for n, (category, volume) in enumerate([("Spill", 2), ("Spill", 3), ("Injury", None)]):
        Incident.objects.create(incident_id=f"I-{n}", event_time=NOW, category=category, spill_volume_sm3=volume)
    (row,) = table_of(converse(administrator, "how many spills were there, and the total volume?"))["rows"]
    assert row["count"] == 2


def test_after_a_failure_a_question_that_names_no_records_is_asked_back(engineer):
    assert converse(engineer, "how many tankers berthed in May", "who got the most barrels?")["outcome"] == "clarify"


def test_an_order_past_its_delivery_date_is_late(buyer):
    assert orders_in(converse(buyer, "daftar PO yang lewat tanggal pengiriman")) == {2, 6}


def test_orders_that_were_made_go_by_their_order_date(engineer):
    assert query_for("PO yang dibuat bulan Mei ada berapa", engineer).period.field == "order_date"


def test_work_that_is_not_yet_closed_is_the_backlog(engineer):
    assert [each.field for each in query_for("daftar WO yang belum ditutup", engineer).filters] == ["backlog"]


def test_a_ratio_asked_for_in_per_cent_is_still_the_latest(engineer):
    plain, in_per_cent = (query_for(f"water cut A12 saat ini{tail}", engineer) for tail in ("", " berapa persen"))
    assert (in_per_cent, plain.period.first_day == plain.period.last_day) == (plain, True)


@pytest.mark.parametrize(
    "question", ["what percent of wells have a water cut over 5%", "berapa persen sumur yang water cutnya di atas 5%"]
)
def test_a_share_of_wells_is_not_answered_with_their_count(engineer, question):
    assert converse(engineer, question)["outcome"] == "clarify"
