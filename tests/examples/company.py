"""A small operator with something of everything that the examples ask about."""

from datetime import UTC, date, datetime, timedelta

from domains.models import (
    Asset,
    Deferment,
    DrillingEvent,
    DrillingJob,
    ExchangeRate,
    ExposureHours,
    Incident,
    Location,
    OrderLine,
    Production,
    PurchaseOrder,
    Reading,
    Rig,
    Signal,
    Target,
    Vendor,
    Well,
    WellTest,
    WorkOrder,
)

LAST_DAY = date(2025, 11, 19)  # with data; it is the day before NOW
DAYS = [LAST_DAY - timedelta(days=n) for n in range(50)]
# Each well's field, status, daily oil in Sm³, and for how many of the last days it has been off.
WELLS = {
    "MRB-01": ("Merbau", "active", 100, 0),
    "MRB-02": ("Merbau", "active", 200, 3),
    "MRB-03": ("Merbau", "shut-in", 50, 20),
    "ULN-01": ("Ulin", "active", 300, 0),
}
NAMES = {
    "well": ["MRB-01", "ULN-01"],
    "field": ["Merbau", "Ulin"],
    "asset": ["C-710", "C-720"],
    "rig": ["Rajawali-3"],
    "location": ["Jetty Lontar"],
    "vendor": ["Tembaga Works"],
    "tag": ["C710_VIB"],
    "po": ["PO-9001"],
    "wo": ["WO-3001"],
    "incident": ["INC-4001"],
    "days": ["30 days"],
    "cause": ["flooding"],
}
BEING_DRILLED = "ULN-09"


def at(month, day, hour=0):
    return datetime(2025, month, day, hour, tzinfo=UTC)


def store():
    wells = _production()
    _losses(wells)
    _rig_work(wells)
    _safety()
    _orders()
    signal = Signal.objects.create(name="C710_VIB", unit="mm/s", high_limit=3)
    Reading.objects.bulk_create(Reading(signal=signal, ts_utc=at(11, 19, hour), value=hour) for hour in range(5))


def _production():
    wells = {}
    for name, (field, status, oil, days_off) in WELLS.items():
        wells[name] = well = Well.objects.create(
            name=name, field=field, status=status, type="oil", spud_date=date(2025, 3, 1)
        )
        Production.objects.bulk_create(
            Production(well=well, date=day, oil_sm3=oil * on, water_sm3=on, hours_on=24 * on, oil_unit="Sm³")
            for n, day in enumerate(DAYS)
            for on in [int(n >= days_off)]
        )
    WellTest.objects.create(well=wells["MRB-01"], test_date=date(2025, 10, 20), oil_sm3=105)
    injector = Well.objects.create(name="ULN-W1", field="Ulin", status="active", type="injector")
    Production.objects.create(well=injector, date=LAST_DAY, water_injection_sm3=0, hours_on=0)
    for field in ("Merbau", "Ulin"):
        Target.objects.bulk_create(Target(field=field, date=day, plan="Budget", oil_sm3=320) for day in DAYS)
    return wells | {BEING_DRILLED: Well.objects.create(name=BEING_DRILLED, field="Ulin", status="drilling")}


def _losses(wells):
    for well, start, cause in [
        ("MRB-01", at(10, 3), "Compressor C-710 trip"),
        ("MRB-02", at(10, 3), "Compressor C-710 trip"),
        ("MRB-01", at(10, 9), "Compressor C-710 trip"),
        ("ULN-01", at(10, 12), "Flooding"),
    ]:
        end = start + timedelta(hours=2)
        Deferment.objects.create(well=wells[well], start_time=start, end_time=end, cause=cause, oil_sm3=10)
    Deferment.objects.create(well=wells["MRB-02"], start_time=at(11, 17), cause="Pump failure", oil_sm3=600)


