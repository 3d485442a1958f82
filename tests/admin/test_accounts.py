"""Access changes only when someone means it to: not by a reload, nor from a form opened earlier."""

from django.contrib.auth.models import Group, Permission
from playwright.sync_api import expect

from core import groups, tokens
from core.models import ApiToken, User
from tests.admin.pages import act, edit, save, url
from tests.conftest import PASSWORD
from tests.sites import sign_in


def test_an_earlier_form_does_not_enable_a_disabled_user_or_restore_a_group(root, engineer):
    opened = root.get(url(User, "change", engineer.pk))
    act(root, User, "disable_selected", [engineer])
    edit(root, engineer, groups=[Group.objects.get(name=groups.HSSE).pk])

    shown_again = save(root, opened, first_name="Field")
    assert User.objects.filter(pk=engineer.pk, first_name="", is_active=False).exists()
    save(root, shown_again)
    engineer.refresh_from_db()
    assert (engineer.first_name, engineer.is_active, engineer.groups.get().name) == ("Field", False, groups.HSSE)


def test_an_earlier_form_does_not_give_a_group_back_a_right(root):
    group, right = Group.objects.get(name=groups.ENGINEERS), Permission.objects.get(codename="view_well")
    opened = root.get(url(Group, "change", group.pk))
    group.permissions.remove(right)
    save(root, save(root, opened, name="Field engineers"))
    assert right not in Group.objects.get(name="Field engineers").permissions.all()


def test_an_empty_token_is_not_made_good_by_a_session(root):
    assert root.get("/api/schema").status_code == 200
    assert root.get("/api/schema", headers={"Authorization": "Bearer "}).status_code == 401


def test_a_reload_makes_no_second_token_and_the_api_page_refuses_a_revoked_one(server, page, administrator):
    elsewhere = []
    page.context.route(lambda address: not address.startswith(server.url), lambda r: (elsewhere.append(r), r.abort()))
    sign_in(page, server, "administrator", PASSWORD)
    page.goto(server.url + url(ApiToken, "add"))
    page.select_option("select[name=user]", str(administrator.pk), force=True)
    page.click("[name=_save]")
    secret = page.locator("#token").inner_text()
    page.reload()
    expect(page.get_by_text("This form has already made the token")).to_be_visible()
    assert ApiToken.objects.count() == 1
    page.click("[name=_save]")
    expect(page.locator("#token")).to_be_visible()
    assert len(tokens.revoke(ApiToken.objects.all())) == 2

    page.goto(f"{server.url}/api/docs#/operations/get_metrics")
    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator(".modal-ux input").fill(secret)  # the only box
    page.keyboard.press("Enter")
    page.locator(".modal-ux .btn-done").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("wrong, expired or revoked")
    assert elsewhere == []
