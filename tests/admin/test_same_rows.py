"""Whatever the door, a user finds the same rows behind it."""

import csv
import io
from datetime import UTC, date, datetime

import pytest
from rest_framework.test import APIClient

from core.tokens import issue_token
from domains import models
from tests.admin.pages import act, url

# subject: its model, the column that tells its rows apart, the model's path to that, and a question that lists them
SUBJECTS = {
    "wells": (models.Well, "well_id", "name", "List all wells"),
    "production": (models.Production, "well_id", "well__name", "Oil production by well"),
    "hsse_incidents": (models.Incident, "incident_id", "incident_id", "List all HSSE incidents"),
    "purchase_orders": (models.PurchaseOrder, "po_number", "po_number", "List all purchase orders"),
    "work_orders": (models.WorkOrder, "wo_id", "wo_id", "List all work orders"),
}
MAY_READ = {
    "engineer": set(SUBJECTS),
    "data_clerk": set(SUBJECTS),
    "buyer": {"purchase_orders", "work_orders"},
    "safety_officer": {"hsse_incidents"},
    "outsider": set(),
}


@pytest.fixture
def stored(db):
    for n in (1, 2):
        well = models.Well.objects.create(name=f"NORTH-{n}")
        models.Production.objects.create(well=well, date=date(2025, 3, n), oil_sm3=n, oil_unit="Sm3")
        models.Incident.objects.create(incident_id=f"INC-{n}", event_time=datetime(2025, 3, n, tzinfo=UTC))
        models.PurchaseOrder.objects.create(po_number=f"PO-{n}", amount=n, currency="USD", eta=date(2025, 3, n))
        models.WorkOrder.objects.create(wo_id=f"WO-{n}", currency="USD", due_date=date(2025, 3, n))
    return {name: set(model.objects.values_list(path, flat=True)) for name, (model, _, path, _) in SUBJECTS.items()}


def through_every_door(client, api, subject):
    model, column, path, question = SUBJECTS[subject]
    page = client.get(url(model))
    export = act(client, model, "export_csv", [model.objects.first()], everything=True)
    rest = api.post(f"/api/tools/query_{subject}", {}, format="json").json()
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": f"query_{subject}", "arguments": {}}}
    mcp = api.post("/mcp", call, format="json", HTTP_ACCEPT="application/json, text/event-stream").json()
    sources = api.post("/api/ask", {"question": question}, format="json").json()["sources"]
    rows = {
        "admin": [{column: value} for value in page.context["cl"].queryset.values_list(path, flat=True)]
        if page.status_code == 200
        else [],
        "export": csv.DictReader(io.StringIO(export.getvalue().decode("utf-8-sig")))
        if export.status_code == 200
        else [],
        "rest": rest.get("rows", []),
        "mcp": mcp.get("result", {}).get("structuredContent", {}).get("rows", []),
        "chat": [row for source in sources for row in (source.get("data") or {}).get("rows", [])],
    }
    return {door: {row[column] for row in found} for door, found in rows.items()}


@pytest.mark.parametrize("role", MAY_READ)
def test_admin_export_rest_mcp_and_chat_agree(stored, client, request, role):
    user = request.getfixturevalue(role)
    client.force_login(user)
    api = APIClient(headers={"Authorization": f"Bearer {issue_token(user)[1]}"})
    for subject in SUBJECTS:
        expected = stored[subject] if subject in MAY_READ[role] else set()
        seen = through_every_door(client, api, subject)
        assert seen == dict.fromkeys(seen, expected), subject
