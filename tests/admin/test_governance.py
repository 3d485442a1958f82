from datetime import timedelta

import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Group, Permission
from django.test import Client
from django.utils import timezone

from core import audit, jobs, tokens
from core.models import ApiToken, AuditEntry, Job, SignInRules, SiteSettings, User
from tests.admin.pages import act, edit, text, told, url
from tests.conftest import PASSWORD, make_user
from tests.pages.conftest import client_of


def allow(user, *codenames):
    user.user_permissions.add(*Permission.objects.filter(codename__in=codenames))


def test_a_new_user_gets_a_group_and_can_open_its_records(root, client):
    form = {"username": "planner", "password1": PASSWORD, "password2": PASSWORD, "usable_password": "true"}
    root.post(url(User, "add"), form | {"groups": [Group.objects.get(name="HSSE").pk], "is_staff": "on"})
    assert client.login(username="planner", password=PASSWORD)
    assert client.get("/admin/domains/incident/").status_code == 200
    assert client.get("/admin/domains/well/").status_code == 403


def test_the_form_for_a_new_user_offers_no_single_sign_on(root):
    assert "LDAP" not in text(root.get(url(User, "add")))


def test_only_rights_to_the_admins_pages_are_offered(root, engineer):
    for address, name in ((url(Group, "add"), "permissions"), (url(User, "change", engineer.pk), "user_permissions")):
        labels = [label for _, label in root.get(address).context["adminform"].form.fields[name].choices]
        assert {"Wells: view", "Edits by hand: view", "Questions to review: change"} <= set(labels)
        assert len(labels) == len(set(labels))
        assert not [label for label in labels if "ession" in label or "ontent type" in label]


def test_saving_a_group_untouched_keeps_its_rights(root):
    for group in Group.objects.all():
        before = set(group.permissions.all())
        assert edit(root, group).status_code == 302
        assert set(group.permissions.all()) == before


@pytest.mark.parametrize("how", ["action", "form"])
def test_disabling_ends_sessions_jwts_and_tokens_for_good(root, engineer, how):
    session = Client()
    session.force_login(engineer)
    credentials = tokens.issue_token(engineer)[1], tokens.issue_jwt(engineer)[0]
    assert all(map(tokens.user_with, credentials))

    if how == "action":
        act(root, User, "disable_selected", [engineer])
    else:
        edit(root, engineer, is_active=False)
    assert not User.objects.get(pk=engineer.pk).is_active

    edit(root, engineer, is_active="on")
    assert not any(map(tokens.user_with, credentials))
    assert session.get("/admin/").status_code == 302
    assert session.login(username="engineer", password=PASSWORD)


def test_nobody_locks_themselves_out(root, administrator):
    assert "yourself" in told(act(root, User, "disable_selected", [administrator]))
    edit(root, administrator, is_active=False, is_superuser=False, is_staff=False)
    assert root.get(url(User)).status_code == 200


def test_select_all_leaves_view_only_rows_on_other_pages_alone(staff, data_clerk):
    allow(data_clerk, "view_user", "change_user")
    User.objects.bulk_create(User(username=f"user{n:03}", is_superuser=n in (3, 110)) for n in range(120))
    response = act(staff, User, "disable_selected", [User.objects.get(username="user000")], everything=True)
    assert set(User.objects.filter(is_active=True).values_list("username", flat=True)) == {
        "clerk",
        "user003",
        "user110",
    }
    assert "2 rows are left out" in told(response)


def test_only_an_administrator_hands_out_rights(staff, data_clerk, administrator, outsider):
    allow(data_clerk, "view_user", "change_user", "add_apitoken")
    edit(staff, outsider, is_superuser="on", groups=[Group.objects.first().pk], first_name="Changed")
    outsider.refresh_from_db()
    assert (outsider.first_name, outsider.is_superuser, outsider.groups.count()) == ("Changed", False, 0)
    assert staff.get(f"/admin/core/user/{administrator.pk}/password/").status_code == 403
    staff.post(url(ApiToken, "add"), {"user": administrator.pk})
    assert not ApiToken.objects.exists()


