"""What the examples answer, and what they leave alone."""

import pytest

from core.access import operator
from core.models import User
from domains.models import (
    Asset,
    Deferment,
    DrillingEvent,
    Incident,
    OrderLine,
    Production,
    Reading,
    Signal,
    Well,
    WorkOrder,
)
from tests.asking.talking import converse, figure_of, table_of
from tests.examples.company import LAST_DAY, at

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("company")]


def ask(*turns):
    return converse(operator(), *turns)


def column(reply, name):
    return [row[name] for row in table_of(reply)["rows"]]


def test_wells_down_are_producers_and_the_shut_in_are_named_apart():
    reply = ask("any wells offline?")
    assert table_of(reply)["rows"] == [
        {"well_id": "MRB-02", "days_down": 3, "last_on": "2025-11-16", "cause": "Pump failure"}
    ]
    assert "19 November 2025" in reply["answer"] and "shut in by status: MRB-03" in reply["answer"]


@pytest.mark.parametrize(
    ("turns", "name", "values"),
    [
        (["wells down in Ulin"], "well_id", []),
        (["wells down", "and in Ulin?"], "well_id", []),
        (["oil of MRB-02 yesterday", "why was it down?"], "cause", ["Pump failure"]),
        (["wells down on 1 October"], "well_id", []),
        (["wells down except MRB-02"], "well_id", []),
        (["how long has MRB-03 been off"], "days_down", [20]),
        (["berapa sumur yang hidup hari ini"], "well_id", ["MRB-01", "ULN-01"]),
        (["how many trips in October"], "wells", [1, 2]),
        (["how many metres did we drill this week"], "drilled", [380]),
        (["how many metres did we drill in March"], "drilled", [1500]),
        (["how deep is ULN-09"], "depth", [780]),
        (["how deep is ULN-09 this morning"], "depth", [780]),
        (["how many workovers this year"], "well_id", ["MRB-02", "MRB-01"]),
        (["last workover on MRB-01"], "days", [2]),
        (["longest workover"], "days", [2, 0]),
        (["days to drill MRB-01"], "days", [4]),
        (["safe man-hours"], "safe_hours", [1000]),
        (["last PM on C-710"], "wo_id", ["WO-3001"]),
        (["next PM on C-710"], "wo_id", ["WO-3003"]),
        (["PM compliance"], "due", [1]),
        (["production efficiency of ULN-01 in October"], "efficiency", [pytest.approx(100 * 9300 / 9310)]),
        (["top 2 wells"], "well_id", ["ULN-01", "MRB-02"]),
        (["POs awaiting approval"], "po_number", ["PO-9002"]),
    ],
)
def test_an_example_is_narrowed_by_the_rest_of_the_question(turns, name, values):
    assert column(ask(*turns), name) == values


def test_another_question_word_makes_another_question():
    assert figure_of(ask("how many hours was MRB-01 online yesterday")) == 24
    assert "whole day" not in ask("how long was MRB-01 online last month")["answer"]


def test_a_unit_in_the_wording_is_the_unit_of_the_answer():
    assert column(ask("how many feet did we drill this week"), "drilled") == [pytest.approx(380 / 0.3048, rel=1e-4)]


@pytest.mark.parametrize(
    "question",
    [
        "which wells are down on the night shift",
        "safe man-hours of the welders",
        "how many workovers were unsuccessful",
        "MTBF of the spare C-710",
        "decline rate of MRB-01",
    ],
)
def test_a_word_that_the_example_cannot_apply_stops_it(question):
    assert ask(question)["outcome"] in ("clarify", "declined")


def test_they_is_not_taken_for_every_well():
    assert ask("which wells are down", "how much did they lose?")["outcome"] != "answered"


def test_an_example_gives_nothing_that_the_asker_may_not_read():
    reply = converse(User.objects.create_user("visitor"), "any wells offline?")
    assert reply["outcome"] == "declined" and "MRB" not in reply["answer"]


def test_a_question_that_fails_is_offered_a_near_one_with_its_own_names():
    assert any("PM" in each and "C-710" in each for each in ask("last PM thingamy on C-710")["suggestions"])


def test_water_cut_counts_condensate():
    well = Well.objects.create(name="GAS-07")
    Production.objects.create(well=well, date=LAST_DAY, condensate_sm3=30, water_sm3=10)
    assert figure_of(ask("water cut of GAS-07")) == 25


