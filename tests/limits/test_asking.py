"""Questions, tools, saved answers and hidden columns."""

import json

import pytest

from chat import pipeline
from chat.access import reply_for
from chat.models import Turn
from core.access import visible
from core.caller import Caller
from core.models import AuditEntry, User
from core.refusals import Forbidden, UnknownName
from core.steady import steady
from domains import models
from domains.catalog import SUBJECTS, Entity
from domains.limits import hidden_names, known_names
from domains.listings import listings
from importing.redefining.changing import change
from importing.redefining.edits import edit
from mcp_router.registry import tools, tools_for
from tests.admin.pages import url
from tests.limits.planting import DAY, HIDDEN_FIGURE, INSIDE, OUTSIDE, manage, plants_in
from tests.limits.walking import QUESTIONS, client_of


def call(user, tool, **arguments):
    return tools()[tool].call(arguments, Caller(user))


def test_an_answer_covers_the_users_field_and_says_so(partner):
    answer = pipeline.ask(f"total oil on {DAY}", partner)["answer"]
    assert "12 Sm³" in answer
    assert answer.endswith("This covers only your fields: Melati.")
    assert answer.count("This covers") == 1
    assert "Ini hanya mencakup lapangan Anda: Melati." in pipeline.ask("berapa jumlah insiden", partner)["answer"]
    with pytest.raises(UnknownName):
        call(partner, "well_overview", well=OUTSIDE.well)


def test_a_flat_result_says_what_it_covers_and_is_not_ranked_by_a_hidden_column(partner):
    covers = ["This covers only your fields: Melati."]
    assert call(partner, "get_po_status", status="open") == {"status": "open", "count": 1, "notes": covers}
    assert json.loads(client_of(partner).get("/api/production")["Sumur-Notes"]) == covers

    manage("limit_group", "Partner", "--hide", "work_orders.priority", "--hide", "drilling_events.sub_cause")
    user = User.objects.get(pk=partner.pk)
    assert len(call(user, "search_work_orders")) == 1
    for tool, arguments in {"search_work_orders": {"sort": "prio_asc"}, "summarize_npt_events": {}}.items():
        with pytest.raises(Forbidden):
            call(user, tool, **arguments)


def test_a_hidden_column_is_refused_however_it_is_used(partner):
    for question in (
        "how much water yesterday",
        "oil and water by well",
        "water cut by well",
        "incidents by cause",
        "total value of purchase orders",
        "NPT cost",
        "total toll of hauls",
    ):
        reply = pipeline.ask(question, partner)
        assert (reply["outcome"], reply["answer"][:24]) == ("declined", "Your account may not see"), question
    assert "12 Sm³" in pipeline.ask(f"water injection on {DAY}", partner)["answer"]
    assert pipeline.ask("how many purchase orders", partner)["outcome"] == "answered"

    oil, water = {"name": "oil"}, {"name": "water"}
    for arguments in (
        {"measures": [water]},
        {"measures": [{"name": "water_cut"}]},
        {"order": {"by": "water"}},
        {"filters": [{"field": "liquid", "op": "gt", "values": [5]}]},
        {"measures": [oil, water], "group_by": ["well_id"], "order": {"by": "water"}},
        {"measures": [oil, water], "group_by": ["well_id"], "having": [{"field": "water", "op": "gt", "values": [1]}]},
    ):
        with pytest.raises(Forbidden):
            call(partner, "query_production", **arguments)
    both = call(partner, "query_production", measures=[oil, water])
    assert (both["rows"], both["notes"][0]) == (
        [{"oil": 36, "water": None}],
        "Your account may not see water in the production records.",
    )
    assert "water_cut" not in tools_for(partner)["query_production"].description


def test_hiding_reaches_other_subjects_formulas_and_a_renamed_column(partner, administrator):
    assert {"cost_usd", "overspend", "cost_per_metre"} <= hidden_names(partner, SUBJECTS["drilling_jobs"])
    assert hidden_names(partner, SUBJECTS["order_lines"]) == {"unit_price", "value"}
    toll = models.OwnColumn.objects.get(name="toll")
    models.OwnFormula.objects.create(subject="hauls", name="double", label_en="double", text="[toll] * 2")
    change("hauls", [edit(toll, label_en="Fee")], administrator)
    assert hidden_names(partner, SUBJECTS["hauls"]) == {"toll", "double"}
    models.OwnFormula.objects.all().delete()
    toll.name = "fee"
    toll.save()
    assert "hauls.fee" in manage("limit_group", "Partner")
    assert hidden_names(partner, SUBJECTS["hauls"]) == {"fee"}


