"""SAP writes several codes in one status. A phrase is no such list."""

from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from domains.admin.wording import unmapped_words
from domains.meanings import Meanings, ship_usual_meanings
from domains.models import Meaning
from tests.asking.talking import converse, figure_of
from tests.query.records import work_order

pytestmark = pytest.mark.django_db

STATUSES = {
    "CRTD MANC": "open",
    "CRTD ESTC NTUP": "open",
    "WSCH": "open",
    "REL  PCNF MACM": "in_progress",
    "REL MSPT ZQ01": "in_progress",
    "REL LKD NMAT": "on_hold",
    "TECO PCNF GMPS": "completed",
    "teco, cnf, prt": "completed",
    "TECO": "completed",
    "REL CNF PRT": "completed",
    "CLSD CNF SETC": "closed",
    "CLOSE": "closed",
    "DLFL REL MANC": "cancelled",
    "NOT TECO": None,
    "MANC SETC": None,
}
PHRASES = """not completed, NOT DONE, NOT COMP, hampir selesai, BLM TECO, waiting for close out, WAITING CLOSE,
PENDING CLOSED, READY TECO, NOT TECO NMAT, partly done, can close, almost delivered, NOT APPR,
to be cancelled, no LTI, LTI MTC"""


@pytest.fixture
def orders():
    for number, status in enumerate(STATUSES):
        work_order(f"WO-{number}", status=status, due_date=date(2025, 6, 1))


def test_the_furthest_stage_wins():
    meanings = Meanings("work_status")
    assert {status: meanings.of(status) for status in STATUSES} == STATUSES


def test_neither_order_nor_codes_without_a_stage_change_the_meaning():
    meanings, stages = Meanings("work_status"), ["CRTD", "REL", "LKD", "TECO", "CLSD", "DLFL"]

    @settings(derandomize=True, deadline=None, database=None)
    @given(st.sampled_from(stages), st.lists(st.sampled_from(["PRC", "GMPS", "CRTD"])), st.randoms())
    def check(furthest, others, random):
        codes = [*stages[: stages.index(furthest) + 1], *others]
        random.shuffle(codes)
        assert meanings.of(" ".join(codes)) == meanings.of(furthest)

    check()


@pytest.mark.parametrize("scale", Meaning.Scale)
def test_a_phrase_never_takes_the_meaning_of_one_of_its_words(scale):
    meanings = Meanings(scale)
    assert [phrase for phrase in PHRASES.split(",") if meanings.of(phrase)] == []


@pytest.mark.parametrize(
    ("question", "count"),
    [
        ("how many TECO work orders", 3),
        ("berapa work order berstatus TECO", 3),
        ("how many work orders have status REL", 5),
        ("how many work orders have status TECO PCNF GMPS", 1),
        ("how many TECO PCNF work orders", 1),
        ("how many CRTD work orders", 2),
        ("how many MANC work orders", 3),
        ("how many open work orders", 3),
        ("how many work orders are in progress", 2),
        ("how many work orders are overdue", 6),
        ("how many cancelled work orders", 1),
        ("how many closed work orders", 2),
    ],
)
def test_questions_read_the_codes(orders, engineer, question, count):
    assert figure_of(converse(engineer, question)) == count


def test_staff_are_asked_only_about_what_has_no_meaning_and_their_word_wins(orders, data_clerk):
    assert [group.words for group in unmapped_words(data_clerk)] == [["MANC SETC", "NOT TECO"]]
    Meaning.objects.create(scale="work_status", word="ZQ01", meaning="on_hold")
    Meaning.objects.create(scale="work_status", word="REL CNF PRT", meaning="in_progress")
    meanings = Meanings("work_status")
    assert (meanings.of("REL MSPT ZQ01"), meanings.of("REL CNF PRT")) == ("on_hold", "in_progress")


def test_a_scale_that_staff_emptied_stays_empty():
    Meaning.objects.filter(scale="activity").delete()
    ship_usual_meanings("default")
    assert not Meaning.objects.filter(scale="activity").exists()
