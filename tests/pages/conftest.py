"""A small field whose figures can be checked in the head. Its day of interest is 20 March 2025."""

from datetime import UTC, date, datetime, timedelta

import pytest
from django.test import Client

from chat import conversations
from core.caller import Caller
from domains import models
from mcp_router.executor import execute
from mcp_router.plans import Plan, Route

MARKUP = '<img src=x onerror="document.title=1">'
DAY = date(2025, 3, 20)
MARCH = {"start": "2025-03-01", "end": "2025-04-01"}


def at(day, hour):
    return datetime(2025, 3, day, hour, tzinfo=UTC)


@pytest.fixture
def field(db):
    """MERAK-1 gives 1,000 Sm³ of oil a day, but 400 on the 20th. MERAK-2 gives 250.5, and has no row for the 10th."""
    one, two = (models.Well.objects.create(name=name, field="Merak") for name in ("MERAK-1", "MERAK-2"))
    days = [date(2025, 3, 1) + timedelta(days=n) for n in range(20)]
    oil = [(one, day, 400 if day == DAY else 1000) for day in days] + [(two, d, 250.5) for d in days if d.day != 10]
    models.Production.objects.bulk_create(
        models.Production(well=well, date=day, oil_sm3=volume, oil_unit="Sm3") for well, day, volume in oil
    )
    models.Production.objects.filter(well=two).update(gas_sm3=37_575, gas_unit="Sm3")
    models.Target.objects.create(date=days[0], grain="month", field="Merak", plan="Budget", oil_sm3=31 * 1301)
    models.Deferment.objects.create(well=one, start_time=at(19, 22), end_time=at(20, 14), cause="Pump trip")
    models.Deferment.objects.create(well=two, start_time=at(10, 0), end_time=at(11, 0), cause="Flowline leak")
    models.DrillingEvent.objects.create(
        well=two, event_type="NPT", sub_cause="Weather", start_time=at(20, 3), end_time=at(20, 9)
    )
    models.Incident.objects.create(incident_id="INC-7", event_time=at(20, 8), category="Spill", description=MARKUP)
    vendors = [models.Vendor.objects.create(name=name) for name in ("Sentosa Valves", "Sentosa Pumps")]
    models.PurchaseOrder.objects.bulk_create(
        models.PurchaseOrder(
            po_number=f"PO-{n:03}",
            vendor=vendors[n % 2],
            status="approved" if n <= 3 else "delivered",
            eta=date(2025, 3, 5),
            amount=n * 100,
            currency="USD",
            description="=HYPERLINK(1)" if n == 1 else "Spares",
        )
        for n in range(1, 231)
    )
    for number, priority, status in ((1, 1, "open"), (2, 1, "closed"), (3, 3, "open")):
        models.WorkOrder.objects.create(
            wo_id=f"WO-{number}", priority=priority, status=status, due_date=DAY, currency="USD"
        )


def client_of(user):
    client = Client()
    client.force_login(user)
    return client


def save_turn(user, question="A question", *routes, session="", **reply):
    """A finished turn with the real results of these (tool, params) routes, whatever its question says."""
    turn = conversations.begin_turn(user, question, session)
    plan = Plan(routes=[Route(tool=tool, params=params) for tool, params in routes])
    sources = [source.model_dump(mode="json", exclude_none=True) for source in execute(plan, Caller(user))]
    plain = {"outcome": "answered", "lang": "en", "answer": "An answer.", "trace_id": "trace-1", "duration_ms": 1}
    conversations.finish_turn(turn, plain | {"plan": plan.model_dump(), "sources": sources} | reply, {})
    turn.refresh_from_db()
    return turn
