"""What surrounds a question is dropped, and what narrows it never is."""

import pytest

from tests.asking.company import WELLS, oil
from tests.asking.talking import converse, figure_of, orders_in

pytestmark = pytest.mark.usefixtures("company")
MARCH = oil("WELL_A12", 3)


@pytest.mark.parametrize(
    "question",
    [
        "Budget prep - oil of A12 in March",
        "Spot check: oil of A12 in March",
        "For the forecast I need the oil of A12 in March",
        "Dear Sumur, what was the oil of A12 in March?",
        "oil of A12 in March (my manager is after it)",
        "What was the oil of A12 in March? Trying to settle a wager",
        "Good evening. The director is asking for the oil of A12 in March.",
        "Morning team, oil of A12 in March?",
        "Pagi pak, minyak A12 bulan Maret berapa?",
        "Boleh tahu minyak A12 bulan Maret?",
        # A clause of its own, before, after or within the question
        "Our landlord is visiting on Friday, what was the oil of A12 in March, I'd like to sound informed",
        "What was the oil of A12 in March, the treasurer cornered me in the canteen",
        "What was, and this is for the treasurer, the oil of A12 in March?",
        "What did A12, the one with the squeaky valve, make in oil in March?",
        "Since the treasurer is waiting, oil of A12 in March?",
        "Stranded at the jetty with no charger, what was the oil of A12 in March?",
        "Long story, but what was the oil of A12 in March?",
        "I only have a minute: oil of A12 in March?",
        "What was the oil of A12 in March? They want it by noon.",
        "The night crew is asking. What was the oil of A12 in March?",
        "A reporter may ask about it, what was the oil of A12 in March?",
        "What was the oil of A12 in March? I would hate to get it wrong.",
        "What was the oil of A12 in March? Sorry, I lost my notes.",
        "Printer kantor macet, berapa minyak A12 bulan Maret?",
        # With no mark between
        "the treasurer is chasing me how much oil did A12 make in March",
        "oil of A12 in March need it for the treasurer",
        "oil of A12 in March so I can close my spreadsheet",
        "how much oil did A12 make in March because the buyer is quibbling",
        "need the oil of A12 for March the treasurer is quibbling over it",
        "what was the oil of A12 in March im doing the scorecard",
        "Saya ditugaskan menyusun paparan, berapa minyak A12 bulan Maret?",
        "lagi antre di bandara nih minyak A12 bulan Maret berapa",
        "minyak A12 bulan Maret berapa ya mau saya tempel di mading",
        "berapa minyak A12 bulan Maret soalnya catatan saya basah",
    ],
)
def test_an_aside_changes_nothing(engineer, question):
    assert figure_of(converse(engineer, question)) == MARCH


@pytest.mark.parametrize(
    ("question", "phrase"),
    [
        ("Oil of A12 in March, for the royalty statement", "“for the royalty statement”"),
        ("What was the oil of A12 in March? Trying to settle a wager", "“Trying to settle a wager”"),
        ("Budget prep - oil of A12 in March", "“Budget prep”"),
        ("Untuk pemutakhiran neraca, berapa minyak A12 bulan Maret?", "“Untuk pemutakhiran neraca”"),
    ],
)
def test_the_reply_shows_what_was_set_aside(engineer, question, phrase):
    reply = converse(engineer, question)
    assert figure_of(reply) == MARCH
    assert phrase in reply["answer"]


@pytest.mark.parametrize(
    "question",
    [
        "For the night crew, how many NPT events in October?",
        "For the night shift I need the number of NPT events",
        "For roughnecks, how many NPT events in October?",
        "Warranty: how many work orders?",
        "Berapa NPT saat hujan? Mau dibahas di rapat pengeboran",
        "How many NPT events on my shift on 2 October?",
        "who approved PO-7002",
        "I am looking at the night shift crews this week. How many NPT events were there in October?",
        "I am interested in the deviated ones. How many NPT events were there in October?",
        "Saya sedang meninjau regu malam. Berapa kejadian NPT bulan Oktober?",
        "We had a call with Halliburton. How many POs are there?",
        "September was a mess for us. How many POs are there?",
        "How many work orders are there, the ones we raised under warranty?",
        "How many work orders are there? I mean the warranty ones.",
        "How many work orders are there? I don't want warranty jobs.",
        "How many work orders are there? We always exclude warranty jobs.",
        "How many work orders are there? I only deal with rotating machinery.",
        "How many work orders are there? Rotating machinery is all I care about.",
        "How many work orders did we close before I went on holiday",
        "How many NPT events were there since I became manager",
        "How many POs are late because we are waiting for customs",
        "How many POs are there? Finance needs the capex ones.",
        "How many work orders are there? Painting jobs can wait.",
        "How many work orders are there? They must be under warranty.",
        "Which well made the most oil in March? The young ones don't qualify.",
        "Berapa minyak bulan Maret? Harus sumur miring ya.",
        "How much oil did we make in March? I need it net of royalty.",
        "Since we changed the bean, how much oil has A12 made?",
        "The deviated wells worry me. How much oil in March?",
        "Across Kenari and Upper Sabak together, how much oil in March?",
        "Berapa WO bulan Oktober, masih garansi",
        "Berapa WO bulan Oktober? Saya butuh yang bergaransi.",
        "Sumur miring lagi bermasalah, berapa produksi minyaknya bulan Maret?",
        "How many work orders are there? Scaffolding falls under the turnaround budget.",
        "How many work orders are there? Our turbines give me headaches.",
        "How many work orders are there? I supervise the riggers.",
        "How many work orders are there? We report painting separately.",
        "How many POs are there? My approval starts above 5000.",
        "How many POs are there? This is for the September review.",
        "How many POs are there? The audit covers Halliburton.",
        "How much oil in March? My slide stops at the 20th.",
        "How much oil in March? The director will ask about gas too.",
        "How much oil in March? My buyer prefers litres.",
        "Berapa PO? Soalnya saya mau kejar yang terlambat.",
    ],
)
def test_what_may_narrow_the_question_stops_it(administrator, question):
    assert converse(administrator, question)["outcome"] in ("clarify", "declined")


