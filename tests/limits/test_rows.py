"""Which rows a limit leaves, how groups combine, and what cannot widen a limit."""

from io import BytesIO

import pytest
from django.contrib.auth.models import Group, Permission
from django.core.management import CommandError

from core.access import can, visible
from core.limits import Limit, combined
from core.models import AuditEntry, GroupLimit, User
from core.refusals import Refusal
from domains import models
from domains.catalog import SUBJECTS
from importing.redefining import edits
from importing.redefining.changing import change, retiring
from rag.ingest import add_document
from rag.models import Document
from tests.admin.pages import act, edit, text, told, url
from tests.limits.planting import INSIDE, OUTSIDE, limited_user, manage
from tests.limits.walking import client_of


def seen(user, model, column="name"):
    """With the user read afresh, as each request does."""
    return sorted(visible(User.objects.get(pk=user.pk), model).values_list(column, flat=True))


@pytest.fixture
def two_fields(db):
    return [models.Well.objects.create(name=side.well, field=side.field) for side in (INSIDE, OUTSIDE)]


def test_every_subject_is_narrowed_through_its_links(partner):
    for subject in (s for s in SUBJECTS.values() if s.model is not models.ExchangeRate):
        assert 2 * visible(partner, subject.model).count() == subject.model.objects.count() > 0, subject.name
    assert seen(partner, models.Vendor) == [INSIDE.name("Valves")]
    assert seen(partner, Document, "doc_id") == [INSIDE.name("SOP")]
    assert visible(partner, models.ExchangeRate).count() == 1


def test_a_row_of_no_field_is_hidden_until_granted_and_one_of_two_fields_stays_hidden(two_fields):
    camp = models.Location.objects.create(name="Camp", field=OUTSIDE.field)
    models.Asset.objects.create(name="Crane")
    models.Asset.objects.create(name="Shared line", well=two_fields[0], location=camp)
    models.Asset.objects.create(name=f"{INSIDE.well} ESP")
    for number, area in enumerate(("", INSIDE.field, OUTSIDE.field)):
        models.WorkOrder.objects.create(wo_id=f"WO-{number}", area=area, currency="USD")
    user = limited_user("Partner", "--field", "melati")
    assert (seen(user, models.Asset), seen(user, models.WorkOrder, "wo_id")) == (["Melati-1 ESP"], ["WO-1"])
    manage("limit_group", "Partner", "--unassigned", "yes")
    assert seen(user, models.Asset) == ["Crane", "Melati-1 ESP"]
    assert seen(user, models.WorkOrder, "wo_id") == ["WO-0", "WO-1"]


def test_a_rig_that_has_moved_on_keeps_its_jobs_and_does_not_say_where_it_is(two_fields):
    rig = models.Rig.objects.create(name="Elang-4", well=two_fields[1])
    models.DrillingJob.objects.create(job_id="J-1", well=two_fields[0], rig=rig)
    user = limited_user("Partner", "--like", "Data staff", "--field", INSIDE.field)
    assert seen(user, models.DrillingJob, "rig__name") == seen(user, models.Rig) == ["Elang-4"]
    page = client_of(user).get(url(models.Rig, "change", rig.pk))
    assert OUTSIDE.field not in page.text
    assert 'name="_save"' not in page.text


def test_documents_follow_all_that_they_name(two_fields):
    user = limited_user("Partner", "--field", INSIDE.field)
    texts = {"own": "Melati-1 is shut in.", "both": "Melati-1 is like the Zorvath field.", "none": "Wear gloves."}
    for name, body in texts.items():
        add_document(f"{name}.txt", BytesIO(body.encode()), doc_id=name)
    for name, body in (("granted", "Mind the gap."), ("addressed", "Zorvath-1 flows.")):
        add_document(f"{name}.txt", BytesIO(body.encode()), doc_id=name, groups=user.groups.all())
    assert seen(user, Document, "doc_id") == ["granted", "own"]
    add_document("both.txt", BytesIO(b"Melati-1 flows."), doc_id="both")  # whose first revision can still be opened
    manage("limit_group", "Partner", "--unassigned", "yes")
    assert seen(user, Document, "doc_id") == ["granted", "none", "own"]


def test_another_group_widens_only_the_rights_that_it_gives(two_fields):
    models.PurchaseOrder.objects.create(po_number="PO-1", amount=5, currency="USD")
    user = limited_user("Partner", "--field", INSIDE.field, "--hide", "purchase_orders.amount")
    manage("limit_group", "Safety", "--like", "HSSE", "--field", OUTSIDE.field)
    user.groups.add(*Group.objects.filter(name__in=["Procurement", "Safety"]))
    assert (seen(user, models.Well), seen(user, models.PurchaseOrder, "amount")) == ([INSIDE.well], [5])
    user.groups.add(Group.objects.get(name="Engineers"))
    assert seen(user, models.Well) == [INSIDE.well, OUTSIDE.well]


