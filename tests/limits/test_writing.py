"""Edits, bulk actions, merges, undo and imports stay within their user's limits, and tell nothing of the rest."""

import re

import pytest
from django.contrib.auth.models import Group
from django.db import connection
from django.test.utils import CaptureQueriesContext

from core.models import AuditEntry, User
from core.refusals import Forbidden, Refusal
from domains import models
from domains.journal.undoing import undo
from domains.merging import merge
from importing.options import Options
from importing.run import import_files
from tests.admin.pages import act, edit, told, url
from tests.limits.planting import DAY, HIDDEN_FIGURE, INSIDE, OUTSIDE, manage, plants_in
from tests.limits.walking import client_of

ONLY_ITS_OWN = "may change only the records of its own fields"


@pytest.fixture
def send(partner, tmp_path):
    def send(kind, text, user=partner, dry_run=False, **options):
        (path := tmp_path / "sent.csv").write_text(text)
        return import_files(kind, [path], Options(**options), user, dry_run=dry_run)

    return send


def refusal_of(send, *arguments, **options):
    with pytest.raises(Refusal) as refused:
        send(*arguments, **options)
    return str(refused.value)


def test_an_edit_keeps_hidden_values_and_cannot_leave_the_field(partner):
    client, row = client_of(partner), models.Production.objects.order_by("pk").first()
    models.Production.objects.filter(pk=row.pk).update(wellhead_pressure_bar=None, downhole_pressure_bar=None)
    assert edit(client, row, remarks="checked", water_sm3="1").status_code == 302
    row.refresh_from_db()
    assert (row.remarks, row.water_sm3) == ("checked", HIDDEN_FIGURE)

    own, other = models.Well.objects.order_by("pk")
    moved = edit(client, row, well=other.pk)
    assert ("well" in moved.context["adminform"].form.errors, plants_in(moved.text)) == (True, set())
    assert ONLY_ITS_OWN in edit(client, own, field="Elsewhere").text
    assert ONLY_ITS_OWN in told(act(client, models.Well, "edit_selected", [own], confirmed=1, field="field", value="X"))
    assert models.Well.objects.get(pk=own.pk).field == INSIDE.field
    assert client.get(url(models.PurchaseOrder, "add")).status_code == 403  # it cannot do without its amount


def test_a_name_or_an_id_that_another_field_has_is_refused_like_any_other_reach_outside(partner):
    own, other = models.Well.objects.order_by("pk")
    incident, theirs = models.Incident.objects.order_by("pk")
    spare = models.Well.objects.create(name=INSIDE.name("2"), field=INSIDE.field)
    tries = [
        (own, {"name": other.name.lower()}),
        (own, {"aliases-TOTAL_FORMS": 2, "aliases-1-name": OUTSIDE.alias}),
        (incident, {"incident_id": theirs.incident_id}),
    ]
    for row, changes in tries:
        page = edit(client_of(partner), row, **changes)
        assert re.findall(f"{ONLY_ITS_OWN}|same name|same id|already exists", page.text) == [ONLY_ITS_OWN], changes
    assert AuditEntry.objects.filter(action="request", outcome="refused").count() == len(tries)
    assert f"same name as “{INSIDE.alias}”" in edit(client_of(partner), spare, name=INSIDE.alias.lower()).text


def test_reading_every_field_gives_no_right_to_change_another(partner, administrator):
    partner.groups.add(Group.objects.get(name="Engineers"))
    client, user = client_of(partner), User.objects.get(pk=partner.pk)
    own, other = models.Well.objects.order_by("pk")
    assert client.post(url(models.Well, "change", other.pk), {"name": "Mine"}).status_code == 403
    rows = models.Production.objects.all()
    assert ONLY_ITS_OWN in told(act(client, models.Production, "delete_selected", rows, confirmed=1))
    assert rows.count() == 6
    with pytest.raises(Forbidden):
        merge(own, [other], user)
    edit(client_of(administrator), other, long_name="Deep")
    with pytest.raises(Forbidden):
        undo(models.ChangeSet.objects.first(), user)


def test_a_user_undoes_their_own_change_while_it_is_within_their_limit(partner):
    own = models.Well.objects.get(name=INSIDE.well)
    for name in ("First", "Second"):
        edit(client_of(partner), own, long_name=name)
    undo(models.ChangeSet.objects.first(), partner)
    assert models.Well.objects.get(pk=own.pk).long_name == "First"
    manage("limit_group", "Partner", "--field", OUTSIDE.field)
    with pytest.raises(Forbidden):
        undo(models.ChangeSet.objects.get(action="edit", undone_at=None), User.objects.get(pk=partner.pk))


