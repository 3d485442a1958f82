// Turns a query's table into ECharts options.

const DAY = 86_400_000;
const PALETTE = ["#0d9488", "#6366f1", "#d97706", "#db2777", "#0284c7", "#65a30d", "#9333ea", "#dc2626", "#64748b", "#a16207"];
// The oilfield's own convention.
const PRODUCT_COLOURS = { oil: "#2f9461", gas: "#d9564e", water: "#3b8fd0" };
const [RISE, FALL, NEUTRAL, MARK] = ["#2f9461", "#d9564e", "#8793a0", "#d97706"];
const MAX_BARS = 25;
const MAX_STEPS = 7;
const PANEL_HEIGHT = 170;

// Times are in the site's zone. Read as UTC without their offset, they show as site time in any browser.
const wallClock = (iso) => Date.parse(iso.length > 10 ? `${iso.slice(0, 19)}Z` : iso);
const distinct = (values) => [...new Set(values)];
const pen = document.createElement("canvas").getContext("2d");
// Labels may use all of the canvas, and no more.
const INSIDE = { outerBounds: { left: 4, right: 4, top: 0, bottom: 6 } };

function formats(lang) {
  const locale = lang === "id" ? "id-ID" : "en-GB";
  const date = (options) => new Intl.DateTimeFormat(lang === "id" ? locale : "en-US", { timeZone: "UTC", ...options }).format;
  const [month, year] = [date({ month: "short" }), date({ year: "numeric" })];
  const day = (time) => `${new Date(time).getUTCDate()} ${month(time)}`;
  const clock = (time) => new Date(time).toISOString().slice(11, 16);
  return {
    number: (value) => value.toLocaleString(locale, Math.abs(value) >= 1000 ? { maximumFractionDigits: 2 } : { maximumSignificantDigits: 6 }),
    brief: (value) => value.toLocaleString(locale, Math.abs(value) >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 4 }),
    short: day,
    clock,
    year,
    quarter: (time) => `${lang === "id" ? "K" : "Q"}${Math.floor(new Date(time).getUTCMonth() / 3) + 1} ${year(time)}`,
    month: (time) => `${month(time)} ${year(time)}`,
    date: (time) => `${day(time)} ${year(time)}`,
    time: (time) => `${day(time)} ${year(time)} ${clock(time)}`,
  };
}

// Built from nodes, so that a name in the data stays text.
function tooltipNode(heading, lines) {
  const box = document.createElement("div");
  box.appendChild(document.createElement("strong")).textContent = heading;
  for (const { colour, name, value } of lines) {
    const line = box.appendChild(document.createElement("div"));
    const [dot, label, figure] = ["span", "span", "strong"].map((tag) => line.appendChild(document.createElement(tag)));
    line.style.cssText = "display:flex;gap:6px;line-height:1.7";
    figure.style.cssText = "margin-left:auto;padding-left:12px";
    dot.style.color = colour;
    [dot.textContent, label.textContent, figure.textContent] = ["●", name, value];
  }
  return box;
}

class Drawing {
  constructor(table, look) {
    this.table = table;
    this.chart = table.chart;
    this.rows = table.chart.points ?? table.rows;
    this.look = look;
    this.format = formats(look.lang);
    this.x = this.column(this.chart.x);
    if (this.chart.points && !this.x.type) this.x.type = "time"; // readings, drawn beside a table of something else
    this.overTime = ["date", "month", "time"].includes(this.x.type);
  }

  column(name) {
    return this.table.columns.find((column) => column.name === name) ?? { name, label: name };
  }

  unit(column, row) {
    return ((column.unit_from && row[column.unit_from]) || column.unit || "").replace("m3", "m³");
  }

  widest(texts) {
    pen.font = `12px ${this.look.font}`;
    return Math.ceil(Math.max(0, ...texts.map((text) => pen.measureText(text).width)));
  }

  label(value) {
    if (value === null || value === "") return "–";
    return this.overTime ? (this.format[this.x.name] ?? this.format[this.x.type])(wallClock(value)) : String(value);
  }

