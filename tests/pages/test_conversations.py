from datetime import timedelta

import pytest
from django.utils import timezone
from django_eventstream.models import Event, EventCounter

from chat import conversations
from chat.models import Conversation, Turn
from chat.pages import streams
from core import jobs
from tests.conftest import PASSWORD
from tests.pages.conftest import MARKUP, client_of, save_turn
from tests.pages.markup import document, text_of, texts
from tests.sites import wait_for

SCRIPT = {"X-Requested-With": "fetch"}


def titles(client, find=""):
    return [text_of(a) for a in document(client.get("/c", {"find": find})).iter("a")]


def test_a_stranger_is_sent_to_sign_in_and_then_back(client, engineer):
    assert client.get("/report").url == "/signin?next=/report"
    assert client.get("/turns", headers=SCRIPT).status_code == 401

    wrong = client.post("/signin", {"username": "engineer", "password": "guess"})
    assert "correct username and password" in texts(document(wrong), "error")[0]
    assert client.post("/signin", {"username": "engineer", "password": PASSWORD, "next": "/report"}).url == "/report"


def test_anyone_can_change_their_password(outsider):
    new = "a longer, newer phrase"
    client_of(outsider).post("/password", {"old_password": PASSWORD, "new_password1": new, "new_password2": new})
    outsider.refresh_from_db()
    assert outsider.check_password(new)


def test_pages_allow_no_inline_or_foreign_code_and_are_never_cached(engineer):
    response = client_of(engineer).get("/")
    assert "default-src 'self'" in response["Content-Security-Policy"]
    assert "unsafe" not in response["Content-Security-Policy"]
    assert "no-store" in response["Cache-Control"]


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("get", "/c/{conversation}"),
        ("post", "/c/{conversation}/rename"),
        ("post", "/c/{conversation}/delete"),
        ("get", "/turns/{turn}/events"),
        ("post", "/turns/{turn}/stop"),
        ("post", "/turns/{turn}/rate"),
        ("post", "/turns/{turn}/pin"),
    ],
)
def test_not_even_an_administrator_reaches_anothers_conversation(engineer, administrator, method, path):
    turn = save_turn(engineer)
    path = path.format(conversation=turn.conversation_id, turn=turn.pk)
    fields = {"title": "Mine"} if method == "post" else {}
    assert getattr(client_of(administrator), method)(path, fields).status_code == 404
    assert getattr(client_of(engineer), method)(path, fields).status_code < 400


def test_a_session_id_and_a_channel_belong_to_their_user(engineer, administrator):
    turn = save_turn(engineer, "Private words", session="shared")
    assert b"Private words" in client_of(engineer).get("/turns?session=shared&after=0").content
    assert b"Private words" not in client_of(administrator).get("/turns?session=shared&after=0").content
    readers = [streams.Channels().can_read_channel(user, f"turn-{turn.pk}") for user in (engineer, administrator, None)]
    assert readers == [True, False, False]


@pytest.mark.parametrize(("query", "last_id"), [("?es-meta=x", ""), ("?recover=true", ""), ("", "turn-{}:x")])
def test_a_stream_refuses_what_would_break_it(engineer, query, last_id):
    turn = save_turn(engineer)
    headers = SCRIPT | ({"Last-Event-ID": last_id.format(turn.pk)} if last_id else {})
    assert client_of(engineer).get(f"/turns/{turn.pk}/events{query}", headers=headers).status_code == 400


def test_history_is_searched_in_titles_questions_and_answers(engineer, buyer):
    save_turn(engineer, "Water cut", session="a", answer="It was highest in the north.")
    save_turn(engineer, "and the choke?", session="a")
    save_turn(engineer, "Late orders")
    save_turn(buyer, "Water pumps")
    client = client_of(engineer)
    assert titles(client) == ["Late orders", "Water cut"]
    assert titles(client, "water") == titles(client, "CHOKE") == titles(client, "North cut") == ["Water cut"]
    assert titles(client, "water orders") == []


