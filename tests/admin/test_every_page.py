"""Conventions that every admin page keeps, whichever app adds it."""

import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.db import connection
from django.test.utils import CaptureQueriesContext

from core import audit, jobs, tokens
from core.admin.base import GatedAdmin
from core.models import AuditEntry, SiteSettings
from domains.catalog import SUBJECTS
from domains.models import GlossaryTerm, OwnRow, Record, Well, WellAlias
from tests.admin.pages import edit, listed, url
from tests.pages.markup import document, text_of

MOST_QUERIES = 25


def pages():
    return {
        m: page for m, page in admin.site._registry.items() if m._meta.app_label in ("core", "domains", "auth", "admin")
    }


@pytest.fixture
def full_site(demo, root, administrator, engineer, buyer):
    for user in (administrator, engineer, buyer):
        tokens.issue_token(user)
        jobs.enqueue("prune_audit_log", user)
        audit.record(user, AuditEntry.Action.QUESTION, "how much oil?")
    for well in Well.objects.all()[:3]:
        WellAlias.objects.create(name=f"old {well}", target=well)
        GlossaryTerm.objects.create(term=f"pad {well.pk}", reads_as=well.name)
        edit(root, well, long_name="renamed")
    return root


def test_every_page_takes_its_rows_from_the_gate():
    assert [page for page in admin.site._registry.values() if not isinstance(page, GatedAdmin)] == []


def test_every_record_has_a_page():
    records = [model for model in apps.get_app_config("domains").get_models() if issubclass(model, Record)]
    assert [model for model in records if not admin.site.is_registered(model)] == [OwnRow]  # each own table has one


def test_every_page_opens(full_site):
    for model in pages():
        addresses = [url(model) + "?q=a12", url(model) + "?o=1"]
        if row := model._default_manager.first():
            addresses += [url(model, "change", row.pk), url(model, "history", row.pk)]
        for address in addresses:
            assert full_site.get(address, follow=True).status_code == 200, address
        assert full_site.get(url(model, "add")).status_code in (200, 403), model


@pytest.mark.parametrize(
    ("address", "heading"),
    [
        ("", ["Overview"]),
        ("auth/group/", ["Groups"]),
        ("rag/document/", ["Documents"]),
        ("admin/logentry/", ["Edits by hand"]),
        ("domains/well/add/", ["Wells", "New"]),
        ("core/sitesettings/", ["Site settings"]),
    ],
)
def test_a_page_is_headed_as_the_sidebar_names_it(root, address, heading):
    page = document(root.get(f"/admin/{address}", follow=True))
    assert list(map(text_of, page.xpath("//h1/a"))) == heading


def test_a_name_that_looks_like_markup_stays_text(root):
    well = Well.objects.create(name="<blink>A1", field="<blink>")
    edit(root, well, long_name="<blink>")
    of_the_well = [url(Well, page, well.pk) for page in ("change", "history", "delete")]
    for address in (url(Well), *of_the_well, url(LogEntry), url(LogEntry, "change", LogEntry.objects.get().pk)):
        page = document(root.get(address))
        assert "<blink>A1" in text_of(page), address
        assert not page.xpath("//blink"), address


def test_an_edit_is_shown_with_its_old_and_new_value(root):
    edit(root, Well.objects.create(name="A1", field="Kenari"), field="Bangau")
    assert "Field: Kenari → Bangau" in text_of(document(root.get(url(LogEntry, "change", LogEntry.objects.get().pk))))


@pytest.mark.any_database
def test_no_list_makes_a_query_for_each_row(full_site, monkeypatch):
    def queries(model, rows):
        monkeypatch.setattr(admin.site._registry[model], "list_per_page", rows)
        with CaptureQueriesContext(connection) as captured:
            full_site.get(url(model))
        return len(captured)

    for model in pages().keys() - {SiteSettings}:
        queries(model, 10)  # a first visit fills caches, and is audited
        assert queries(model, 10) <= min(queries(model, 1) + 1, MOST_QUERIES), model  # one row may name no well


@pytest.mark.any_database
def test_a_reader_opens_every_record_and_can_save_none(demo, client, engineer):
    client.force_login(engineer)
    for subject in SUBJECTS.values():
        page = url(subject.model, "change", subject.model.objects.first().pk)
        response = client.get(page)
        assert response.status_code == 200
        assert b'name="_save"' not in response.content
        assert client.post(page, {}).status_code == 403


def test_saving_a_form_untouched_changes_nothing(demo, staff):
    for subject in SUBJECTS.values():
        row = subject.model.objects.first()
        before = subject.model.objects.filter(pk=row.pk).values().get()
        assert edit(staff, row).status_code == 302, subject.name
        assert subject.model.objects.filter(pk=row.pk).values().get() == before


def test_every_list_exports_its_filtered_rows(demo, staff):
    for subject in SUBJECTS.values():
        query = {"q": "A12"} if subject.name in ("production", "readings") else {}
        data = {"action": "export_csv", "select_across": 1, "_selected_action": 0}
        file = staff.post(url(subject.model), data, query_params=query).getvalue()
        assert len(file.splitlines()) == 1 + listed(staff, subject.model, **query).count() > 1, subject.name


def test_the_sidebar_offers_only_what_the_user_may_open(client, buyer):
    client.force_login(buyer)
    sidebar = client.get("/admin/").context["sidebar_navigation"]
    titles = {str(item["title"]) for group in sidebar for item in group["items"]}
    assert {"Purchase orders", "Work orders", "Vendors"} <= titles
    assert not {"Wells", "HSSE incidents", "Users", "Audit log"} & titles