  // One trace for each measure, member of the series and unit: different units never share an axis.
  traces() {
    const { y, target, series } = this.chart;
    const isTarget = (column) => column.name === target || column.name.endsWith("_target");
    const traces = new Map();
    for (const column of distinct([...y, ...(target ? [target] : [])]).map((name) => this.column(name))) {
      for (const row of this.rows.filter((row) => typeof row[column.name] === "number")) {
        const isShared = series === "plan" && target && !isTarget(column); // every plan has the same actuals
        const [member, unit] = [series && !isShared ? String(row[series] ?? "") : "", this.unit(column, row)];
        const key = JSON.stringify([column.name, member, unit]);
        if (!traces.has(key)) traces.set(key, { column, member, unit, isTarget: isTarget(column), values: new Map() });
        traces.get(key).values.set(row[this.x.name], row[column.name]);
      }
    }
    const all = [...traces.values()];
    const members = distinct(all.map((trace) => trace.member));
    const measures = distinct(all.map((trace) => trace.column));
    const product = (trace) => trace.column.name.replace(/^(sum|mean)_|_actual$/g, "");
    const spare = all.some((trace) => product(trace) in PRODUCT_COLOURS) ? PALETTE.slice(1) : PALETTE; // teal is too like oil's green
    const isGas = (trace) => /(^|_)gas(_|$)/.test(trace.column.name);
    return all.map((trace, index) => {
      // A cubic metre of gas is not one of oil: on one axis the oil would lie flat.
      const axis = isGas(trace) && all.some((other) => other.unit === trace.unit && !isGas(other)) ? `${trace.unit} gas` : trace.unit;
      const twins = all.filter((other) => other.column === trace.column && other.member === trace.member);
      const parts = [trace.member, (!trace.member || measures.length > 1) && trace.column.label, twins.length > 1 && trace.unit];
      const own = members.length > 1 ? PALETTE[members.indexOf(trace.member) % PALETTE.length] : PRODUCT_COLOURS[product(trace)];
      const colour = trace.isTarget && !trace.member ? NEUTRAL : (own ?? spare[index % spare.length]);
      return { ...trace, axis, colour, name: parts.filter(Boolean).join(" · ") };
    });
  }

  // It wraps, so that a saved picture names every line. Past four rows it scrolls.
  legendOf(traces) {
    if (traces.length < 2) return { legend: { show: false }, legendHeight: 0 };
    let [rows, used] = [1, 0];
    for (const width of traces.map((trace) => this.widest([trace.name]) + 31)) {
      if ((used += width) > this.look.width - 8) [rows, used] = [rows + 1, width];
    }
    return { legend: { show: true, type: rows > 4 ? "scroll" : "plain" }, legendHeight: 4 + 22 * (rows > 4 ? 1 : rows) };
  }

  valueAxis(name, options = {}) {
    const { muted, line } = this.look;
    return {
      type: "value",
      name,
      nameTextStyle: { color: muted, align: options.position === "right" ? "left" : "right" },
      axisLabel: { color: muted, formatter: this.format.number, hideOverlap: true },
      splitLine: { show: options.position !== "right", lineStyle: { color: line } },
      splitNumber: 4,
      ...options,
    };
  }

  // For a value axis that lies along the bottom, where long figures need fewer ticks.
  underneath(taken, figureWidth) {
    const splitNumber = Math.max(1, Math.min(4, Math.floor((this.look.width - taken) / (figureWidth * 2.2))));
    return { splitNumber, nameLocation: "middle", nameGap: 26, nameTextStyle: { color: this.look.muted } };
  }

  categoryAxis(labels, { width, ...options } = {}) {
    const fitted = width ? { interval: 0, width, overflow: "truncate" } : {};
    const axisLabel = { color: this.look.muted, lineHeight: 14, ...fitted, ...options.axisLabel };
    return { type: "category", data: labels, axisLine: { lineStyle: { color: this.look.line } }, axisTick: { show: false }, ...options, axisLabel };
  }

  // Names under upright bars wrap while they have room, and lean when they have not.
  namesAxis(labels) {
    const room = (this.look.width - 110) / labels.length;
    const longestWord = this.widest(labels.flatMap((label) => label.split(" "))) + 4;
    const upright = room > longestWord;
    return this.categoryAxis(labels, upright ? { width: room, axisLabel: { overflow: "break" } } : { width: 110, axisLabel: { rotate: 40 } });
  }

  timeAxis(span) {
    const { short: day, clock, month } = this.format;
    const daily = (time) => (time % DAY === 0 ? day(time) : clock(time));
    const monthly = (time) => (new Date(time).getUTCDate() === 1 ? month(time) : day(time));
    return {
      type: "time",
      name: this.x.type === "time" ? this.look.zone : "",
      nameLocation: "middle",
      nameGap: 26,
      nameTextStyle: { color: this.look.muted },
      minInterval: { date: DAY, month: 28 * DAY }[this.x.type],
      splitNumber: Math.max(3, Math.floor(this.look.width / 120)),
      axisLine: { lineStyle: { color: this.look.line } },
      axisLabel: { color: this.look.muted, hideOverlap: true, formatter: span > 100 * DAY || this.x.type === "month" ? monthly : daily },
    };
  }