@pytest.mark.parametrize(
    "question",
    [
        "how has Jetty Lontar been performing",
        "how is C-710 doing",
        "is C-710 running",
        "level in C-710",
        "POs by well",
        "is Jetty Lontar closed",
        "what is the size of C-710",
        "berapa orang di Jetty Lontar",
        "high severity incidents",
        "average priority of our WOs",
        "how old is C-710",
        "head count at Jetty Lontar",
        "what did we pay in November",
        "which supplier is cheapest",
    ],
)
def test_the_nearest_records_do_not_stand_in_for_what_none_holds(question):
    assert ask(question)["outcome"] in ("clarify", "declined")


def test_work_on_a_machine_is_not_dated_by_its_sensor():
    well = Well.objects.get(name="MRB-01")
    signal = Signal.objects.create(name="MRB01_ESP_AMP", description="ESP motor current", unit="A", well=well)
    Reading.objects.create(signal=signal, ts_utc=at(11, 19), value=40)
    assert ask("when did we last pull the ESP at MRB-01")["outcome"] == "clarify"
    assert ask("when was the ESP at MRB-01 pulled")["outcome"] == "clarify"
    assert column(ask("when was the last reading of MRB01_ESP_AMP"), "value") == [40]


@pytest.mark.parametrize(
    ("question", "name", "values"),
    [
        ("why was MRB-02 down from 18 to 19 November", "cause", ["Pump failure"]),
        ("how is Rajawali-3 doing", "depth", [780]),
        ("what rig drilled MRB-01", "rig", ["Rajawali-3"]),
        ("list our suppliers", "vendor", ["Tembaga Works"]),
        ("how old is ULN-01", "spud_date", ["2025-03-01"]),
        ("what did we lose in October", "count", [4]),
    ],
)
def test_a_short_question_is_answered_from_the_records_that_it_means(question, name, values):
    assert column(ask(question), name) == values


def test_a_well_that_was_down_has_every_cause_of_the_period_told():
    Deferment.objects.create(well=Well.objects.get(name="MRB-02"), start_time=at(11, 19), cause="Flooding")
    assert column(ask("why was MRB-02 down this week"), "cause") == ["Flooding and Pump failure"]


def test_a_well_s_contractor_is_named():
    DrillingEvent.objects.filter(well__name="MRB-02").update(contractor="Bor Jaya")
    assert "Bor Jaya" in ask("who was our contractor at MRB-02")["answer"]


def test_a_well_is_the_part_and_its_field_the_whole():
    assert "MRB-01 accounts for 28.57%" in ask("share of MRB-01 in Merbau oil on 5 October")["answer"]


def test_a_high_priority_is_a_low_number():
    WorkOrder.objects.filter(wo_id="WO-3001").update(priority=1)
    WorkOrder.objects.filter(wo_id="WO-3002").update(priority=4)
    assert column(ask("list high priority WOs"), "wo_id") == ["WO-3001"]
    assert column(ask("daftar WO prioritas tinggi"), "wo_id") == ["WO-3001"]
    reply = ask("low priority WOs")
    assert column(reply, "wo_id") == ["WO-3002"]
    assert "lowest priority" in reply["answer"] and "lowest by priority" in reply["understood"]


def test_a_cause_is_not_answered_with_a_count():
    Incident.objects.update(cause="")
    Incident.objects.filter(category="Spill").update(description="A hose burst")
    assert "A hose burst" in ask("what caused the spill")["answer"]


def test_their_losses_are_not_every_well_s():
    assert ask("sumur yang mati kemarin", "berapa kehilangannya")["outcome"] == "clarify"


def test_a_fall_between_two_months_compares_them():
    reply = ask("which wells lost rate between October and November")
    assert "October 2025" in reply["understood"] and "September" not in reply["answer"]
    assert "MRB-03" in reply["answer"]


@pytest.mark.parametrize("question", ["is a rig drilling at the moment", "what does the newest drilling report say"])
def test_the_present_drilling_is_the_last_event_and_not_their_total(question):
    assert column(ask(question), "depth") == [780]


def test_a_phrase_that_asks_for_nothing_leaves_a_job_a_job():
    assert column(ask("how many days did the MRB-01 workover take in the end"), "days") == [2]


def test_the_wells_of_an_analysis_are_not_all_the_wells():
    reply = ask("berapa kali workover tahun ini", "di sumur mana saja")
    assert reply["outcome"] == "clarify" and "ULN-01" not in reply["answer"]


