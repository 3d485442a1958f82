"""All of these can be made again from the records, so backups leave them out."""

from typing import Any

from django.db import models


def _sum(indexed: bool = True) -> Any:
    """An index tells at once that a column was never recorded."""
    return models.FloatField(null=True, db_index=indexed)


def _unit() -> Any:
    return models.CharField(max_length=10)


class ProductionMonth(models.Model):
    """A well's rows of one month that have the same grain and units, and lack the same values."""

    well_id = models.BigIntegerField()
    date = models.DateField(db_index=True)  # the first of the month
    grain = models.CharField(max_length=5)
    oil_unit = _unit()
    condensate_unit = _unit()
    gas_unit = _unit()
    water_unit = _unit()
    water_injection_unit = _unit()
    gas_injection_unit = _unit()
    wellhead_pressure_unit = _unit()
    downhole_pressure_unit = _unit()

    count = models.IntegerField()
    first = models.DateField()
    last = models.DateField()
    days = models.IntegerField()  # a bit for each day of the month that has a row
    oil = _sum()
    condensate = _sum()
    gas = _sum()
    water = _sum()
    water_injection = _sum()
    gas_injection = _sum()
    hours_on = _sum()
    wellhead_pressure = _sum()
    downhole_pressure = _sum()
    choke = _sum()
    remarks = _sum()  # how many rows have any
    liquid = _sum(indexed=False)
    hydrocarbon_liquid = _sum(indexed=False)
    boe = _sum(indexed=False)
    calendar_hours = _sum(indexed=False)
    hours_off = _sum(indexed=False)

    class Meta:
        db_table = "production_months"
        default_permissions = ()
        indexes = [models.Index(fields=["well_id", "date"], name="months_of_a_well")]

    def __str__(self) -> str:
        return f"{self.well_id} {self.date:%Y-%m}"


class ReadingHour(models.Model):
    """A tag's readings of one hour in UTC that have the same quality, and either all have a value or none."""

    signal_id = models.BigIntegerField()
    ts_utc = models.DateTimeField(db_index=True)  # the start of the hour
    quality = models.SmallIntegerField()

    count = models.IntegerField()
    first = models.DateTimeField()
    last = models.DateTimeField()
    value = _sum(indexed=False)
    min_value = models.FloatField(null=True)
    max_value = models.FloatField(null=True)

    class Meta:
        db_table = "reading_hours"
        default_permissions = ()
        indexes = [
            # With the figures, since a tag's hours lie far apart in the table.
            models.Index(
                fields=["signal_id", "ts_utc", "quality", "count", "value", "min_value", "max_value"],
                name="hours_of_a_tag",
            )
        ]

    def __str__(self) -> str:
        return f"{self.signal_id} {self.ts_utc:%Y-%m-%d %H:00}"


class Stale(models.Model):
    """A well's month, or a tag's day, whose records have changed since they were summed."""

    pk = models.CompositePrimaryKey("kind", "start", "owner_id")
    kind = models.CharField(max_length=30)  # the rollup's table
    start = models.DateField()
    owner_id = models.BigIntegerField()

    class Meta:
        db_table = "stale_rollups"
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.kind} {self.owner_id} {self.start}"


class Filled(models.Model):
    """A rollup that holds every record, but for the stale ones. No other is read."""

    kind = models.CharField(max_length=30, primary_key=True)

    class Meta:
        db_table = "filled_rollups"
        default_permissions = ()

    def __str__(self) -> str:
        return self.kind
