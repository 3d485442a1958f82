from datetime import UTC, date, datetime, timedelta
from io import BytesIO, StringIO

import pytest
from django.core.management import CommandError, call_command
from django.db.models import Avg, Sum

from core import jobs
from core.access import visible
from core.models import SiteSettings
from demo import sensors
from demo.loading import load_records
from domains.catalog import SUBJECTS, Kind, Role
from domains.models import Deferment, DrillingEvent, Incident, Production, PurchaseOrder, Reading, Well, WorkOrder
from rag.ingest import add_document
from rag.models import Chunk, Document

BBL, MMSCF = 6.2898, 35.3147e-6


def load_demo(until):
    output = StringIO()
    call_command("load_demo", "--queue", f"--until={until}", stdout=output)
    return output.getvalue()


@pytest.fixture
def few_readings(db, monkeypatch):
    monkeypatch.setattr(sensors, "days_with_readings", lambda until: [date(2025, 9, 11), date(2025, 9, 14)])


def test_minute_readings_cover_september_and_the_last_week():
    september = [date(2025, 9, day) for day in range(1, 31)]
    assert sensors.days_with_readings(date(2026, 3, 10)) == september + [date(2026, 3, day) for day in range(3, 11)]
    assert sensors.days_with_readings(date(2025, 8, 2)) == [date(2025, 8, 1), date(2025, 8, 2)]


def test_every_field_of_every_subject_is_filled_and_has_its_source(few_readings):
    load_records(date(2026, 2, 1))
    for subject in SUBJECTS.values():
        rows = subject.model.objects.all()
        assert not rows.exclude(last_import__kind=subject.name).exists()
        for field in (field for field in subject.fields if field.is_stored):
            assert {*rows.values_list(field.attr, flat=True)} - {None, ""}, (subject.name, field.name)
    assert set(PurchaseOrder.objects.values_list("currency", flat=True)) == {"USD", "IDR"}
    assert DrillingEvent.objects.filter(start_time__gte=datetime(2026, 2, 1, tzinfo=UTC)).exists()  # "this month"


def test_its_own_tables_are_guessed_from_files_and_agree_with_the_records(few_readings, engineer, buyer):
    load_records(date(2025, 9, 20))
    actions, permits, liftings, flaring = (SUBJECTS[name] for name in ("actions", "permits", "liftings", "flaring"))
    assert actions.by_name["incident_no"].refers_to == "hsse_incidents"
    assert (actions.time, actions.name_of(Role.DUE_DATE)) == ("date_raised", "due_date")
    assert permits.by_name["contractor"].own.type == "vendor"
    lifted = sum(liftings.model.objects.filter(date="2025-08-13").values_list(liftings.by_name["volume"].attr)[0])
    assert lifted == pytest.approx(
        Production.objects.filter(date__lt="2025-08-13").aggregate(x=Sum("oil_sm3"))["x"], 1e-4
    )
    assert flaring.model.objects.filter(date="2025-09-14", **{flaring.by_name["reason"].attr: "Compressor trip"})
    assert (visible(engineer, permits.model).exists(), visible(buyer, permits.model).exists()) == (True, False)


def test_a_days_figures_do_not_depend_on_the_day_of_loading(few_readings):
    changing = (
        "id",
        "status",
        "end_date",
        "delivered_date",
        "completed_date",
        "last_import",
        "well_or_zero",
        "total_depth",
    )

    def snapshot():
        found = {}
        for subject in SUBJECTS.values():
            fields = [f for f in subject.model._meta.concrete_fields if not f.name.startswith(changing)]
            names = [f"{f.name}__name" if f.is_relation else f.name for f in fields]
            if subject.is_own:
                kept = (f for f in subject.fields if f.is_stored and f.role not in (Role.STATUS, Role.DONE_DATE))
                names = [f"{f.attr}__name" if f.kind == Kind.NAME else f.attr for f in kept]
            found[subject.name] = set(subject.model.objects.values_list(*names))
        return found

    load_records(date(2025, 9, 25))  # in the middle of a workover
    early = snapshot()
    load_records(date(2025, 12, 10))
    later = snapshot()
    for name, rows in early.items():
        assert rows
        assert rows <= later[name], name


