"""Pins and "Ask again" keep a question's meaning, and count its periods from the day in question."""

from datetime import UTC, date, datetime

import pytest

from chat import pipeline
from chat.models import Pin, Turn
from domains import models
from tests.pages.conftest import client_of, save_turn
from tests.pages.markup import document, text_of, texts
from tests.sites import wait_for

pytestmark = pytest.mark.any_database


@pytest.fixture
def months(db):
    """On each month's 1st and last day of 2025 MERAK-1 gives the month's number, in Sm³, and MERAK-2 gives 6.5."""
    one, two = (models.Well.objects.create(name=name) for name in ("MERAK-1", "MERAK-2"))
    for month in range(1, 12):
        for day in (date(2025, month, 1), date.fromordinal(date(2025, month + 1, 1).toordinal() - 1)):
            for well, oil in ((one, month), (two, 6.5)):
                models.Production.objects.create(
                    well=well, date=day, oil_sm3=oil, oil_unit="Sm3", gas_sm3=100 * oil, gas_unit="Sm3"
                )


def talk(user, *questions, session="one"):
    for question in questions:
        pipeline.ask(question, user, session_id=session, now=datetime(2025, 11, 12, tzinfo=UTC))
    return Turn.objects.latest("pk")


def pin(user, turn):
    assert client_of(user).post(f"/turns/{turn.pk}/pin", {"pinned": "true"}).status_code == 204


def pinned(user, day):
    page = document(client_of(user).get("/report", {"date": day}))
    return [(text_of(each.find(".//h3")), texts(each, "answer-text")[0]) for each in page.find_class("pinned")]


@pytest.mark.parametrize(
    ("questions", "figure"),
    [
        (["Oil of MERAK-1 this month"], " 8 Sm³"),
        (["Oil of MERAK-1 last month"], " 6 Sm³"),
        (["Oil of MERAK-1 yesterday"], " 4 Sm³"),
        (["Oil of MERAK-1 last month", "and gas?"], " 600 Sm³"),
        (["Oil of MERAK-1 last month", "and the month before?", "and the month before?"], " 2 Sm³"),
        (["Which well made the most oil last month?", "its gas?"], " 1,300 Sm³"),
    ],
)
def test_a_pin_is_counted_from_the_reports_day(months, engineer, questions, figure):
    pin(engineer, talk(engineer, "How many wells are there?", questions[0], *questions[1:]))
    [(heading, answer)] = pinned(engineer, "2025-04-30")
    assert heading == " › ".join(questions)
    assert figure in answer


def test_the_same_words_in_two_conversations_are_two_pins(months, engineer):
    first = talk(engineer, "Oil of MERAK-1 this month", "thanks", "and yesterday?")
    second = talk(engineer, "Oil of MERAK-2 this month", "and yesterday?", session="two")
    pin(engineer, first)
    page = document(client_of(engineer).get(second.conversation.get_absolute_url()))
    assert page.xpath("//*[@data-pin]/@aria-pressed") == ["false", "false"]
    pin(engineer, second)
    first.conversation.delete()
    headings = [heading for heading, _answer in pinned(engineer, "2025-04-30")]
    assert headings == [f"Oil of MERAK-{n} this month › and yesterday?" for n in (1, 2)]
    client_of(engineer).post(f"/turns/{second.pk}/pin")
    assert Pin.objects.get().turn is None


def test_a_pinned_follow_up_is_not_answered_without_the_question_before_it(months, engineer):
    pin(engineer, talk(engineer, "Oil of MERAK-2 this month", "and gas?"))
    models.Production.objects.filter(well__name="MERAK-2").delete()
    models.Well.objects.get(name="MERAK-2").delete()
    [(_heading, answer)] = pinned(engineer, "2025-04-30")
    assert "can no longer be answered" in answer
    assert "Sm³" not in answer


def test_asking_a_follow_up_again_and_again_gives_the_same_month(transactional_db, months, administrator):
    talk(administrator, "Oil of MERAK-1 in October 2025", "and the month before?")
    client = client_of(administrator)
    for last in (2, 3):
        client.post("/turns", {"question": "-", "session": "one", "after": last, "again": last})
        wait_for(lambda last=last: Turn.objects.filter(number=last + 1, state="done").exists())
    assert [turn.reply["answer"] for turn in Turn.objects.all()[1:]] == [Turn.objects.get(number=2).reply["answer"]] * 3
    assert "August 2025" in talk(administrator, "and the month before?").reply["answer"]


def test_a_comment_outlives_a_change_of_rating_and_is_shown(engineer):
    turn, client = save_turn(engineer), client_of(engineer)
    for sent in ({"rating": "bad"}, {"comment": "Wrong month."}, {"rating": ""}):
        client.post(f"/turns/{turn.pk}/rate", sent)
    assert "Wrong month." in texts(document(client.get(turn.conversation.get_absolute_url())), "own-comment")[0]


def test_an_earlier_report_gives_a_pin_of_what_is_overdue_as_it_stands_today(months, engineer):
    for number, month in enumerate((3, 6)):
        models.WorkOrder.objects.create(
            wo_id=f"WO-{number}", status="open", due_date=date(2025, month, 1), currency="USD"
        )
    pin(engineer, talk(engineer, "How many work orders are overdue?"))
    [(_heading, answer)] = pinned(engineer, "2025-04-30")
    assert answer.startswith("There are 2 overdue work orders")
    assert "Earlier statuses are not kept" in answer