def test_an_import_reads_the_same_for_a_well_that_is_outside_and_one_that_is_not_stored(send):
    outside, unknown = (
        refusal_of(send, "production", f"date,well,oil (Sm3)\n{DAY},{name},5", dry_run=True)
        for name in (OUTSIDE.alias, "NEW-1")
    )
    assert outside == unknown
    assert "not one of those in your account's fields" in outside
    report = send("production", f"date,well,oil (Sm3)\n{DAY},{INSIDE.well},5\n{DAY},{OUTSIDE.alias},5", skip_bad=True)
    assert (report.updated, report.rejected, plants_in(report.model_dump_json())) == (1, 1, set())
    assert sorted(models.Production.objects.filter(date=DAY).values_list("oil_sm3", flat=True)) == [5, OUTSIDE.figure]
    assert "may not see water" in refusal_of(send, "production", f"date,well,water (Sm3)\n{DAY},{INSIDE.well},5")


def test_an_import_takes_over_no_row_and_leaves_none_outside(send):
    taken = models.Incident.objects.get(location__name__startswith=OUTSIDE.field).incident_id
    refusal_of(
        send, "hsse_incidents", f"incident_id,event_time,location\n{taken},{DAY} 08:00,Melati Camp", dry_run=True
    )
    assert ONLY_ITS_OWN in refusal_of(send, "hsse_incidents", f"incident_id,event_time\nI-9,{DAY} 08:00")
    refusal_of(send, "wells", f"well_id,field\n{OUTSIDE.alias},{INSIDE.field}")
    refusal_of(send, "wells", f"well_id,field\nNEW-1,{OUTSIDE.field}")
    assert (models.Incident.objects.count(), models.Well.objects.count()) == (2, 2)
    assert send("wells", f"well_id,field\nNEW-1,{INSIDE.field}").created == 1


def test_another_spelling_of_an_id_takes_over_no_row_and_no_other_id_is_read(send):
    own, taken = (models.WorkOrder.objects.get(asset__name=side.name("Pump")) for side in (INSIDE, OUTSIDE))
    rows = (f"{work.wo_id.lower().replace('-', ' ')},{own.asset},closed" for work in (own, taken))
    with CaptureQueriesContext(connection) as statements:
        report = send("work_orders", "\n".join(["wo_id,asset_id,status", *rows]), dry_run=True, skip_bad=True)
    assert (report.created, report.updated, report.rejected) == (0, 1, 1)
    of_ids = [sql for each in statements if re.match(r"SELECT .work_orders.\..wo_id. AS", sql := each["sql"])]
    assert of_ids and all(re.search(r"wo_id. (IN \('|(COLLATE \w+ )?LIKE)", sql) for sql in of_ids)


def test_replacing_a_period_removes_nothing_of_another_field(send, administrator):
    rows = "event_time,location,description\n" + "".join(
        f"{DAY} 09:00,{s.field} Camp,Slip\n" for s in (INSIDE, OUTSIDE)
    )
    send("hsse_incidents", rows, user=administrator)
    report = send("hsse_incidents", f"event_time,location,description\n{DAY} 09:30,Melati Camp,Trip", overlap="replace")
    assert (report.created, report.removed) == (1, 1)
    assert models.Incident.objects.get(description="Slip").location.name == "Zorvath Camp"


def test_a_new_name_cannot_draw_in_what_another_field_has_by_its_name(partner, send):
    client, own = client_of(partner), models.Well.objects.get(name=INSIDE.well)
    camp = f"{OUTSIDE.field} Camp"
    assert ONLY_ITS_OWN in refusal_of(send, "wells", f"well,field\n{camp},{INSIDE.field}")
    assert ONLY_ITS_OWN in told(edit(client, own, name=camp))
    alias = {"aliases-TOTAL_FORMS": 2, "aliases-1-name": camp}
    assert ONLY_ITS_OWN in told(edit(client_of(partner), own, **alias))
    assert not plants_in(client_of(partner).get(url(models.Location)).text)

    send("wells", f"well,field\n{INSIDE.name('2')},{INSIDE.field}")
    assert edit(client, own, **alias | {"aliases-1-name": "First"}).url == url(models.Well)
