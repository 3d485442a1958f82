from django.contrib.auth.models import Permission

from chat import pipeline
from chat.models import Review
from domains.models import Well
from tests.pages.conftest import MARKUP, client_of, save_turn
from tests.pages.markup import document, link, text_of, texts

LIST = "/admin/chat/review/"


def listed(user, **filters):
    return texts(document(client_of(user).get(LIST, filters)), "field-short_question")


def page_of(turn):
    return f"{LIST}{turn.pk}/change/"


def test_the_list_holds_what_went_badly_and_no_other_question(engineer, data_clerk):
    plain = save_turn(engineer, "Plain")
    save_turn(engineer, "Declined", outcome="declined")
    save_turn(engineer, "Unclear", outcome="clarify")
    wrong, right = save_turn(engineer, "Wrong"), save_turn(engineer, "Right")
    client_of(engineer).post(f"/turns/{wrong.pk}/rate", {"rating": "bad", "comment": MARKUP})
    client_of(engineer).post(f"/turns/{right.pk}/rate", {"rating": "good"})

    assert listed(data_clerk) == ["Wrong", "Unclear", "Declined"]
    assert listed(data_clerk, progress="all") == ["Right", "Wrong", "Unclear", "Declined"]
    assert MARKUP in text_of(document(client_of(data_clerk).get(page_of(wrong))))
    assert client_of(data_clerk).get(page_of(plain)).status_code == 404
    assert client_of(engineer).get(LIST).status_code == client_of(engineer).get(page_of(wrong)).status_code == 403


def test_a_reviewed_question_leaves_the_list_until_it_gets_a_new_comment(engineer, data_clerk):
    turn = save_turn(engineer, "Declined", outcome="declined")
    client_of(data_clerk).post(page_of(turn), {"reviewed": "1"})
    assert (listed(data_clerk), listed(data_clerk, progress="reviewed")) == ([], ["Declined"])
    client_of(engineer).post(f"/turns/{turn.pk}/rate", {"rating": "bad", "comment": "It is in the register."})
    assert listed(data_clerk) == ["Declined"]


def test_staff_add_an_alias_and_ask_again(field, engineer, data_clerk):
    assert pipeline.ask("How much oil did KUTILANG-9 produce on 20 March 2025?", engineer)["outcome"] == "clarify"
    client, review = client_of(data_clerk), Review.objects.get()
    page = document(client.get(page_of(review)))
    assert review.reply["trace_id"] in text_of(page)

    well = Well.objects.get(name="MERAK-1")
    client.post(link(page, "+ Another name for a well"), {"name": "KUTILANG-9", "target": well.pk})
    now = texts(document(client.post(page_of(review), {"again": "1"})), "s-card")[-1]
    assert "400 Sm³" in now
    assert "query_production" in now


def test_a_reviewer_does_not_see_an_answer_from_records_closed_to_them(field, engineer, buyer, data_clerk):
    turn = save_turn(engineer, "Oil?", ("query_production", {}), answer="The figure is 4711.")
    client_of(engineer).post(f"/turns/{turn.pk}/rate", {"rating": "bad"})
    buyer.user_permissions.add(Permission.objects.get(codename="view_review"))
    assert "is 4711" in text_of(document(client_of(data_clerk).get(page_of(turn))))
    assert "is 4711" not in text_of(document(client_of(buyer).get(page_of(turn))))
    assert client_of(buyer).post(page_of(turn), {"reviewed": "1"}).status_code == 403
