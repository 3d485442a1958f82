// Values over time.

import { distinct, INSIDE, MARK, tooltipNode, wallClock } from "./drawing.js";

const DAY = 86_400_000;
const PANEL_HEIGHT = 170;

function timeAxis(drawing, span) {
  const { short: day, clock, month } = drawing.format;
  const daily = (time) => (time % DAY === 0 ? day(time) : clock(time));
  const monthly = (time) => (new Date(time).getUTCDate() === 1 ? month(time) : day(time));
  return {
    type: "time",
    name: drawing.x.type === "time" ? drawing.look.zone : "",
    nameLocation: "middle",
    nameGap: 26,
    nameTextStyle: { color: drawing.look.muted },
    minInterval: { date: DAY, month: 28 * DAY }[drawing.x.type],
    splitNumber: Math.max(3, Math.floor(drawing.look.width / 120)),
    axisLine: { lineStyle: { color: drawing.look.line } },
    axisLabel: {
      color: drawing.look.muted,
      hideOverlap: true,
      formatter: span > 100 * DAY || drawing.x.type === "month" ? monthly : daily,
    },
  };
}

// A missing stretch breaks the line, and a point with no neighbour gets a dot so that it still shows.
function withGaps(drawing, trace) {
  const points = [...trace.values].map(([x, y]) => [wallClock(x), y]).sort((a, b) => a[0] - b[0]);
  const distances = points
    .slice(1)
    .map(([time], index) => time - points[index][0])
    .sort((a, b) => a - b);
  const step =
    drawing.chart.step_seconds * 1000 ||
    (drawing.x.type === "month" && 30 * DAY) ||
    distances[Math.floor((distances.length - 1) / 2)];
  const joined = (a, b) => a && b && b[0] - a[0] <= step * 1.5;
  return points.flatMap((point, index) => {
    const [before, after] = [points[index - 1], points[index + 1]];
    const item = joined(before, point) || joined(point, after) ? point : { value: point, symbolSize: 5 };
    return after && !joined(point, after) ? [item, [point[0] + 1, null]] : [item];
  });
}

// Quarters and years with no row keep their places.
function places(drawing) {
  const xs = distinct(drawing.rows.map((row) => row[drawing.x.name])).filter((x) => x !== null);
  xs.sort();
  const months = { quarter: 3, year: 12 }[drawing.x.name];
  if (!months) return xs;
  const all = [];
  for (const day = new Date(xs[0]); day <= new Date(xs.at(-1)); day.setUTCMonth(day.getUTCMonth() + months))
    all.push(day.toISOString().slice(0, 10));
  return all;
}

// Rates are dots, and their fit is one line across any gap.
function asAFit(trace, look) {
  const data = [...trace.values].map(([x, y]) => [wallClock(x), y]);
  return trace.isTarget ? { data, color: look.ink, lineStyle: { width: 2 }, z: 3 } : { data, symbolSize: 5 };
}

// An exponential is straight on it. Its ends are round figures, and need not be a whole decade apart.
function logarithmic(drawing, traces) {
  const values = traces.flatMap((trace) => [...trace.values.values()]);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const step = (value) => 10 ** Math.floor(Math.log10(value));
  const [min, max] = [Math.floor(low / step(low)) * step(low), Math.ceil(high / step(high)) * step(high)];
  const ticks = [];
  for (let tick = min; tick <= max * 1.001; tick += step(tick * 1.001)) ticks.push(Number(tick.toPrecision(3)));
  const customValues = max / min > 20 ? ticks.filter((tick) => /^[0.]*[125]0*$/.test(tick)) : ticks;
  const axisLabel = { color: drawing.look.muted, formatter: drawing.format.number, hideOverlap: true, customValues };
  return { type: "log", min, max, axisLabel, axisTick: { show: true, customValues }, splitLine: { show: false } };
}

