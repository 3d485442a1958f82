"""Dates as a question gives them, often without a year, and the periods that they turn into."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta, tzinfo

from django.utils import timezone

from domains.analyses.common import period_before
from domains.query import Period

DAY = timedelta(days=1)
MONTHS_IN = {"month": 1, "quarter": 3, "half": 6, "year": 12}


def add_months(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    following = date(year + (month == 11), (month + 1) % 12 + 1, 1)
    return date(year, month + 1, min(day.day, (following - DAY).day))


def calendar_unit(unit: str, day: date, offset: int = 0) -> tuple[date, date]:
    """The first and last day of the week, month, quarter or year that is `offset` away from this day's."""
    if unit == "day":
        return (day + offset * DAY,) * 2
    if unit in ("week", "weekend"):
        monday = day + (7 * offset - day.weekday()) * DAY
        return monday + (5 * DAY if unit == "weekend" else timedelta()), monday + 6 * DAY
    length = MONTHS_IN[unit]
    first = add_months(date(day.year, (day.month - 1) // length * length + 1, 1), offset * length)
    return first, add_months(first, length) - DAY


@dataclass(frozen=True)
class Clock:
    """A time of day, which includes the whole of its last minute or second."""

    start: timedelta
    end: timedelta
    is_vague: bool = False  # such as "afternoon"


@dataclass(frozen=True)
class Point:
    """A day, or with no `day` a run of `months`. What is None is still to be worked out."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    months: int = 1
    fixed: tuple[date, date] | None = None  # where the words leave nothing open
    part: tuple[str, int] | None = None  # ("first", days), ("last", days), ("week", n), ("early" | "mid" | "late", 0)
    clock: Clock | None = None
    strictly_past: bool = False  # "last September"

    def like(self, other: "Point") -> "Point":
        """Fill in the month and year from a date named beside this one."""
        year, month = (other.fixed[0].year, other.fixed[0].month) if other.fixed else (other.year, other.month)
        return replace(
            self, year=self.year or (None if other.fixed and self.month else year), month=self.month or month
        )

    def days(self, today: date, ahead: bool) -> tuple[date, date]:
        first, last = self.fixed or self._nearest(today, ahead)
        if not self.part or first == last:
            return first, last
        kind, n = self.part
        if kind == "first_months":
            return first, min(last, add_months(first, n) - DAY)
        if kind == "last_months":
            return max(first, add_months(last + DAY, -n)), last
        length = (last - first).days + 1
        third = 10 if length <= 31 else 31 if length > 300 else length // 3
        start, end = {
            "first": (0, n),
            "last": (length - n, length),
            "week": (7 * (n - 1), 7 * n),
            "early": (0, third),
            "mid": (third, 2 * third) if length <= 31 else (length // 3, 2 * length // 3),
            "late": (20 if length <= 31 else length - third, length),
            "half": (15 * (n - 1), 15 if n == 1 else length),
        }[kind]
        return max(first, first + start * DAY), min(last, first + (end - 1) * DAY)

    def _nearest(self, today: date, ahead: bool) -> tuple[date, date]:
        if self.month is None:
            months = [add_months(today.replace(day=1), n) for n in range(-2, 2)]
            places = [(month.year, month.month) for month in months]
        else:
            places = [
                (year, self.month) for year in ([self.year] if self.year else range(today.year - 4, today.year + 2))
            ]
        options = []
        for year, month in places:
            first = date(year, month, 1)
            last = add_months(first, self.months) - DAY
            if self.day is None:
                options.append((first, last))
            elif 1 <= self.day <= last.day:
                options.append((first.replace(day=self.day),) * 2)
        if not options:
            raise ValueError("no such date")
        if ahead and not self.strictly_past:
            return min(options, key=lambda days: max(days[0] - today, today - days[1]))
        past = [days for days in options if (days[1] < today if self.strictly_past else days[0] <= today)]
        return past[-1] if past else options[0]


@dataclass(frozen=True)
class When:
    """One mention of a period."""

    left: Point | None = None
    right: Point | None = None
    mode: str = ""  # "since", "after", "before" or "until", where it is open at one end
    exact: tuple[datetime, datetime] | None = None  # counted from this very moment
    previous: str = ""  # "the week before": its unit
    so_far: bool = False  # "the same period last year" ends where this one has got to
    counts_back: bool = False  # "the previous 7 days" end where the period beside them starts
    forwards: bool = False  # "the week after"
    is_pair: bool = False  # "from 2014 to 2015" may be a range, or two periods to compare

    def is_ahead_of(self, today: date) -> bool:
        """Whether it starts today or later, as the occasion for a question does."""
        return bool(self.left and self.left.fixed and not self.mode and self.left.fixed[0] >= today)


def completed(whens: list[When], earlier: list[Period]) -> list[When]:
    """In "January vs February 2010" both are of 2010, and so is a February that follows that question."""
    named = [point for when in whens for point in (when.right, when.left) if point and point.month]
    dated = list(named)
    if earlier and (day := earlier[-1].first_day):
        dated.append(Point(day.year, day.month))

    def complete(point: Point | None, among: list[Point]) -> Point | None:
        for other in among if point and not point.fixed and not point.strictly_past else ():
            is_the_same = point and other.year and (point.month, point.day) == (other.month, other.day)
            if not (is_the_same and other in named):  # "May against May last year"
                point = point and point.like(other)
        return point

    done = []
    for when in whens:
        own = [point for point in (when.right, when.left) if point and point.month]
        right = complete(when.right, dated) if not any(point.year for point in own) else when.right
        done.append(replace(when, left=when.left if when.right else complete(when.left, dated), right=right))
    return done


def resolve(when: When, today: date, ahead: bool, zone: tzinfo | None = None, clock: Clock | None = None) -> Period:
    """Raises ValueError for a date that does not exist."""
    if when.exact:
        return Period(start=when.exact[0], end=when.exact[1])
    assert when.left
    left, right = when.left, when.right or when.left
    if when.right and not left.fixed and not right.fixed and left.year and not right.year:
        right = right.like(left)
        if left.month and right.month and right.month < left.month:  # "from October 2010 to February"
            right = replace(right, year=left.year + 1)
    if when.right and not left.fixed:
        final = right.days(today, ahead)[1] if left.month is None or right.year else None
        first = left.days(final or today, ahead and not final)[0]
        last = final or right.days(today, ahead)[1]
        if last < first and not right.year and not right.fixed:
            last = replace(right, year=last.year + 1).days(today, ahead)[1]
    else:
        first, last = left.days(today, ahead)[0], right.days(today, ahead)[1]
    if left.part and left.part[0] == "early" and first == last:
        clock = clock or Clock(timedelta(), timedelta(hours=6), is_vague=True)
    opening, closing = left.clock or clock, right.clock or clock
    if clock and first != last and not clock.is_vague and not when.mode:
        raise ValueError("the same hours on several days")

    def at(day: date, offset: timedelta) -> datetime:
        return (datetime.combine(day, time.min) + offset).replace(tzinfo=zone or timezone.get_current_timezone())

    start = at(first, opening.start if opening else timedelta())
    end = at(last, closing.end if closing else DAY)
    if closing and end <= start:
        end += DAY
    if when.mode in ("since", "after"):
        return Period(start=start if when.mode == "since" or opening else end)
    if when.mode:
        return Period(end=start if when.mode == "before" else end)
    return Period(start=start, end=end)


def shifted(period: Period, unit: str, steps: int = -1) -> Period:
    """The period that "the month before" or "a year earlier" means beside this one."""
    first, last = period.first_day, period.last_day
    if not first or not last:
        raise ValueError("no period comes before an open one")
    if unit == "period":
        return period_before(period)
    days = DAY * (7 if unit == "week" else 1) * steps
    if period.start and period.end and not period.is_whole_days:  # the same hours of another day
        moved = add_months(first, MONTHS_IN[unit] * steps) - first if unit in MONTHS_IN else days
        return Period(start=period.start + moved, end=period.end + moved)
    if unit in ("day", "week"):
        return Period.of_days(first + days, last + days)
    months = MONTHS_IN[unit] * steps
    ends_a_month = (last + DAY).day == 1
    return Period.of_days(
        add_months(first, months), add_months(last + DAY, months) - DAY if ends_a_month else add_months(last, months)
    )