def test_a_column_shows_only_if_it_may_for_all_the_rows():
    one, hiding = Limit(frozenset("A"), False), Limit(hidden=frozenset(["t.cost"]))
    assert combined(frozenset([one, hiding])) == hiding
    assert (
        combined(frozenset([Limit(frozenset("A"), False, hiding.hidden), Limit(frozenset("AB"), False)])).hidden
        == frozenset()
    )


def test_a_limited_group_gives_no_right_to_accounts_or_the_audit_log(two_fields):
    user = limited_user("Partner", "--field", INSIDE.field)
    user.groups.get().permissions.set(Permission.objects.all())
    assert not any(can(user, "view", model) for model in (User, Group, AuditEntry, models.OwnColumn))
    assert client_of(user).post(url(Group, "change", user.groups.get().pk), {"name": "Free"}).status_code == 403


@pytest.mark.parametrize(
    ("renamed", "to", "left"), [(1, INSIDE.field, [INSIDE.well]), (1, "", [INSIDE.well]), (0, OUTSIDE.field, [])]
)
def test_merging_or_emptying_a_field_widens_nothing(two_fields, administrator, renamed, to, left):
    models.Location.objects.create(name="Zorvath Camp")
    user = limited_user("Partner", "--field", INSIDE.field, "--unassigned", "yes")
    moved = act(
        client_of(administrator),
        models.Well,
        "edit_selected",
        [two_fields[renamed]],
        confirmed=1,
        field="field",
        value=to,
    )
    assert "Changed 1 row" in told(moved)
    assert (seen(user, models.Well), seen(user, models.Location)) == (left, [])


def test_an_own_tables_link_cannot_be_taken_from_a_limit(partner, administrator):
    manage("limit_group", "Partner", "--unassigned", "yes")
    link, hauls = models.OwnColumn.objects.get(type="well"), SUBJECTS["hauls"].model
    with pytest.raises(Refusal, match="would show to: Partner"):
        change("hauls", [edits.edit(link, type="category")], administrator)
    change("hauls", retiring("hauls", link), administrator)
    assert seen(partner, hauls, "row_key") == [INSIDE.name("H")]


def test_the_groups_page_sets_a_limit_keeps_what_is_gone_and_accepts_a_merge(two_fields, administrator):
    root = client_of(administrator)
    new = {"name": "Partner", "oil_fields": [INSIDE.field], "hidden": ["production.water"]}
    assert "Give it some" in root.post(url(Group, "add"), new).text
    root.post(url(Group, "add"), new | {"like": Group.objects.get(name="HSSE").pk})
    group = Group.objects.get(name="Partner")
    assert set(group.permissions.all()) == set(Group.objects.get(name="HSSE").permissions.all())
    assert AuditEntry.objects.filter(action="rights", detail__icontains=INSIDE.field).exists()
    user = limited_user("Partner")
    group.permissions.add(Permission.objects.get(codename="view_well"))
    edit(root, two_fields[1], field=INSIDE.field)
    assert edit(root, group, name="Partners").status_code == 302
    assert seen(user, models.Well) == [INSIDE.well]
    edit(root, group, accepts_merged="on")
    assert seen(user, models.Well) == [INSIDE.well, OUTSIDE.well]
    models.Well.objects.all().delete()
    edit(root, group)
    assert GroupLimit.objects.values_list("fields", "hidden").get() == ([INSIDE.field], ["production.water"])


def test_the_command_says_what_it_set_and_keeps_what_it_is_not_told(two_fields):
    manage("limit_group", "Partner", "--field", INSIDE.field, "--hide", "order_lines.unit_price")
    assert manage("limit_group", "partner", "--hide", "wells.total_depth").splitlines() == [
        "Partner sees Melati, but not the rows and documents of no field.",
        "Hidden: order_lines.unit_price, wells.total_depth.",
        "Hidden with those: order_lines.value, purchase_orders.amount.",
    ]
    manage("limit_group", "Partner", "--all-fields", "--show", "order_lines.unit_price", "--show", "wells.total_depth")
    assert not GroupLimit.objects.exists()


@pytest.mark.parametrize(
    ("options", "why"),
    [
        (["--field", "Nowhere"], "The fields are: Melati, Zorvath"),
        (["--hide", "production.date"], "cannot be hidden"),
        (["--hide", "production.colour"], "There is no column"),
        (["--hide", "oil"], "is not SUBJECT.FIELD"),
        (["--like", "Nobody"], "no group named"),
    ],
)
def test_a_mistake_makes_no_group(two_fields, options, why):
    with pytest.raises(CommandError, match=why):
        manage("limit_group", "Partner", *options)
    assert not Group.objects.filter(name="Partner").exists()


