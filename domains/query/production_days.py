"""The production day, which may start at another hour than midnight. It is named for the date on which it starts."""

from datetime import timedelta

from core.models import SiteSettings
from domains.query.spec import Period, Query


def day_start() -> timedelta:
    return timedelta(hours=SiteSettings.current().production_day_start)


def by_the_clock(period: Period, start: timedelta) -> Period:
    """When some days begin and end, if each starts this long after midnight. Times of day stay as they are."""
    if not period.is_whole_days:
        return period
    return period.model_copy(update={edge: (at := getattr(period, edge)) and at + start for edge in ("start", "end")})


def is_about_production(query: Query) -> bool:
    """Production, its plans and its losses are, and so is whatever is set beside them."""
    return any(each.production_days or each.about.purpose for each in (query, *query.inner_queries()))