def test_a_conversation_is_renamed_and_deleted_with_its_events(engineer):
    turn, client = save_turn(engineer), client_of(engineer)
    streams.publish(turn, "text", "An answer.")
    url = turn.conversation.get_absolute_url()
    assert client.post(f"{url}/rename", {"title": " "}).status_code == 400
    assert client.post(f"{url}/rename", {"title": MARKUP, "next": "//elsewhere.example"}).url == "/"
    assert titles(client) == [MARKUP]
    assert client.post(f"{url}/delete", {"next": url}).url == "/"
    assert not Turn.objects.exists()
    assert not Event.objects.exists()


def test_old_channels_are_forgotten(engineer):
    old, new = save_turn(engineer), save_turn(engineer)
    for turn in (old, new):
        streams.publish(turn, "end", "")
    EventCounter.objects.filter(name=f"turn-{old.pk}").update(updated=timezone.now() - timedelta(days=3))
    jobs.run_now("forget_streams")
    assert EventCounter.objects.get().name == f"turn-{new.pk}"


def test_a_long_conversation_opens_at_its_end(engineer):
    for number in range(1, 34):
        turn = save_turn(engineer, f"Question {number}", session="long")
    client, url = client_of(engineer), turn.conversation.get_absolute_url()
    assert texts(document(client.get(url)), "question")[0] == "Question 4"
    assert texts(document(client.get(f"{url}?all")), "question")[0] == "Question 1"


def test_a_stopped_turn_takes_no_late_reply(engineer):
    turn = conversations.begin_turn(engineer, "A slow one")
    client_of(engineer).post(f"/turns/{turn.pk}/stop")
    conversations.finish_turn(turn, {"outcome": "answered"}, {})
    turn.refresh_from_db()
    assert (turn.state, turn.reply) == ("stopped", None)


@pytest.mark.parametrize(("question", "cause"), [(" ", "required"), ("oil " * 600, "2000 characters at most")])
def test_a_question_that_cannot_be_asked_leaves_nothing_behind(engineer, question, cause):
    response = client_of(engineer).post("/turns", {"question": question, "session": "s", "after": 0}, headers=SCRIPT)
    assert response.status_code == 400
    assert cause in response.json()["detail"]
    assert not Conversation.objects.exists()


def test_answers_under_way_are_limited(engineer):
    client = client_of(engineer)
    for number in range(5):
        conversations.begin_turn(engineer, "A slow one", f"s{number}")
    for session, cause in (("s0", "still being answered"), ("new", "5 answers under way")):
        response = client.post("/turns", {"question": "Another", "session": session, "after": 1}, headers=SCRIPT)
        assert response.status_code == 429
        assert cause in response.json()["detail"]


@pytest.mark.django_db(transaction=True)
def test_a_turn_whose_process_died_is_asked_again_in_place_and_only_once(engineer, field):
    question, client = "How much oil did MERAK-1 produce on 20 March 2025?", client_of(engineer)
    lost = conversations.begin_turn(engineer, question, "s")
    Turn.objects.update(alive_until=timezone.now() - timedelta(seconds=1))
    assert "The server stopped" in texts(document(client.get(lost.conversation.get_absolute_url())), "turn")[0]

    for _resend in range(2):
        client.post("/turns", {"question": question, "session": "s", "after": 0}, headers=SCRIPT)
    wait_for(Event.objects.filter(type="end").exists)
    turn = Turn.objects.get()
    assert turn.number == 1
    assert "400 Sm³" in turn.reply["answer"]
    assert Event.objects.get(eid=1).type == "step"


def test_names_complete_only_from_what_the_user_may_read(field, engineer, buyer):
    def completed(user, text):
        return client_of(user).get("/names", {"text": text}).json()

    assert completed(engineer, "oil from mer")["names"] == ["MERAK-1", "MERAK-2"]
    assert completed(engineer, "the rak")["names"] == completed(engineer, "tell me")["names"] == []
    assert completed(buyer, "oil from mer")["names"] == []
    found = completed(buyer, "orders from sentosa v")
    assert (found["typed"], found["names"]) == ("sentosa v", ["Sentosa Valves"])
