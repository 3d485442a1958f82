"""The admin's import pages."""

import threading
from datetime import date, timedelta

import pytest
from django.core.files.storage import default_storage
from django.db import connection
from django.urls import reverse
from django.utils import timezone
from playwright.sync_api import expect

from core import groups, jobs
from core.access import operator
from core.models import AuditEntry, Job, SiteSettings
from domains.models import Import, ImportProfile, Production, Well
from importing.options import Options
from importing.run import import_files
from tests.admin.pages import edit
from tests.conftest import PASSWORD, make_user
from tests.importing.conftest import produced
from tests.sites import sign_in

OIL = "date,well,oil (bbl)\n2025-09-01,K-1,100\n2025-09-02,K-1,110\n"


def url(name, *args):
    return reverse(f"admin:domains_import_{name}", args=args)


@pytest.fixture
def upload(client, data_clerk, file_of):
    client.force_login(data_clerk)

    def post(content, kind="production", **data):
        with file_of(content).open("rb") as file:
            assert client.post(url("add"), {"kind": kind, "tables": file, **data}).status_code == 302
        return Import.objects.first()

    return post


def press(client, source, button, page="act", /, **data):
    """Press a button, let its job run, and return the page that shows the result."""
    assert client.post(url(page, source.pk), {button: "1", **data}).status_code == 302
    while jobs.run_next():
        pass
    return client.get(url("change", source.pk), follow=True).text


def test_the_preview_shows_old_and_new_values_and_only_confirming_stores(client, upload, load, data_clerk):
    load("production", OIL)
    source = upload(OIL.replace("110", "<b>") + "2025-09-03,K-1,7\n2025-09-02,K-1,115\n")
    assert "<td>&lt;b&gt;</td>" in client.get(url("columns", source.pk)).text
    assert "1 row is bad" in press(client, source, "preview", "columns")
    assert "1 row is bad" in press(client, source, "confirm")
    assert "<del>110 bbl</del></td><td><ins>115 bbl</ins>" in press(client, source, "skip_bad")
    assert sum(produced().values()) == 210

    client.post(url("act", source.pk), {"confirm": "1"})
    assert "See its rows" in press(client, source, "confirm")  # a double click
    assert sum(produced().values()) == 222
    source.refresh_from_db()
    assert (source.state, source.created_by, source.report["updated"]) == ("done", data_clerk, 1)
    assert b'3,"oil (bbl): ' in b"".join(client.get(url("rejects", source.pk)).streaming_content)
    assert AuditEntry.objects.get(action="download").user == data_clerk
    rows = client.get(reverse("admin:domains_production_changelist"), {"last_import": source.pk})
    assert rows.context["cl"].result_count == 2


def test_the_preview_shows_new_rows_as_they_would_be_stored(client, upload):
    page = press(client, upload("po;amount\nP1;1.250,5\n", "purchase_orders"), "preview", "columns")
    assert "<td>P1</td><td>1250.50 USD</td>" in page


@pytest.mark.parametrize("day", [1, 2], ids=["previewed as unchanged", "previewed as changed"])
def test_confirming_stores_nothing_over_an_edit_made_since_the_preview(client, upload, load, day):
    load("production", OIL)
    source = upload(OIL.replace("110", "115"))
    press(client, source, "preview", "columns")
    edit(client, Production.objects.get(date__day=day), oil_sm3="7")
    edited = produced()
    assert "nothing was stored" in press(client, source, "confirm")
    assert produced() == edited
    assert "<del>7 bbl</del>" in press(client, source, "again")
    press(client, source, "confirm")
    assert sum(produced().values()) == 215


def test_a_stale_tab_does_not_confirm_a_later_preview(client, upload):
    source = upload(OIL)
    press(client, source, "preview", "columns")
    seen = Import.objects.get().job_id
    press(client, source, "preview", "columns")
    assert "the preview changed" in press(client, source, "confirm", preview=seen)
    assert not Production.objects.exists()
    press(client, source, "confirm", preview=Import.objects.get().job_id)
    assert Production.objects.count() == 2


def test_rejected_rows_hold_every_column_and_so_are_only_their_uploaders(client, upload):
    source = upload("date,well,oil (bbl),wage\n2025-09-01,K-1,7,1\n2025-09-02,K-1,x,4711\n")
    press(client, source, "preview", "columns")
    press(client, source, "skip_bad")
    assert url("rejects", source.pk) in press(client, source, "confirm")
    assert b"4711" in b"".join(client.get(url("rejects", source.pk)).streaming_content)
    client.force_login(make_user("colleague", groups.DATA_STAFF, is_staff=True))
    assert url("rejects", source.pk) not in client.get(url("change", source.pk)).text
    assert client.get(url("rejects", source.pk)).status_code == 404


def test_confirming_never_overwrites_more_than_the_preview_showed(client, upload, load):
    source = upload(OIL)
    press(client, source, "preview", "columns")
    load("production", OIL.replace("110", "999"))
    assert "changed while this import was prepared" in press(client, source, "confirm")
    assert sum(produced().values()) == 1099


def test_a_job_that_runs_again_after_its_commit_stores_nothing_twice(client, upload):
    source = upload(OIL)
    press(client, source, "preview", "columns")
    press(client, source, "confirm")
    Job.objects.update(state=Job.State.QUEUED, attempts=0, due_at=timezone.now())
    while jobs.run_next():
        pass
    assert Import.objects.get().report["created"] == Production.objects.count() == 2


