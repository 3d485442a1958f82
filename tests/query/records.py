"""Short ways to store the few records that a test is about, and to name periods."""

from datetime import UTC, date, datetime, timedelta

from domains import models
from domains.keys import name_key
from domains.query import Period

NOW = datetime(2025, 10, 15, 12, tzinfo=UTC)


def at(text):
    moment = datetime.fromisoformat(text)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def days(first, last=None):
    return Period.of_days(date.fromisoformat(first), date.fromisoformat(last or first))


def named(model, name, **fields):
    return model.objects.get_or_create(name=name, defaults=fields)[0]


def well(name, field="Rimba"):
    return named(models.Well, name, field=field)


def _dated(start, count):
    """A start such as 2025-09 is one row for that month."""
    if len(start) == len("2025-09"):
        return [{"date": date.fromisoformat(f"{start}-01"), "grain": "month"}]
    return [{"date": date.fromisoformat(start) + timedelta(days=n)} for n in range(count)]


def _volumes(values, unit):
    stored = {}
    for name, value in values.items():
        is_volume = name in ("oil", "gas", "water", "water_injection")
        stored |= {f"{name}_sm3": value, f"{name}_unit": unit} if is_volume else {name: value}
    return stored


def produce(name, start, count=1, unit="Sm3", **values):
    """The same Sm3 on each of `count` days. `unit` is the one that they arrived in."""
    owner, stored = well(name), _volumes(values, unit)
    models.Production.objects.bulk_create(
        models.Production(well=owner, **when, **stored) for when in _dated(start, count)
    )


def target(name, start, count=1, plan="Budget", field="", **values):
    owner = well(name) if name else None
    for when in _dated(start, count):
        models.Target.objects.create(well=owner, field=field, plan=plan, **when, **_volumes(values, "Sm3"))


def order(amount, vendor="Alfa", currency="USD", **fields):
    number = f"PO-{models.PurchaseOrder.objects.count() + 1}"
    models.PurchaseOrder.objects.create(
        po_number=number, amount=amount, currency=currency, vendor=vendor and named(models.Vendor, vendor), **fields
    )


def buy(item, day, quantity, price, status="delivered", vendor="Alfa", currency="USD", unit="m"):
    order(0, vendor, currency, status=status, order_date=date.fromisoformat(day))
    number = models.PurchaseOrder.objects.latest("pk").po_number
    fields = {"description": item, "quantity": quantity, "unit": unit, "unit_price": price, "currency": currency}
    models.OrderLine.objects.create(po_number=number, line=1, **fields)


def incident(time, location="Pad 1", **fields):
    number = f"INC-{models.Incident.objects.count() + 1}"
    place = named(models.Location, location)
    models.Incident.objects.create(incident_id=number, event_time=at(time), location=place, **fields)


def worked(location, start, hours):
    models.ExposureHours.objects.create(location=named(models.Location, location), hours=hours, **_dated(start, 1)[0])


def _interval(name, start, hours):
    return {"well": well(name), "start_time": at(start), "end_time": at(start) + timedelta(hours=hours)}


def drill(name, start, hours, event_type="NPT", **fields):
    models.DrillingEvent.objects.create(**_interval(name, start, hours), event_type=event_type, **fields)


def defer(name, start, hours, cause, **values):
    models.Deferment.objects.create(**_interval(name, start, hours), cause=cause, **_volumes(values, "Sm3"))


def work_order(number, asset_id="", **fields):
    asset = named(models.Asset, asset_id) if asset_id else None
    models.WorkOrder.objects.create(wo_id=number, asset=asset, currency="USD", **fields)


def read(tag, values, start="2025-09-01", step=60, unit="bar", bad=()):
    """One reading every `step` seconds; None leaves one out, and `bad` holds the positions of quality 0."""
    signal, first = named(models.Signal, tag, unit=unit), at(start)
    models.Reading.objects.bulk_create(
        models.Reading(signal=signal, ts_utc=first + timedelta(seconds=n * step), value=value, quality=n not in bad)
        for n, value in enumerate(values)
        if value is not None
    )


def cells(table, *names):
    return [tuple(row[name] for name in names) for row in table.rows]


def work_on_many_assets(names):
    models.Asset.objects.bulk_create(models.Asset(name=name, key=name_key(name)) for name in names)
    ids = models.Asset.objects.values_list("pk", flat=True)
    models.WorkOrder.objects.bulk_create(models.WorkOrder(wo_id=f"W{pk}", asset_id=pk, currency="USD") for pk in ids)
