"""The picture that suits a query's result."""

from typing import Any

from core.formats import Lang
from domains.query.buckets import DAY, Bucket
from domains.query.describe import when_text
from domains.query.spec import COUNT, Query, is_bucket
from domains.query.table import Chart, Table

_CAUSES = ("cause", "sub_cause")


def chart_for(query: Query, table: Table, lang: Lang) -> Chart | None:
    if len(table.rows) < 2:
        return None
    subject, names = query.about, [column.name for column in table.columns]
    if not query.measures:
        y = [name for name in [m.name for m in query.show] or subject.summary if name in names]
        if not subject.is_series or not y or (query.order and query.order.by != subject.time):
            return None
        owner = next((name for name in subject.key if name != subject.time and name in names), "")
        step = DAY if subject.is_periodic and "grain" not in names else None
        return Chart(kind="line", x=subject.time, y=y, series=owner, step_seconds=step)

    figures = ["share"] if query.share else [m.column for m in query.measures if m.column in names] or ["groups"]
    if not (figures := [name for name in figures if table.column(name).type == "number"]):
        return None
    keys = [name for name in ("period", *table.summary.get("splits", ()), *query.group_by) if name in names]
    bucket = next(filter(is_bucket, keys), None)
    if bucket and not query.having and not (query.order and query.order.by != bucket):
        series = next((name for name in keys if name not in (bucket, "period")), "")
        return Chart(kind="line", x=bucket, y=figures, series=series, step_seconds=Bucket(bucket).seconds)
    bars = [figures[0], *(name for name in figures[1:] if name != COUNT)]
    if query.limit_per and query.is_ranking and keys[1:]:
        return _of_each_winner(query, table, keys, bars, lang)
    pareto = keys[-1] in _CAUSES and len(keys) == 1 and "total" in table.summary and not query.limit
    if pareto:
        return Chart(kind="pareto", x=keys[-1], y=figures[:1])
    return Chart(kind="bar", x=keys[-1], y=bars, series=keys[0] if keys[1:] else "")


def _of_each_winner(query: Query, table: Table, keys: list[str], bars: list[str], lang: Lang) -> Chart:
    """The best well of each month is a bar for each row, named by both: one well may win them all."""

    def text(row: dict[str, Any], name: str) -> str:
        kind = table.column(name).type
        return when_text(row[name], kind, lang, name) if row[name] and is_bucket(name) else str(row[name] or "–")

    named = sorted(keys, key=lambda name: name != query.limit_per)
    x = next(name for name in reversed(keys) if not is_bucket(name))
    points = [row | {x: " · ".join(text(row, name) for name in named)} for row in table.rows]
    return Chart(kind="bar", x=x, y=bars, points=points)
