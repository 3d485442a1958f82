"""A corrected answer, once staff approve it, is what its wording means, and never what another wording means."""

from datetime import UTC, datetime
from io import StringIO

import pytest
from django.contrib.auth.models import Permission
from django.core.management import CommandError, call_command

from chat import pipeline, verified
from chat.models import VerifiedQuestion
from domains import models
from tests.pages.conftest import client_of
from tests.pages.editing import Chat, sent_by
from tests.pages.markup import document, table_rows, text_of, texts

pytestmark = [pytest.mark.usefixtures("field"), pytest.mark.any_database]

LIST = "/admin/chat/verifiedquestion/"
ZEST = "What was the zest of MERAK-1 in March 2025?"


def taught(user, question=ZEST, session="one"):
    """The question, corrected to the highest day's oil."""
    chat = Chat(user, session)
    chat.ask(question)
    chat.send("0.tool", tool="query_production")
    chat.send("0.measures.0", what="oil:max")
    return chat


def approved(chat, staff):
    assert "waiting for staff" in chat.propose()
    row = VerifiedQuestion.objects.first()
    verified.approve(row, staff)
    return row


@pytest.fixture
def zest(engineer, data_clerk):
    return approved(taught(engineer), data_clerk)


def test_a_wording_applies_once_staff_approve_it_and_until_they_stop_it(engineer, data_clerk):
    chat = taught(engineer)
    for _press in range(2):
        assert "What was the zest of {well} in {period}?" in chat.propose()
    assert pipeline.ask(ZEST, engineer)["outcome"] != "answered"
    url, staff = f"{LIST}{VerifiedQuestion.objects.get().pk}/change/", client_of(data_clerk)
    assert client_of(engineer).post(url, {"approve": "1", "opened": ""}).status_code == 403
    assert "1,000 Sm³" in text_of(document(staff.get(url)))

    staff.post(url, {"approve": "1", "opened": ""})
    other = Chat(data_clerk)
    assert other.ask(ZEST)["planner"] == "verified"
    assert other.answer.endswith("Staff have verified what this question means.")
    assert texts(other.turns[0], "verified") == ["Verified"]
    assert "37,575" in other.ask("and gas of MERAK-2?")["answer"]

    assert "Nothing was done" in text_of(document(staff.post(url, {"reject": "1", "opened": ""}, follow=True)))
    form = document(staff.get(url)).xpath(".//form[input[@name='opened']]")[0]
    staff.post(url, sent_by(form, reject="1"))
    assert pipeline.ask(ZEST, engineer)["outcome"] != "answered"


def test_its_names_and_periods_are_slots(zest, engineer):
    now = datetime(2025, 3, 21, 9, tzinfo=UTC)
    for question, figure in {
        "what was the zest of merak-2 in March 2025": "250.5 Sm³",
        "What was zest of MERAK-1 yesterday, please?": "400 Sm³",
        "What was the zest of MERAK-1 on 19 March 2025?": "1,000 Sm³",
    }.items():
        reply = pipeline.ask(question, engineer, now=now)
        assert (reply["planner"], figure in reply["answer"]) == ("verified", True), question


def test_it_never_answers_another_question(zest, engineer):
    for question in (
        "What was the gas zest of MERAK-1 in March 2025?",
        "What was not the zest of MERAK-1 in March 2025?",
        "What was the zest of MERAK-1 not in March 2025?",
        "What was the zest of all but MERAK-1 in March 2025?",
        "What was the zest of MERAK-1 in March 2025 by day?",
        "What was the zest of MERAK-1 in March 2025 in barrels?",
        "What was the zest of MERAK-1 in March 2025 > 5?",
        "What was the zest of MERAK-1 and MERAK-2 in March 2025?",
        "What was the zest of MERAK-1 in March 2025 vs February?",
        "What was the zest of MERAK-1 in the month before?",
        "What was the zest of MERAK-1 on 31 February 2025?",
        "What was the zest of MERAK-1?",
        "What was the zest of MERAK-9 in March 2025?",
        "What was the zest of Merak in March 2025?",
        "What was the zest of Sentosa Pumps in March 2025?",
        "What was the zest of March 2025 in MERAK-1?",
        "What was the rest of MERAK-1 in March 2025?",
    ):
        assert pipeline.ask(question, engineer)["planner"] == "parser", question


