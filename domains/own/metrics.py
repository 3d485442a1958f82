"""Any account may read the metrics, and an own table's name is only for its groups. So they all share one label."""

from typing import Any

from django.http import HttpRequest
from django_prometheus.middleware import PrometheusAfterMiddleware

from domains.own.tables import PREFIX

OWN_TABLES = "own_tables"


class RequestMetrics(PrometheusAfterMiddleware):
    """An admin page's view is named after its table."""

    def label_metric(self, metric: Any, request: HttpRequest, response: Any = None, **labels: str) -> Any:
        if labels.get("view", "").startswith(f"admin:domains_{PREFIX}"):
            labels["view"] = OWN_TABLES
        return super().label_metric(metric, request, response, **labels)
