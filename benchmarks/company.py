"""The records of the usual site, and of one that is ten times as large, made by the database itself."""

import itertools
from collections.abc import Iterable
from datetime import date, timedelta
from typing import Any

from django.core.management import call_command
from django.db import connection, transaction
from django.db.models import Max, Model
from django.utils import timezone

from core import generations, schema
from domains import models
from domains.keys import name_key
from domains.linking import update_links

DAYS = 3 * 365  # of records, up to the day before the site is built
# The usual site's counts.
WELLS, VENDORS, ASSETS, LOCATIONS, RIGS = 300, 2_000, 5_000, 20, 3
ORDERS, WORK_ORDERS, INCIDENTS, JOBS = 20_000, 50_000, 1_000, 60
MINUTE_TAGS, SLOW_TAGS, SLOW_MINUTES = 1, 18, 20  # a year of each makes a million readings
MINUTES = 365 * 24 * 60
MINUTE_TAG = "PT-1"

FIELDS = ["Meranti", "Ulin", "Jelutung", "Ramin", "Kempas", "Merbau", "Gaharu", "Cendana", "Damar", "Pulai"]
_EQUIPMENT = ["PU", "KO", "HX", "GN", "VS", "TK", "XV", "MT"]
_VENDOR_WORDS = (
    "Adi Bina Cipta Duta Eka Graha Inti Karya Mitra Nusa Prima Sinar Tirta Wahana Surya Bumi Mega Putra Citra Dwi",
    "Abadi Buana Cakra Gemilang Jaya Kencana Lestari Makmur Mandiri Perkasa Sakti Sejahtera Sentosa Utama Persada "
    "Samudra Nusantara Pratama Mulia Agung Raya Indah Baru Bersama Andalan",
    "Teknik Energi Logistik Kimia Baja Marine Servis Industri Konstruksi Instrumen",
    "Timur Barat Utara Selatan",
)


def prepare(scale: int) -> None:
    """Migrate this site, and fill it unless that has been done."""
    schema.migrate()
    if not models.Well.objects.exists():
        call_command("migrate", "rollups", "zero", verbosity=0)  # loading is much faster without their triggers
        with transaction.atomic():
            _Company(scale).fill()
            generations.bump(models.RECORDS)
        schema.migrate()
    with transaction.atomic():
        update_links()


def last_day() -> date:
    day: date = models.Production.objects.aggregate(last=Max("date"))["last"]
    return day


def well_name(number: int) -> str:
    """Wells are numbered from 1, and take the fields in turn."""
    return f"{FIELDS[number % len(FIELDS)][:3].upper()}-{number}"


def _sql(sqlite: str, mysql: str) -> str:
    return sqlite if connection.vendor == "sqlite" else mysql


def _whole(dividend: str, divisor: int) -> str:
    return f"(({dividend}) {_sql('/', 'DIV')} {divisor})"


def _label(prefix: str, number: str) -> str:
    return _sql(f"'{prefix}' || ({number})", f"CONCAT('{prefix}', {number})")


def _pick(number: str, *words: str) -> str:
    cases = " ".join(f"WHEN {index} THEN '{word}'" for index, word in enumerate(words))
    return f"CASE ({number}) % {len(words)} {cases} END"


def _scattered(most: int, seed: int = 7919) -> str:
    """A number from 0 to under `most` that seems to have nothing to do with `n` and `m`."""
    return f"((n * {seed} + m * 104729 + n * m) % 1000003 % {most})"


