"""The pages on which definitions are seen, previewed, changed and undone."""

from datetime import date

import pytest
from django.contrib import admin
from django.contrib.auth.models import Group
from django.urls import reverse

from core import groups, jobs
from core.models import Job
from domains.catalog import SUBJECTS
from domains.models import ChangeSet, DefinitionChange, OwnColumn, OwnFormula, Well
from domains.own import tables
from importing.redefining import starting
from importing.report import ImportRefused
from tests.admin.pages import edit, save, totals, url
from tests.own.changes import alter, define, undo_import, values
from tests.own.tables import HAULS, column, load, make_table, result

pytestmark = [pytest.mark.django_db, pytest.mark.any_database]


@pytest.fixture
def staff(client, administrator):
    client.force_login(administrator)
    return client


@pytest.fixture
def hauls(tmp_path):
    return make_table(tmp_path)


def page(name, *args):
    return reverse(f"admin:domains_owntable_{name}", args=args)


def page_of(subject, name, action="edit"):
    model, part = (OwnFormula, "formula") if OwnFormula.objects.filter(name=name).exists() else (OwnColumn, "column")
    return page(action, subject, part, model.objects.exclude(state="former").get(subject=subject, name=name).pk)


def send(client, opened, **changes):
    """Send back what an open page shows, with these changes."""
    form = opened.context.get("form")
    shown = {field.name: field.value() for field in form} | {"_opened": form.opened} if form else {}
    data = {name: value for name, value in (shown | changes).items() if value is not None}
    return client.post(f"{opened.request['PATH_INFO']}?{opened.request['QUERY_STRING']}", data)


def agree(client, shown):
    assert send(client, shown, agreed=shown.context["agreed"]).status_code == 302


def change(client, address, **changes):
    """Make a change, agreeing to whatever it shows."""
    shown = send(client, client.get(address), **changes)
    if shown.status_code != 302:
        assert shown.context.get("agreed"), shown.context.get("problem") or shown.context["form"].errors
        agree(client, shown)


def refusal(client, address, **changes):
    return send(client, client.get(address), **changes).context["problem"]


def undo_latest(client):
    latest = DefinitionChange.objects.first()
    change(client, page("undo", latest.subject, latest.pk))


def add_formula(client, subject, label, text, **more):
    change(client, page("new", subject, "formula"), label_en=label, text=text, **more)


def test_a_formula_is_previewed_saved_shown_and_follows_a_new_label(staff, hauls):
    opened = staff.get(page("new", "hauls", "formula"))
    assert "units differ" in send(staff, opened, label_en="odd", text="Charge + Load").context["problem"]
    shown = send(staff, opened, label_en="charge with tax", label_id="ongkos kena pajak", text="Charge * 110%")
    assert shown.context["preview"].rows == [
        ["T-1", "USD 300", "USD 330"],
        ["T-2", "USD 210.25", "USD 231.28"],
        ["T-3", None, None],
    ]
    assert not OwnFormula.objects.exists()
    assert (
        send(staff, shown, agreed=shown.context["agreed"], text="Charge * 2").status_code == 200
    )  # not what was shown
    agree(staff, shown)

    alter("hauls", "charge", label_en="haulage fee")
    assert "haulage fee * 110%" in staff.get(page("table", "hauls")).text
    assert result("hauls", measures=[{"name": "charge_with_tax"}]) == [{"charge_with_tax": 561.275}]
    assert totals(staff, hauls.model)[0][1]["Charge with tax"] == "USD 561.28"
    assert "USD 330" in staff.get(url(hauls.model), {"o": "10"}).text
    row = hauls.model.objects.get(row_key="T-1")
    assert "USD 330" in staff.get(url(hauls.model, "change", row.pk)).text
    assert edit(staff, row, row_key="T-9").status_code == 302


def test_a_preview_warns_of_a_word_that_no_row_has_and_works_out_a_measure(staff, hauls):
    opened = staff.get(page("new", "hauls", "formula"))
    preview = send(staff, opened, label_en="ours", text='Hauler = "Rimbo" or Well = "k1"').context["preview"]
    assert (preview.summary, len(preview.warnings)) == (["It holds of 2 of the 3 rows."], 1)
    preview = send(staff, opened, label_en="rate", text="sum(Charge) / sum(Load)").context["preview"]
    assert preview.summary == ["Over 3 rows: 2.545 USD/bbl"]
    assert "has “charge” already" in send(staff, opened, label_en="Charge", text="Load * 2").context["problem"]


def test_a_proposal_is_accepted_and_a_derived_rule_is_replaced(staff, tmp_path):
    columns = [column("code", "id", is_key=True), column("budget", "number"), column("spent", "number")]
    columns += [column("status", "category", role="status"), column("due", "date", role="due_date")]
    make_table(
        tmp_path, "works", "code,budget,spent,status,due\nA,9,4,Open,2020-01-05\nB,5,5,Open,2020-01-06\n", columns
    )
    assert "?proposed=remaining" in staff.get(page("table", "works")).text
    change(staff, page("new", "works", "formula") + "?proposed=remaining")
    assert result("works", measures=[{"name": "remaining"}]) == [{"remaining": 5}]
    add_formula(staff, "works", "Overdue", "due < today and spent < budget")
    assert [row["code"] for row in result("works", filters=[{"field": "overdue", "values": [True]}])] == ["A"]
    assert SUBJECTS["works"].role_of("overdue") == "overdue"