def test_whoever_may_change_users_takes_over_no_account(staff, data_clerk, engineer, buyer):
    allow(data_clerk, "view_user", "change_user")
    new = {"password1": "another long phrase", "password2": "another long phrase", "usable_password": "true"}
    for user in (engineer, data_clerk):  # their own would need no old password here
        assert staff.post(f"/admin/core/user/{user.pk}/password/", new).status_code == 403
    assert "../password/" not in staff.get(url(User, "change", engineer.pk)).text

    edit(staff, engineer, username="other", email="clerk@example.com", is_active=False)  # reports are mailed there
    edit(staff, engineer, is_active="on")
    assert User.objects.filter(username="engineer", email="engineer@example.com", is_active=False).exists()


def test_whoever_may_change_groups_widens_none_of_their_own(staff, data_clerk, settings):
    allow(data_clerk, "view_group", "add_group", "change_group")
    right = Permission.objects.get(codename="view_auditentry")
    own, other = data_clerk.groups.get(), Group.objects.get(name="HSSE")
    for group in (own, other):
        staff.post(url(Group, "change", group.pk), {"name": group.name, "permissions": [right.pk]})
    assert list(right.group_set.all()) == [other]

    settings.OIDC_ISSUER = "https://sso.example"
    SignInRules.objects.create(pk=1, groups_by_name=True)  # a name could now be one of their own claim's values
    pages = url(Group, "add"), url(Group, "change", other.pk)
    assert [staff.post(page, {"name": "Canteen"}).status_code for page in pages] == [403, 403]


def test_a_token_is_shown_once_and_works_until_revoked(root, engineer):
    response = root.post(url(ApiToken, "add"), {"user": engineer.pk, "label": "spreadsheet"})
    secret, token = response.context["token"].secret, ApiToken.objects.get()
    assert secret in response.text
    assert tokens.user_with(secret) == engineer
    for page in (url(ApiToken), url(ApiToken, "change", token.pk), url(LogEntry)):
        assert secret not in root.get(page).text
    act(root, ApiToken, "revoke_selected", [token])
    assert tokens.user_with(secret) is None


def test_a_new_password_stays_out_of_the_history(root):
    user = make_user("planner")
    new = "another long phrase"
    root.post(f"/admin/core/user/{user.pk}/password/", {"password1": new, "password2": new, "usable_password": "true"})
    assert User.objects.get(pk=user.pk).check_password(new)
    assert new not in LogEntry.objects.get().change_message


def test_the_audit_log_is_for_administrators_and_nobody_edits_it(root, engineer, data_clerk):
    audit.record(engineer, AuditEntry.Action.EXPORT, "production")
    entry = AuditEntry.objects.get(action="export")
    assert "engineer" in root.get(url(AuditEntry)).text
    assert root.post(url(AuditEntry, "delete", entry.pk), {"post": "yes"}).status_code == 403
    root.force_login(data_clerk)
    assert root.get(url(AuditEntry)).status_code == 403


@pytest.mark.parametrize(("days", "left"), [(30, ["29"]), (0, ["31", "29"])])
def test_the_audit_log_is_pruned_to_what_an_administrator_sets(root, data_clerk, engineer, days, left):
    for age in (29, 31):
        audit.record(engineer, AuditEntry.Action.QUESTION, str(age))
        AuditEntry.objects.filter(target=age).update(at=timezone.now() - timedelta(days=age))
    root.get(url(SiteSettings))
    edit(root, SiteSettings.current(), audit_days=days)
    assert edit(client_of(data_clerk), SiteSettings.current(), audit_days=1).status_code == 302
    assert "prune_audit_log" in jobs.SCHEDULE
    jobs.run_now("prune_audit_log")
    assert list(AuditEntry.objects.filter(action="question").values_list("target", flat=True)) == left


def test_a_failed_job_shows_at_home_and_is_retried_from_there(staff):
    failed = Job.objects.create(kind="prune_audit_log", state=Job.State.FAILED, message="The disk is full.", attempts=3)
    done = Job.objects.create(kind="prune_audit_log", state=Job.State.DONE)
    assert "The disk is full." in staff.get("/admin/").text
    staff.post(url(Job), {"action": "retry_selected", "_selected_action": [failed.pk, done.pk]})
    assert dict(Job.objects.values_list("pk", "state")) == {failed.pk: "queued", done.pk: "done"}
    assert "The disk is full." not in staff.get("/admin/").text
