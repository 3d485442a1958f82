"""The home page and a well's page."""

import re
from datetime import date

from django.contrib.auth.models import Permission
from django.utils import timezone

from domains.models import DrillingEvent, DrillingJob, Production, PurchaseOrder, Rig, Target, Well, WorkOrder
from tests.admin.pages import text, url


def test_an_empty_site_offers_to_load_what_the_user_may(client, buyer, engineer):
    client.force_login(buyer)
    offered = re.findall(r"\?kind=(\w+)", client.get("/admin/").text)
    assert sorted(offered) == ["exchange_rates", "order_lines", "purchase_orders", "work_orders"]
    client.force_login(engineer)
    assert "No records yet" in client.get("/admin/").text


def test_home_prorates_the_target_and_names_the_month_that_has_data(staff):
    well = Well.objects.create(name="NORTH-7")
    Target.objects.create(well=well, plan="Budget", date=date(2024, 4, 1), grain="month", oil_sm3=3000, oil_unit="Sm3")
    for day in (1, 2):
        Production.objects.create(well=well, date=date(2024, 4, day), oil_sm3=90, oil_unit="Sm3")
    page = text(staff.get("/admin/"))
    assert re.search(r"April 2024 180 Sm³ 90% of the target of 200 Sm³ \(Budget\)", page)
    assert f"2 Apr 2024 · {(timezone.localdate() - date(2024, 4, 2)).days} days ago" in page
    assert "Gas" not in page


def test_homes_oil_is_every_wells_though_only_some_have_a_target(staff):
    planned, unplanned = (Well.objects.create(name=name) for name in ("NORTH-7", "NORTH-8"))
    Target.objects.create(well=planned, date=date(2024, 4, 1), grain="month", oil_sm3=3000, oil_unit="Sm3")
    for well, oil in ((planned, 90), (unplanned, 500)):
        Production.objects.create(well=well, date=date(2024, 4, 1), oil_sm3=oil, oil_unit="Sm3")
    response = staff.get("/admin/")
    assert "April 2024 590 Sm³ Wells and days with a target: 90 Sm³, 90% of 100 Sm³" in text(response)
    [card] = re.findall(r's-figure" href="([^"]+)', response.text)
    assert staff.get(card).context["cl"].result_count == 2


def test_home_counts_as_the_records_do(demo, staff):
    npt = DrillingEvent.objects.filter(event_type="NPT", start_time__gte="2025-09-01T00:00Z")
    hours = sum((event.end_time - event.start_time).total_seconds() for event in npt) / 3600
    late = PurchaseOrder.objects.filter(status__in=["created", "approved", "in-transit"], eta__lt=timezone.localdate())
    backlog = WorkOrder.objects.filter(status__in=["open", "in-progress", "on-hold"])
    page = text(staff.get("/admin/"))
    assert f"NPT · September 2025 {hours:g} hours Events: {npt.count()}" in page
    assert "HSSE incidents · September 2025 7 Recordable: 1" in page
    assert f"Late purchase orders {late.count()} " in page
    assert f"Work order backlog {backlog.count()} " in page


def test_home_shows_a_group_only_its_own_subjects(demo, client, safety_officer):
    client.force_login(safety_officer)
    page = text(client.get("/admin/"))
    assert "Recordable" in page
    assert not re.search("bbl|NPT|purchase orders", page)


def test_a_wells_page_gathers_what_its_reader_may_see(demo, client, engineer, buyer):
    page = url(Well, "change", Well.objects.get(name="WELL_B07").pk)
    facts = ["data-chart", "Workover", "Completion", "Rig B07", "PO-2025-0023", "WO-4"]
    client.force_login(engineer)
    shown = client.get(page).text
    assert [fact for fact in facts if fact in shown] == facts
    assert "Rig D02" not in shown

    buyer.user_permissions.add(Permission.objects.get(codename="view_well"))
    client.force_login(buyer)
    shown = client.get(page).text
    assert [fact for fact in facts if fact in shown] == ["PO-2025-0023", "WO-4"]


def test_a_rigs_page_opens_where_no_job_names_a_rig(staff):
    well, rig = Well.objects.create(name="R-1"), Rig.objects.create(name="Camar")
    DrillingJob.objects.create(job_id="J-1", well=well, start_date=date(2025, 3, 1))
    DrillingEvent.objects.create(well=well, rig=rig, event_type="Cementing", start_time=timezone.now())
    page = text(staff.get(url(Rig, "change", rig.pk)))
    assert "Cementing" in page and "J-1" not in page
