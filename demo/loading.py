"""Storing the demo's records."""

from collections.abc import Iterable
from datetime import date
from typing import Any

from django.apps import apps
from django.db import transaction
from django.db.models import Max

from core import generations
from core.models import SiteSettings
from core.refusals import Refusal
from demo import finance, jobs, production, registers, safety, sensors, supply
from demo.basics import FIRST_DAY, fixture
from demo.operations import Operations
from domains.catalog import SUBJECTS
from domains.keys import name_key
from domains.linking import update_links
from domains.models import (
    Asset,
    ChangeSet,
    DefinitionChange,
    Import,
    Layer,
    Location,
    Named,
    OwnColumn,
    OwnFormula,
    OwnTable,
    Production,
    Record,
    Rig,
    Source,
    Vendor,
    VendorAlias,
)
from domains.models.base import RECORDS, Keyed, depth_of
from domains.models.own import definitions_changed

LAST_DAY = date(2050, 12, 31)


def _record_models() -> list[Any]:
    """Those that others refer to come last."""
    models = [model for model in apps.get_app_config("domains").get_models() if issubclass(model, Record)]
    return sorted(models, key=depth_of, reverse=True)


def holds_records() -> bool:
    return any(model.objects.exists() for model in _record_models())


def loaded_until() -> date | None:
    """The last day of the demo that this site holds, if it holds one."""
    generated = Production.objects.exclude(last_import=None)
    return generated.aggregate(last=Max("date"))["last"] if SiteSettings.current().is_demo else None


@transaction.atomic
def load_records(until: date) -> dict[str, int]:
    """Store the company up to and including `until`, in place of an earlier demo. Returns each kind's row count."""
    if not FIRST_DAY <= until <= LAST_DAY:
        raise Refusal(f"The demo's last day must be between {FIRST_DAY} and {LAST_DAY}.")
    site = SiteSettings.current()
    if not site.is_demo and holds_records():
        raise Refusal("This site holds real records. Add --demo to load the demo into a folder of its own.")
    journal, definitions = (Layer, ChangeSet, Import, Source), (DefinitionChange, OwnFormula, OwnColumn, OwnTable)
    for model in (*_record_models(), *journal, *definitions):
        model.objects.all().delete()
    definitions_changed()
    generations.catch_up()

    counts = _Loader().load(Operations(until))
    site.is_demo = False  # or the importer would refuse the registers
    site.save()
    counts |= registers.make_tables(until)
    finance.book_oil()
    site.is_demo = True
    site.save()
    generations.bump(RECORDS)
    update_links()
    return counts


class _Loader:
    def __init__(self) -> None:
        self.imports = {kind: Import.objects.create(kind=kind, files=[f"demo: {kind}"]) for kind in SUBJECTS}
        self.counts: dict[str, int] = {}

    def load(self, operations: Operations) -> dict[str, int]:
        wells = self.store("wells", production.wells(operations))
        self.store("production", production.production(operations, wells))
        self.store("well_tests", production.well_tests(operations, wells))
        self.store("targets", production.targets(operations, wells))
        self.store("deferments", production.deferments(operations, wells))
        rigs = self.store("drilling_events", (Rig(name=name) for name in production.rigs(operations)))
        self.store("drilling_events", production.drilling_events(operations, wells, rigs))
        self.store("drilling_jobs", jobs.drilling_jobs(operations, wells, rigs))
        self.load_safety(operations)
        names = {asset["name"] for asset in fixture("supply")["assets"]} | {t["well"] for t in fixture("wells")["tags"]}
        assets = self.store("work_orders", (Asset(name=name) for name in sorted(names)))
        self.load_supply(operations.until, assets)
        tags = self.store("signals", sensors.signals(assets))
        self.counts["readings"] = sensors.store_readings(operations, tags, self.imports["readings"].pk)
        return self.counts

    def load_safety(self, operations: Operations) -> None:
        worked = safety.hours_worked(operations)
        places = sorted({place for places in worked.values() for place in places})
        locations = self.store("exposure_hours", (Location(name=place) for place in places))
        self.store("exposure_hours", safety.exposure_hours(worked, locations))
        self.store("hsse_incidents", safety.incidents(worked, locations))

    def load_supply(self, until: date, assets: dict[str, int]) -> None:
        listed = fixture("supply")["vendors"]
        vendors = self.store("purchase_orders", (Vendor(name=vendor["name"]) for vendor in listed))
        self.store(
            "purchase_orders",
            (VendorAlias(name=v["alias"], target_id=vendors[v["name"]]) for v in listed if "alias" in v),
        )
        work = list(supply.work_orders(until, assets))
        self.store("work_orders", (order for _raised, order in work))
        repairs = {raised: order.wo_id for raised, order in work if order.type == "Corrective"}
        orders = list(supply.purchase_orders(until, vendors, repairs))
        self.store("purchase_orders", orders)
        self.store("order_lines", supply.order_lines(orders))
        self.store("exchange_rates", supply.exchange_rates(until))

    def store(self, kind: str, new_rows: Iterable[Any]) -> dict[str, int]:
        """Insert rows under the import of this kind. Returns their ids by name, if they have names."""
        rows = list(new_rows)
        if not rows:
            return {}
        model = type(rows[0])
        for row in rows:
            row.last_import = self.imports[kind]
            if isinstance(row, Keyed):
                row.key = name_key(row.name)
        model.objects.bulk_create(rows, batch_size=500)
        if model is SUBJECTS[kind].model:
            self.counts[kind] = len(rows)
        return dict(model._default_manager.values_list("name", "pk")) if issubclass(model, Named) else {}