def _execute(sql: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(sql)


class _Company:
    def __init__(self, scale: int) -> None:
        self.scale, self.wells = scale, WELLS * scale
        self.first_day = timezone.localdate() - timedelta(days=DAYS)
        self.source = models.Import.objects.create(kind="production", files=["benchmark"])

    def fill(self) -> None:
        self._count_to(MINUTES)
        for part in (self._names, self._production, self._drilling, self._supply, self._safety, self._readings):
            part()

    def _count_to(self, most: int) -> None:
        if connection.vendor == "sqlite":
            _execute("PRAGMA cache_size=-1000000")
        for table in ("ns", "ms"):  # MySQL cannot join a temporary table to itself
            _execute(f"CREATE TEMPORARY TABLE {table} ({table[0]} INTEGER PRIMARY KEY)")
        _execute("INSERT INTO ms VALUES " + ", ".join(f"({m})" for m in range(10_000)))
        _execute("INSERT INTO ns SELECT m FROM ms")
        for start in range(10_000, most, 10_000):
            _execute(f"INSERT INTO ns SELECT m + {start} FROM ms")

    def _insert(self, model: type[Model], count: int, each: int = 1, **columns: str) -> None:
        """A row for each `n` under `count`, and each `m` under `each`. A column is SQL of them, or its default."""
        defaults = {f.column: f.get_default() for f in model._meta.fields if f.has_default()}
        given = {name: f"'{value}'" for name, value in defaults.items() if isinstance(value, str)}
        given |= {name: str(value) for name, value in defaults.items() if isinstance(value, int)}
        given |= {"last_import_id": str(self.source.pk), **columns}
        _execute(
            f"INSERT INTO {model._meta.db_table} ({', '.join(map(connection.ops.quote_name, given))}) "
            f"SELECT {', '.join(given.values())} FROM ns {_sql('CROSS JOIN', 'STRAIGHT_JOIN')} ms "
            f"WHERE n < {count} AND m < {each}"
        )

    def _name(self, model: Any, rows: Iterable[dict[str, Any]]) -> None:
        named = (model(pk=pk, key=name_key(row["name"]), **row) for pk, row in enumerate(rows, 1))
        model.objects.bulk_create(named, batch_size=2000)

    def _day(self, days: str) -> str:
        return _sql(f"DATE(JULIANDAY('{self.first_day}') + {days})", f"DATE '{self.first_day}' + INTERVAL ({days}) DAY")

    def _time(self, minutes: str) -> str:
        return _sql(
            f"DATETIME({(self.first_day - date(1970, 1, 1)).days * 86400} + ({minutes}) * 60, 'unixepoch')",
            f"TIMESTAMP '{self.first_day} 00:00:00' + INTERVAL ({minutes}) MINUTE",
        )

    def _months(self) -> Iterable[date]:
        return sorted({(self.first_day + timedelta(days=n)).replace(day=1) for n in range(DAYS + 31)})

    def _names(self) -> None:
        def numbers(count: int) -> range:
            return range(1, count * self.scale + 1)

        wells = ({"name": well_name(n), "field": FIELDS[n % len(FIELDS)]} for n in numbers(WELLS))
        self._name(models.Well, (well | {"type": "producer", "status": "active"} for well in wells))
        words = itertools.product(*(part.split() for part in reversed(_VENDOR_WORDS)))
        vendors = ({"name": "PT " + " ".join(reversed(each))} for each in words)
        self._name(models.Vendor, itertools.islice(vendors, VENDORS * self.scale))
        self._name(models.Asset, ({"name": f"{_EQUIPMENT[n % len(_EQUIPMENT)]}-{n}"} for n in numbers(ASSETS)))
        self._name(models.Rig, ({"name": f"Rig {n}"} for n in numbers(RIGS)))
        self._name(models.Location, ({"name": f"Station {n}"} for n in numbers(LOCATIONS)))
        tags = ({"name": f"PT-{n}", "well_id": n} for n in numbers(MINUTE_TAGS + SLOW_TAGS))
        self._name(models.Signal, (tag | {"unit": "bar", "high_limit": 90} for tag in tags))

    def _production(self) -> None:
        flowing = f"({_scattered(200, 31)} > 0)"
        rate = f"{flowing} * (20 + m % 97) * (1 - n / 4000e0) * (0.95 + {_scattered(1000)} / 10000e0)"
        self._insert(
            models.Production,
            DAYS,
            self.wells,
            well_id="m + 1",
            date=self._day("n"),
            hours_on=f"{flowing} * 24",
            **_volumes(oil=rate, gas=f"150 * {rate}", water=f"(0.2 + n / 2000e0) * {rate}"),
        )
        for month in self._months():
            planned = _volumes(oil="27 * (20 + m % 97)", gas="4000 * (20 + m % 97)")
            self._insert(models.Target, 1, self.wells, well_id="m + 1", date=f"'{month}'", grain="'month'", **planned)
        start = "(n * 60 + m % 60) * 1440 + m % 600"
        self._insert(
            models.Deferment,
            DAYS // 60,
            self.wells,
            well_id="m + 1",
            start_time=self._time(start),
            end_time=self._time(f"{start} + 30 + {_scattered(600)}"),
            cause=_pick("n + m", "Pump failure", "Power trip", "Flowline leak", "Planned shutdown", "Sand"),
            **_volumes(oil=f"1 + {_scattered(40)}"),
        )
        self._insert(
            models.WellTest,
            DAYS // 30,
            self.wells,
            well_id="m + 1",
            test_date=self._day("n * 30 + m % 30"),
            hours="12",
            status="'accepted'",
            **_volumes(oil="(20 + m % 97) * (1 - n / 133e0)", water="10 + m % 31"),
        )

    def _drilling(self) -> None:
        jobs, days = JOBS * self.scale, 20
        start = _whole(f"n * {DAYS - days}", jobs - 1)
        of_the_job = {"well_id": "n + 1", "rig_id": f"1 + n % {RIGS * self.scale}"}
        self._insert(
            models.DrillingJob,
            jobs,
            job_id=_label("JOB-", "1000 + n"),
            type=_pick("n", "drilling", "workover"),
            start_date=self._day(start),
            end_date=self._day(f"{start} + {days - 1}"),
            planned_days="18",
            afe_usd="2000000",
            **of_the_job,
        )
        is_lost = f"{_scattered(10)} = 0"
        self._insert(
            models.DrillingEvent,
            jobs,
            days * 6,
            start_time=self._time(f"{start} * 1440 + m * 240"),
            end_time=self._time(f"{start} * 1440 + m * 240 + 240"),
            event_type=f"CASE WHEN {is_lost} THEN 'NPT' ELSE 'Drilling' END",
            sub_cause=f"CASE WHEN {is_lost} THEN {_pick('n + m', 'Stuck pipe', 'Weather', 'Rig repair')} ELSE '' END",
            cost_usd="15000",
            depth_m="m * 20",
            depth_unit="'m'",
            **of_the_job,
        )

    def _supply(self) -> None:
        orders, work_orders = ORDERS * self.scale, WORK_ORDERS * self.scale
        day = _whole(f"n * {DAYS}", orders)
        is_done = f"{day} < {DAYS - 45} AND n % 200 > 0"
        self._insert(
            models.PurchaseOrder,
            orders,
            po_number=_label("PO-", "1000000 + n"),
            vendor_id=f"1 + {_scattered(VENDORS * self.scale)}",
            status=f"CASE WHEN {is_done} THEN 'delivered' ELSE {_pick('n', 'approved', 'shipped', 'created')} END",
            order_date=self._day(day),
            eta=self._day(f"{day} + 30"),
            delivered_date=f"CASE WHEN {is_done} THEN {self._day(f'{day} + 20 + n % 20')} END",
            amount=f"500 + {_scattered(90_000, 613)}",
            currency="'USD'",
            description=_pick("n", "Casing", "Gaskets", "Demulsifier", "Pump spares", "Valves", "Diesel"),
        )
        day = _whole(f"n * {DAYS}", work_orders)
        is_done = f"{day} < {DAYS - 20} AND n % 200 > 0"
        self._insert(
            models.WorkOrder,
            work_orders,
            wo_id=_label("WO-", "1000000 + n"),
            asset_id=f"1 + {_scattered(ASSETS * self.scale)}",
            area=_pick("n", "North", "South", "Central"),
            priority="1 + n % 4",
            status=f"CASE WHEN {is_done} THEN 'completed' ELSE {_pick('n', 'open', 'in progress', 'on hold')} END",
            created_date=self._day(day),
            due_date=self._day(f"{day} + 14"),
            completed_date=f"CASE WHEN {is_done} THEN {self._day(f'{day} + n % 19')} END",
            type=_pick("n", "preventive", "corrective", "preventive", "inspection", "preventive"),
            description=_pick("n", "Replace seal", "Grease bearings", "Calibrate", "Fix leak", "Inspect", "Align"),
            cost=f"100 + {_scattered(5000, 613)}",
            currency="'USD'",
        )

    def _safety(self) -> None:
        incidents, locations = INCIDENTS * self.scale, LOCATIONS * self.scale
        self._insert(
            models.Incident,
            incidents,
            incident_id=_label("INC-", "100000 + n"),
            event_time=self._time(_whole(f"n * {DAYS * 1440}", incidents)),
            category=_pick("n", "Near Miss", "Injury", "Spill", "Unsafe Act", "Fire"),
            severity=_pick("n", "near miss", "first aid", "no injury", "no injury", "no injury"),
            location_id=f"1 + {_scattered(locations)}",
            status=f"CASE WHEN n < {incidents * 0.97} THEN 'closed' ELSE 'open' END",
        )
        for month in self._months():
            self._insert(
                models.ExposureHours,
                1,
                locations,
                location_id="m + 1",
                date=f"'{month}'",
                grain="'month'",
                hours="9000",
            )

    def _readings(self) -> None:
        """The last year's, in the order in which a historian delivers them."""
        fast, start = MINUTE_TAGS * self.scale, DAYS * 1440 - MINUTES
        for first, tags, step in ((1, fast, 1), (1 + fast, SLOW_TAGS * self.scale, SLOW_MINUTES)):
            self._insert(
                models.Reading,
                MINUTES // step,
                tags,
                signal_id=f"{first} + m",
                ts_utc=self._time(f"{start} + n * {step}"),
                value=f"40 + m % 30 + {_scattered(1000)} / 500e0 + 60 * ({_scattered(50_000, 613)} = 7)",
                quality=f"{_scattered(2000, 31)} > 0",
            )


def _volumes(**volumes: str) -> dict[str, str]:
    return {f"{name}_sm3": sql for name, sql in volumes.items()} | {f"{name}_unit": "'Sm3'" for name in volumes}
