// What every kind of chart is made of: a table's traces, and axes and labels in the page's language and colours.

export const PALETTE = [
  "#0d9488",
  "#6366f1",
  "#d97706",
  "#db2777",
  "#0284c7",
  "#65a30d",
  "#9333ea",
  "#dc2626",
  "#64748b",
  "#a16207",
];
// The oilfield's own convention.
const PRODUCT_COLOURS = { oil: "#2f9461", gas: "#d9564e", water: "#3b8fd0" };
export const [RISE, FALL, NEUTRAL, MARK] = ["#2f9461", "#d9564e", "#8793a0", "#d97706"];

// Times are in the site's zone. Read as UTC without their offset, they show as site time in any browser.
export const wallClock = (iso) => Date.parse(iso.length > 10 ? `${iso.slice(0, 19)}Z` : iso);
export const distinct = (values) => [...new Set(values)];
const TIMES = ["date", "month", "time"];
const pen = document.createElement("canvas").getContext("2d");
// Labels may use all of the canvas, and no more.
export const INSIDE = { outerBounds: { left: 4, right: 4, top: 0, bottom: 6 } };

function formats(lang) {
  const locale = lang === "id" ? "id-ID" : "en-GB";
  const date = (options) =>
    new Intl.DateTimeFormat(lang === "id" ? locale : "en-US", { timeZone: "UTC", ...options }).format;
  const [month, year] = [date({ month: "short" }), date({ year: "numeric" })];
  const day = (time) => `${new Date(time).getUTCDate()} ${month(time)}`;
  const clock = (time) => new Date(time).toISOString().slice(11, 16);
  const figure = (maximumFractionDigits, maximumSignificantDigits) => (value) =>
    value.toLocaleString(locale, {
      roundingMode: "halfEven", // as the answer's text and its table are rounded
      ...(Math.abs(value) >= 1000 ? { maximumFractionDigits } : { maximumSignificantDigits }),
    });
  return {
    number: figure(2, 6),
    brief: figure(0, 4),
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
export function tooltipNode(heading, lines) {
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

export class Drawing {
  constructor(table, look) {
    this.table = table;
    this.chart = table.chart;
    this.rows = table.chart.points ?? table.rows;
    this.look = look;
    this.format = formats(look.lang);
    this.x = this.column(this.chart.x);
    if (this.chart.points && !this.x.type) this.x.type = "time"; // readings, drawn beside a table of something else
    this.overTime = TIMES.includes(this.x.type);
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

  label(value, column = this.x) {
    if (value === null || value === "") return "–";
    const isTime = TIMES.includes(column.type);
    return isTime ? (this.format[column.name] ?? this.format[column.type])(wallClock(value)) : String(value);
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
      const axis =
        isGas(trace) && all.some((other) => other.unit === trace.unit && !isGas(other))
          ? `${trace.unit} gas`
          : trace.unit;
      const twins = all.filter((other) => other.column === trace.column && other.member === trace.member);
      const parts = [
        trace.member && this.label(trace.member, this.column(series)),
        (!trace.member || measures.length > 1) && trace.column.label,
        twins.length > 1 && trace.unit,
      ];
      const own =
        members.length > 1 ? PALETTE[members.indexOf(trace.member) % PALETTE.length] : PRODUCT_COLOURS[product(trace)];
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
    return {
      legend: { show: true, type: rows > 4 ? "scroll" : "plain" },
      legendHeight: 4 + 22 * (rows > 4 ? 1 : rows),
    };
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
    return {
      type: "category",
      data: labels,
      axisLine: { lineStyle: { color: this.look.line } },
      axisTick: { show: false },
      ...options,
      axisLabel,
    };
  }

  // Names under upright bars wrap while they have room, and lean when they have not.
  namesAxis(labels) {
    const room = (this.look.width - 110) / labels.length;
    const longestWord = this.widest(labels.flatMap((label) => label.split(" "))) + 4;
    const upright = room > longestWord;
    return this.categoryAxis(
      labels,
      upright ? { width: room, axisLabel: { overflow: "break" } } : { width: 110, axisLabel: { rotate: 40 } },
    );
  }

  tooltipLine({ colour, name, unit }, value) {
    return { colour, name, value: `${this.format.number(value)} ${unit}` };
  }

  figureLabel(position, formatter = ({ value }) => this.format.brief(value)) {
    return { show: true, position, formatter, color: this.look.ink, fontSize: 11 };
  }
}
