"""Asking for an alert in the chat, and the page that lists them."""

import random
from datetime import UTC, date, datetime

import pytest

from chat.alerts import checking, wishes
from chat.alerts.models import Alert
from domains import models
from tests.alerts.conftest import produce, settle, submit, talk, watch
from tests.pages.conftest import client_of
from tests.pages.markup import document

pytestmark = pytest.mark.any_database


def form_under(user, turn):
    return dict(document(client_of(user).get(f"/turns/{turn.pk}/watch")).find_class("panel")[0].find("form").fields)


@pytest.mark.parametrize(
    ("text", "question", "condition", "limit"),
    [
        ("tell me when this has rows", "", "rows", None),
        ("Let me know if there are new ones, please.", "", "rows", None),
        ("kabari saya kalau ada yang baru", "", "rows", None),
        ("alert me if it goes above 500", "", "above", 500),
        ("tell me when it's over 1,200.5", "", "above", 1200.5),
        ("let me know if the total drops below 2k", "", "below", 2000),
        ("If it exceeds 80%, notify me", "", "above", 80),
        ("warn me if it falls under -5", "", "below", -5),
        ("kabari kalau di bawah 300", "", "below", 300),
        ("tolong kasih tahu saya jika turun di bawah 1.500 ya", "", "below", 1500),
        ("watch this", "", "", None),
        ("pantau ini", "", "", None),
        ("alert me if it changes", "", "", None),
        ("alert me if it goes above last year's", "", "", None),
        ("tell me when gas yesterday drops below 300", "gas yesterday", "below", 300),
        ("notify me when there is a new incident", "incident", "rows", None),
        ("kabari kalau ada sumur mati", "sumur mati", "rows", None),
    ],
)
def test_a_wish_is_read(text, question, condition, limit):
    wish = wishes.read(text)
    assert (wish.question, wish.condition, wish.limit and wish.limit.value) == (question, condition, limit)


@pytest.mark.parametrize(
    "text",
    [
        "tell me when the pump failed",
        "tell me when it went above 500",
        "tell me if it is above 500",
        "tell me if there were any incidents yesterday",
        "let me know if oil was below 300 yesterday",
        "kasih tahu kalau ada insiden kemarin",
        "kalau di bawah 300?",
        "when did it go above 500",
        "monitor readings of PT-7",
        "alert",
    ],
)
def test_a_question_is_no_wish(text):
    assert wishes.read(text) is None


def test_any_text_is_read_or_passed_over():
    chance = random.Random(3)
    words = ["it", "goes", "above", "below", "5", "-", "1,5", "%", "any", "new", "kabari", "ada", "(", ">", "'s"]
    for _ in range(300):
        text = "alert me if " + " ".join(chance.choices(words, k=chance.randint(1, 40)))
        assert wishes.read(text).condition in ("", "rows", "above", "below")


def test_a_typed_wish_fills_in_the_form_and_sets_nothing_until_it_is_sent(wells, engineer):
    turn = talk(engineer, "Oil of TERN-1 yesterday", "thanks", "alert me if it goes above 6,289.8 bbl")
    assert turn.outcome == "clarify" and "“Oil of TERN-1 yesterday”" in turn.reply["answer"]
    assert document(client_of(engineer).get(turn.conversation.get_absolute_url())).xpath("//*[@data-wished]")
    form = form_under(engineer, turn)
    assert (form["condition"], form["limit"]) == ("above", "1000") and not Alert.objects.exists()
    for _click in range(2):
        submit(engineer, turn, condition="above", limit=form["limit"], figure=form["figure"])
    assert [step["question"] for step in Alert.objects.get().thread] == ["Oil of TERN-1 yesterday"]
    assert "100 Sm³" in talk(engineer, "and TERN-2?").reply["answer"]


def test_a_wish_with_its_own_question_answers_it_and_watches_that(wells, engineer, mailoutbox):
    turn = talk(engineer, "kabari kalau produksi minyak TERN-1 kemarin turun di bawah 200")
    assert "300 Sm³" in turn.reply["answer"] and "mengonfirmasinya" in turn.reply["answer"]
    assert form_under(engineer, turn)["condition"] == "below"
    submit(engineer, turn, condition="below", limit=200)
    produce("TERN-1", 190)
    settle()
    assert "190 Sm³" in mailoutbox[0].body


@pytest.mark.parametrize("before", [[], ["Oil yesterday", "Oil of TERN-9 by zodiac sign"]])
def test_a_wish_with_no_answer_before_it_says_so(wells, engineer, before):
    turn = talk(engineer, *before, "tell me when this has rows")
    assert "none to watch yet" in turn.reply["answer"]
    assert submit(engineer, turn).status_code == 400


def test_bad_input_and_the_limit_of_alerts_are_refused(wells, engineer, monkeypatch):
    monkeypatch.setattr(checking, "MAX_ALERTS", 1)
    turn = talk(engineer, "Oil yesterday")
    assert "Give the value" in submit(engineer, turn, condition="above").text
    assert "Enter a number" in submit(engineer, turn, condition="above", limit="nan").text
    submit(engineer, turn)
    assert "Delete one first" in submit(engineer, turn, condition="above", limit=1).text
    assert Alert.objects.count() == 1


def test_with_nowhere_to_send_the_form_says_why(wells, engineer):
    engineer.email = ""
    engineer.save()
    assert "no email address" in submit(engineer, talk(engineer, "Oil yesterday")).text
    assert not Alert.objects.exists()


def test_only_its_owner_lists_pauses_and_deletes_an_alert(wells, engineer, administrator, mailoutbox):
    alert = watch(engineer, "Total oil yesterday", condition="above", limit=500)
    owner, other, address = client_of(engineer), client_of(administrator), f"/alerts/{alert.pk}"
    assert "When oil production goes above 500 Sm³" in owner.get("/alerts").text
    assert "Total oil" not in other.get("/alerts").text
    assert other.post(f"{address}/pause").status_code == submit(administrator, alert.turn).status_code == 404
    other.post(f"{address}/delete")
    owner.post(f"{address}/pause", {"paused": 1})
    produce("TERN-1", 900)
    settle()
    assert not mailoutbox
    alert.turn.conversation.delete()
    owner.post(f"{address}/pause")
    settle()
    assert len(mailoutbox) == 1 and "Total oil yesterday" in owner.get("/alerts").text
    assert [owner.post(f"{address}/delete").status_code for _click in range(2)] == [302, 302]
    assert not Alert.objects.exists()


@pytest.mark.parametrize(
    ("question", "figure"), [("Share of oil from TERN-1 yesterday", "share"), ("TRIR in March 2025", "trir")]
)
def test_the_figure_that_was_asked_for_is_the_one_watched(wells, engineer, question, figure):
    yard = models.Location.objects.create(name="Yard")
    models.ExposureHours.objects.create(date=date(2025, 3, 1), grain="month", location=yard, hours=50_000)
    models.Incident.objects.create(incident_id="I-1", event_time=datetime(2025, 3, 4, tzinfo=UTC), severity="LTI")
    assert watch(engineer, question, condition="above", limit="80").figure["column"] == figure
