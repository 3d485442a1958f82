"""Follow-ups that point at the last answer's pick, or count from its period."""

from datetime import date

import pytest

from core.access import operator
from domains.models import DrillingEvent, Production, Reading, Signal, Well, WellTest, WorkOrder
from tests.asking.talking import converse, figure_of, table_of
from tests.examples.company import at

pytestmark = [pytest.mark.django_db, pytest.mark.any_database, pytest.mark.usefixtures("company")]


def ask(*turns):
    return converse(operator(), *turns)


def column(reply, name):
    return [row[name] for row in table_of(reply)["rows"]]


@pytest.mark.parametrize(
    ("turns", "period"),
    [
        (["ULN-01 oil yesterday", "and the same day last week?"], "12 November 2025"),
        (["minyak ULN-01 kemarin", "hari yang sama bulan lalu?"], "19 Oktober 2025"),
        (["ULN-01 oil yesterday", "a week ago?"], "12 November 2025"),
        (["ULN-01 oil this month", "same period last month"], "1–20 October 2025"),
        (["ULN-01 oil in October", "up to the 12th"], "1–12 October 2025"),
        (["ULN-01 oil this month", "and so far?"], "November 2025"),
        (["ULN-01 oil in the last 5 days", "the previous 5 days"], "11–15 November 2025"),
        (["target minyak Ulin bulan ini", "aktualnya sampai kemarin?"], "1–19 November 2025"),
        (["minyak Ulin Oktober", "berapa persen dari target Budget?"], "Ulin · Oktober 2025"),
        (["work orders due between now and the end of December"], "20 November – 31 December 2025"),
    ],
)
def test_a_period_is_counted_from_the_one_before(turns, period):
    assert period in ask(*turns)["understood"]


@pytest.mark.parametrize(
    "turns",
    [
        ["ULN-01 oil on the same day last week"],
        ["ULN-01 oil yesterday", "the same day in October"],
        ["the latest incident", "oil in that month"],
        ["which well zorbled most?", "how much oil did it make in October?"],
        ["TRIR this year", "which ones?"],
        ["what happens to a vendor that sends false papers"],
    ],
)
def test_what_cannot_be_carried_over_is_not_answered(turns):
    assert ask(*turns)["outcome"] in ("clarify", "declined")


@pytest.mark.parametrize(
    ("turns", "figure"),
    [
        (["which field is furthest behind target this month?", "how much oil did it produce yesterday?"], 100),
        (["which asset had the most breakdowns in September?", "how many open work orders does it have?"], 1),
        (["INC-4002", "how many incidents at that location?"], 2),
        (["how many work orders were due in September?", "how many were late?"], 1),
        (["how many hours of downtime did MRB-02 have in November?"], 72),
        (["what is the current oil rate of ULN-01?"], 300),
    ],
)
def test_the_figure_is_of_what_was_meant(turns, figure):
    assert figure_of(ask(*turns)) == figure


def test_a_pronoun_after_a_job_is_that_job():
    assert column(ask("the most expensive workover", "how long did it take?"), "job_id") == ["JOB-501"]


def test_a_bare_name_edits_the_last_question_though_an_example_has_it_alone():
    assert "NPT" in ask("NPT on MRB-01 in August", "Rajawali-3?")["understood"]


def test_a_second_question_about_a_record_gets_its_own_verdict():
    assert ask("PO-9001", "when is it due?", "is it late?")["answer"].startswith("Yes.")


def test_an_order_that_came_late_is_not_said_to_be_on_time():
    assert ask("was PO-9003 late?")["answer"].startswith("PO-9003 (")


def test_the_one_before_is_listed_after_the_latest():
    assert column(ask("the latest incident", "and the one before?"), "incident_id") == ["INC-4002", "INC-4001"]


def test_what_was_late_in_the_past_is_given_beside_what_still_is():
    WorkOrder.objects.create(wo_id="WO-3009", status="open", due_date=date(2025, 9, 9), currency="USD")
    reply = ask("late work orders in September")
    assert [[row["wo_id"] for row in each["data"]["rows"]] for each in reply["sources"]] == [["WO-3009"], ["WO-3001"]]


def test_another_well_gets_the_latest_reading_of_the_same_kind():
    for name, well, value in [("MRB01_WHP", "MRB-01", 5), ("ULN01_WHP", "ULN-01", 7), ("ULN01_AMPS", "ULN-01", 40)]:
        signal = Signal.objects.create(name=name, well=Well.objects.get(name=well))
        Reading.objects.bulk_create(Reading(signal=signal, ts_utc=at(11, 19, n), value=value + n) for n in range(3))
    assert figure_of(ask("MRB01_WHP now", "and ULN-01?")) == 9


