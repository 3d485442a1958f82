"""A table's chart as a PNG. Mail programs run no script, and many show no SVG."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import cache
from io import BytesIO
from typing import Any

from babel.dates import format_date
from django.contrib.staticfiles import finders
from PIL import Image, ImageDraw, ImageFont

from chat.report.draft import say
from core import formats
from core.formats import Lang
from domains.analyses.status.wording import brief
from domains.query import Table

WIDTH, HALF_WIDTH = 680, 330  # in CSS pixels: an A4 page within its margins, and what a mail program shows
SHARPNESS = 2  # of the file, for print and fine screens
OVERSAMPLING = 2  # Pillow does not smooth its lines
MOST_BARS, MOST_LINES = 8, 5
INK, MUTED, GRID, PLANNED = "#182029", "#56616e", "#e1e5e9", "#b45309"
COLOURS = ("#0f766e", "#2563eb", "#9333ea", "#be123c", "#4d7c0f")
_SCALE = SHARPNESS * OVERSAMPLING
_FONT = "unfold/fonts/inter/Inter-Regular.woff2"  # the admin's


@dataclass(frozen=True)
class Picture:
    png: bytes
    width: int
    height: int


@dataclass(frozen=True)
class _Trace:
    name: str
    values: dict[Any, float]
    colour: str
    is_target: bool


def can_draw(table: Table) -> bool:
    """Lines and columns over days or months, and one set of bars."""
    if not table.chart or not {table.chart.x, *table.chart.y} <= {column.name for column in table.columns}:
        return False  # its points are not the table's rows
    if not (traces := _traces(table, "en")) or len(traces) > MOST_LINES:
        return False
    if table.column(table.chart.x).type in ("date", "month"):
        return table.chart.kind == "line" and any(len(trace.values) > 1 for trace in traces)
    values = list(traces[0].values.values())
    return (
        table.chart.kind in ("bar", "pareto") and len(traces) == 1 and sum(map(bool, values)) > 1 and min(values) >= 0
    )


def picture_of(table: Table, lang: Lang, is_half: bool = False) -> Picture:
    assert table.chart
    width, traces, x_type = HALF_WIDTH if is_half else WIDTH, _traces(table, lang), table.column(table.chart.x).type
    unit = table.column(table.chart.y[0]).unit.replace("m3", "m³")
    if x_type in ("date", "month"):
        canvas = _Canvas(width, 150)
        _over_time(canvas, traces, unit, x_type == "month", lang)
    else:
        bars = _bars_of(traces[0], table, lang)
        canvas = _Canvas(width, 20 * len(bars) + 20)
        _ranking(canvas, bars, unit, lang)
    return canvas.picture()


def _traces(table: Table, lang: Lang) -> list[_Trace]:
    """Those in the first one's unit."""
    chart, found = table.chart, defaultdict[tuple[str, Any], dict[Any, float]](dict)
    assert chart
    columns = [table.column(name) for name in (*chart.y, chart.target) if name]
    for column in (each for each in columns if each.unit == columns[0].unit and not each.unit_from):
        for row in (row for row in chart.points or table.rows if row.get(column.name) is not None):
            found[column.name, row.get(chart.series)][row[chart.x]] = row[column.name]
    traces = []
    for number, ((name, member), values) in enumerate(found.items()):
        part = "target" if name == chart.target else name.rpartition("_")[2]
        label = say(lang, part) if part in ("actual", "target") else table.column(name).label
        colour = PLANNED if part == "target" and not member else COLOURS[number % len(COLOURS)]
        traces.append(
            _Trace(
                " · ".join(filter(None, [label[:1].upper() + label[1:], member and str(member)])),
                values,
                colour,
                part == "target",
            )
        )
    return traces


@cache
def _font() -> Any:
    path, size = finders.find(_FONT), 10 * _SCALE
    return ImageFont.truetype(str(path), size) if path else ImageFont.load_default(size)


class _Canvas:
    """It is drawn on in CSS pixels."""

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self._image = Image.new("RGB", (width * _SCALE, height * _SCALE), "white")
        self._pen = ImageDraw.Draw(self._image)

    def line(self, points: list[tuple[float, float]], colour: str, width: float = 0.75) -> None:
        self._pen.line([(x * _SCALE, y * _SCALE) for x, y in points], colour, round(width * _SCALE), "curve")

    def box(self, left: float, top: float, right: float, bottom: float, colour: str) -> None:
        self._pen.rectangle([edge * _SCALE for edge in (left, min(top, bottom), right, max(top, bottom))], colour)

    def text(self, x: float, y: float, text: str, anchor: str = "lm", colour: str = MUTED) -> None:
        self._pen.text((x * _SCALE, y * _SCALE), " ".join(text.split()), colour, _font(), anchor)

    def length(self, *texts: str) -> float:
        return max(_font().getlength(" ".join(text.split())) for text in texts) / _SCALE

    def fitted(self, text: str, room: float) -> str:
        while len(text) > 2 and self.length(text) > room:
            text = text[:-2] + "…"
        return text

    def picture(self) -> Picture:
        file = BytesIO()
        self._image.reduce(OVERSAMPLING).save(file, "PNG")
        return Picture(file.getvalue(), self.width, self.height)


