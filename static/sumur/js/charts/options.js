// Turns a query's table into ECharts options.

import { bar, pareto, waterfall } from "./bars.js";
import { depth } from "./depth.js";
import { Drawing } from "./drawing.js";
import { line } from "./series.js";

const KINDS = { line, bar, pareto, waterfall, depth };

/** The options, with the `height` that they need and, if some bars were left out, how many are `drawn`. */
export function chartOptions(table, look) {
  const { legend, tooltip, ...options } = KINDS[table.chart.kind](new Drawing(table, look));
  return {
    ...options,
    useUTC: true,
    animation: false,
    textStyle: { fontFamily: look.font },
    legend: {
      show: false,
      top: 0,
      left: 4,
      itemGap: 10,
      itemWidth: 16,
      itemHeight: 8,
      textStyle: { color: look.ink },
      pageTextStyle: { color: look.muted },
      ...legend,
    },
    tooltip: {
      trigger: "axis",
      confine: true,
      backgroundColor: look.paper,
      borderColor: look.line,
      textStyle: { color: look.ink, fontSize: 12 },
      ...tooltip,
    },
  };
}
