import csv
import io

import pytest
from django.contrib.auth.models import Group, Permission
from django.core.management import call_command
from django.test import Client

from core import audit, tokens
from core.models import ApiToken, AuditEntry, GroupLimit, SiteSettings, User
from rag import audiences
from rag.ingest import add_document
from rag.models import Document
from tests.admin.pages import act, edit, url

pytestmark = pytest.mark.usefixtures("empty_cache")


def logged(action, *columns):
    return list(AuditEntry.objects.filter(action=action).order_by("pk").values_list(*columns))


def bearing(secret):
    return Client(headers={"Authorization": f"Bearer {secret}"})


def test_a_call_tells_its_outcome_and_its_token(buyer):
    token, secret = tokens.issue_token(buyer, "planning sheet")
    for tool in ("query_purchase_orders", "query_production"):
        bearing(secret).get(f"/api/tools/{tool}")
    named = f"API token {token.prefix}… planning sheet"
    assert logged("tool_call", "target", "outcome", "credential", "address") == [
        ("query_purchase_orders", "done", named, "127.0.0.1"),
        ("query_production", "refused", named, "127.0.0.1"),
    ]
    assert secret not in str(list(AuditEntry.objects.values()))


def test_a_question_that_rights_forbid_is_refused(buyer):
    bearing(tokens.issue_token(buyer)[1]).post("/api/ask", {"question": "total oil"}, "application/json")
    assert logged("question", "username", "outcome") == [("buyer", "refused")]


def test_a_revoked_token_is_named_once_however_often_it_is_tried(buyer):
    token, secret = tokens.issue_token(buyer)
    tokens.revoke(ApiToken.objects.all())
    for _ in range(3):
        assert bearing(secret).get("/api/production?password=hunter2").status_code == 401
    assert logged("request", "username", "target", "outcome", "credential") == [
        ("", "GET /api/production", "refused", f"API token {token.prefix}…")
    ]
    assert [list(detail) for (detail,) in logged("token", "detail")] == [["added"], ["changed"]]


def test_pages_are_recorded_with_their_outcome(buyer, client):
    client.force_login(buyer)
    for path in ("/admin/domains/vendor/?q=pipe", "/admin/domains/vendor/?q=pipe", "/admin/domains/well/"):
        client.get(path)
    assert logged("page", "username", "target", "outcome", "credential") == [
        ("buyer", "/admin/domains/vendor/?q=pipe", "done", "session"),
        ("buyer", "/admin/domains/well/", "refused", "session"),
    ]


def test_changes_of_rights_name_who_made_them(root, engineer):
    hsse = Group.objects.get(name="HSSE")
    AuditEntry.objects.all().delete()
    edit(root, engineer, groups=[hsse.pk], is_superuser="on")
    assert logged("rights", "username", "target", "detail") == [
        ("administrator", "user engineer", {"changed": {"is_superuser": ["False", "True"]}}),
        ("administrator", "user engineer", {"removed": {"groups": ["Engineers"]}}),
        ("administrator", "user engineer", {"added": {"groups": ["HSSE"]}}),
    ]
    act(root, User, "disable_selected", [engineer])
    assert logged("rights", "detail")[-1] == ({"changed": {"is_active": ["True", "False"]}},)


def test_a_link_is_recorded_from_either_side(engineer):
    group = Group.objects.get(name="Engineers")
    group.user_set.clear()
    group.permissions.add(Permission.objects.get(codename="view_auditentry"))
    assert logged("rights", "target", "detail")[-2:] == [
        ("user engineer", {"removed": {"groups": ["Engineers"]}}),
        ("group Engineers", {"added": {"permissions": ["view_auditentry"]}}),
    ]


def test_a_deletion_tells_what_went_and_who_lost_it(root, engineer):
    group = engineer.groups.get()
    GroupLimit.objects.create(group=group, fields=["Melati"])
    AuditEntry.objects.all().delete()
    root.post(url(Group, "delete", group.pk), {"post": "yes"})
    told = logged("rights", "target", "detail")
    assert ("user engineer", {"removed": {"groups": ["Engineers"]}}) in told
    assert ("group limit Engineers", {"deleted": {"group": "Engineers", "fields": "['Melati']"}}) in told
    assert "view_well" in dict(told)["group Engineers"]["deleted"]["permissions"]


def test_limiting_a_document_is_a_change_of_rights(administrator):
    add_document("memo.txt", io.BytesIO(b"The gate closes at six."), doc_id="M-1")
    audiences.change(Document.objects.all(), audiences.limit_to(Group.objects.filter(name="HSSE")), administrator)
    assert logged("rights", "target", "detail")[-1] == ("document M-1", {"changed": {"limited_to": [[], ["HSSE"]]}})


def test_signing_out_while_seeing_as_a_user_is_the_administrators(root, engineer):
    root.post(f"/view-as/{engineer.pk}")
    root.post("/signout")
    assert logged("sign_out", "username") == [("administrator",)]


def test_a_new_password_is_recorded_without_its_hash(engineer):
    engineer.set_password("another long phrase")
    engineer.save()
    assert logged("rights", "detail")[-1] == ({"changed": {"password": ["•••", "•••"]}},)
    assert "md5$" not in str(list(AuditEntry.objects.values()))


@pytest.mark.django_db
def test_a_command_is_recorded_as_such():
    call_command("create_token", "loader", "--create-user", "--group", "Data staff", stdout=io.StringIO())
    assert list(AuditEntry.objects.order_by("pk").values_list("action", "username", "credential")) == [
        (action, "manage.py", "command line") for action in ("rights", "rights", "token")
    ]


def test_a_changed_setting_keeps_both_values(root):
    edit(root, SiteSettings.objects.create(pk=1), audit_days=30)
    assert logged("settings", "username", "detail")[-1] == ("administrator", {"changed": {"audit_days": ["365", "30"]}})


def test_the_filtered_log_is_exported_as_text(root, engineer):
    audit.record(engineer, audit.Action.QUESTION, "=1+1", audit.Outcome.REFUSED, tools=[])
    audit.record(engineer, audit.Action.QUESTION, "oil today")
    everything = {"action": "export_entries", "select_across": "1", "_selected_action": ["0"], "index": "0"}
    response = root.post(url(AuditEntry) + "?outcome__exact=refused", everything)
    (row,) = csv.DictReader(io.StringIO(b"".join(response.streaming_content).decode("utf-8-sig")))
    assert [row[key] for key in ("username", "target", "outcome", "detail")] == [
        "engineer",
        "'=1+1",
        "refused",
        '{"tools": []}',
    ]
    assert logged("export", "username", "detail") == [("administrator", {"rows": 1})]