def _ticks(low: float, high: float) -> list[float]:
    """About five round figures that hold the range."""
    spread = (high - low) or abs(high) or 1
    power = 10 ** math.floor(math.log10(spread / 4))
    step = next(power * times for times in (1, 2, 5, 10) if spread / (power * times) <= 5)
    first = math.floor(low / step)
    return [formats.tidy(n * step) for n in range(first, max(math.ceil(high / step), first + 1) + 1)]


def _over_time(canvas: _Canvas, traces: list[_Trace], unit: str, by_month: bool, lang: Lang) -> None:
    """Monthly volumes are columns, from zero. A line's axis starts near its lowest value."""

    def place(text: str) -> int:
        day = date.fromisoformat(text[:10])
        return day.year * 12 + day.month if by_month else day.toordinal()

    days = {place(text): date.fromisoformat(text[:10]) for trace in traces for text in trace.values}
    values = [value for trace in traces for value in trace.values.values()]
    as_columns = by_month and bool(unit) and unit != "%" and sum(not trace.is_target for trace in traces) == 1
    ticks = _ticks(min(0, *values) if by_month else min(values), max(values))
    left, top, bottom = canvas.length(*(formats.number(t, lang) for t in ticks)) + 8, 26, canvas.height - 20
    step = (canvas.width - left - 4) / (max(days) - min(days) + 1)

    def x_of(at: int) -> float:
        return left + (at - min(days) + 0.5) * step

    def y_of(value: float) -> float:
        return bottom - (value - ticks[0]) / (ticks[-1] - ticks[0]) * (bottom - top)

    for tick in ticks:
        canvas.line([(left, y_of(tick)), (canvas.width, y_of(tick))], GRID)
        canvas.text(left - 6, y_of(tick), formats.number(tick, lang), "rm")
    labels = {x_of(at): format_date(day, "MMM yy" if by_month else "d MMM", locale=lang) for at, day in days.items()}
    _along(canvas, labels, bottom + 11)
    _legend(canvas, traces, unit)
    for trace in traces:
        points = {place(text): y_of(value) for text, value in trace.values.items()}
        for at, y in points.items() if as_columns else ():
            half = min(step * (0.45 if trace.is_target else 0.32), 24)
            canvas.box(x_of(at) - half, y - 1, x_of(at) + half, y + 1 if trace.is_target else y_of(0), trace.colour)
        if not as_columns:
            _curve(canvas, points, x_of, trace)


def _curve(canvas: _Canvas, points: dict[int, float], x_of: Callable[[int], float], trace: _Trace) -> None:
    """A missing day breaks the line, and a point with no neighbour still shows."""
    for start in sorted(at for at in points if at - 1 not in points):
        end = next(at for at in range(start, max(points) + 1) if at + 1 not in points)
        run = [(x_of(at), points[at]) for at in range(start, end + 1)]
        ends = [(run[0][0] - 1.5, run[0][1]), (run[0][0] + 1.5, run[0][1])]
        canvas.line(run if run[1:] else ends, trace.colour, 1.25 if trace.is_target else 2)


def _along(canvas: _Canvas, labels: dict[float, str], y: float) -> None:
    """As many as have room, counted back from the last."""
    room, taken = canvas.length(*labels.values()) + 14, math.inf
    for x in sorted(labels, reverse=True):
        if taken - x >= room:
            taken = x
            canvas.text(min(x, canvas.width - canvas.length(labels[x]) / 2), y, labels[x], "mm")


def _legend(canvas: _Canvas, traces: list[_Trace], unit: str) -> None:
    canvas.text(0, 8, unit)
    right = float(canvas.width)
    for trace in reversed(traces) if traces[1:] else ():
        name = canvas.fitted(trace.name, canvas.width / len(traces) - 40)
        canvas.text(right, 8, name, "rm", INK)
        right -= canvas.length(name) + 5
        canvas.box(right - 12, 6.5, right, 9.5, trace.colour)
        right -= 24


def _bars_of(trace: _Trace, table: Table, lang: Lang) -> list[tuple[str, float]]:
    """Past the first few, figures that add up are drawn as one."""
    bars = [(str(name or "–"), value) for name, value in trace.values.items() if value]
    if len(bars) > MOST_BARS and "total" in table.summary:
        kept = bars[: MOST_BARS - 1]
        return [*kept, (say(lang, "others"), table.summary["total"] - sum(value for _name, value in kept))]
    return bars[:MOST_BARS]


def _ranking(canvas: _Canvas, bars: list[tuple[str, float]], unit: str, lang: Lang) -> None:
    figures = [formats.number(brief(value), lang) for _name, value in bars]
    left = min(canvas.length(*(name for name, _value in bars)), canvas.width * 0.45) + 8
    scale = (canvas.width - left - canvas.length(*figures) - 8) / (max(value for _name, value in bars) or 1)
    canvas.text(left, 8, unit)
    for number, ((name, value), figure) in enumerate(zip(bars, figures, strict=True)):
        y = 28 + 20 * number
        canvas.text(left - 8, y, canvas.fitted(name, left - 8), "rm", INK)
        canvas.box(left, y - 6, left + value * scale, y + 6, COLOURS[0])
        canvas.text(left + value * scale + 5, y, figure)