def test_wells_are_ranked_by_their_latest_tests_alone():
    well = Well.objects.get(name="ULN-01")
    for day, oil in [(date(2025, 9, 1), 900), (date(2025, 10, 1), 90)]:
        WellTest.objects.create(well=well, test_date=day, oil_sm3=oil)
    question = "which well had the highest oil rate on its latest test?"
    assert column(ask(question), "well_id") == ["MRB-01", "ULN-01"]
    assert figure_of(ask(question, "how much oil did it make yesterday?")) == 100
    assert column(ask("last test on ULN-01", "in BOPD?"), "test_date") == ["2025-10-01"]


def test_days_with_more_than_some_hours_are_counted():
    assert column(ask("how many days did ULN-09 have more than 6 hours of NPT?"), "groups") == [1]


def test_the_share_of_the_top_few_is_added_up():
    assert "Together: 15,500" in ask("what share of October's oil came from the top 2 wells?")["answer"]


def test_a_day_is_set_beside_a_week_by_the_daily_average():
    assert ask("ULN-01 oil yesterday", "vs last week")["answer"].startswith("Per day")


def test_a_casing_size_is_no_range_of_days():
    assert ask("drilling events on MRB-01 9-5/8")["outcome"] == "clarify"


@pytest.mark.parametrize("follow_up", ["what was wrong with it?", "masalahnya apa?"])
def test_what_was_wrong_after_a_breakdown_is_that_record(follow_up):
    WorkOrder.objects.filter(wo_id="WO-3004").update(description="Cracked valve plate")
    reply = ask("the last breakdown of C-710", follow_up)
    assert reply["answer"].startswith("WO-3004 (“Cracked valve plate”")


def test_what_is_wrong_after_a_breakdown_is_the_repairs_that_are_open():
    assert "WO-3004" not in ask("the last breakdown of C-710", "what is wrong with it?")["answer"]


def test_a_product_and_how_keeps_the_last_period():
    assert figure_of(ask("minyak ULN-01 bulan Oktober", "air gimana?")) == pytest.approx(31 * 6.28981, rel=1e-4)


def test_the_least_oil_is_a_producers_even_one_that_is_shut_in():
    Production.objects.filter(well__name="ULN-W1").update(oil_sm3=0)
    assert column(ask("which well in Ulin made the least oil in November?"), "well_id") == ["ULN-01"]
    least = "which well made the least oil in November?"
    assert column(ask(least), "well_id") == ["MRB-03"]
    assert column(ask(least, "and the most?"), "well_id") == ["ULN-01"]


def test_a_rigs_day_says_what_was_done():
    DrillingEvent.objects.filter(start_time=at(11, 18)).update(start_time=at(11, 19, 12), end_time=at(11, 19, 14))
    DrillingEvent.objects.filter(start_time=at(11, 19)).update(description="Drilled ahead in shale")
    answer = ask("what did Rajawali-3 do yesterday?")["answer"]
    assert "(event type Drilling, 12 hours, depth 780 m, “Drilled ahead in shale”)" in answer


@pytest.mark.parametrize(
    "question",
    [
        "I am seeing Tembaga Works tomorrow. What share of their orders are overdue?",
        "Besok ada rapat dengan Tembaga Works. Berapa persen dari PO mereka terlambat?",
    ],
)
def test_a_share_of_their_orders_is_out_of_that_vendors(question):
    (route, *_) = (source["route"] for source in ask(question)["sources"])
    assert [each["field"] for each in route["params"]["share"]] == ["late"]
    assert route["params"]["filters"][0]["values"] == ["Tembaga Works"]


def test_a_total_since_first_oil_is_of_the_well_in_the_remark():
    assert figure_of(ask("ULN-01 kan andalan kita. Berapa Sm3 minyak sejak produksi pertama?")) == 15_000


def test_the_latest_ratio_is_that_of_the_last_day():
    assert figure_of(ask("latest water cut of MRB-01")) == pytest.approx(100 / 101)


@pytest.mark.parametrize(
    ("question", "figure"),
    [("what have we spent maintaining C-710?", 20), ("berapa kali kita melakukan uji sumur tahun ini?", 1)],
)
def test_a_plain_verb_for_the_work_is_understood(question, figure):
    assert figure_of(ask(question)) == figure
