"""A small company, on Wednesday 16 April 2025. Its production has arrived up to the 15th."""

from datetime import UTC, date, datetime, timedelta

import pytest

from chat.pipeline import ask
from core.access import operator
from core.caller import Caller
from domains import models
from domains.models.base import records_changed
from domains.query import records_behind
from mcp_router.registry import tools

NOW = datetime(2025, 4, 16, 8, tzinfo=UTC)
DAYS = [date(2025, 4, 1) + timedelta(days=n) for n in range(15)]


def at(day, hour=0, month=4):
    return datetime(2025, month, day, hour, tzinfo=UTC)


@pytest.fixture(autouse=True)
def company(db):
    """BLM-1 gives 100 Sm³ a day. BLM-2 gives 70 until it stops on the 13th. TNG-1 gives 30, and lacks the 15th."""
    one, two, three, new = (
        models.Well.objects.create(name=name, field=field)
        for name, field in (("BLM-1", "Balam"), ("BLM-2", "Balam"), ("TNG-1", "Tanjung"), ("TNG-9", "Tanjung"))
    )
    made = [(one, day, 100) for day in DAYS] + [(two, day, 70 * (day.day < 13)) for day in DAYS]
    models.Production.objects.bulk_create(
        models.Production(well=well, date=day, oil_sm3=oil, oil_unit="Sm3", hours_on=24 * bool(oil))
        for well, day, oil in [*made, *((three, day, 30) for day in DAYS[:-1])]
    )
    for field, rate in (("Balam", 200), ("Tanjung", 30)):
        models.Target.objects.create(date=DAYS[0], grain="month", field=field, plan="Budget", oil_sm3=30 * rate)
    models.Deferment.objects.create(well=two, start_time=at(13), cause="Parted rod", oil_sm3=210, oil_unit="Sm3")
    busy, idle = (models.Rig.objects.create(name=name) for name in ("Camar-1", "Camar-2"))
    drilled = {"well": new, "rig": busy, "event_type": "Drilling", "cost_usd": 500, "depth_unit": "m"}
    for day, depth in ((14, 400), (15, 650)):
        models.DrillingEvent.objects.create(start_time=at(day), end_time=at(day, 20), depth_m=depth, **drilled)
    models.DrillingEvent.objects.create(well=one, rig=idle, event_type="Workover", start_time=at(2), end_time=at(3))
    models.DrillingJob.objects.create(job_id="J-4", well=new, start_date=DAYS[10], planned_days=9, afe_usd=4000)
    for number, time, status in (
        (1, at(16, 23, month=3), "Open"),
        (2, at(17, 1, month=3), "Open"),
        (3, at(14), "Closed"),
    ):
        models.Incident.objects.create(incident_id=f"HS-{number}", event_time=time, status=status)
    for number, age, due, status in (
        (1, 100, -50, "open"),
        (2, 20, -3, "open"),
        (3, 90, -60, "closed"),
        (4, 45, 9, "on hold"),
    ):
        dates = {"created_date": NOW.date() - timedelta(days=age), "due_date": NOW.date() + timedelta(days=due)}
        models.WorkOrder.objects.create(wo_id=f"MX-{number}", status=status, currency="USD", **dates)


def reply_to(*turns, user=None):
    reply = {"session_id": ""}
    for question in turns:
        reply = ask(question, user or operator(), session_id=reply["session_id"], now=NOW)
    return reply


def test_how_we_are_doing_leads_with_the_latest_day_and_the_month_against_target():
    assert reply_to("how are we doing?")["answer"] == (
        "Production on 15 April 2025: oil 100 Sm³ (50% of Budget). Month to date: oil 2,760 Sm³ (80.7% of Budget). "
        "Furthest behind target: Balam in oil, by 660 Sm³. "
        "1 producer was down on 15 April 2025: BLM-2 (3 days, Parted rod). "
        "Not reported, and so missing from the total: TNG-1. Camar-1 is on TNG-9 at 650 m. "
        "There was 1 incident over 1–15 April 2025. Overdue today: 2 work orders."
    )


