import csv
import io
from collections import Counter
from datetime import date

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import translation
from openpyxl import load_workbook

from core.access import operator
from core.models import AuditEntry
from domains.catalog import SUBJECTS
from domains.models import Production, WorkOrder
from importing import exports
from importing.kinds import all_kinds, find_kind
from importing.writers import Page, write_xlsx
from tests.importing.conftest import counts, produced

SEEDS = {
    "wells": "well,aliases,name,spud date,total depth (ft)\nK-1,Kenari 1; K1X,Satu,1998-06-02,9876.5\n0042,,,,\n",
    "production": "date,well,oil (bbl),gas (MMSCF),hours\n2025-09-01,K-1,1234.5,1.234,23.125\n2025-09,K-2,0.1,,\n",
    "targets": "month,well,field,plan,oil (BOPD)\n2025-09,K-1,,WP&B,33.3\n2025-09,,Kenari,,1000\n",
    "deferments": "well,start,end,gas (MSCF)\nK-1,2025-10-26T00:30Z,2025-10-26T01:30Z,7\nK-2,2025-09-01 23:59:59,,\n",
    "drilling_events": "well,start,type,sequence,cost\nK-1,2025-09-01 06:00,NPT,0,-5.25\nK-1,2025-09-01 06:00,NPT,1,\n",
    "well_tests": "well,date,hours,oil (bopd),status\nK-1,2025-09-01,6,12.5,Rejected\nK-2,2025-09-13,,0,\n",
    "drilling_jobs": "job_id,well,type,start_date,afe_usd\nJ-1,K-1,Drilling,2025-09-01,5.25\nJ-2,K-2,,2025-09-13,\n",
    "hsse_incidents": 'date,location,description,injuries\n2025-09-01 00:30,Rig,"a;b,""c""\nd",0\n2025-09-02,,\'N/A,\n',
    "exposure_hours": "month,location,hours\n2025-09,Rig,86400\n2025-09-01,Rig,1.125\n",
    "purchase_orders": "po,vendor,amount,currency,description\n007,=Acme,123456789012.34,IDR,''=1+1\n+8,,1,USD,@x\n",
    "work_orders": "wo,priority,description,cost\nW1,1,- seal,1.5\nW2,,=HYPERLINK(A1),\n",
    "order_lines": "po,line,vendor,qty,price,currency\n007,1,=Acme,2.5,0.123456,USD\n8,10,,1,1500000,IDR\n",
    "exchange_rates": "date,currency,rate\n2025-09-01,IDR,16250.5\n2025-09-01,EUR,0.855\n",
    "signals": "tag,unit,name,high limit\nT-1,%,Level,92.5\nT-2,psi,,\n",
    "readings": "tag,ts_utc,value,quality\nT-1,2025-09-01 00:00:00.000123,1.2e-9,0\nT-1,2025-09-01 17:00,1e20,1\n",
}


def content_of(response):
    return b"".join(response.streaming_content)


@pytest.mark.parametrize(
    ("extension", "lang", "zone"), [("csv", "id", "Europe/Oslo"), ("csv", "en", "UTC"), ("xlsx", "id", "Asia/Jakarta")]
)
@pytest.mark.parametrize("kind", SUBJECTS)
def test_an_export_imports_back_unchanged(load, file_of, settings, kind, extension, lang, zone):
    settings.TIME_ZONE = zone
    load(kind, SEEDS[kind])
    with translation.override(lang):
        response = exports.export(SUBJECTS[kind].model.objects.all(), extension, operator())
    settings.TIME_ZONE = "America/Chicago"
    report = load(kind, [file_of(content_of(response), f"back.{extension}")])
    assert (counts(report), report.ignored_columns, report.new_names) == ({"unchanged": 2}, [], {})


def test_an_indonesian_export_has_its_marks_and_no_ambiguous_number(load):
    load("production", SEEDS["production"])
    with translation.override("id"):
        text = content_of(exports.export(Production.objects.all(), "csv", operator()))
    assert b"2025-09-01;K-1;1234,5;;1,2340;" in text
    Production.objects.all().delete()
    load("production", text)
    assert produced() == {("2025-09-01", "K-1"): 1234.5, ("2025-09", "K-2"): 0.1}


def test_an_export_holds_no_live_formula(load):
    load("work_orders", SEEDS["work_orders"])
    text = content_of(exports.export(WorkOrder.objects.all(), "csv", operator())).decode("utf-8-sig")
    assert [row["description"] for row in csv.DictReader(io.StringIO(text))] == ["'=HYPERLINK(A1)", "'- seal"]
    book = load_workbook(io.BytesIO(content_of(exports.export(WorkOrder.objects.all(), "xlsx", operator()))))
    assert [(c.value, c.data_type) for row in book.active for c in row if "LINK" in str(c.value)] == [
        ("=HYPERLINK(A1)", "s")
    ]


def test_the_admin_exports_the_filtered_rows_and_audits_it(load, client, engineer, buyer):
    load("production", "date,well,bopd\n" + "".join(f"2025-09-{day:02},K-{day % 2},5\n" for day in range(1, 31)))
    url = reverse("admin:domains_production_changelist") + "?q=K-1"
    action = {"action": "export_csv", "select_across": "1", "_selected_action": Production.objects.first().pk}
    client.force_login(buyer)
    assert client.post(url, action).status_code == 403
    client.force_login(engineer)
    with CaptureQueriesContext(connection) as queries:
        rows = content_of(client.post(url, action)).splitlines()[1:]
    assert (len(rows), {row.split(b",")[1] for row in rows}) == (15, {b"K-1"})
    assert max(Counter(query["sql"].split("WHERE")[0] for query in queries).values()) < 10  # none for each of 15 rows
    assert sum("core_generation" in query["sql"] and "trail" not in query["sql"] for query in queries) <= 3
    entry = AuditEntry.objects.get(action="export")
    assert (entry.user, entry.detail) == (engineer, {"rows": 15})


@pytest.mark.parametrize("lang", ["en", "id"])
@pytest.mark.parametrize("kind", SUBJECTS)
def test_every_column_of_a_template_is_understood(load, kind, lang):
    with translation.override(lang):
        header = content_of(exports.template(all_kinds()[kind], "csv")).decode("utf-8-sig")
    fields = sorted(find_kind(kind).shown_fields, key=lambda field: field.name not in find_kind(kind).key)
    fields = [field for field in fields if field.name not in find_kind(kind).rules.get("alongside", [])]
    numbers = {"per_usd": "16000", "low_limit": "1", "breakdown": "1"}
    row = [str(date(2025, 9, 2)) if f.is_time else numbers.get(f.name, "2") if f.is_number else "IDR" for f in fields]
    report = load(kind, header + (";" if lang == "id" else ",").join(row))
    assert (report.created, set(report.columns)) == (1, {field.name for field in fields})


def test_characters_that_xml_cannot_hold_become_spaces_in_a_sheets_name_and_cells():
    write_xlsx([Page("Oil\vtoday", ["Note"], [["a\x07b\uffffc"]])], file := io.BytesIO())
    assert load_workbook(file)["Oil today"]["A2"].value == "a b c"