def test_a_period_that_was_picked_in_words_stays_relative(engineer, data_clerk):
    chat = taught(engineer, "zest of MERAK-1")
    chat.send("0.period", words="yesterday")
    approved(chat, data_clerk)
    answer = pipeline.ask("zest of MERAK-1", engineer, now=datetime(2025, 3, 21, 9, tzinfo=UTC))["answer"]
    assert "400 Sm³" in answer


def test_a_correction_that_contradicts_its_wording_cannot_be_proposed(engineer):
    chat = taught(engineer)
    chat.send("0.period", words="last year")
    assert "says “March 2025”, and the answer is about another period" in chat.propose()
    chat = taught(engineer, session="two")
    chat.send("0.filters.0", op="in", values="MERAK-2")
    assert "names “MERAK-1”" in chat.propose()
    chat.ask("by day")
    chat.send("0.group_by.0", by="week")
    assert "follows on from another" in chat.propose()
    assert not VerifiedQuestion.objects.exists()


def test_a_later_meaning_takes_the_place_of_the_earlier(zest, engineer, data_clerk):
    chat = Chat(engineer, "two")
    chat.ask(ZEST.replace("MERAK-1", "MERAK-2"))
    chat.send("0.measures.0", what="oil:min")
    approved(chat, data_clerk)
    assert "400 Sm³" in pipeline.ask(ZEST, engineer)["answer"]
    assert list(VerifiedQuestion.objects.values_list("state", flat=True)) == ["approved", "rejected"]


def suggestions(user, text):
    return client_of(user).get("/names", {"text": text}).json()["questions"]


def test_it_is_suggested_with_what_was_typed(zest, engineer):
    assert suggestions(engineer, "what was the zes") == [ZEST]
    assert suggestions(engineer, "zest merak-2 yesterday") == ["What was the zest of merak-2 yesterday?"]
    assert suggestions(engineer, "what was the") == suggestions(engineer, "gas zest") == []


def test_it_is_neither_answered_suggested_nor_shown_without_the_right(zest, buyer):
    buyer.user_permissions.add(Permission.objects.get(codename="view_verifiedquestion"))
    assert "Sm³" not in pipeline.ask(ZEST, buyer)["answer"]
    assert suggestions(buyer, "zest") == []
    assert table_rows(document(client_of(buyer).get(LIST))) == []
    assert client_of(buyer).get(f"{LIST}{zest.pk}/change/").status_code == 404


def test_a_suggestion_names_no_well_to_one_who_may_read_only_its_plan(engineer, data_clerk, buyer):
    chat = Chat(engineer)
    chat.ask("zest for MERAK-1")
    chat.send("0.tool", tool="query_purchase_orders")
    approved(chat, data_clerk)
    assert (suggestions(engineer, "zest"), suggestions(buyer, "zest")) == (["zest for MERAK-1"], [])


def test_a_rerun_tells_what_changed(zest, data_clerk):
    staff, told = client_of(data_clerk), StringIO()
    call_command("rerun_verified", stdout=told)
    assert told.getvalue() == "0 of 1 verified questions changed.\n"

    models.Production.objects.filter(oil_sm3=400).update(oil_sm3=4000)
    assert "the same reading, another answer (1)" in text_of(document(staff.post(LIST, {"rerun": "1"}, follow=True)))
    page = text_of(document(staff.get(f"{LIST}{zest.pk}/change/")))
    assert page.index("1,000 Sm³") < page.index("The answer at the last rerun") < page.index("4,000 Sm³")

    models.GlossaryTerm.objects.create(term="zest", reads_as="gas")
    with pytest.raises(CommandError, match="1 of 1"):
        call_command("rerun_verified", stdout=told)
    assert f"{ZEST}: read differently" in told.getvalue()
