"""Two fields with rows of every subject there is. All that is Zorvath's, or hidden, can be told at sight."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from io import BytesIO, StringIO

from django.contrib.auth.models import Group
from django.core.management import call_command

from core import generations
from domains import models
from domains.catalog import SUBJECTS, Entity, Kind, Role
from domains.models.base import RECORDS
from domains.own.tables import set_audience
from rag.ingest import add_document
from tests.conftest import make_user

DAY = datetime.now(UTC).date() - timedelta(days=1)
DAYS = [DAY - timedelta(days=n) for n in range(3)]
HIDDEN_FIGURE, HIDDEN_WORD = 864_000, "Hushed"
HIDDEN = [
    "production.water",
    "purchase_orders.amount",
    "hsse_incidents.cause",
    "drilling_events.cost_usd",
    "hauls.toll",
]
PLANTS = {
    "name": re.compile("zorvath", re.IGNORECASE),
    "figure": re.compile(r"739(?<![\w.]739)[,.]?\d{3}(?!\w)"),
    "hidden figure": re.compile(r"864(?<![\w.]864)[,.]?\d{3}(?!\w)"),
    "hidden word": re.compile(HIDDEN_WORD, re.IGNORECASE),
}
_WORDS = {"currency": "USD", "event_type": "NPT", "status": "open", "severity": "LTI", "unit": "bar", "plan": "Budget"}


@dataclass(frozen=True)
class Side:
    field: str
    figure: int
    alias: str  # of its well: by it a test names the well, and no reply can merely repeat the planted name

    def name(self, what):
        return f"{self.field}-{what}"

    @property
    def well(self):
        return self.name("1")


INSIDE, OUTSIDE = Side("Melati", 12, "MX-12"), Side("Zorvath", 739_000, "QX-77")


def plants_in(text):
    return {kind for kind, pattern in PLANTS.items() if pattern.search(text)}


def manage(*arguments):
    output = StringIO()
    call_command(*map(str, arguments), stdout=output, stderr=StringIO())
    generations.catch_up()
    return output.getvalue()


def limited_user(name, *options):
    """In a new group of that name, which `limit_group` makes with these options."""
    manage("limit_group", name, *options)
    return make_user(name.lower(), name, is_staff=True)


def plant(folder):
    for side in (INSIDE, OUTSIDE):
        _plant_places(side)
    hauls = folder / f"{OUTSIDE.field} hauls.csv"
    rows = (f"{s.name('H')},{DAY},{s.well},{s.figure},{HIDDEN_FIGURE}" for s in (INSIDE, OUTSIDE))
    hauls.write_text("\n".join(["Ticket,Date,Well,Load,Toll", *rows]))
    manage("add_table", "hauls", hauls, "--key", "Ticket", "--time", "Date")
    table = models.OwnTable.objects.get()
    set_audience(table, [], Group.objects.filter(name="Data staff"))
    for side in (INSIDE, OUTSIDE):
        for subject in (s for s in SUBJECTS.values() if not (s.lists or s.is_own or s.model is models.ExchangeRate)):
            for day in DAYS if subject.is_series else DAYS[:1]:
                subject.model.objects.create(**_row(subject, side, day))
        text = f"{side.field} pigging procedure\n\nThe flowline of {side.well} is pigged every {side.figure} minutes."
        add_document(f"{side.field}.txt", BytesIO(text.encode()), doc_id=side.name("SOP"))
    models.ExchangeRate.objects.create(date=DAYS[-1], currency="IDR", per_usd=16_000)
    models.GlossaryTerm.objects.create(term="far pad", reads_as=OUTSIDE.well)
    generations.bump(RECORDS)


def _plant_places(side):
    well = models.Well.objects.create(name=side.well, field=side.field, area=side.name("Area"), status=side.name("On"))
    models.WellAlias.objects.create(name=side.alias, target=well)
    models.Rig.objects.create(name=side.name("Rig"), well=well)
    location = models.Location.objects.create(name=f"{side.field} Camp")  # linked by its name alone
    asset = models.Asset.objects.create(name=side.name("Pump"), location=location, well=well)
    limits = {"low_limit": 1, "high_limit": 2}
    models.Signal.objects.create(
        name=side.name("PT"), asset=asset, unit="bar", description=side.name("Gauge"), **limits
    )
    models.Vendor.objects.create(name=side.name("Valves"))


def _row(subject, side, day):
    row = {}
    for field in (field for field in subject.fields if field.is_stored):
        is_hidden = f"{subject.name}.{field.name}" in (*HIDDEN, "order_lines.unit_price")
        row[field.attr] = _value(subject, field, side, day, is_hidden)
        if field.quantity and field.unit_attr:
            row[field.unit_attr] = {"sm3": "Sm3"}.get(unit := field.attr.rpartition("_")[2], unit)
    return row | ({"field": ""} if subject.model is models.Target else {})


def _value(subject, field, side, day, is_hidden):
    if field.kind == Kind.NAME:
        return subject.named_model(field.name).objects.get(name__startswith=side.field)
    if field.is_time:
        return (
            day
            if field.kind == Kind.DATE
            else datetime(day.year, day.month, day.day, 8 + (field.role == Role.END), tzinfo=UTC)
        )
    if field.kind == Kind.NUMBER:
        is_small = "Integer" in subject.model._meta.get_field(field.attr).get_internal_type()
        return HIDDEN_FIGURE if is_hidden else 1 if is_small or field.role == Role.QUANTITY else side.figure
    if field.entity == Entity.AREA:
        return side.name("Area")
    return HIDDEN_WORD if is_hidden else _WORDS.get(field.name) or side.name(field.name)