def test_deleting_a_group_names_the_documents_in_the_way(administrator):
    group = Group.objects.get(name="HSSE")
    add_document("report.txt", BytesIO(b"A hand was hurt."), title="Injury report", groups=[group])
    assert "Injury report" in client_of(administrator).get(url(Group, "delete", group.pk)).text


def test_a_filter_names_no_other_well_however_its_id_is_written(two_fields):
    client, (own, other) = client_of(limited_user("Partner", "--field", INSIDE.field)), two_fields
    written = (own.pk, "", other.pk, f"+{other.pk}", f" {other.pk}")
    pages = [client.get(url(models.Production), {"well__id__exact": pk}) for pk in written]
    assert [page.status_code for page in pages] == [200, 200, 400, 400, 400]


def test_an_area_that_is_called_as_another_field_stays_outside(partner):
    models.WorkOrder.objects.update(asset=None, area=OUTSIDE.field)
    edit(client_of(partner), models.Well.objects.get(name=INSIDE.well), area=OUTSIDE.field)
    assert models.Well.objects.get(name=INSIDE.well).area == OUTSIDE.field
    assert seen(partner, models.WorkOrder, "area") == []


def rename_field(root, wells, name):
    assert "Changed" in told(act(root, models.Well, "edit_selected", wells, confirmed=1, field="field", value=name))


def test_a_renamed_field_is_seen_again_once_the_limit_names_it(two_fields, administrator):
    root, user = client_of(administrator), limited_user("Partner", "--field", INSIDE.field)
    merged = models.Well.objects.create(name="Tiung-1", field="Tiung")
    rename_field(root, two_fields[:1], "Mawar")
    edit(root, user.groups.get(), oil_fields=["Mawar"])
    assert seen(user, models.Well) == [INSIDE.well]

    rename_field(root, [merged], "Mawar")  # after the limit named it
    edit(root, user.groups.get(), oil_fields=["Mawar", OUTSIDE.field])
    assert seen(user, models.Well) == [INSIDE.well, OUTSIDE.well]


def test_a_document_stays_with_a_field_whose_former_name_it_has(two_fields, administrator):
    texts = {"own": "Melati-1 is shut in.", "both": "Melati-1 is like the Zorvath field."}
    for name, body in texts.items():
        add_document(f"{name}.txt", BytesIO(body.encode()), doc_id=name)
    rename_field(client_of(administrator), two_fields[1:], "Tiung")
    user = limited_user("Partner", "--field", INSIDE.field)
    assert seen(user, Document, "doc_id") == ["own"]
    manage("limit_group", "Partner", "--field", INSIDE.field, "--field", "Tiung")
    assert seen(user, Document, "doc_id") == ["both", "own"]


def test_a_new_group_that_is_like_a_limited_one_starts_with_its_limit(two_fields, administrator):
    root, user = client_of(administrator), limited_user("Partner", "--field", INSIDE.field, "--hide", "production.oil")
    like = {"like": user.groups.get().pk}
    rename_field(root, two_fields[1:], INSIDE.field)
    root.post(url(Group, "add"), like | {"name": "By page"})
    manage("limit_group", "By command", "--like", "Partner")
    for name in ("By page", "By command"):
        user.groups.set([group := Group.objects.get(name=name)])
        assert (seen(user, models.Well), group.limit.hidden) == ([INSIDE.well], ["production.oil"]), name

    root.post(url(Group, "add"), like | {"name": "Own", "oil_fields": [INSIDE.field], "hidden": ["production.gas"]})
    assert Group.objects.get(name="Own").limit.hidden == ["production.gas", "production.oil"]


def test_deleting_a_group_lifts_no_limit_from_a_members_own_permissions(two_fields, administrator):
    root, user = client_of(administrator), limited_user("Partner", "--field", INSIDE.field)
    user.user_permissions.add(Permission.objects.get(codename="view_well"))
    page = url(Group, "delete", user.groups.get().pk)
    assert "given directly to partner" in root.post(page, {"post": "yes"}).text
    act(root, Group, "delete_selected", user.groups.all(), post="yes")
    assert seen(user, models.Well) == [INSIDE.well]
    user.user_permissions.clear()
    root.post(page, {"post": "yes"})
    assert seen(user, models.Well) == []


def test_asking_for_the_limit_of_a_misspelt_group_makes_none(db):
    with pytest.raises(CommandError, match="no group named Partnr"):
        manage("limit_group", "Partnr")
    assert not Group.objects.filter(name="Partnr").exists()


def test_the_home_page_says_that_it_covers_only_the_users_fields(partner, administrator):
    models.WellTest.objects.filter(well__field=INSIDE.field).delete()
    home = text(client_of(partner).get("/admin/"))
    assert "This covers only your fields: Melati." in home
    assert "Well tests None in your fields" in home
    assert "your fields" not in text(client_of(administrator).get("/admin/"))