@pytest.mark.parametrize(
    ("turns", "told"),
    [
        (["ringkasan minggu ini"], "Laju harian dibanding 7–8 April 2025: minyak −42,5%"),
        (["how is Tanjung doing"], "Field Tanjung: production on 14 April 2025: oil 30 Sm³ (100% of Budget)"),
        (["how are we doing", "and Balam?"], "Month to date: oil 2,340 Sm³ (78% of Budget)"),
        (["what changed since last week"], "oil fell 17.14%, from 200 Sm³/d to 165.7 Sm³/d, led by BLM-2 (−30 Sm³/d)"),
        (["what changed since last week"], "Went down: BLM-2 (3 days, Parted rod)"),
        (["what changed since last week"], "Newly overdue: 1 work order."),
        (["jumlah insiden bulan April", "bulan Maret gimana?"], "2 insiden HSSE"),
        (["overdue work orders", "how did we do last week"], "Production over 7–13 April 2025: oil 1,330 Sm³"),
        (["what is different from last week"], "9–15 April 2025 against 2–8 April 2025"),
        (["rig status"], "J-4 so far: 4 days of 9 planned; USD 1,000 of an AFE of USD 4,000"),
        (["rig status"], "for over 3 days: Camar-2 (last on BLM-1, 3 April 2025)"),
        (["which wells have not reported"], "1 of 3 wells lacks a production report on 15 April 2025: TNG-1"),
        (["which wells lost rate"], "2 wells lost rate in oil production, the largest first: BLM-2 (30 Sm³/d)"),
        (["wells down for more than 2 days"], "for over 2 days: BLM-2 (3 days"),
        (["wells down for more than 3 days"], "0 producers were down"),
        (
            ["items open for over 30 days"],
            "3 items have been open for over 30 days: 2 work orders and 1 HSSE incident.",
        ),
        (["how many work orders have been open for more than 2 weeks"], "2 work orders with days open above 14 days"),
        (["how many incidents have been open for over 30 days"], "1 HSSE incident with"),
        (["when was the data last updated"], "The newest records: production 15 April 2025"),
        (["when were work orders last updated"], "Work orders: the newest record is of 27 March 2025"),
        (["oil from TNG-1 last week", "when was this last updated"], "TNG-1: the newest record is of 14 April 2025"),
    ],
)
def test_a_status_question_gets_its_figures(turns, told):
    assert told in reply_to(*turns)["answer"]


@pytest.mark.parametrize(
    "question", ["when was the last incident", "how is BLM-1 doing", "what happened to BLM-2 last week"]
)
def test_a_question_about_one_thing_gets_no_status(question):
    assert not {route["tool"] for route in reply_to(question)["plan"]["routes"]} & {"operations_status", "last_updated"}


@pytest.mark.parametrize(("field", "name"), [("well_id", "TNG-9"), ("well_status", "Drilling")])
def test_wells_with_no_production_are_not_told_the_companys_shortfall(field, name):
    models.Well.objects.filter(name="TNG-9").update(status="Drilling")
    records_changed(models.Well)
    params = {"filters": [{"field": field, "values": [name]}]}
    told = tools()["operations_status"].call(params, Caller(operator(), NOW))["headline"]
    assert "Camar-1 is on TNG-9" in told and "Balam" not in told


def test_a_job_whose_end_lies_ahead_has_not_ended():
    models.DrillingJob.objects.update(end_date=date(2025, 4, 20))
    assert "J-4 so far" in tools()["rig_status"].call({}, Caller(operator(), NOW))["headline"]


def test_each_row_of_a_status_links_to_its_own_records():
    rows = tools()["operations_status"].call({}, Caller(operator(), NOW))["rows"]
    tokens = {row["key"]: row["admin_url"].partition("rows=")[2] for row in rows}
    assert records_behind(tokens["oil"], operator(), models.Production).count() == 44
    assert records_behind(tokens["work_orders"], operator(), models.WorkOrder).count() == 2


def test_a_status_tells_only_what_its_reader_may_see(buyer):
    assert reply_to("how are we doing", user=buyer)["answer"] == "Overdue today: 2 work orders."
    for name in ("what_changed", "open_items", "last_updated"):
        assert tools()[name].call({}, Caller(buyer, NOW))["summary"]["subjects"] == ["work_orders"]


def test_the_last_import_of_some_records_is_the_one_that_brought_them():
    loads = [models.Import.objects.create(kind="production") for _ in range(2)]
    for load, time, well in zip(loads, (at(15, 6), at(16, 7)), ("TNG-1", "BLM-1"), strict=True):
        models.Import.objects.filter(pk=load.pk).update(created_at=time)
        models.Production.objects.filter(well__name=well).update(last_import=load)
    assert "import was on 16 April 2025 07:00" in reply_to("when was production last updated")["answer"]
    assert "import was on 15 April 2025 06:00" in reply_to("when was TNG-1 last updated")["answer"]


def test_every_well_that_is_down_is_counted():
    wells = [models.Well.objects.create(name=f"KPR-{number}") for number in range(200)]
    models.Production.objects.bulk_create(
        models.Production(well=well, date=day, oil_sm3=oil, oil_unit="Sm3", hours_on=oil)
        for well in wells
        for day, oil in zip(DAYS[-2:], (24, 0), strict=True)
    )
    assert "201 producers were down" in reply_to("how are we doing?")["answer"]