  // A missing stretch breaks the line, and a point with no neighbour gets a dot so that it still shows.
  withGaps(trace) {
    const points = [...trace.values].map(([x, y]) => [wallClock(x), y]).sort((a, b) => a[0] - b[0]);
    const distances = points.slice(1).map(([time], index) => time - points[index][0]).sort((a, b) => a - b);
    const step = this.chart.step_seconds * 1000 || (this.x.type === "month" && 30 * DAY) || distances[Math.floor((distances.length - 1) / 2)];
    const joined = (a, b) => a && b && b[0] - a[0] <= step * 1.5;
    return points.flatMap((point, index) => {
      const [before, after] = [points[index - 1], points[index + 1]];
      const item = joined(before, point) || joined(point, after) ? point : { value: point, symbolSize: 5 };
      return after && !joined(point, after) ? [item, [point[0] + 1, null]] : [item];
    });
  }

  // Quarters and years with no row keep their places.
  places() {
    const xs = distinct(this.rows.map((row) => row[this.x.name])).filter((x) => x !== null);
    xs.sort();
    const months = { quarter: 3, year: 12 }[this.x.name];
    if (!months) return xs;
    const all = [];
    for (const day = new Date(xs[0]); day <= new Date(xs.at(-1)); day.setUTCMonth(day.getUTCMonth() + months)) all.push(day.toISOString().slice(0, 10));
    return all;
  }

  line() {
    const traces = this.traces();
    const asBars = ["quarter", "year"].includes(this.x.name);
    const xs = this.places();
    const units = distinct(traces.map((trace) => trace.axis));
    const onTimeAxis = this.overTime && !asBars;
    // Two units share a plot, left and right, while colour can still tell which line reads on which.
    const shared = units.length <= 2 && !asBars && distinct(traces.map((trace) => trace.member)).length === 1;
    const panels = shared ? [units[0]] : units;
    const panelOf = (unit) => (shared ? 0 : units.indexOf(unit));
    const series = traces.map((trace) => ({
      type: asBars && !trace.isTarget ? "bar" : "line",
      name: trace.name,
      color: trace.colour,
      xAxisIndex: panelOf(trace.axis),
      yAxisIndex: units.indexOf(trace.axis),
      data: onTimeAxis ? this.withGaps(trace) : xs.map((x) => [this.label(x), trace.values.get(x) ?? null]),
      symbol: "circle",
      symbolSize: xs.length <= 40 && !trace.isTarget ? 5 : 0,
      showAllSymbol: true,
      barMaxWidth: 44,
      lineStyle: { width: xs.length > 400 ? 1.25 : 2, type: trace.isTarget ? "dashed" : "solid" },
    }));
    const marks = onTimeAxis ? this.chart.marks.map(({ start, end, label }) => ({ from: wallClock(start), to: wallClock(end), label })) : [];
    if (marks.length && series.length) {
      const data = marks.map(({ from, to }) => [{ xAxis: from }, { xAxis: to }]);
      series[0].markArea = { silent: true, data, itemStyle: { color: `${MARK}26`, borderColor: `${MARK}80`, borderWidth: 1 } };
    }
    const { legend, legendHeight } = this.legendOf(traces);
    const top = 32 + legendHeight;
    const height = panels.length > 1 ? top + panels.length * PANEL_HEIGHT : top + 240;
    const aligned = panels.length > 1 && { left: 76, right: 20, height: PANEL_HEIGHT - 62 };
    const xAxis = () => (onTimeAxis ? this.timeAxis(wallClock(xs.at(-1)) - wallClock(xs[0])) : this.categoryAxis(xs.map((x) => this.label(x))));
    return {
      height,
      series,
      drawn: !this.chart.points && this.table.row_count > this.rows.length && !asBars && this.rows.length,
      legend,
      grid: panels.map((_, index) => ({ ...INSIDE, top: top + index * PANEL_HEIGHT, left: 8, right: 16, ...(aligned || { bottom: 8 }) })),
      xAxis: panels.map((_, index) => ({ ...xAxis(), gridIndex: index, ...(index < panels.length - 1 && { name: "" }) })),
      yAxis: units.map((unit, index) =>
        this.valueAxis(unit || traces.find((trace) => trace.axis === unit).column.label, {
          gridIndex: panelOf(unit),
          scale: this.x.type === "time" && !asBars, // volumes start at zero; a sensor's movement would be lost there
          ...(shared && index ? { position: "right", alignTicks: true } : {}),
        }),
      ),
      axisPointer: { link: [{ xAxisIndex: "all" }] },
      dataZoom: xs.length > 60 && matchMedia("(hover: hover)").matches ? [{ type: "inside", xAxisIndex: panels.map((_, index) => index), zoomOnMouseWheel: "ctrl", filterMode: "none" }] : [],
      tooltip: {
        formatter: (points) => {
          const at = points[0].value[0];
          const lines = points.filter((point) => point.value[1] !== null).map((point) => this.tooltipLine(traces[point.seriesIndex], point.value[1]));
          const inside = marks.filter(({ from, to }) => from <= at && at <= to).map(({ label }) => ({ colour: MARK, name: label, value: "" }));
          return tooltipNode(onTimeAxis ? this.format[this.x.type](at) : at, [...lines, ...inside]);
        },
      },
    };
  }