def test_a_retyping_shows_its_losses_and_only_those_are_agreed_to(staff, hauls, tmp_path):
    assert "converts" in send(staff, staff.get(page_of("hauls", "load")), unit="m3").context["form"].errors
    shown = send(staff, staff.get(page_of("hauls", "note")), type="date")
    _link, row, old, _new, why = shown.context["losses"][0]
    assert (str(row), old, why) == ("T-1", "Gate closed", "It is not a date.")
    load(tmp_path, "hauls", "Ticket,Note\nT-2,never\nT-4,25/01/2025\n")
    again = send(staff, shown, agreed=shown.context["agreed"])
    assert again.context["effects"].lost == 3
    agree(staff, again)
    assert values("hauls", "note") == [None, None, None, date(2025, 1, 25)]


def test_a_stale_form_or_undo_takes_back_nothing_newer(staff, hauls):
    opened = staff.get(page_of("hauls", "hauler"))
    first = alter("hauls", "hauler", label_en="carrier")
    again = send(staff, opened, words="trucker")
    assert "changed after you opened it" in again.text
    send(staff, again)
    assert SUBJECTS["hauls"].words_for("hauler") == ["carrier", "carrier", "trucker"]
    alter("hauls", "hauler", label_en="transporter")
    assert "changed since" in refusal(staff, page("undo", "hauls", first.pk))
    assert "<del>carrier</del> → <ins>transporter</ins>" in staff.get(page("table", "hauls")).text


def test_an_open_row_or_import_does_not_write_to_a_retyped_column(staff, hauls, tmp_path):
    row = staff.get(url(hauls.model, "change", hauls.model.objects.get(row_key="T-1").pk))
    alter("hauls", "hauler", type="text")
    assert save(staff, row, row_key="T-8").status_code == 200
    with pytest.raises(ImportRefused, match="changed meanwhile"):
        load(tmp_path, "hauls", HAULS.replace("Rimba", "Laut"), drafted=hauls)
    assert values("hauls", "hauler") == ["Rimba", "Sawah", "Rimba"]


def test_a_blank_column_is_added_to_a_shipped_kind_and_retyped_in_a_job(staff, tmp_path, monkeypatch):
    monkeypatch.setattr(starting, "MOST_ROWS_AT_ONCE", 1)
    change(staff, page("new", "wells", "column"), label_en="Pump stages")
    load(tmp_path, "wells", "well,Pump stages\nK-1,120\nK-2,80\n")
    change(staff, page_of("wells", "pump_stages"), type="number")
    assert "being converted" in staff.get(page("table", "wells")).text
    assert jobs.run(Job.objects.get(kind=starting.JOB).pk)
    assert result("wells", measures=[{"name": "pump_stages"}]) == [{"pump_stages": 200}]
    undo_import()
    assert not Well.objects.exists()


def test_a_retired_table_breaks_no_page_and_comes_back(staff, hauls, tmp_path):
    edit(staff, hauls.model.objects.get(row_key="T-1"), row_key="T-5")
    define("hauls", "double", "Charge * 2")
    rows, table = url(hauls.model), hauls.model.definition
    change(staff, page("retire", "hauls", "table", table.pk))
    assert "hauls" not in SUBJECTS
    assert staff.get(rows).status_code == 404
    by_hand = url(ChangeSet, "change", ChangeSet.objects.get(source=None).pk)
    lists = [reverse(f"admin:{m._meta.app_label}_{m._meta.model_name}_changelist") for m in admin.site._registry]
    for address in (
        "/",
        "/admin/",
        page("table", "hauls"),
        by_hand,
        url(Well, "change", Well.objects.first().pk),
        *(a for a in lists if "log" in a or "import" in a or "change" in a or "own" in a),
    ):
        assert staff.get(address).status_code == 200, address
    change(staff, page("restore", "hauls", "table", table.pk))
    assert result("hauls", measures=[{"name": "double"}]) == [{"double": 1020.5}]


def test_only_those_who_see_a_table_see_its_definitions(client, hauls, engineer):
    data_staff = Group.objects.get(name=groups.DATA_STAFF)
    client.force_login(engineer)
    assert client.get(page("changelist")).status_code == 403
    engineer.groups.add(data_staff)
    addresses = [page("table", "hauls"), page("new", "hauls", "formula"), page_of("hauls", "note", "retire")]
    assert [client.get(address).status_code for address in addresses] == [404] * 3
    assert addresses[0] not in client.get(page("changelist")).text
    tables.set_audience(hauls.model.definition, [data_staff], [])
    assert [client.get(address).status_code for address in addresses] == [200, 403, 403]
    tables.set_audience(hauls.model.definition, [], [data_staff])
    readers = Group.objects.get(name=groups.HSSE)
    change(client, page("edit", "hauls", "table", hauls.model.definition.pk), readers=[readers.pk])
    assert readers.permissions.filter(codename="view_own_hauls").exists()
    undo_latest(client)
    assert not readers.permissions.filter(codename="view_own_hauls").exists()
