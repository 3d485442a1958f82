"""Whatever is written, and however it is asked for, rolled-up and raw answers are the same."""

import random
from collections import Counter
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

import pytest
from django.db import connection
from django.db.models import F

from core.access import operator
from core.caller import Caller
from core.models import SiteSettings
from core.refusals import Refusal
from domains.journal import undoing
from domains.journal.recording import Recording
from domains.merging import merge
from domains.models import ChangeSet, Production, Reading, Signal, Source, Well
from domains.query import Query, run
from domains.rollups import upkeep
from domains.sources import ranks
from importing.report import ImportRefused
from importing.undo import undo
from tests.rollups.conftest import tables_summed, without_rollups

FIRST_DAY = date(2025, 1, 1)
FIRST_HOUR = datetime(2025, 3, 29, tzinfo=UTC)  # Europe changes its clocks on the 30th
NOW = datetime(2025, 10, 15, tzinfo=UTC)
ZONES = ["UTC", "Asia/Jakarta", "Asia/Kolkata", "Asia/Kathmandu", "Europe/Oslo", "America/St_Johns"]
WELLS, TAGS = ["R-1", "R-2", "R-3", "S-1"], ["PT-1", "PT-2", "PT-3"]
VOLUMES = ["oil", "gas", "water", "liquid", "boe", "hours_on", "hours_off", "days_on", "condensate"]


class Writer:
    """Each method is one way in which records change. Figures are quarters, which add exactly in any order."""

    def __init__(self, dice, load):
        self.dice, self.load, self.user = dice, load, operator()

    def figure(self, most=400):
        return self.dice.choice(["", 0, *(self.dice.randrange(most * 4) / 4 for _ in range(6))])

    def source(self):
        return self.dice.choice(["", "", "Finance"])

    def import_days(self):
        first, wells = self.dice.randrange(100), self.dice.sample(WELLS, 2)
        days = [FIRST_DAY + timedelta(days=first + n) for n in range(self.dice.randrange(20, 45))]
        rows = [
            f"{day},{well},{self.figure()},{self.figure()},{self.figure(24)},{self.figure(90)}"
            for day in days
            for well in wells
        ]
        other = self.dice.choice(["gas (Sm3)", "water (Sm3)", "water (m3)"])
        header = f"date,well,oil (Sm3),{other},hours on stream,wellhead pressure (bar)"
        self.load("production", "\n".join([header, *rows]), source=self.source(), skip_bad=True)

    def import_a_month(self):
        row = f"2025-{self.dice.randint(1, 8):02},{self.dice.choice(WELLS)},{self.dice.randrange(9000)}"
        self.load("production", f"month,well,oil (Sm3)\n{row}\n", source=self.source())

    def import_readings(self):
        first, step = self.dice.randrange(48 * 60), self.dice.choice([7, 15, 40])
        times = [FIRST_HOUR + timedelta(minutes=first + n * step) for n in range(50)]
        tag = self.dice.choice(TAGS)
        rows = [f"{tag},{at.isoformat()},{self.figure()},{self.dice.choice([0, 1, 1, 1])}" for at in times]
        self.load("readings", "\n".join(["tag_id,ts_utc,value,quality", *rows]), source=self.source(), skip_bad=True)

    def some(self):
        model = self.dice.choice([Production, Reading])
        ids = list(model.objects.order_by("pk").values_list("pk", flat=True))
        start = self.dice.randrange(len(ids) + 1)
        return model.objects.filter(pk__in=ids[start : start + self.dice.choice([1, 10])])

    def edit(self):
        rows = self.some()
        with Recording(self.user, ChangeSet.Action.EDIT, rows.model, "edit").watching(rows.all):
            for row in rows[:2]:
                row.oil_sm3 = row.value = self.figure() or None
                row.save()

    def change_in_bulk(self):
        rows = self.some()
        rows.update(**{"quality": 1 - F("quality")} if rows.model is Reading else {"condensate_sm3": 2.5})

    def move_in_time(self):
        if row := self.some().first():
            late = timedelta(days=200 + row.pk)
            moved = {"ts_utc": row.ts_utc + late} if isinstance(row, Reading) else {"date": FIRST_DAY + late}
            type(row).objects.filter(pk=row.pk).exclude(**moved).update(**moved)

    def delete(self):
        rows = self.some()
        with Recording(self.user, ChangeSet.Action.DELETE, rows.model, "deletion").watching(rows.all):
            rows.delete()

    def write_sql(self):
        with connection.cursor() as cursor:
            cursor.execute("DELETE FROM ts_value WHERE value > %s", [self.dice.randrange(350, 400)])

    def merge(self):
        named = list(self.dice.choice([Well, Signal]).objects.order_by("name"))
        if len(named) > 2:
            kept, duplicate = self.dice.sample(named, 2)
            merge(kept, [duplicate], self.user)

    def undo(self):
        if changes := list(ChangeSet.objects.filter(undone_at=None).order_by("pk")):
            change = self.dice.choice(changes[-3:])
            undo(change.source, self.user) if change.source else undoing.undo(change, self.user)

    def rank_sources(self):
        ranks.move(Source.ranked()[-1], 1)

    def write(self):
        imports = [self.import_days, self.import_a_month, self.import_readings]
        by_hand = [self.edit, self.change_in_bulk, self.move_in_time, self.delete, self.write_sql]
        with suppress(Refusal, ImportRefused):
            self.dice.choice([*imports, *by_hand, self.merge, self.undo, self.undo, self.rank_sources])()


