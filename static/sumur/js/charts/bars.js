// Rankings, Paretos and waterfalls.

import { distinct, FALL, INSIDE, MARK, NEUTRAL, PALETTE, RISE, tooltipNode } from "./drawing.js";

const MAX_BARS = 25;
const MAX_STEPS = 7;

export function bar(drawing) {
  const traces = drawing.traces();
  const { legend, legendHeight } = drawing.legendOf(traces);
  let top = 6 + legendHeight;
  const options = { series: [], grid: [], xAxis: [], yAxis: [], legend };
  const drawn = [];
  distinct(traces.map((trace) => trace.axis)).forEach((unit, panel) => {
    const own = traces.filter((trace) => trace.axis === unit);
    const all = distinct(drawing.rows.map((row) => row[drawing.x.name])).filter((x) =>
      own.some((trace) => trace.values.has(x)),
    );
    const xs = all.slice(0, MAX_BARS);
    if (xs.length < all.length) options.drawn = xs.length;
    const labels = xs.map((x) => drawing.label(x));
    const width = Math.min(drawing.look.width * 0.3, drawing.widest(labels) + 4);
    const height = xs.length * (12 + 16 * own.length);
    const longest = drawing.widest(own.flatMap((trace) => [...trace.values.values()].map(drawing.format.brief)));
    options.grid.push({ top, height, left: width + 16, right: longest + 8 });
    options.yAxis.push(drawing.categoryAxis(labels, { gridIndex: panel, inverse: true, width }));
    options.xAxis.push(
      drawing.valueAxis(unit || own[0].column.label, {
        ...drawing.underneath(width + longest, longest),
        gridIndex: panel,
      }),
    );
    for (const trace of own) {
      const data = xs.map((x) => trace.values.get(x) ?? null);
      options.series.push({
        type: "bar",
        name: trace.name,
        color: trace.colour,
        xAxisIndex: panel,
        yAxisIndex: panel,
        data,
        barGap: "10%",
        barMaxWidth: 18,
        itemStyle: { borderRadius: 2 },
        label: drawing.figureLabel("right"),
      });
      drawn.push(trace);
    }
    top += height + 52;
  });
  const lines = (points) =>
    points
      .filter((point) => typeof point.value === "number")
      .map((point) => drawing.tooltipLine(drawn[point.seriesIndex], point.value));
  return {
    ...options,
    height: top,
    tooltip: { axisPointer: { type: "shadow" }, formatter: (points) => tooltipNode(points[0].name, lines(points)) },
  };
}

export function pareto(drawing) {
  const traces = drawing.traces().filter((trace) => trace.column.name === drawing.chart.y[0]);
  // A running share means nothing over part of the rows, or across units.
  if (traces.length !== 1 || drawing.table.row_count > drawing.rows.length) return bar(drawing);
  const [trace] = traces;
  const sorted = [...trace.values].sort((a, b) => b[1] - a[1]);
  const shown = sorted.slice(0, drawing.look.width < 500 ? 10 : 15);
  const total = sorted.reduce((sum, [, value]) => sum + value, 0);
  let running = 0;
  const shares = shown.map(([, value]) => Math.round((1000 * (running += value)) / total) / 10);
  const cumulative = { colour: MARK, name: drawing.look.cumulative, unit: "%" };
  return {
    height: 320,
    drawn: shown.length < sorted.length && shown.length,
    legend: { show: true },
    grid: { ...INSIDE, top: 58, bottom: 8, left: 8, right: 8 },
    xAxis: drawing.namesAxis(shown.map(([x]) => drawing.label(x))),
    yAxis: [
      drawing.valueAxis(trace.unit || trace.column.label),
      drawing.valueAxis("%", { position: "right", min: 0, max: 100, interval: 25 }),
    ],
    series: [
      {
        type: "bar",
        name: trace.name,
        color: PALETTE[0],
        data: shown.map(([, value]) => value),
        barMaxWidth: 48,
        itemStyle: { borderRadius: 2 },
      },
      {
        type: "line",
        name: cumulative.name,
        color: MARK,
        yAxisIndex: 1,
        data: shares,
        symbol: "circle",
        symbolSize: 6,
      },
    ],
    tooltip: {
      formatter: (points) =>
        tooltipNode(
          points[0].name,
          points.map((point) =>
            drawing.tooltipLine(point.seriesIndex ? cumulative : { ...trace, colour: PALETTE[0] }, point.value),
          ),
        ),
    },
  };
}

