"""An own table in the API, on other pages, in other processes and in a backup."""

import io

import pytest
from django.contrib.auth.models import Group
from django.core.management import call_command

from core import generations, groups
from core.access import operator
from domains.catalog import SUBJECTS
from domains.models import Import, OwnColumn, Well
from domains.own import defining, tables
from importing.undo import undo
from tests.admin.pages import act, edit, text, told, url
from tests.own.tables import column, load, make_table, result

TOTAL = {"measures": [{"name": "load"}]}


@pytest.fixture
def hauls(db, tmp_path):
    return for_engineers(make_table(tmp_path))


def for_engineers(subject):
    tables.set_audience(subject.model.definition, [Group.objects.get(name=groups.ENGINEERS)], [])
    return subject


def token_of(user):
    said = io.StringIO()
    call_command("create_token", user.username, stdout=said, stderr=io.StringIO())
    return said.getvalue().strip()


@pytest.mark.any_database
def test_its_tool_is_served_and_described_only_to_its_groups(hauls, client, engineer, buyer):
    client.force_login(engineer)
    assert client.post("/api/tools/query_hauls", TOTAL, "application/json").json()["rows"] == [{"load": 300.5}]
    assert all("query_hauls" in client.get(page).text for page in ("/api/tools", "/api/schema"))
    client.force_login(buyer)
    assert client.post("/api/tools/query_hauls", TOTAL, "application/json").status_code == 403
    assert not any("hauls" in client.get(page).text for page in ("/api/tools", "/api/schema"))
    assert "query_purchase_orders" in client.get("/api/schema").text


@pytest.mark.any_database
def test_the_metrics_count_its_use_without_its_name(hauls, client, engineer, buyer):
    client.force_login(engineer)
    assert client.post("/api/tools/query_hauls", TOTAL, "application/json").status_code == 200
    assert client.get(url(hauls.model, "changelist")).status_code == 200
    assert client.get(url(hauls.model, "change", hauls.model.objects.first().pk)).status_code == 200
    client.force_login(buyer)
    scraped = client.get("/metrics").text
    assert 'sumur_tool_seconds_count{result="ok",tool="own_tables"}' in scraped
    assert [line for line in scraped.splitlines() if "hauls" in line] == []


def test_a_wells_page_has_its_rows_and_they_keep_it_from_being_deleted(hauls, client, administrator, data_clerk):
    well = Well.objects.get(name="K-1")
    client.force_login(administrator)
    page = text(client.get(url(Well, "change", well.pk)))
    assert ["T-1" in page, "T-2" in page, "T-3" in page] == [True, False, True]
    assert "refer to these: hauls" in told(act(client, Well, "delete_selected", [well], confirmed=1))
    client.force_login(data_clerk)
    assert "T-1" not in text(client.get(url(Well, "change", well.pk)))


def test_the_home_page_says_how_fresh_it_is(hauls, client, engineer):
    client.force_login(engineer)
    page = client.get("/admin/").text
    assert "2 Oct 2025" in page[page.rindex(url(hauls.model)) :][:400]


def test_a_group_is_given_it_on_its_own_page(hauls, client, administrator):
    client.force_login(administrator)
    assert "Hauls: " in client.get(url(Group, "change", Group.objects.get(name=groups.HSSE).pk)).text


def test_saving_a_group_keeps_its_right_to_a_retired_table(hauls, client, administrator):
    table, group = hauls.model.definition, Group.objects.get(name=groups.ENGINEERS)
    table.state = table.State.RETIRED
    table.save()
    client.force_login(administrator)
    assert edit(client, group).status_code == 302
    assert group.permissions.filter(codename="view_own_hauls").exists()


def test_two_servers_see_a_new_table_and_its_changes_at_their_next_request(site, engineer, tmp_path):
    token = token_of(engineer)
    with site.serve(jobs=False) as one, site.serve(jobs=False, SUMUR_HOME=str(tmp_path / "other")) as other:
        clients = [server.client(token) for server in (one, other)]

        def totals(name):
            replies = [each.post("/api/tools/query_hauls", json={"measures": [{"name": name}]}) for each in clients]
            return [reply.json()["rows"][0][name] if reply.is_success else reply.status_code for reply in replies]

        assert totals("load") == [404, 404]
        for_engineers(make_table(tmp_path))
        assert totals("load") == [300.5, 300.5]
        load(tmp_path, "hauls", "ticket,toll\nT-1,12\n", defining.draft("hauls", [column("toll", "number")]))
        assert totals("toll") == [12, 12]
        toll = OwnColumn.objects.get(name="toll")
        toll.state = toll.State.RETIRED
        toll.save()
        assert totals("toll") == [400, 400]


@pytest.mark.django_db(transaction=True)
def test_a_backup_brings_back_its_rows_rights_and_undo(engineer, tmp_path, settings):
    settings.MEDIA_ROOT = tmp_path / "files"
    for_engineers(make_table(tmp_path))
    load(tmp_path, "hauls", "ticket,load\nT-1,20.5\n")
    call_command("backup", tmp_path / "site.zip", stdout=io.StringIO())
    make_table(tmp_path, "returns")
    load(tmp_path, "hauls", "ticket,load\nT-2,1\n")
    call_command("restore", tmp_path / "site.zip", "--replace", stdout=io.StringIO())
    generations.catch_up()
    assert "returns" not in SUBJECTS
    assert result("hauls", engineer, **TOTAL) == [{"load": 200.5}]
    undo(Import.objects.latest("pk"), operator())
    assert result("hauls", engineer, **TOTAL) == [{"load": 300.5}]