export function line(drawing) {
  const traces = drawing.traces();
  const asBars = ["quarter", "year"].includes(drawing.x.name);
  const xs = places(drawing);
  const units = distinct(traces.map((trace) => trace.axis));
  const onTimeAxis = drawing.overTime && !asBars;
  // Two units share a plot, left and right, while colour can still tell which line reads on which.
  const hasRoom = units.length <= (drawing.look.width < 480 ? 1 : 2);
  const shared = hasRoom && !asBars && distinct(traces.map((trace) => trace.member)).length === 1;
  const panels = shared ? [units[0]] : units;
  const panelOf = (unit) => (shared ? 0 : units.indexOf(unit));
  const isFit = drawing.chart.is_a_fit;
  const series = traces.map((trace) => ({
    type: trace.isTarget ? "line" : asBars ? "bar" : isFit ? "scatter" : "line",
    name: trace.name,
    color: trace.colour,
    xAxisIndex: panelOf(trace.axis),
    yAxisIndex: units.indexOf(trace.axis),
    data: onTimeAxis ? withGaps(drawing, trace) : xs.map((x) => [drawing.label(x), trace.values.get(x) ?? null]),
    symbol: "circle",
    symbolSize: xs.length <= 40 && !trace.isTarget ? 5 : 0,
    showAllSymbol: true,
    barMaxWidth: 44,
    lineStyle: { width: xs.length > 400 ? 1.25 : 2, type: trace.isTarget ? "dashed" : "solid" },
    ...(isFit && asAFit(trace, drawing.look)),
  }));
  const marks = onTimeAxis
    ? drawing.chart.marks.map(({ start, end, label }) => ({ from: wallClock(start), to: wallClock(end), label }))
    : [];
  if (marks.length && series.length) {
    const data = marks.map(({ from, to }) => [{ xAxis: from }, { xAxis: to }]);
    series[0].markArea = {
      silent: true,
      data,
      itemStyle: { color: `${MARK}26`, borderColor: `${MARK}80`, borderWidth: 1 },
    };
  }
  const { legend, legendHeight } = drawing.legendOf(traces);
  const top = 32 + legendHeight;
  const height = panels.length > 1 ? top + panels.length * PANEL_HEIGHT : top + 240;
  const aligned = panels.length > 1 && { left: 76, right: 20, height: PANEL_HEIGHT - 62 };
  const xAxis = () =>
    onTimeAxis
      ? timeAxis(drawing, wallClock(xs.at(-1)) - wallClock(xs[0]))
      : drawing.categoryAxis(xs.map((x) => drawing.label(x)));
  return {
    height,
    series,
    drawn: !drawing.chart.points && drawing.table.row_count > drawing.rows.length && !asBars && drawing.rows.length,
    legend,
    grid: panels.map((_, index) => ({
      ...INSIDE,
      top: top + index * PANEL_HEIGHT,
      left: 8,
      right: 16,
      ...(aligned || { bottom: 8 }),
    })),
    xAxis: panels.map((_, index) => ({ ...xAxis(), gridIndex: index, ...(index < panels.length - 1 && { name: "" }) })),
    yAxis: units.map((unit, index) =>
      drawing.valueAxis(unit || traces.find((trace) => trace.axis === unit).column.label, {
        gridIndex: panelOf(unit),
        scale: drawing.x.type === "time" && !asBars, // volumes start at zero; a sensor's movement would be lost there
        ...(isFit && logarithmic(drawing, traces)),
        ...(shared && index ? { position: "right", alignTicks: true } : {}),
      }),
    ),
    axisPointer: { link: [{ xAxisIndex: "all" }] },
    dataZoom:
      xs.length > 60 && matchMedia("(hover: hover)").matches
        ? [
            {
              type: "inside",
              xAxisIndex: panels.map((_, index) => index),
              zoomOnMouseWheel: "ctrl",
              filterMode: "none",
            },
          ]
        : [],
    tooltip: {
      formatter: (points) => {
        const at = points[0].value[0];
        const lines = points
          .filter((point) => point.value[1] !== null)
          .map((point) => drawing.tooltipLine(traces[point.seriesIndex], point.value[1]));
        const inside = marks
          .filter(({ from, to }) => from <= at && at <= to)
          .map(({ label }) => ({ colour: MARK, name: label, value: "" }));
        return tooltipNode(onTimeAxis ? drawing.format[drawing.x.type](at) : at, [...lines, ...inside]);
      },
    },
  };
}