def test_what_points_back_at_records_is_not_searched_for_in_documents():
    reply = ask("last incident", "is it insured?")
    assert reply["outcome"] in ("clarify", "declined") and reply["plan"]["routes"] == []


@pytest.mark.parametrize("question", ["how many WOs did we close in July", "berapa WO yang kami tutup bulan Juli"])
def test_closing_is_dated_by_completion(question):
    WorkOrder.objects.filter(wo_id="WO-3001").update(status="closed", completed_date=at(7, 3).date())
    assert figure_of(ask(question)) == 1


def test_a_product_before_a_well_is_its_output_and_not_a_sensor_of_that_name():
    wanted = figure_of(ask("oil of MRB-01 on 5 October"))
    Signal.objects.create(name="OIL_MRB01", unit="bbl/d")
    assert figure_of(ask("oil MRB01 5 October")) == wanted > 0


def test_what_a_machine_is_called_is_no_search_of_descriptions():
    plain = ask("open work orders on C-710")
    assert ask("open work orders on compressor C-710")["answer"] == plain["answer"] and plain["outcome"] == "answered"


def test_water_that_is_put_into_a_well_is_injected():
    Production.objects.filter(well__name="ULN-01", date=LAST_DAY).update(water_injection_sm3=90)
    assert figure_of(ask("how many m3 of water were put into ULN-01 yesterday")) == 90


def test_a_fall_in_a_daily_rate_between_two_months_compares_them():
    reply = ask("which well fell the most in daily oil from October to November")
    assert "October 2025" in reply["understood"] and "September" not in reply["answer"]


def test_an_opening_scope_is_no_question_of_its_own():
    reply = ask("dari sumur yang sudah dibor, mana yang NPT-nya terbesar?")
    assert not any(route["tool"] == "query_wells" for route in reply["plan"]["routes"])


def test_a_loose_likeness_does_not_pick_the_latest_row():
    assert "latest" not in ask("did we have stuck pipe in the wells we drilled")["answer"]


@pytest.mark.parametrize(
    "turn", ["how many of those were on C-710?", "how many were on C-710?", "berapa dari itu yang di C-710?"]
)
def test_some_of_those_at_a_name_keep_the_last_conditions(turn):
    assert figure_of(ask("how many preventive work orders were due in October", turn)) == 1


def test_the_latest_status_of_an_order_is_its_status():
    assert table_of(ask("count work orders by latest status")) == table_of(ask("count work orders by status"))


def test_a_named_flow_meter_is_read_in_its_own_unit_whatever_its_rate_is_called():
    signal = Signal.objects.create(name="FT_900", unit="MMSCFD")
    Reading.objects.create(signal=signal, ts_utc=at(11, 19, 3), value=4.5)
    assert "4.5 MMSCFD" in ask("highest oil rate of FT_900 yesterday")["answer"]


def test_a_machine_s_pressure_is_its_sensor_s():
    signal = Signal.objects.create(name="C710_DISCH_P", unit="psi", asset=Signal.objects.get().asset)
    Reading.objects.bulk_create(Reading(signal=signal, ts_utc=at(11, 19, hour), value=700 + hour) for hour in range(3))
    assert figure_of(ask("highest discharge pressure on C-710 yesterday")) == 702


@pytest.mark.parametrize("question", ["how much budget is left", "sisa budget berapa", "how much budget do we need"])
def test_a_bare_budget_is_no_production_target(question):
    assert ask(question)["answer"].startswith(("Which budget", "Budget yang mana"))


def test_a_budget_beside_a_rate_is_the_target():
    assert ask("what rate do we need to hit budget")["understood"] == "required rate"


def test_what_is_outstanding_on_a_machine_is_work():
    OrderLine.objects.create(
        po_number="PO-9001", line=1, description="Crane hire", quantity=1, unit_price=9, currency="USD"
    )
    Incident.objects.create(incident_id="I-9", event_time=at(11, 2), status="open", description="Crane boom swung")
    WorkOrder.objects.filter(wo_id="WO-3003").update(asset=Asset.objects.create(name="CR-12"))
    assert column(ask("anything outstanding on the crane"), "wo_id") == ["WO-3003"]
    assert column(ask("outstanding orders for crane hire"), "po_number") == ["PO-9001"]
