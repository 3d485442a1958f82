"""Sumur's own Prometheus metrics, beside those of django-prometheus."""

import os
from collections.abc import Callable, Iterable, Iterator

from django.db import DatabaseError
from django.db.models import Count, Min
from django.utils import timezone
from prometheus_client import REGISTRY, CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from core.models import Job, User

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)

QUESTIONS = Counter("sumur_questions", "Questions, by outcome and by what planned them.", ["outcome", "planner"])
FIRST_TEXT = Histogram("sumur_first_text_seconds", "From a question to its answer's first text.", buckets=_SECONDS)
TOOL_SECONDS = Histogram("sumur_tool_seconds", "How long tool calls take.", ["tool", "result"], buckets=_SECONDS)
MODEL_TOKENS = Counter("sumur_model_tokens", "Tokens that model servers reported.", ["purpose", "kind"])
MODEL_FALLBACKS = Counter("sumur_model_fallbacks", "Times that the keyless answer replaced a model's.", ["purpose"])
LOGS_DROPPED = Counter("sumur_loki_dropped_lines", "Log lines that never reached Loki.")

GAUGES: list[Callable[[User], Iterable[Metric]]] = []  # other apps' state, as far as its reader may know it


class SiteState(Collector):
    """Read from the database at each scrape, so every process reports the same."""

    def __init__(self, reader: User) -> None:
        self.reader = reader

    def collect(self) -> Iterator[Metric]:
        try:
            counts = dict(Job.objects.order_by().values_list("state").annotate(Count("pk")))
            oldest = Job.objects.filter(state=Job.State.QUEUED).aggregate(due=Min("due_at"))["due"]
            others = [metric for gauges in GAUGES for metric in gauges(self.reader)]
        except DatabaseError:
            yield GaugeMetricFamily("app_up", "Whether the site can reach its database.", 0)
            return
        yield GaugeMetricFamily("app_up", "Whether the site can reach its database.", 1)
        jobs = GaugeMetricFamily("sumur_jobs", "Background jobs; the queued ones are the queue.", labels=["state"])
        for state in Job.State.values:
            jobs.add_metric([state], counts.get(state, 0))
        yield jobs
        waited = max(0, (timezone.now() - oldest).total_seconds()) if oldest else 0
        yield GaugeMetricFamily("sumur_queue_wait_seconds", "How long the oldest due job has waited.", waited)
        yield from others


def exposition(reader: User) -> bytes:
    registry = CollectorRegistry()
    registry.register(SiteState(reader))
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        MultiProcessCollector(registry)
        return generate_latest(registry)
    return generate_latest(registry) + generate_latest(REGISTRY)
