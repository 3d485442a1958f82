"""Any account may read the metrics, and an own table's name is only for its groups. So they all share one label."""

import re
from typing import Any

from django.http import HttpRequest
from django_prometheus.middleware import PrometheusAfterMiddleware

from domains.own.tables import PREFIX

OWN_TABLES = "own_tables"
_OF_A_TABLE = re.compile(f"domains[_/]{PREFIX}")


class RequestMetrics(PrometheusAfterMiddleware):
    """An admin page's view and templates are named after its table."""

    def label_metric(self, metric: Any, request: HttpRequest, response: Any = None, **labels: str) -> Any:
        labels = {name: OWN_TABLES if _OF_A_TABLE.search(str(text)) else text for name, text in labels.items()}
        return super().label_metric(metric, request, response, **labels)
