"""An answer is corrected through "Understood as", and is then a turn like any other."""

from datetime import UTC, date, datetime, timedelta

import pytest
from django.contrib.auth.models import Permission
from django.utils import timezone

from chat import pipeline
from chat.models import ANSWERED_HERE, Turn
from chat.threads import asked_again, thread_of
from core.caller import Caller
from domains import models
from tests.pages.conftest import client_of
from tests.pages.editing import SCRIPT, Chat, chips, href
from tests.pages.markup import document, link, text_of, texts
from tests.sites import wait_for

pytestmark = [pytest.mark.usefixtures("field"), pytest.mark.any_database]

OIL = "Oil of MERAK-1 in March 2025"


@pytest.fixture
def chat(engineer):
    return Chat(engineer)


def test_a_changed_part_redoes_the_answer_in_place_and_follow_ups_go_on_from_it(chat):
    chat.ask(OIL)
    assert chips(chat.turns[0]) == ["production", "oil production", "MERAK-1", "March 2025"]
    chat.edit("MERAK-1", values=["MERAK-2"])
    chat.edit("oil production", what="oil:max")
    assert len(chat.turns) == 1
    assert "250.5 Sm³" in chat.answer
    assert "19,400 Sm³" in Turn.objects.first().reply["answer"]
    assert "1,000 Sm³" in chat.ask("and MERAK-1?")["answer"]
    assert "400 Sm³" in chat.ask("and on 20 March 2025?")["answer"]


def test_parts_are_added_and_removed_with_what_rests_on_them(chat):
    chat.ask(OIL)
    chat.edit("MERAK-1", remove="1")
    chat.edit("Add", "Grouping", by="well_id")
    chat.edit("Add", "Order and limit", descending="False", limit="1")
    assert chips(chat.turns[0]) == ["production", "oil production", "by well", "lowest", "March 2025"]
    assert "MERAK-2" in chat.answer
    assert "MERAK-2,4759.5" in chat.client.get(link(chat.turns[0], "CSV")).getvalue().decode()
    assert "713,925" in chat.ask("its gas?")["answer"]
    chat.edit("by well", remove="1", turn=0)
    assert len(chat.turns) == 3  # an earlier answer stays, since the next one follows from it
    assert chips(chat.turns[-1]) == ["production", "oil production", "March 2025"]
    assert "24,159.5 Sm³" in chat.answer


def test_a_follow_up_keeps_a_part_that_no_words_could_have_asked_for(chat):
    chat.ask("Oil by well in March 2025")
    chat.edit("Add", "Order and limit", by="well_id", descending="True")
    params = chat.ask("and gas?")["plan"]["routes"][0]["params"]
    assert (params["measures"], params["order"]) == ([{"name": "gas"}], {"by": "well_id", "descending": True})


def test_a_sorted_list_is_counted_by_a_follow_up(chat):
    chat.ask("list purchase orders")
    chat.send("0.order", by="amount", descending="True")
    assert chat.ask("how many?")["plan"]["routes"][0]["params"] == {"measures": [{"name": "count"}]}


def test_an_indicator_is_edited_and_followed_up(chat):
    chat.ask(OIL)
    chat.edit("production", tool="well_events")
    assert chips(chat.turns[0])[1:] == ["MERAK-1", "March 2025"]
    assert "Pump trip" in chat.answer
    answer = chat.ask("and MERAK-2?")["answer"]
    assert "Flowline leak" in answer
    assert "Pump trip" not in answer


def test_an_indicator_that_lacks_a_name_asks_for_it(chat):
    chat.ask("Oil in March 2025")
    chat.edit("production", tool="well_overview")
    assert chat.answer == "Choose the well to go on."
    assert "Tick only one." in chat.edit("Add", "Well", values=["MERAK-1", "MERAK-2"])
    chat.edit("Add", "Well", values=["MERAK-1"])
    assert chat.answer.startswith("MERAK-1 (Merak), March 2025. Production: average daily oil production 970 Sm³/d.")


@pytest.mark.parametrize(("asked", "picked"), [("Oil of MERAK-1 yesterday", None), (OIL, "yesterday")])
def test_a_corrected_pin_and_ask_again_count_its_period_afresh(chat, asked, picked):
    chat.ask(asked)
    if picked:
        chat.edit("March 2025", words=picked)
    chat.edit("MERAK-1", values=["MERAK-2"])
    turn, then = chat.last, Caller(chat.user, datetime(2025, 3, 21, tzinfo=UTC))
    assert "250.5 Sm³" in pipeline.reply_to(asked_again(thread_of(turn, then), then), then)["answer"]
    chat.ask("and gas?")
    chat.client.post(f"/turns/{chat.last.pk}/pin", {"pinned": "true"})
    [pinned] = document(chat.client.get("/report", {"date": "2025-03-19"})).find_class("pinned")
    assert text_of(pinned.find(".//h3")) == f"{asked} (corrected) › and gas?"
    assert "37,575 Sm³" in texts(pinned, "answer-text")[0]
    assert "19 March 2025" in texts(pinned, "answer-text")[0]


def test_typed_dates_stay_even_where_they_are_yesterday_s(chat):
    chat.ask("Oil of MERAK-1 yesterday")
    assert "ends before it starts" in chat.edit(chips(chat.turns[0])[-1], last_day="2025-03-02")
    chat.edit(chips(chat.turns[0])[-1], first_day="2025-03-19", last_day="2025-03-20")
    later = Caller(chat.user, timezone.now() + timedelta(days=40))
    assert "1,400 Sm³" in pipeline.reply_to(asked_again(chat.last.thread, later), later)["answer"]


