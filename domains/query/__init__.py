"""The query engine."""

from domains.query.spec import Filter, Measure, Order, Period, Query
from domains.query.table import Chart, Column, Mark, Table

__all__ = ["Chart", "Column", "Filter", "Mark", "Measure", "Order", "Period", "Query", "Table"]