def _rig_work(wells):
    rig = Rig.objects.create(name="Rajawali-3")
    for well, start, kind, depth in [
        ("MRB-01", at(3, 1), "Drilling", 900),
        ("MRB-01", at(3, 5), "Drilling", 1500),
        ("MRB-01", at(8, 1), "Workover", None),
        ("MRB-01", at(8, 2), "NPT", None),
        ("MRB-01", at(8, 3), "Workover", None),
        ("MRB-02", at(9, 10), "Workover", None),
        (BEING_DRILLED, at(11, 10), "Drilling", 400),
        (BEING_DRILLED, at(11, 17), "Drilling", 650),
        (BEING_DRILLED, at(11, 18), "NPT", 650),
        (BEING_DRILLED, at(11, 19), "Drilling", 780),
    ]:
        DrillingEvent.objects.create(
            well=wells[well],
            start_time=start,
            end_time=start + timedelta(hours=12),
            event_type=kind,
            sub_cause="Stuck pipe" * (kind == "NPT"),
            depth_m=depth,
            depth_unit="m",
            cost_usd=1000,
            rig=rig,
        )
    for n, (well, kind, start, end) in enumerate(
        [
            ("MRB-01", "Drilling", date(2025, 3, 1), date(2025, 3, 5)),
            ("MRB-01", "Workover", date(2025, 8, 1), date(2025, 8, 3)),
            ("MRB-02", "Workover", date(2025, 9, 10), date(2025, 9, 10)),
            (BEING_DRILLED, "Drilling", date(2025, 11, 10), None),
        ]
    ):
        plan = {"planned_days": 4, "planned_depth_m": 1500, "afe_usd": 2500}
        DrillingJob.objects.create(
            job_id=f"JOB-50{n}", well=wells[well], type=kind, rig=rig, start_date=start, end_date=end, **plan
        )


def _safety():
    jetty = Location.objects.create(name="Jetty Lontar")
    ExposureHours.objects.bulk_create(ExposureHours(location=jetty, date=day, hours=100) for day in DAYS)
    common = {"location": jetty, "cause": "Corrosion"}
    Incident.objects.create(
        incident_id="INC-4001",
        event_time=at(11, 9, 8),
        category="Injury",
        severity="LTI",
        status="Closed",
        injuries=1,
        **common,
    )
    Incident.objects.create(
        incident_id="INC-4002",
        event_time=at(11, 12),
        category="Spill",
        status="Under investigation",
        spill_volume_sm3=2,
        **common,
    )


def _orders():
    compressor = Asset.objects.create(name="C-710")
    Asset.objects.create(name="C-720")
    vendor = Vendor.objects.create(name="Tembaga Works")
    for n, (status, delivered) in enumerate(
        [("approved", None), ("created", None), ("delivered", date(2025, 11, 5))], 1
    ):
        dates = {"order_date": date(2025, 10, n), "eta": date(2025, 11, n), "delivered_date": delivered}
        PurchaseOrder.objects.create(
            po_number=f"PO-900{n}", vendor=vendor, status=status, amount=n, currency="USD", **dates
        )
    OrderLine.objects.create(
        po_number="PO-9003", line=1, description="Graphite packing", quantity=2, unit_price=1.5, currency="USD"
    )
    ExchangeRate.objects.create(date=date(2025, 9, 1), currency="IDR", per_usd=16_000)
    for n, (kind, status, due, done) in enumerate(
        [
            ("Preventive", "closed", date(2025, 9, 1), date(2025, 9, 3)),
            ("Preventive", "cancelled", date(2025, 10, 1), None),
            ("Preventive", "open", date(2025, 12, 1), None),
            ("Corrective", "completed", date(2025, 10, 20), date(2025, 10, 21)),
        ],
        1,
    ):
        WorkOrder.objects.create(
            wo_id=f"WO-300{n}",
            type=kind,
            status=status,
            created_date=due - timedelta(days=20),
            due_date=due,
            breakdown=kind == "Corrective",
            downtime_hours=3 * (kind == "Corrective"),
            completed_date=done,
            priority=2,
            cost=5,
            currency="USD",
            asset=compressor,
        )