  tooltipLine({ colour, name, unit }, value) {
    return { colour, name, value: `${this.format.number(value)} ${unit}` };
  }

  figureLabel(position, formatter = ({ value }) => this.format.brief(value)) {
    return { show: true, position, formatter, color: this.look.ink, fontSize: 11 };
  }

  bar() {
    const traces = this.traces();
    const { legend, legendHeight } = this.legendOf(traces);
    let top = 6 + legendHeight;
    const options = { series: [], grid: [], xAxis: [], yAxis: [], legend };
    const drawn = [];
    distinct(traces.map((trace) => trace.axis)).forEach((unit, panel) => {
      const own = traces.filter((trace) => trace.axis === unit);
      const all = distinct(this.rows.map((row) => row[this.x.name])).filter((x) => own.some((trace) => trace.values.has(x)));
      const xs = all.slice(0, MAX_BARS);
      if (xs.length < all.length) options.drawn = xs.length;
      const labels = xs.map((x) => this.label(x));
      const width = Math.min(this.look.width * 0.3, this.widest(labels) + 4);
      const height = xs.length * (12 + 16 * own.length);
      const longest = this.widest(own.flatMap((trace) => [...trace.values.values()].map(this.format.brief)));
      options.grid.push({ top, height, left: width + 16, right: longest + 8 });
      options.yAxis.push(this.categoryAxis(labels, { gridIndex: panel, inverse: true, width }));
      options.xAxis.push(this.valueAxis(unit || own[0].column.label, { ...this.underneath(width + longest, longest), gridIndex: panel }));
      for (const trace of own) {
        const data = xs.map((x) => trace.values.get(x) ?? null);
        options.series.push({ type: "bar", name: trace.name, color: trace.colour, xAxisIndex: panel, yAxisIndex: panel, data, barGap: "10%", barMaxWidth: 18, itemStyle: { borderRadius: 2 }, label: this.figureLabel("right") });
        drawn.push(trace);
      }
      top += height + 52;
    });
    const lines = (points) => points.filter((point) => typeof point.value === "number").map((point) => this.tooltipLine(drawn[point.seriesIndex], point.value));
    return { ...options, height: top, tooltip: { axisPointer: { type: "shadow" }, formatter: (points) => tooltipNode(points[0].name, lines(points)) } };
  }

  pareto() {
    const traces = this.traces().filter((trace) => trace.column.name === this.chart.y[0]);
    // A running share means nothing over part of the rows, or across units.
    if (traces.length !== 1 || this.table.row_count > this.rows.length) return this.bar();
    const [trace] = traces;
    const sorted = [...trace.values].sort((a, b) => b[1] - a[1]);
    const shown = sorted.slice(0, this.look.width < 500 ? 10 : 15);
    const total = sorted.reduce((sum, [, value]) => sum + value, 0);
    let running = 0;
    const shares = shown.map(([, value]) => Math.round((1000 * (running += value)) / total) / 10);
    const cumulative = { colour: MARK, name: this.look.cumulative, unit: "%" };
    return {
      height: 320,
      drawn: shown.length < sorted.length && shown.length,
      legend: { show: true },
      grid: { ...INSIDE, top: 58, bottom: 8, left: 8, right: 8 },
      xAxis: this.namesAxis(shown.map(([x]) => this.label(x))),
      yAxis: [this.valueAxis(trace.unit || trace.column.label), this.valueAxis("%", { position: "right", min: 0, max: 100, interval: 25 })],
      series: [
        { type: "bar", name: trace.name, color: PALETTE[0], data: shown.map(([, value]) => value), barMaxWidth: 48, itemStyle: { borderRadius: 2 } },
        { type: "line", name: cumulative.name, color: MARK, yAxisIndex: 1, data: shares, symbol: "circle", symbolSize: 6 },
      ],
      tooltip: { formatter: (points) => tooltipNode(points[0].name, points.map((point) => this.tooltipLine(point.seriesIndex ? cumulative : { ...trace, colour: PALETTE[0] }, point.value))) },
    };
  }

