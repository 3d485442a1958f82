"""What is said where no plan passes, when a quotation may stand in for the records, and how a reading is explained."""

import io
import re

import pytest
from django.core.management import call_command

from tests.asking.company import oil
from tests.asking.talking import NOW, converse, figure_of

pytestmark = pytest.mark.usefixtures("company", "db")

MINUTES = """# Operations meeting, October 2025

There were 3 liftings in October 2025, with a total of 91,000 bbl.

The stock of spill booms is kept at the jetty. The catering contract with Sari Boga ends in December.

The Finance Manager approves every purchase order above USD 250,000.
"""


@pytest.fixture
def minutes(administrator, tmp_path):
    (tmp_path / "minutes.md").write_text(MINUTES)
    call_command("ingest_docs", tmp_path / "minutes.md", stdout=io.StringIO())


def test_a_failure_names_the_words_and_offers_questions_that_pass(engineer):
    reply = converse(engineer, "zorbled oil from A12 in March")
    assert (reply["outcome"], "“zorbled”" in reply["answer"], reply["confidence"]) == ("clarify", True, 0.3)
    assert 1 <= len(reply["suggestions"]) <= 3
    assert all("A12" in offer and "March" in offer for offer in reply["suggestions"])
    assert [converse(engineer, offer)["outcome"] for offer in reply["suggestions"]].count("clarify") == 0
    assert figure_of(converse(engineer, reply["suggestions"][0])) == oil("WELL_A12", 3)


@pytest.mark.parametrize(
    "turns",
    [
        ("How many POs did we zorble with NOV?", "What was the total value?"),
        ("oil from A12 in March", "what is the MTBF this year?", "and B07?"),
    ],
)
def test_a_question_that_leans_on_a_failed_one_is_asked_back(administrator, turns):
    assert converse(administrator, *turns)["outcome"] == "clarify"


def test_a_whole_question_after_a_failure_is_answered(engineer):
    assert figure_of(converse(engineer, "what is the MTBF?", "oil from A12 in March")) == oil("WELL_A12", 3)


@pytest.mark.parametrize(
    "question",
    [
        "How many liftings were there in 2025?",
        "How many liftings were there in September 2025?",
        "What is the stock right now?",
        "When was the latest lifting?",
        "How much value is left on the catering contract?",
    ],
)
def test_a_question_about_records_gets_no_quotation_that_only_shares_its_words(administrator, minutes, question):
    reply = converse(administrator, question)
    assert (reply["outcome"] in ("declined", "clarify"), reply["citations"]) == (True, [])


@pytest.mark.parametrize(
    ("question", "quoted"),
    [
        ("How many liftings were there in October 2025?", "3 liftings"),
        ("How much oil did A12 make in March, and what do the minutes say about the catering contract?", "December"),
        ("Who approves a purchase order above USD 250,000?", "Finance Manager"),
    ],
)
def test_a_document_answers_what_it_states(administrator, minutes, question, quoted):
    reply = converse(administrator, question)
    assert (reply["outcome"], quoted in reply["answer"]) == ("answered", True)


def explained(question):
    out = io.StringIO()
    call_command("ask", question, "--explain", "--now", NOW.isoformat(), stdout=out)
    return out.getvalue()


def test_explain_shows_the_tags_each_plan_and_the_decision():
    text = explained("oil from A12 in March")
    for part in ("“March”: period", "grammar: passes", 'query_production {"', "Decision: plan 1, with confidence 1"):
        assert part in text


def test_explain_shows_why_nothing_passed():
    text = explained("zorbled oil from A12")
    assert "“zorbled”: unknown" in text and "read as production, it leaves “zorbled”" in text


def test_a_document_gives_a_figure_only_for_the_period_that_the_tables_lack(administrator, tmp_path):
    (tmp_path / "review.md").write_text("# Annual review\n\nOil production in 2019 was 412,000 bbl.\n")
    call_command("ingest_docs", tmp_path / "review.md", stdout=io.StringIO())
    assert "412,000" in converse(administrator, "oil production in 2019")["answer"]
    assert converse(administrator, "oil production in May 2019")["outcome"] == "no_data"


HANDBOOK = """# Yard procedure

The target for NPT is below 12%.

## Orders

We have to finish a priority 2 work order within 9 days.

TKDN pesanan pembelian minimal 35%.

## Review

Incidents fell by 14% against 2023.
"""


@pytest.mark.parametrize(
    ("question", "quoted"),
    [
        ("What is the NPT target?", "below 12%"),
        ("How long do we have to finish a priority 2 work order?", "within 9 days"),
        ("TKDN pesanan pembelian minimal berapa?", "35%"),
        ("According to the yard procedure, how did incidents fall against 2023?", "by 14%"),
    ],
)
def test_a_question_in_the_words_of_records_gets_what_a_document_plainly_states(
    administrator, tmp_path, question, quoted
):
    (tmp_path / "handbook.md").write_text(HANDBOOK)
    call_command("ingest_docs", tmp_path / "handbook.md", stdout=io.StringIO())
    reply = converse(administrator, question)
    assert (reply["outcome"], reply["answer"][0], quoted in reply["answer"]) == ("answered", "“", True)
    assert re.search(r"\] (Source|Sumber): Yard procedure", reply["answer"])