export function waterfall(drawing) {
  const { before, after, before_label, after_label } = drawing.table.summary;
  const [trace] = drawing.traces();
  if (!trace || typeof before !== "number" || typeof after !== "number") return bar(drawing);
  const changes = [...trace.values].filter(([, change]) => change);
  const largest = changes.toSorted((a, b) => Math.abs(b[1]) - Math.abs(a[1])).slice(0, MAX_STEPS);
  const moves = changes.filter((entry) => largest.includes(entry)).map(([x, change]) => [drawing.label(x), change]);
  const rest = moves.reduce((left, [, change]) => left - change, after - before);
  if (Math.abs(rest) > 1e-6 * Math.max(Math.abs(before), Math.abs(after))) moves.push([drawing.look.others, rest]);
  let level = before;
  const steps = moves.map(([name, change]) => ({
    name,
    change,
    base: Math.min(level, (level += change)),
    colour: change < 0 ? FALL : RISE,
  }));
  const total = (name, change) => ({ name, change, base: 0, colour: NEUTRAL, isTotal: true });
  const bars = [total(before_label, before), ...steps, total(after_label, after)];
  // The axis starts near the lowest level, or the steps would be slivers on top of the totals.
  const low = Math.min(before, after, ...steps.map((step) => step.base));
  const spread = Math.max(before, after, ...steps.map((step) => step.base + Math.abs(step.change))) - low || 1;
  const interval = [0.5, 1, 2, 5]
    .map((times) => times * 10 ** Math.floor(Math.log10(spread)))
    .find((step) => spread / step <= 3);
  const signed = (step) => (step.change > 0 && !step.isTotal ? "+" : "") + drawing.format.brief(step.change);
  const names = bars.map((step) => step.name);
  const min = Math.max(0, Math.floor((low - spread / 4) / interval) * interval);
  const max = Math.ceil((low + spread * 1.08) / interval) * interval; // with room for the highest label
  const upright =
    (drawing.look.width - 110) / bars.length > drawing.widest(names.flatMap((name) => name.split(" "))) + 4;
  const [width, figures] = [
    Math.min(drawing.look.width * 0.35, drawing.widest(names) + 4),
    drawing.widest(bars.map(signed)),
  ];
  const frame = upright
    ? {
        height: 320,
        grid: { ...INSIDE, top: 36, bottom: 8, left: 8, right: 8 },
        xAxis: drawing.namesAxis(names),
        yAxis: drawing.valueAxis(trace.unit, { min, max, interval }),
      }
    : {
        height: 56 + 26 * bars.length,
        grid: { top: 4, bottom: 48, left: width + 16, right: figures + 8 },
        xAxis: drawing.valueAxis(trace.unit, { min, max, interval, ...drawing.underneath(width + figures, figures) }),
        yAxis: drawing.categoryAxis(names, { width, inverse: true }),
      };
  return {
    ...frame,
    series: [
      {
        type: "bar",
        stack: "steps",
        color: "transparent",
        silent: true,
        barMaxWidth: 48,
        data: bars.map((step) => step.base),
      },
      {
        type: "bar",
        stack: "steps",
        barMinHeight: 1,
        labelLayout: { hideOverlap: true },
        label: drawing.figureLabel(upright ? "top" : "right", ({ dataIndex }) => signed(bars[dataIndex])),
        data: bars.map((step) => ({ value: Math.abs(step.change), itemStyle: { color: step.colour } })),
      },
    ],
    tooltip: {
      axisPointer: { type: "shadow" },
      formatter: ([{ dataIndex }]) => {
        const step = bars[dataIndex];
        return tooltipNode(step.name, [
          drawing.tooltipLine(
            { colour: step.colour, name: step.isTotal ? "" : trace.name, unit: trace.unit },
            step.change,
          ),
        ]);
      },
    },
  };
}