def test_the_gates_rows_hold_no_hidden_value_and_lose_none_when_saved(partner):
    for model, attr in (
        (models.Production, "water_sm3"),
        (SUBJECTS["hauls"].model, SUBJECTS["hauls"].by_name["toll"].attr),
    ):
        row = visible(partner, model).first()
        assert getattr(row, attr) is None
        assert not visible(partner, model).filter(**{f"{attr}__gt": 0}).exists()
        row.save()
        assert getattr(model.objects.get(pk=row.pk), attr) == HIDDEN_FIGURE
    listed = client_of(partner).get(url(models.Incident), {"q": "hushed"})
    assert not listed.context["cl"].result_list


def test_money_is_not_converted_at_hidden_rates(partner):
    manage("limit_group", "Partner", "--hide", "exchange_rates.per_usd")
    with pytest.raises(Forbidden):
        call(partner, "query_work_orders", measures=[{"name": "cost", "unit": "IDR"}])


def test_a_saved_answer_closes_when_its_limit_is_narrowed(planted, engineer):
    def still_open():
        reader = User.objects.get(pk=engineer.pk)
        return [reply_for(reader, turn) is not None for turn in Turn.objects.order_by("pk")]

    for question in ("total oil", "how many incidents"):
        pipeline.ask(question, engineer)
    manage("limit_group", "Engineers", "--hide", "production.oil")
    assert still_open() == [False, True]
    manage("limit_group", "Engineers", "--field", INSIDE.field)
    pipeline.ask("how many incidents", User.objects.get(pk=engineer.pk))
    assert still_open() == [False, False, True]
    manage("limit_group", "Engineers", "--field", INSIDE.field, "--field", OUTSIDE.field)
    assert still_open() == [False, False, True]


def test_a_models_prompt_holds_no_plant_after_an_unlimited_users(partner, administrator, model, settings):
    settings.PLANNER = "llm"
    pipeline.ask(QUESTIONS[0], administrator)
    assert "name" in plants_in(json.dumps(model.requests))
    model.requests.clear()
    for question in (QUESTIONS[0], "oil from Zorvat-1"):
        pipeline.ask(question, partner)
    assert model.requests
    assert plants_in(json.dumps(model.requests)) == set()


def test_an_administrator_sees_as_a_user_and_changes_nothing(partner, administrator):
    pipeline.ask("a private question", partner)
    root, well = client_of(administrator), models.Well.objects.get(name=INSIDE.well)
    assert client_of(partner).post(f"/view-as/{administrator.pk}").status_code == 403
    assert f"/view-as/{partner.pk}" in root.get(url(User, "change", partner.pk)).text
    assert "Melati" in root.get(f"/view-as/{partner.pk}").text
    root.post(f"/view-as/{partner.pk}")
    for address in (url(models.Well), "/view-as?q=list wells", "/"):
        page = root.get(address).text
        assert "You see the site as partner" in page
        assert not plants_in(page)
        assert "a private question" not in page
    assert INSIDE.well in root.get("/view-as?q=list wells").text
    assert root.post(url(models.Well, "delete", well.pk), {"post": "yes"}).status_code == 403
    assert root.get("/api/ask", {"question": "list wells"}).status_code in (403, 405)
    assert root.get("/second-factor").status_code == 403
    assert Turn.objects.count() == 1
    root.post("/view-as/stop")
    assert OUTSIDE.well in root.get(url(models.Well)).text
    assert AuditEntry.objects.filter(user=administrator, target__endswith="to see the site as partner").count() == 2
    assert "administrator" in AuditEntry.objects.get(user=partner, target=url(models.Well)).credential


def test_a_hidden_vendor_in_a_remark_gets_no_figure_for_all_vendors(planted, buyer):
    models.PurchaseOrder.objects.update(vendor=models.Vendor.objects.create(name="Quorvex Marine"))
    question = "I'm meeting Quorvex Marine. What's their on-time rate?"
    assert "with Quorvex Marine" in pipeline.ask(question, buyer)["answer"]
    manage("limit_group", buyer.groups.get().name, "--hide", "purchase_orders.vendor")
    assert pipeline.ask(question, User.objects.get(pk=buyer.pk))["outcome"] == "clarify"


def test_known_names_outlast_other_writes_and_follow_those_that_place_them(partner, django_assert_num_queries):
    inside, outside = INSIDE.name("Valves"), OUTSIDE.name("Valves")
    assert known_names(partner, Entity.VENDOR) == {inside}
    models.Production.objects.first().save()
    with steady():
        listings.get()
        with django_assert_num_queries(0):
            assert known_names(partner, Entity.VENDOR) == {inside}

    work = models.WorkOrder.objects.get(asset__name=OUTSIDE.name("Pump"))  # which places its order, and so the vendor
    work.asset, work.area = models.Asset.objects.get(name=INSIDE.name("Pump")), ""
    work.save()
    assert known_names(partner, Entity.VENDOR) == {inside, outside}