def test_corrections_are_saved_as_a_profile_for_the_next_file(client, upload):
    text = "Yr,Mth,Bore,Crude,Water\n2025,9,K-1,5,6\n"
    source = upload(text)
    assert "No column holds date, well_id" in client.get(url("columns", source.pk)).text
    choices = {"map-date": "Yr", "plus-date": "Mth", "map-well_id": "Bore", "unit-oil": "bbl/d", "map-water": "$-"}
    press(client, source, "reread", "columns", save_profile="East", **choices)
    profile = ImportProfile.objects.get()
    assert profile.options == {"map": {"date": "Yr+Mth", "well_id": "Bore", "water": ""}, "unit": {"oil": "bbl/d"}}
    assert "--map date=Yr+Mth" in client.get(reverse("admin:domains_importprofile_change", args=[profile.pk])).text

    source = upload(text.replace(",9,", ",10,"), profile=profile.pk)
    form = client.get(url("columns", source.pk)).context["form"]
    assert {name: form[name].initial for name in choices} == choices
    press(client, source, "preview", "columns", **choices)
    press(client, source, "confirm")
    assert produced() == {("2025-10", "K-1"): 155}
    client.post(reverse("admin:domains_importprofile_delete", args=[profile.pk]), {"post": "yes"})
    assert not ImportProfile.objects.exists()


def test_imports_follow_the_rights_to_their_kind(client, upload, engineer, buyer, outsider):
    done, draft = upload(OIL), upload(OIL)
    press(client, done, "preview", "columns")
    press(client, done, "confirm")
    assert client.get(url("file", done.pk, 0)).status_code == 200
    assert client.get(url("changelist"), {"q": "TABLE", "kind": "production"}).context["cl"].result_count == 2

    def statuses(user):
        client.force_login(user)
        pages = [url("change", done.pk), url("file", done.pk, 0), url("columns", draft.pk), url("add")]
        undoing = client.post(url("act", done.pk), {"undo": "1", "confirmed": "1"})
        return [*(client.get(page).status_code for page in pages), undoing.status_code]

    assert statuses(engineer) == [200, 404, 404, 403, 403]
    assert statuses(buyer) == [404, 404, 404, 200, 404]
    assert "table.csv" not in client.get(url("changelist")).text
    kinds = set(client.get(url("add")).context["form"].kinds)
    assert kinds == {"work_orders", "purchase_orders", "order_lines", "exchange_rates"}
    assert client.get(url("template", "work_orders", "xlsx")).status_code == 200
    assert client.get(url("template", "production", "xlsx")).status_code == 404
    assert statuses(outsider) == [302] * 5
    assert Production.objects.count() == 2


def test_the_demo_site_takes_no_upload(client, data_clerk, file_of):
    SiteSettings(pk=1, is_demo=True).save()
    client.force_login(data_clerk)
    with file_of(OIL).open("rb") as file:
        assert "demo site" in client.post(url("add"), {"kind": "production", "tables": file}).text
    assert not Import.objects.exists()


def test_forgotten_drafts_go_with_their_files(upload):
    old, recent = upload(OIL), upload(OIL)
    Import.objects.filter(pk=old.pk).update(created_at=timezone.now() - timedelta(days=8))
    jobs.run_now("discard_old_drafts")
    assert list(Import.objects.all()) == [recent]
    assert [default_storage.exists(source.uploads[0]) for source in (old, recent)] == [False, True]


def test_others_can_write_while_rows_are_checked(transactional_db, file_of):
    def write():
        Well.objects.create(name=f"W-{Well.objects.count()}")
        connection.close()

    def progress(fraction):
        writer = threading.Thread(target=write)
        writer.start()
        writer.join(5)
        waited.append(writer.is_alive())

    waited = []
    import_files("production", [file_of(OIL)], Options(), operator(), progress=progress)
    assert waited == [False] * 3


def test_import_a_messy_workbook_ask_about_it_and_undo(data_clerk, server, page, file_of):
    rows = [
        ["LAPORAN PRODUKSI HARIAN"],
        [],
        ["No", "Tanggal", "Sumur", "Nett", "Air"],
        [None, None, None, "bbl", "bbl"],
        [1, "13 Agustus 2025", "KNR-01", "1.234,5", 20],
        [],
        [2, date(2025, 8, 14), "KNR-01", 1100, 25],
        ["Jumlah", None, None, 2334.5, 45],
    ]
    sign_in(page, server, data_clerk.username, PASSWORD)
    page.goto(server.url + url("add") + "?kind=production")
    page.set_input_files("[name=tables]", file_of({"Catatan": [["Diisi tiap pagi"]], "Agustus": rows}))
    page.click("[name=upload]")
    expect(page.locator("[name=sheet-Agustus] option:checked")).to_have_text("Read (guessed)")
    page.select_option("[name=map-oil]", "Nett")
    page.click("[name=preview]")
    expect(page.locator("#count-created")).to_have_text("2", timeout=60_000)
    assert not Production.objects.exists()
    page.click("[name=confirm]")
    expect(page.locator("[name=undo]")).to_be_visible(timeout=60_000)
    result = page.url

    page.goto(server.url)
    page.fill("textarea", "How much oil did KNR-01 produce in August 2025?")
    page.press("textarea", "Enter")
    expect(page.get_by_text("2,334.5 bbl").first).to_be_visible(timeout=60_000)

    page.goto(result)
    page.click("[name=undo]")
    page.click("[name=confirmed]")
    expect(page.get_by_text("The import is undone.")).to_be_visible()
    assert not (Production.objects.exists() or Well.objects.exists())