  waterfall() {
    const { before, after, before_label, after_label } = this.table.summary;
    const [trace] = this.traces();
    if (!trace || typeof before !== "number" || typeof after !== "number") return this.bar();
    const changes = [...trace.values].filter(([, change]) => change);
    const largest = changes.toSorted((a, b) => Math.abs(b[1]) - Math.abs(a[1])).slice(0, MAX_STEPS);
    const moves = changes.filter((entry) => largest.includes(entry)).map(([x, change]) => [this.label(x), change]);
    const rest = moves.reduce((left, [, change]) => left - change, after - before);
    if (Math.abs(rest) > 1e-6 * Math.max(Math.abs(before), Math.abs(after))) moves.push([this.look.others, rest]);
    let level = before;
    const steps = moves.map(([name, change]) => ({ name, change, base: Math.min(level, (level += change)), colour: change < 0 ? FALL : RISE }));
    const total = (name, change) => ({ name, change, base: 0, colour: NEUTRAL, isTotal: true });
    const bars = [total(before_label, before), ...steps, total(after_label, after)];
    // The axis starts near the lowest level, or the steps would be slivers on top of the totals.
    const low = Math.min(before, after, ...steps.map((step) => step.base));
    const spread = Math.max(before, after, ...steps.map((step) => step.base + Math.abs(step.change))) - low || 1;
    const round = 10 ** Math.floor(Math.log10(spread));
    const signed = (bar) => (bar.change > 0 && !bar.isTotal ? "+" : "") + this.format.brief(bar.change);
    const names = bars.map((bar) => bar.name);
    const min = Math.max(0, Math.floor((low - spread / 2) / round) * round);
    const upright = (this.look.width - 110) / bars.length > this.widest(names.flatMap((name) => name.split(" "))) + 4;
    const [width, figures] = [Math.min(this.look.width * 0.35, this.widest(names) + 4), this.widest(bars.map(signed))];
    const frame = upright
      ? { height: 320, grid: { ...INSIDE, top: 36, bottom: 8, left: 8, right: 8 }, xAxis: this.namesAxis(names), yAxis: this.valueAxis(trace.unit, { min }) }
      : {
          height: 56 + 26 * bars.length,
          grid: { top: 4, bottom: 48, left: width + 16, right: figures + 8 },
          xAxis: this.valueAxis(trace.unit, { min, ...this.underneath(width + figures, figures) }),
          yAxis: this.categoryAxis(names, { width, inverse: true }),
        };
    return {
      ...frame,
      series: [
        { type: "bar", stack: "steps", color: "transparent", silent: true, barMaxWidth: 48, data: bars.map((bar) => bar.base) },
        { type: "bar", stack: "steps", barMinHeight: 1, labelLayout: { hideOverlap: true }, label: this.figureLabel(upright ? "top" : "right", ({ dataIndex }) => signed(bars[dataIndex])), data: bars.map((bar) => ({ value: Math.abs(bar.change), itemStyle: { color: bar.colour } })) },
      ],
      tooltip: {
        axisPointer: { type: "shadow" },
        formatter: ([{ dataIndex }]) => {
          const bar = bars[dataIndex];
          return tooltipNode(bar.name, [this.tooltipLine({ colour: bar.colour, name: bar.isTotal ? "" : trace.name, unit: trace.unit }, bar.change)]);
        },
      },
    };
  }
}

/** The options, with the `height` that they need and, if some bars were left out, how many are `drawn`. */
export function chartOptions(table, look) {
  const { legend, tooltip, ...options } = new Drawing(table, look)[table.chart.kind]();
  return {
    ...options,
    useUTC: true,
    animation: false,
    textStyle: { fontFamily: look.font },
    legend: { show: false, top: 0, left: 4, itemGap: 10, itemWidth: 16, itemHeight: 8, textStyle: { color: look.ink }, pageTextStyle: { color: look.muted }, ...legend },
    tooltip: { trigger: "axis", confine: true, backgroundColor: look.paper, borderColor: look.line, textStyle: { color: look.ink, fontSize: 12 }, ...tooltip },
  };
}
