"""A feed in trouble shows wherever its data does, and only to those who may read that data."""

import json
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from chat import pipeline
from core import formats
from domains import models
from importing.freshness import state_of
from importing.models import Delivery, Feed, FeedRun
from tests.conftest import make_user
from tests.pages.conftest import client_of

pytestmark = pytest.mark.any_database

FAILING = "the production feed “Plant files” is failing"
CAUSE = "april.csv: row 7 is bad"


def ago(**span):
    return timezone.now() - timedelta(**span)


def feed(**state):
    usual = {"name": "Plant files", "kind": "production", "address": "sftp://plant.example/out"}
    times = dict.fromkeys(["last_run_at", "last_success_at", "last_data_at"], ago(minutes=5))
    return Feed.objects.create(**usual | times | state)


@pytest.fixture
def well(db):
    well = models.Well.objects.create(name="TERN-1", field="Tern")
    for days in (1, 2, 90):
        models.Production.objects.create(well=well, date=ago(days=days).date(), oil_sm3=300 + days, oil_unit="Sm3")


def answer(user, question="Oil yesterday"):
    return pipeline.ask(question, user)["answer"]


@pytest.mark.parametrize(
    ("given", "state"),
    [
        ({}, "current"),
        ({"failure": CAUSE}, "failing"),
        ({"failure": CAUSE, "is_active": False}, "paused"),
        ({"waiting_since": ago(hours=1)}, "waiting"),
        ({"last_run_at": ago(hours=2)}, "stalled"),
        ({"last_data_at": ago(hours=40)}, "current"),
        ({"last_data_at": ago(hours=50)}, "late"),
        ({"last_data_at": ago(hours=50), "late_after_hours": 72}, "current"),
        ({"last_data_at": ago(hours=7), "kind": "readings"}, "late"),
        ({"last_data_at": ago(days=60), "kind": "hsse_incidents"}, "current"),
        ({"last_data_at": ago(days=60), "kind": "documents", "late_after_hours": 24}, "late"),
    ],
)
def test_a_feeds_state(db, given, state):
    assert state_of(feed(**given), timezone.now())[0] == state


def test_a_feed_of_monthly_files_is_late_by_its_own_pace(db):
    monthly = feed(last_data_at=ago(days=20), every_minutes=1440)
    for days in (50, 20):
        run = FeedRun.objects.create(feed=monthly)
        for well in range(12):
            Delivery.objects.create(feed=monthly, run=run, name=well, state="stored", created_at=ago(days=days))
    assert state_of(monthly, timezone.now())[0] == "current"
    monthly.last_data_at = ago(days=46)
    assert state_of(monthly, timezone.now())[0] == "late"


def test_an_answer_has_the_caveat_once_in_its_language_until_the_feed_is_mended(well, engineer):
    broken = feed(failure=CAUSE, last_success_at=ago(hours=3).replace(second=0))
    since = formats.moment(broken.last_success_at, "en")
    assert answer(engineer).endswith(f"Data may be missing: {FAILING}, and last worked on {since}.")
    assert answer(engineer, "Why did oil change yesterday?").count(FAILING) == 1
    assert "“Plant files” gagal" in answer(engineer, "Berapa produksi minyak kemarin?")
    assert "feed" not in answer(engineer, "How many wells are there?")
    Feed.objects.update(failure="")
    assert "feed" not in answer(engineer)


def test_a_period_long_complete_is_affected_only_by_what_waits(well, engineer):
    question = f"Oil on {ago(days=90):%Y-%m-%d}"
    feed(failure=CAUSE)
    assert "feed" not in answer(engineer, question)
    Feed.objects.update(failure="", waiting_since=ago(hours=1))
    assert "waiting for a person's decision" in answer(engineer, question)


def test_newer_data_does_not_hide_what_a_failing_feed_lacks_of_an_old_period(well, engineer):
    question, broken = f"Oil on {ago(days=90):%Y-%m-%d}", feed(failure=CAUSE, last_success_at=ago(days=95))
    assert FAILING in answer(engineer, question)
    Feed.objects.update(last_success_at=ago(hours=1))
    Delivery.objects.create(feed=broken, run=FeedRun.objects.create(feed=broken), name="april.csv", state="refused")
    assert FAILING in answer(engineer, question)


def test_a_feed_of_documents_qualifies_what_they_answer(engineer, buyer):
    feed(kind="documents", failure=CAUSE, audience=[engineer.groups.get().pk])
    question = "What does the lifting procedure say about cranes?"
    assert "the documents feed “Plant files” is failing" in answer(engineer, question)
    assert "Plant files" in client_of(engineer).get("/rag/search_v2", {"q": "cranes"}).json()["notes"][-1]
    assert "Plant files" not in answer(buyer, question)


def test_rest_and_mcp_results_have_it(well, engineer):
    feed(failure=CAUSE)
    client = client_of(engineer)
    assert FAILING in client.get("/api/tools/query_production").json()["notes"][-1]
    assert FAILING in json.loads(client.get("/api/production")["Sumur-Notes"])[0]
    for tool in ("query_production", "get_production"):
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": {}}}
        result = client.post("/mcp", call, "application/json", headers={"Accept": "application/json"}).json()["result"]
        assert FAILING in result["content"][-1]["text"]


@pytest.mark.parametrize("page", ["/", "/admin/", "/report"])
def test_a_page_tells_those_who_read_the_kind_and_no_others(well, engineer, buyer, page):
    feed(failure=CAUSE)
    shown = client_of(engineer).get(page).text
    assert FAILING in shown and CAUSE not in shown and "plant.example" not in shown
    assert "Plant files" not in client_of(buyer).get(page).text


def test_the_home_page_gives_an_administrator_the_cause(administrator):
    feed(failure=CAUSE)
    assert CAUSE in client_of(administrator).get("/admin/").text


def test_a_limited_reader_is_not_told_its_name(well):
    feed(failure=CAUSE, name="Skua files")
    call_command("limit_group", "Tern team", "--like", "Engineers", "--field", "Tern")
    said = answer(make_user("tern", "Tern team"))
    assert "a feed of production is failing" in said and "Skua" not in said


def test_the_metrics_name_a_feed_only_to_those_who_read_its_kind(engineer, outsider):
    broken = feed(failure=CAUSE)
    assert 'sumur_feed_state{feed="Plant files",state="failing"} 1.0' in client_of(engineer).get("/metrics").text
    scraped = client_of(outsider).get("/metrics").text
    assert f'sumur_feed_state{{feed="#{broken.pk}",state="failing"}} 1.0' in scraped and "Plant" not in scraped