def test_another_reading_is_offered_and_the_first_stays_on_offer(chat):
    chat.ask("overdue orders")
    for offered, subject in (("work orders · overdue", "work orders"), ("purchase orders · late", "purchase orders")):
        [button] = chat.turns[0].xpath(".//form[contains(@class, 'readings')]/button")
        assert text_of(button) == offered
        chat.client.post(button.get("formaction"), headers=SCRIPT)
        assert chips(chat.turns[0])[0] == subject


def test_a_period_changes_between_words_and_the_same_dates(chat):
    chat.ask("Oil of MERAK-1 last month")
    chat.edit("MERAK-1", values="MERAK-2")
    first = chat.last.reply["other_plans"]
    for words, kept in (("", []), ("last month", ["last month"])):
        chat.edit(chips(chat.turns[0])[-1], words=words)
        assert list(chat.last.thread[-1]["chosen"].get("worded", ())) == kept
        assert chat.last.reply["other_plans"] == first != []


def test_a_form_sent_twice_or_unchanged_adds_no_turn(chat):
    chat.ask(OIL)
    chat.edit("MERAK-1")
    url = href(chat.turns[0], "MERAK-1")
    for _press in range(2):
        chat.client.post(url, {"op": "in", "values": "MERAK-2"}, headers=SCRIPT)
    assert Turn.objects.count() == 2


def test_the_lists_offer_only_what_the_user_may_see(buyer, engineer):
    chat = Chat(buyer)
    chat.ask("frobnicate the widgets")
    options = chat.open("Finish it by hand").xpath(".//option/@value")
    assert "query_purchase_orders" in options
    assert not {"query_production", "query_wells", "wells_down"} & set(options)
    assert "valid choice" in chat.edit("Finish it by hand", tool="query_production")
    chat.edit("Finish it by hand", tool="query_purchase_orders")
    models.Vendor.objects.create(name="Sentosa Unused")
    assert chat.open("Add", "Vendor").xpath(".//input[@name='values']/@value") == ["Sentosa Pumps", "Sentosa Valves"]
    url = href(chat.turns[0], "Add")
    assert client_of(engineer).get(url, headers=SCRIPT).status_code == 404
    buyer.groups.get().permissions.remove(Permission.objects.get(codename="view_purchaseorder"))
    assert "hidden" in chat.client.get(url, headers=SCRIPT).json()["detail"]


def test_a_long_list_is_searched_and_keeps_what_is_ticked(chat):
    chat.ask("list purchase orders")
    form = chat.open("Add", "PO number").find(".//form")
    assert len(form.xpath(".//input[@name='values']")) == 30
    sent = {"op": "in", "values": "PO-001", "find": "po-23", "search": "1"}
    found = document(chat.client.post(form.action, sent, headers=SCRIPT))
    assert found.xpath(".//input[@name='values']/@value") == ["PO-001", "PO-230"]
    assert found.xpath(".//input[@checked]/@value") == ["PO-001"]


def test_compared_periods_apply_to_one_date_and_run_in_order_of_time(chat):
    orders = models.PurchaseOrder.objects
    orders.update(order_date=date(2025, 2, 1))
    orders.filter(po_number__lte="PO-030").update(eta=date(2025, 2, 20))
    chat.ask("How many purchase orders have an ETA in March 2025?")
    chat.edit("Add", "Period to compare with", first_day="2025-02-01", last_day="2025-02-28")
    assert "from 30 in February 2025 to 200 in March 2025" in chat.answer
    orders.filter(po_number="PO-001").update(order_date=date(2025, 3, 1))
    chat.edit("ETA February 2025", field="order_date")
    assert "from 229 in February 2025 to 1 in March 2025" in chat.answer


def test_a_change_is_measured_from_the_period_before_its_new_one(chat):
    chat.ask("Why did oil fall on 20 March 2025?")
    chat.edit("20 March 2025", first_day="2025-03-10", last_day="2025-03-10")
    assert "1,250.5 Sm³/d on 9 March 2025 to 1,000 Sm³/d on 10 March 2025" in chat.answer
    chat.edit("against 9 March 2025", first_day="2025-03-02", last_day="2025-03-02")
    chat.edit("10 March 2025", first_day="2025-03-20", last_day="2025-03-20")
    assert "on 2 March 2025 to 650.5 Sm³/d on 20 March 2025" in chat.answer


def test_a_limit_keeps_its_unit_when_the_figure_takes_another(chat):
    chat.ask("Wells with oil above 10000 in March 2025")
    chat.edit("oil production", unit="bbl")
    assert chat.answer.startswith("1 well had oil production above 10,000 Sm3")
    assert "MERAK-1 122,022" in chat.answer


@pytest.mark.django_db(transaction=True)
def test_asking_again_is_not_answered_by_another_tabs_correction(chat):
    chat.ask(OIL)
    chat.edit("MERAK-1", values=["MERAK-2"])
    chat.client.post("/turns", {"session": chat.session, "after": 1, "again": 1, "question": OIL})
    wait_for(lambda: chat.last.reply and chat.last.pk not in ANSWERED_HERE)
    assert "MERAK-1 produced 19,400 Sm³" in chat.answer


def test_a_part_of_a_deleted_conversation_says_that_it_is_gone(chat):
    chat.ask(OIL)
    part = href(chat.turns[0], "MERAK-1")
    chat.last.conversation.delete()
    response = chat.client.get(part, headers=SCRIPT)
    assert (response.status_code, response.json()) == (
        404,
        {"detail": "This is no longer there. It may have been deleted."},
    )
