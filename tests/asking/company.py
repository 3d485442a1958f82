"""A small company whose every figure can be worked out in the head."""

from datetime import UTC, date, datetime, timedelta

from domains.models import DrillingEvent, Production, PurchaseOrder, Vendor, VendorAlias, Well, WellAlias, WorkOrder
from tests.asking.talking import NOW

FIRST_DAY = date(2025, 1, 1)
# A well's daily oil is its base plus the month's number, in Sm³. Its gas is 50 times that, and its water twice.
WELLS = {
    "WELL_A12": (100, "Oil", "Kenari"),
    "WELL_B07": (200, "Gas", "Kenari"),
    "WELL_D02": (300, "Oil", "Cendana"),
    "31/4-K-11": (400, "Oil", "Cendana"),
    "31/4-K-11 B": (500, "Gas", "Cendana"),
}
ORDERS = [  # number, vendor, status, ordered, ETA, amount, currency
    ("PO-7001", "Delta Valves", "delivered", date(2025, 9, 2), date(2025, 9, 20), 1_000, "USD"),
    ("PO-7002", "Delta Valves", "approved", date(2025, 10, 3), date(2025, 11, 1), 20_000, "USD"),
    ("PO-7003", "Delta Pumps", "shipped", date(2025, 10, 9), date(2025, 12, 5), 300_000, "USD"),
    ("PO-7004", "NOV", "delivered", date(2025, 9, 15), date(2025, 10, 1), 4_000_000, "USD"),
    ("PO-7005", "NOV", "cancelled", date(2025, 10, 21), date(2025, 11, 10), 50, "USD"),
    ("PO-7006", "Halliburton", "approved", date(2025, 11, 4), date(2025, 11, 12), 600, "USD"),
    ("PO-7007", "PT Bahari Teknik", "approved", date(2025, 11, 6), date(2025, 12, 9), 7_000_000_000, "IDR"),
    ("PO-7008", "PT Bahari Teknik", "delivered", date(2025, 11, 7), date(2025, 11, 14), 80_000_000, "IDR"),
]


def oil(well, month):
    """A well's oil over a whole month of 2025."""
    return (WELLS[well][0] + month) * (date(2025, month + 1, 1) - date(2025, month, 1)).days


def _day_of(well, day):
    rate = WELLS[well.name][0] + day.month
    volumes = {"oil_sm3": rate, "gas_sm3": 50 * rate, "water_sm3": 2 * rate}
    return Production(well=well, date=day, **volumes, oil_unit="Sm³", gas_unit="Sm³", water_unit="Sm³")


def store():
    wells = {name: Well.objects.create(name=name, type=kind, field=field) for name, (_, kind, field) in WELLS.items()}
    days = [FIRST_DAY + timedelta(days=n) for n in range((NOW.date() - FIRST_DAY).days + 1)]
    Production.objects.bulk_create(_day_of(well, day) for well in wells.values() for day in days)
    for n, (well, cause) in enumerate(
        [("WELL_A12", "Stuck Pipe"), ("WELL_A12", "Weather"), ("WELL_B07", "Weather")], 1
    ):
        start = datetime(2025, 10, n, 6, tzinfo=UTC)
        times = {"start_time": start, "end_time": start + timedelta(hours=2 * n)}
        DrillingEvent.objects.create(well=wells[well], event_type="NPT", sub_cause=cause, cost_usd=900 * n, **times)
    for n, status in enumerate(["open", "open", "in-progress", "closed", "closed"], 1):
        WorkOrder.objects.create(
            wo_id=f"WO-50{n}", status=status, priority=n, due_date=date(2025, 7 + n, 5), cost=110 * n, currency="USD"
        )
    for number, name, status, ordered, eta, amount, currency in ORDERS:
        vendor, _ = Vendor.objects.get_or_create(name=name)
        PurchaseOrder.objects.create(
            po_number=number,
            vendor=vendor,
            status=status,
            order_date=ordered,
            eta=eta,
            amount=amount,
            currency=currency,
        )
    VendorAlias.objects.create(name="HAL", target=Vendor.objects.get(name="Halliburton"))
    WellAlias.objects.create(name="Merpati-1", target=wells["WELL_B07"])