@pytest.mark.parametrize("zone", ["Asia/Jakarta", "Europe/Oslo"])
def test_an_outage_shows_alike_in_sensors_production_and_deferments(few_readings, settings, zone):
    settings.TIME_ZONE = zone
    load_records(date(2025, 10, 27))
    trip = Deferment.objects.get(
        well__name="WELL_F10", cause="Compressor trip", start_time__range=("2025-09-13T00:00Z", "2025-09-15T00:00Z")
    )
    midnight = trip.start_time - timedelta(minutes=12)
    readings = Reading.objects.filter(signal__name="FLOW_F10", ts_utc__gte=midnight)
    stopped = readings.filter(value=0).order_by("ts_utc")
    assert (stopped.first().ts_utc, stopped.last().ts_utc) == (trip.start_time, trip.end_time - timedelta(minutes=1))

    before, during = Production.objects.filter(well=trip.well, date__range=("2025-09-13", "2025-09-14")).reverse()
    assert during.hours_on == 14.5
    assert during.gas_sm3 * MMSCF == pytest.approx(readings.aggregate(mean=Avg("value"))["mean"], rel=0.01)
    assert during.gas_sm3 + trip.gas_sm3 == pytest.approx(before.gas_sm3, rel=0.05)
    assert Reading.objects.filter(signal__name="FLOW_A12", quality=0, ts_utc__lt=midnight).count() >= 35


def test_the_documents_are_read_and_agree_with_the_records(few_readings):
    load_demo("2025-10-06")
    while jobs.run_next():
        pass
    assert Document.objects.filter(page_count__gte=2).count() == 12
    assert set(Document.objects.values_list("language", flat=True)) == {"en", "id"}

    def told(title):
        return " ".join(
            " ".join(Chunk.objects.filter(document__title__contains=title).values_list("snippet", flat=True)).split()
        )

    def indonesian(number):
        return f"{number:,.0f}".replace(",", ".")

    workover = Deferment.objects.get(well__name="WELL_B07", cause="Workover", start_time__lt="2025-09-10T00:00Z")
    cost = DrillingEvent.objects.filter(well=workover.well).aggregate(usd=Sum("cost_usd"))["usd"]
    assert f"{indonesian(workover.oil_sm3 * BBL)} barel" in told("Kerja Ulang")
    assert f"USD {indonesian(cost)}" in told("Kerja Ulang")
    assert PurchaseOrder.objects.get(description__startswith="Replacement ESP").po_number in told("Kerja Ulang")
    assert Incident.objects.get(description__contains="K-101").incident_id in told("Investigasi")
    lost = Deferment.objects.filter(start_time="2025-09-14T00:12Z").aggregate(gas=Sum("gas_sm3"))["gas"] * MMSCF
    assert f"{lost:.1f} MMSCF" in told("Production Forecast")
    assert f"{Well.objects.get(name='WELL_G01').total_depth_m:,.0f} m" in told("Drilling Program")
    npt = DrillingEvent.objects.filter(well__name="WELL_G01", event_type="NPT")
    assert f"{sum((e.end_time - e.start_time) / timedelta(hours=1) for e in npt):g} hours" in told("Drilling Program")


def test_loading_again_extends_the_demo_and_adds_nothing_twice(db):
    load_demo("2025-08-01")
    first = set(Production.objects.values_list("pk", flat=True))
    load_demo("2025-08-01")
    assert set(Production.objects.values_list("pk", flat=True)) == first
    assert "runs to 2025-08-02, with 12 documents" in load_demo("2025-08-02")
    assert Production.objects.count() == 2 * len(first)


@pytest.mark.parametrize("real", ["records", "documents"])
def test_a_site_with_real_data_is_refused(db, real):
    if real == "records":
        WorkOrder.objects.create(wo_id="7", currency="USD")
    else:
        add_document("notes.txt", BytesIO(b"The pump was changed."), queue=True)
    with pytest.raises(CommandError, match=f"holds real {real}"):
        load_demo("2025-08-02")
    assert not SiteSettings.current().is_demo
    assert (Well.objects.count(), WorkOrder.objects.count() + Document.objects.count()) == (0, 1)


def test_a_last_day_before_the_first_is_refused(db):
    with pytest.raises(CommandError, match="between 2025-08-01 and"):
        load_demo("2025-07-31")