def test_where_no_document_states_it_the_records_keep_the_reply(administrator, minutes):
    assert "“zorbled”" in converse(administrator, "zorbled oil from A12 in March")["answer"]
    assert converse(administrator, "oil for week 10")["citations"] == []
    assert (
        converse(administrator, "Can I see the oil from A12?")["answer"]
        == converse(administrator, "oil from A12")["answer"]
    )


def test_a_question_back_names_the_documents_that_come_close(administrator, minutes):
    reply = converse(administrator, "How many liftings were there in 2025?")
    assert reply["answer"].endswith("The closest passages are in “Operations meeting, October 2025”.")


WELL_NOTES = """# Well notes

The packer fluid weight on 31/4-K-12 is 9.4 ppg.

The brine density on WELL_B07 is 9.4 ppg.

The yard should keep two spare torque wrenches in stock.
"""


@pytest.mark.parametrize(
    ("question", "is_quoted"),
    [
        ("What is the brine density on WELL_B07?", True),
        ("What is the packer fluid weight on K-11?", False),
        ("Are there still any spare torque wrenches in stock?", False),
    ],
)
def test_a_passage_answers_neither_for_another_well_nor_for_today(administrator, tmp_path, question, is_quoted):
    (tmp_path / "notes.md").write_text(WELL_NOTES)
    call_command("ingest_docs", tmp_path / "notes.md", stdout=io.StringIO())
    assert bool(converse(administrator, question)["citations"]) is is_quoted


def test_an_early_figure_in_a_report_is_no_total_to_date(administrator, tmp_path):
    (tmp_path / "start.md").write_text("# A12 start-up report\n\nSince first oil, A12 has made 900 barrels of oil.\n")
    call_command("ingest_docs", tmp_path / "start.md", stdout=io.StringIO())
    reply = converse(administrator, "How many barrels of oil has A12 made since first oil per start-up?")
    assert (reply["outcome"], reply["citations"]) == ("clarify", [])


STATES = """# Site handbook

Keep the brine density on A12 at 9.4 ppg.

A sticky work order is closed when its 2 signatures are in.

Bills are overdue 30 days after they arrive.
"""


def test_no_passage_says_what_is_going_on_or_which_rows_are_pending(administrator, tmp_path):
    (tmp_path / "handbook.md").write_text(STATES)
    (tmp_path / "bills.csv").write_text("Bill No,Due Date,Status\nBL-1,2025-01-05,Queried\nBL-2,2025-02-05,Queried\n")
    call_command("ingest_docs", tmp_path / "handbook.md", stdout=io.StringIO())
    call_command("add_table", "bills", tmp_path / "bills.csv", stdout=io.StringIO())
    assert "9.4 ppg" in converse(administrator, "What brine density should we keep on A12?")["answer"]
    for question in (
        "What brine density are we keeping on A12?",
        "Any sticky work order not yet closed?",
        "Which bills are overdue?",
    ):
        assert converse(administrator, question)["outcome"] in ("clarify", "declined"), question


@pytest.mark.parametrize(
    "question",
    [
        "oil of A12 in March according to the morning report",
        "According to the system, what was the oil of A12 in March?",
        "The auditor wants to know the oil of A12 in March",
    ],
)
def test_words_on_where_a_figure_is_kept_or_who_wants_it_leave_it_to_the_records(engineer, question):
    assert figure_of(converse(engineer, question)) == oil("WELL_A12", 3)


def test_a_request_in_everyday_words_is_no_greeting(engineer):
    reply = converse(engineer, "Morning, show me the headlines")
    assert [route["tool"] for route in reply["plan"]["routes"]] == ["operations_status"]


def test_a_change_that_is_only_the_occasion_for_a_question_is_not_refused(administrator, minutes):
    asked = converse(administrator, "I need to raise a purchase order above USD 250,000. Who approves it?")
    assert "Finance Manager" in asked["answer"]
    assert "only read data" in converse(administrator, "I want to create a purchase order. Can you do it?")["answer"]


def test_an_unknown_order_gets_no_passage_on_orders_in_general(administrator, minutes):
    reply = converse(administrator, "Did the Finance Manager approve purchase order PO-8123?")
    assert (reply["citations"], "no PO number called “PO-8123”" in reply["answer"]) == ([], True)


def test_where_to_go_on_an_alarm_is_not_about_a_tag(administrator, tmp_path):
    (tmp_path / "alarms.md").write_text("# Alarms\n\nIf the alarm sounds at Kenari, assemble at the north gate.\n")
    call_command("ingest_docs", tmp_path / "alarms.md", stdout=io.StringIO())
    assert "north gate" in converse(administrator, "Where do I assemble if the alarm sounds at Kenari?")["answer"]
