"""Imports that another system pushes."""

import json

from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.test import Client

from domains import models
from importing import api
from importing.options import Options
from tests.conftest import make_user
from tests.pages.conftest import client_of

URL = "/api/import/production"
ROW = {"well": "TERN-1", "date": "2025-04-02", "oil (Sm3)": 1.234}


def push(user, rows, url=URL, **options):
    return client_of(user).post(url, {"rows": rows, **options}, content_type="application/json")


def upload(user, text, **options):
    return client_of(user).post(URL, {"file": SimpleUploadedFile("april.csv", text.encode()), **options})


def stored(*names):
    return list(models.Production.objects.order_by("date").values_list(*names or ["oil_sm3"]))


def test_rows_are_an_ordinary_import_with_its_record_and_undo(data_clerk):
    report = push(data_clerk, [ROW]).json()
    record = models.Import.objects.get()
    assert (report["created"], report["import_id"], record.created_by) == (1, record.pk, data_clerk)
    assert stored() == [(1.234,)]
    call_command("undo_import", record.pk)
    assert stored() == []


def test_the_same_rows_again_change_nothing(data_clerk):
    assert [push(data_clerk, [ROW]).json()["unchanged"] for _ in range(2)] == [0, 1]


def test_a_file_takes_the_importers_options(data_clerk):
    text = "date;crude\n02/04/2025;1.500\n"
    options = {"map": json.dumps({"oil": "crude"}), "set": "well_id=TERN-1", "unit": ["oil=Sm3"], "day_first": "true"}
    assert upload(data_clerk, text, decimal=",", dry_run="true", **options).json()["created"] == 1
    assert stored() == []
    assert upload(data_clerk, text, decimal=",", **options).json()["tables"] == ["april.csv"]
    assert [(str(day), oil) for day, oil in stored("date", "oil_sm3")] == [("2025-04-02", 1500)]


def test_a_number_keeps_its_value_under_a_profile_with_decimal_commas(data_clerk):
    models.ImportProfile.objects.create(kind="production", name="plant", options={"decimal": ",", "encoding": "utf-16"})
    push(data_clerk, [ROW, ROW | {"date": "2025-04-03", "oil (Sm3)": "7,5"}], profile="plant")
    assert stored() == [(1.234,), (7.5,)]


def test_three_decimals_of_rupiah_are_no_thousands(data_clerk):
    push(data_clerk, [{"po_number": "PO-1", "amount (IDR)": 750.251}], "/api/import/purchase_orders")
    assert models.PurchaseOrder.objects.get().amount == 750.25


def test_a_key_left_out_keeps_the_stored_value_and_null_clears_it(data_clerk):
    days = [ROW | {"date": f"2025-04-0{day}"} for day in (2, 3)]
    push(data_clerk, [row | {"water (Sm3)": 9} for row in days])
    assert push(data_clerk, [days[0], days[1] | {"water (Sm3)": None}]).json()["updated"] == 1
    assert stored("water_sm3") == [(9,), (None,)]


def test_a_lower_source_overwrites_nothing(administrator):
    push(administrator, [ROW])
    assert push(administrator, [ROW | {"oil (Sm3)": 2}], source="Finance").json()["source"] == "Finance"
    assert stored() == [(1.234,)]


def test_a_bad_row_stores_nothing_unless_it_is_skipped(data_clerk):
    rows = [ROW, ROW | {"date": "2025-04-03"}, ROW | {"date": "2025-04-04", "oil (Sm3)": "plenty"}]
    refused = push(data_clerk, rows)
    assert (refused.status_code, refused.json()["rejected"], stored()) == (400, 1, [])
    assert "plenty" in refused.json()["detail"]
    report = push(data_clerk, rows, skip_bad=True).json()
    assert report["created"] == 2
    assert b"plenty" in b"".join(client_of(data_clerk).get(report["rejects_file"]).streaming_content)


def test_a_bad_request_names_its_fault(data_clerk):
    for rows, options, said in [
        (None, {}, "either a multipart"),
        ([], {}, "rows: List should have at least 1"),
        ([ROW, {}], {}, "rows.1: has no keys"),
        ([ROW | {"oil (Sm3)": [1]}], {}, "rows.0.oil (Sm3)"),
        ([ROW], {"table": {}}, "table: unknown parameter"),
        ([ROW], {"profile": "none such"}, "profile: production has none"),
        ([ROW | {f"note {n}": 1} for n in range(51)], {}, "50 different sets"),
    ]:
        response = push(data_clerk, rows, **options)
        assert response.status_code in (400, 404) and said in response.json()["detail"]


def test_it_takes_the_callers_rights(engineer, data_clerk):
    assert Client().post(URL, {"rows": [ROW]}, content_type="application/json").status_code == 401
    assert push(engineer, [ROW]).status_code == 403
    assert push(data_clerk, [ROW], url="/api/import/rainfall").status_code == 404
    for name, field in (("TERN-1", "Tern"), ("SKUA-1", "Skua")):
        models.Well.objects.create(name=name, field=field)
    call_command("limit_group", "Skua staff", "--like", "Data staff", "--field", "Skua")
    limited = make_user("skua", "Skua staff")
    assert push(limited, [ROW]).status_code in (400, 403) and stored() == []
    assert push(limited, [ROW | {"well": "SKUA-1"}]).json()["created"] == 1


def test_a_file_past_the_limit_is_refused(data_clerk, monkeypatch):
    monkeypatch.setattr(api, "MAX_PUSH_BYTES", 10)
    assert upload(data_clerk, "well,date,oil (Sm3)\nTERN-1,2025-04-02,5\n").status_code == 413


def test_it_takes_every_option_that_a_profile_holds():
    assert Options.model_fields.keys() - api.Push.model_fields.keys() == {"table", "columns", "suggested", "formulas"}


def test_rows_with_different_keys_are_judged_together(data_clerk):
    rows = [ROW | {"date": "2025-03-01"}, ROW | {"date": "2025-04-01"}]
    rows += [ROW | {"date": f"2025-03-{day}", "water (Sm3)": 9} for day in (14, 15)]
    push(data_clerk, rows)
    assert stored("grain") == [("day",)] * 4
    assert "It has the same" in push(data_clerk, [ROW, ROW | {"water (Sm3)": 9}]).json()["detail"]
