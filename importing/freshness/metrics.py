"""Feeds, as Prometheus sees them."""

from collections.abc import Iterator

from django.utils import timezone
from prometheus_client.core import GaugeMetricFamily, Metric

from core.models import User
from importing.freshness.caveats import may_know_name_of
from importing.freshness.states import State, state_of
from importing.models import Feed


def of_feeds(reader: User) -> Iterator[Metric]:
    """Any account may read the metrics, so one that may not read a feed's kind gets its number for its name."""
    states = GaugeMetricFamily("sumur_feed_state", "1 for the state that a feed is in.", labels=["feed", "state"])
    worked = GaugeMetricFamily("sumur_feed_last_success_timestamp_seconds", "When it last worked.", labels=["feed"])
    brought = GaugeMetricFamily("sumur_feed_last_data_timestamp_seconds", "When it last had news.", labels=["feed"])
    for feed in Feed.objects.defer("position"):
        label = feed.name if may_know_name_of(feed, reader) else f"#{feed.pk}"
        present, _since = state_of(feed, timezone.now())
        for state in State:
            states.add_metric([label, state.value], state == present)
        for family, time in ((worked, feed.last_success_at), (brought, feed.last_data_at)):
            if time:
                family.add_metric([label], time.timestamp())
    yield from (states, worked, brought)