@pytest.mark.parametrize(
    "question",
    [
        "What was the oil of A12 in March? Sorry, I meant D02.",
        "What was the oil of A12 in March? sorry D02",
        "What was the oil of A12 in March? My mistake, it is the month before.",
        "Berapa minyak A12 bulan Maret? Eh salah, maksudnya D02.",
    ],
)
def test_a_correction_is_neither_dropped_nor_added_to_what_it_corrects(engineer, question):
    assert converse(engineer, question)["outcome"] == "clarify"


def test_a_possessive_within_the_question_borrows_no_period(engineer):
    reply = converse(engineer, "Saya baru pindah bulan Maret. Sumur mana yang produksi minyaknya paling tinggi?")
    assert reply["outcome"] == "clarify" and "Maret" in reply["answer"]


def test_a_remark_lends_a_name_where_the_question_points_back(engineer):
    reply = converse(engineer, "I am writing a memo on A12. What was its oil in March?")
    assert figure_of(reply) == MARCH
    assert "used only “A12”" in reply["answer"]


@pytest.mark.parametrize(
    "question",
    [
        "A12 came up over lunch, nobody knew, how much oil did that well make in March",
        "I'm reviewing A12. How much oil was produced in March?",
        "A12 looks poorly. What was the oil in March?",
        "I only look after A12, so leave the other wells out - how much oil in March?",
        "We are visiting A12 tomorrow, so only that well please. How much oil in March?",
        "My cousin has a stake in A12 only. How much oil in March?",
        "I'm closing the books for March. What was the oil of A12 that month?",
        "Saya cuma pegang A12 ya, yang lain tidak usah. Berapa minyak bulan Maret?",
    ],
)
def test_a_remark_lends_its_scope_or_what_the_question_lacks(engineer, question):
    assert figure_of(converse(engineer, question)) == MARCH


def test_a_past_tense_points_back_at_a_period(engineer):
    reply = converse(engineer, "March was a struggle. How much oil did we make?")
    assert figure_of(reply) == sum(oil(well, 3) for well in WELLS)


def test_the_day_of_a_call_is_not_lent(buyer):
    assert figure_of(converse(buyer, "Delta Valves phoned yesterday. How many orders do they have?")) == 2


def test_a_coming_day_is_not_lent_as_a_past_one(buyer):
    reply = converse(buyer, "We have lunch with Delta Valves on Monday. Which of their orders are late?")
    assert orders_in(reply) == {2}


def test_a_records_number_is_all_that_its_remark_lends(buyer):
    assert orders_in(converse(buyer, "Stores rang twice about PO-7003, what's its status?")) == {3}


def test_a_remark_that_the_question_overrules_does_not_stop_it(buyer):
    assert figure_of(converse(buyer, "I'm finished with Halliburton at last. How many POs are there?")) == 8


def test_the_questions_own_name_overrules_a_remarks(engineer):
    assert figure_of(converse(engineer, "D02 is giving us grief. What was the oil of A12 in March?")) == MARCH


def test_courtesy_gets_no_note(engineer):
    assert "background" not in converse(engineer, "Good evening. What was the oil of A12 in March?")["answer"]


def test_a_shift_with_its_times_is_those_times(engineer):
    assert figure_of(converse(engineer, "NPT hours on my shift, 2 October 05:00-17:00")) == 4


@pytest.mark.parametrize(
    ("question", "name"),
    [
        ("I'm meeting Quorvex. What's their on-time rate?", "Quorvex"),
        ("I'm meeting Quorvex. How many late orders do they have?", "Quorvex"),
        ("Besok saya ketemu Quorvex. PO-nya yang telat berapa?", "Quorvex"),
        ("ZQ-99 has been worrying me lately. How much NPT did it have?", "ZQ-99"),
    ],
)
def test_an_unknown_name_that_the_question_points_at_is_asked_about(administrator, question, name):
    reply = converse(administrator, question)
    assert reply["outcome"] == "clarify" and f"“{name}”" in reply["answer"]


def test_a_pronoun_for_the_questions_own_rows_needs_no_name(buyer):
    assert figure_of(converse(buyer, "I'm meeting Quorvex. How many orders are late and what are they worth?")) == 2


@pytest.mark.parametrize("remark", ["My thesis is about gaskets.", "Saya menulis makalah tentang paking."])
def test_the_topic_of_the_askers_work_is_asked_about(administrator, remark):
    assert converse(administrator, f"{remark} How many work orders in 2025?")["outcome"] == "clarify"


def test_a_topic_that_is_the_records_themselves_narrows_nothing(buyer):
    assert figure_of(converse(buyer, "I need a slide on procurement. How many POs in 2025?")) == 8


def test_the_month_is_the_one_that_a_remark_names(engineer):
    assert figure_of(converse(engineer, "I am checking March. What was the oil of A12 for the month?")) == MARCH