def about_production(dice):
    measures = [{"name": name, "agg": dice.choice([None, None, "mean", "count"])} for name in dice.sample(VOLUMES, 2)]
    measures += [{"name": dice.choice(["count", "water_cut", "gor", "uptime", "wellhead_pressure"])}]
    edges = [FIRST_DAY + timedelta(days=dice.randrange(50) + 70 * n) for n in range(2)]
    start, end = (dice.choice([None, edge, edge.replace(day=1)]) for edge in edges)
    filters = [
        {"field": "well_id", "values": dice.sample(WELLS, 2)},
        {"field": "field", "values": ["Rimba"]},
        {"field": "oil", "op": dice.choice(["present", "missing"])},
        {"field": "oil", "op": "gt", "values": [100]},
    ]
    groups = [*dice.sample(["well_id", "field"], dice.randrange(2)), dice.choice(["", "", "month", "quarter", "week"])]
    return "production", dice.sample(measures, dice.randint(1, 3)), filters, start, end, groups


def about_readings(dice):
    aggs = dice.sample(["mean", "min", "max", "sum", "count", "latest", "median"], 2)
    measures = [*({"name": "value", "agg": agg} for agg in aggs), {"name": "count"}]
    edges = [FIRST_HOUR + timedelta(minutes=dice.randrange(1440) + 2880 * n) for n in range(2)]
    start, end = (dice.choice([None, edge, edge.replace(minute=0), edge.date()]) for edge in edges)
    filters = [
        {"field": "tag_id", "values": [dice.choice(TAGS)]},
        {"field": "quality", "values": [dice.randrange(2)]},
        {"field": "ts_utc", "op": "time_of_day", "values": ["06:30", "18:00"]},
    ]
    groups = [dice.choice(["", "tag_id"]), dice.choice(["", "day", "day", "hour", "3hour", "90minute", "month"])]
    return "readings", dice.sample(measures, dice.randint(1, 3)), filters, start, end, groups


def a_query(dice):
    subject, measures, filters, start, end, groups = dice.choice([about_production, about_readings])(dice)
    return Query(
        subject=subject,
        measures=measures,
        filters=dice.sample(filters, dice.randrange(2)),
        period={"start": start and start.isoformat(), "end": end and end.isoformat()} if start or end else None,
        group_by=list(filter(None, groups)),
        all_quality=dice.random() < 0.2,
        production_days=dice.random() < 0.5,
        limit=1000,
    )


def answer(query):
    try:
        return to_nine_digits(run(query, Caller(operator(), NOW)).model_dump(exclude={"admin_url"}))
    except Refusal as refusal:
        return str(refusal)


def to_nine_digits(value):
    if isinstance(value, dict):
        return {key: to_nine_digits(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(to_nine_digits, value))
    return f"{value:.9g}" if isinstance(value, float) else value


@pytest.mark.parametrize("seed", range(3))
def test_rolled_up_and_raw_answers_agree_through_any_writes(seed, load, settings):
    dice, used = random.Random(seed), Counter()
    writer = Writer(dice, load)
    SiteSettings.objects.update_or_create(pk=SiteSettings.current().pk, defaults={"production_day_start": 6})
    for name in WELLS:
        Well.objects.create(name=name, field="Rimba" if name < "S" else "Selat")
    for name in TAGS:
        Signal.objects.create(name=name, unit="bar")
    for write in [writer.import_days, writer.import_readings] * 2:
        write()
    upkeep.refresh()

    for _step in range(14):
        writer.write()
        if dice.random() < 0.6:  # or the question comes before the rows are summed again
            upkeep.refresh()
        settings.TIME_ZONE = dice.choice(ZONES)
        for query in [a_query(dice) for _query in range(3)]:
            with tables_summed() as tables:
                rolled_up = answer(query)
            used.update(tables)
            with without_rollups():
                assert rolled_up == answer(query), query
        settings.TIME_ZONE = "UTC"
    assert min(used["production_months"], used["reading_hours"]) >= 5, used
