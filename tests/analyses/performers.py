"""A small field whose rates follow formulas, so that each figure can be worked out by hand."""

from datetime import UTC, date, datetime, timedelta

from domains.models import Deferment, DrillingJob, Production, Target, Well, WellTest

NOW = datetime(2025, 11, 21, 3, tzinfo=UTC)
LAST_DAY = date(2025, 11, 20)
FIRST_DAY = date(2024, 9, 1)
WORKOVER = (date(2025, 6, 10), date(2025, 6, 12))
FIRST_OIL = date(2025, 10, 1)  # of SGN-03


def days(first=FIRST_DAY, last=LAST_DAY):
    return [first + timedelta(days=n) for n in range((last - first).days + 1)]


def declining(day):
    """TRM-01 while flowing: 20% less each year, and 100 Sm³ a day at the end."""
    return 100 * 0.8 ** ((day - LAST_DAY).days / 365.25)


def hours_on(day):
    return 12 if day.day == 5 and day.month < 10 else 24


def worked_over(day):
    return 40 if day < WORKOVER[0] else 0 if day <= WORKOVER[1] else 70


def store():
    wells = {
        name: Well.objects.create(name=name, field=field, status=status, spud_date=spud)
        for name, field, status, spud in [
            ("TRM-01", "Trembesi", "active", date(2010, 1, 1)),
            ("SGN-02", "Sengon", "active", date(2010, 1, 1)),
            ("SGN-03", "Sengon", "active", date(2025, 8, 1)),
            ("WRU-04", "Waru", "active", date(2010, 1, 1)),
            ("WRU-05", "Waru", "shut-in", date(2010, 1, 1)),
        ]
    }

    def rows(name, dated, oil, hours=lambda day: 24):
        return (Production(well=wells[name], date=d, oil_sm3=oil(d), oil_unit="Sm3", hours_on=hours(d)) for d in dated)

    Production.objects.bulk_create(
        [
            *rows("TRM-01", days(), lambda day: declining(day) * hours_on(day) / 24, hours_on),
            *rows("SGN-02", days(date(2025, 1, 1)), worked_over, lambda day: 24 * bool(worked_over(day))),
            *rows("SGN-03", days(FIRST_OIL), lambda day: 0 if day.day == 2 else 60 if day.month == 10 else 30),
            *rows("WRU-04", days(date(2025, 6, 1)), lambda day: 5 if day.day % 2 else 90),
            *rows("WRU-05", days(date(2025, 6, 1), date(2025, 6, 3)), lambda day: 1),
        ]
    )
    Target.objects.bulk_create(
        Target(field=field, plan="Budget", date=date(2025, month, 1), grain="month", oil_sm3=volume)
        for field, volume in [("Trembesi", 3300), ("Sengon", 3000)]
        for month in range(1, 13)
    )
    for name, day, oil, status in [
        ("TRM-01", date(2025, 9, 5), 120, "Accepted"),
        ("TRM-01", date(2025, 11, 15), 10, "Rejected"),
        ("SGN-02", date(2025, 10, 1), 75, ""),
        ("SGN-02", date(2025, 11, 10), 80, "Accepted"),
    ]:
        rates = {"oil_sm3": oil, "water_sm3": 20, "oil_unit": "Sm3", "water_unit": "Sm3"}
        WellTest.objects.create(well=wells[name], test_date=day, status=status, hours=12, **rates)
    start, end = WORKOVER
    DrillingJob.objects.create(job_id="J-1", well=wells["SGN-02"], type="Workover", start_date=start, end_date=end)
    for day, hour, oil in [(5, 2, 30), (5, 20, 20), (6, 4, 7)]:
        start = datetime(2025, 9, day, hour, tzinfo=UTC)
        ends = {"start_time": start, "end_time": start + timedelta(hours=1)}
        Deferment.objects.create(well=wells["TRM-01"], cause="Flooding", oil_sm3=oil, oil_unit="Sm3", **ends)
