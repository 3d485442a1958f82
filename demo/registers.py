"""The company's own tables. Each is written as a spreadsheet, and made from that as a member of staff would make it."""

import csv
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import date
from pathlib import Path
from typing import Any

from django.db.models import Sum
from django.utils import timezone

from core import groups
from core.access import operator
from demo.basics import DAY, FIRST_DAY, days, dice, fixture
from domains.models import Deferment, Incident, Production
from domains.units import BBL_PER_SM3
from importing.options import NewTable, Options, Suggestions
from importing.run import import_files

Rows = Iterator[dict[str, Any]]


def actions(until: date) -> Rows:
    """Most follow an incident, and the rest an audit. Some are closed late, and a few never."""
    said, numbers = fixture("registers")["actions"], Counter[int]()
    incidents = Incident.objects.order_by("event_time").values_list("event_time", "incident_id", "location__name")
    causes = [(timezone.localdate(time), number, place) for time, number, place in incidents]
    causes += [(day, "", "Warehouse") for day in days(FIRST_DAY, until) if day.day in (1, 16)]
    for day, incident, place in sorted(causes):
        roll = dice("actions", day, incident)
        for text in roll.sample(said["after_incidents" if incident else "from_audits"], roll.choice([1, 1, 2])):
            priority, allowed = roll.choice(list(said["days_allowed"].items()))
            closed = day + DAY * round(allowed * (roll.uniform(0.2, 1.4) if roll.random() < 0.85 else 6))
            numbers[day.year] += 1
            yield {
                "Action No": f"ACT-{day.year}-{numbers[day.year]:03}",
                "Incident No": incident,
                "Action": text,
                "Department": roll.choice(said["departments"]),
                "Location": place,
                "Priority": priority,
                "Date Raised": day,
                "Due Date": day + DAY * allowed,
                "Date Closed": closed if closed <= until else "",
                "Status": "Closed" if closed <= until else "In Progress" if (until - day).days > 5 else "Open",
            }


def permits(until: date) -> Rows:
    said, number = fixture("registers")["permits"], 5000
    for day in days(FIRST_DAY, until):
        roll = dice("permits", day)
        for kind in roll.choices(list(said["days_valid"]), said["weights"], k=roll.choice([1, 2, 2, 3])):
            number += 1
            last = day + DAY * said["days_valid"][kind]
            handed_back = last + DAY * (0 if roll.random() < 0.93 else 20)
            yield {
                "Permit No": f"PTW-{number}",
                "Permit Type": kind,
                "Location": roll.choice(said["places"]),
                "Contractor": roll.choice(said["contractors"]),
                "Date Issued": day,
                "Valid Until": last,
                "Status": "Closed" if handed_back < until else "Open",
            }


def liftings(until: date) -> Rows:
    """Each cargo takes the oil that was produced since the last."""
    said = fixture("registers")["liftings"]
    for day in list(days(FIRST_DAY, until))[:: said["days_apart"]]:
        roll = dice("lifting", day)
        since = Production.objects.filter(date__range=(day - DAY * said["days_apart"], day - DAY))
        produced = since.aggregate(sm3=Sum("oil_sm3"))["sm3"]
        volume = round(produced * BBL_PER_SM3) if produced else said["opening_cargo"]
        price, (buyer, entitlement) = round(roll.uniform(66, 78), 2), roll.choice(list(said["buyers"].items()))
        yield {
            "Date": day,
            "Vessel": roll.choice(said["vessels"]),
            "Buyer": buyer,
            "Entitlement": entitlement,
            "Volume (bbl)": volume,
            "Price (USD/bbl)": price,
            "Value (USD)": round(volume * price, 2),
        }


def flaring(until: date) -> Rows:
    """A little each day, and more when the compressor trips."""
    routine = fixture("registers")["flaring"]["routine"]
    trips = Deferment.objects.filter(cause="Compressor trip").values_list("start_time", flat=True)
    upsets = set(map(timezone.localdate, trips))
    for day in days(FIRST_DAY, until):
        roll = dice("flaring", day)
        flared = [(place, "Routine", usual * roll.uniform(0.8, 1.2)) for place, usual in routine.items()]
        flared += [("Bangau Platform", "Compressor trip", roll.uniform(1, 3))] * (day in upsets)
        flared += [("Kenari Gathering Station", "Maintenance", roll.uniform(0.3, 0.8))] * (roll.random() < 0.04)
        for place, reason, volume in flared:
            yield {"Date": day, "Location": place, "Reason": reason, "Gas Flared (MMSCF)": f"{volume:.4f}"}


def _table(label: str, words: str, key: list[str], *editors: str) -> NewTable:
    return NewTable(
        label_en=label, words=words, key=key, readers=[groups.ENGINEERS], editors=[groups.DATA_STAFF, *editors]
    )


# The keys are given, since the demo's first days are too few to guess them from.
TABLES: dict[str, tuple[Callable[[date], Rows], NewTable]] = {
    "actions": (actions, _table("corrective actions", "action item, tindak lanjut", ["Action No"], groups.HSSE)),
    "permits": (permits, _table("work permits", "", ["Permit No"], groups.HSSE)),
    "liftings": (liftings, _table("liftings", "cargo, shipment, kargo, pengapalan", [])),
    "flaring": (flaring, _table("flaring", "", [], groups.HSSE)),
}


def make_tables(until: date) -> dict[str, int]:
    """Returns each one's row count."""
    counts = {}
    with tempfile.TemporaryDirectory(prefix="sumur-demo-") as folder:
        for name, (write, table) in TABLES.items():
            path, rows = Path(folder, f"{name}.csv"), list(write(until))
            with path.open("w", encoding="utf-8", newline="") as file:
                writer = csv.DictWriter(file, list(rows[0]))
                writer.writeheader()
                writer.writerows(rows)
            options = Options(table=table, decimal=".", suggested=Suggestions())
            counts[name] = import_files(name, [path], options, operator()).created
    return counts
