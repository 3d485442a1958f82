"""Nothing from another field or a hidden column reaches a limited user, by any tool, page, route or export."""

import re

import pytest
from django.contrib.auth.models import Permission
from django.db.models import F
from django.template import Template
from django.utils import timezone

from chat import pipeline
from chat.alerts.models import Alert
from chat.models import Turn
from core import generations
from core.models import GroupLimit, User
from domains.catalog import SUBJECTS, Kind
from domains.models import RECORDS, Well
from importing.feeds.models import Feed
from tests.admin.pages import edit
from tests.alerts.conftest import run, watch
from tests.limits.planting import DAY, HIDDEN_FIGURE, INSIDE, OUTSIDE, PLANTS, manage, plants_in
from tests.limits.walking import WALKS, client_of, walk_tools

pytestmark = [pytest.mark.any_database, pytest.mark.lengthy]


@pytest.fixture
def used_site(partner, administrator, tmp_path):
    """Others have left their traces, as has the partner before their limit. Their group has every permission."""
    partner.groups.get().permissions.set(Permission.objects.all())
    limit, root = GroupLimit.objects.get(), client_of(administrator)
    limit.delete()
    pipeline.ask("total oil and water by well", User.objects.get(pk=partner.pk))
    client_of(partner).post(f"/turns/{Turn.objects.get().pk}/pin")
    alert = watch(User.objects.get(pk=partner.pk), "total oil by well")
    Alert.objects.update(seen=[])
    run("check_alerts", "check_alerts")  # its notice is still unsent when the limit comes
    limit.save()
    alert.pk, alert.user = None, administrator
    alert.save()
    edit(root, Well.objects.get(name=OUTSIDE.well), long_name=OUTSIDE.name("Deep"))
    edit(root, SUBJECTS["production"].model.objects.order_by("pk").first(), water_sm3=HIDDEN_FIGURE + 1)
    finance = tmp_path / f"{OUTSIDE.field} by Finance.csv"
    rows = (f"{s.name('H')},{DAY},{s.well},{s.figure + 900},{HIDDEN_FIGURE + 900}" for s in (INSIDE, OUTSIDE))
    finance.write_text("\n".join(["Ticket,Date,Well,Load,Toll", *rows]))
    manage("import_data", "hauls", finance, "--source", "Finance")
    failure = {"failure": f"{OUTSIDE.well} has no date", "last_failure_at": timezone.now()}
    Feed.objects.create(name=OUTSIDE.name("Daily"), kind="production", address=f"/{OUTSIDE.field}", **failure)
    pipeline.ask(f"what is the mood at {OUTSIDE.well}", administrator)


@pytest.fixture
def quick_pages(used_site, partner, settings, monkeypatch):
    """The sidebar is the same on every page, and the test client would copy the context of each template."""
    assert not plants_in(client_of(partner).get("/admin/").text)
    settings.UNFOLD = settings.UNFOLD | {"SIDEBAR": {"navigation": [{"items": []}]}}
    monkeypatch.setattr(Template, "_render", lambda template, context: template.nodelist.render(context))


def test_no_walk_finds_a_plant_that_an_administrator_does(quick_pages, partner, administrator):
    walked = {walk: list(walk(partner)) for walk in WALKS}
    leaks = {
        place: [_around(PLANTS[kind], text) for kind in found]
        for results in walked.values()
        for place, text in results
        if (found := plants_in(text))
    }
    assert leaks == {}

    for walk in WALKS:
        assert any("name" in plants_in(text) for _place, text in walk(administrator)), walk.__name__
    unfound = set(PLANTS)
    assert any(not (unfound := unfound - plants_in(text)) for _place, text in walk_tools(administrator)), unfound

    # A mean or a ratio would pass a search for the figure itself.
    _triple_the_planted_figures()
    assert _steady(walk_tools(partner)) == _steady(walked[walk_tools])


def _around(pattern, text):
    found = pattern.search(text)
    return text[max(found.start() - 80, 0) : found.end() + 40]


def _triple_the_planted_figures():
    for subject in SUBJECTS.values():
        for attr in (f.attr for f in subject.fields if f.kind == Kind.NUMBER and f.is_stored and not f.own):
            subject.model.objects.filter(**{f"{attr}__gte": OUTSIDE.figure}).update(**{attr: F(attr) * 3})
    generations.bump(RECORDS)


def _steady(results):
    return [re.sub(r'"(admin_url|trace_id|session_id|duration_ms)": [^,}]+', "", text) for _place, text in results]


def test_no_tool_names_a_well_to_procurement(planted, buyer):
    buyer.groups.get().permissions.remove(Permission.objects.get(codename="view_document"))
    assert [place for place, text in walk_tools(buyer) if OUTSIDE.well in text] == []
    assert OUTSIDE.name("Pump") not in pipeline.ask(f"work orders at {OUTSIDE.alias}", buyer)["answer"]
