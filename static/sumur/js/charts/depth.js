// Days against depth, as drillers draw it: days along the top, and depth increasing downwards.

import { INSIDE, NEUTRAL, tooltipNode } from "./drawing.js";

// A line's depth on a day between two of its points.
function depthOn(points, day) {
  const after = points.findIndex(([x]) => x >= day);
  if (after <= 0) return after === 0 ? points[0][1] : null;
  const [[x0, y0], [x1, y1]] = [points[after - 1], points[after]];
  return y0 + ((y1 - y0) * (day - x0)) / (x1 - x0);
}

export function depth(drawing) {
  const traces = drawing.traces().map((trace) => ({ ...trace, points: [...trace.values] }));
  const wells = traces.filter((trace) => trace.points.length > 1); // a plan is one point
  const { legend, legendHeight } = drawing.legendOf(traces);
  const middle = { nameLocation: "middle", nameTextStyle: { color: drawing.look.muted } };
  return {
    height: 400 + legendHeight,
    legend,
    series: traces.map((trace, index) => ({
      name: trace.name,
      data: trace.points,
      ...(wells.includes(trace)
        ? { type: "line", color: trace.colour, symbol: "none", z: index ? 2 : 3, lineStyle: { width: index ? 1.5 : 3 } }
        : { type: "scatter", color: NEUTRAL, symbol: "diamond", symbolSize: 13 }),
    })),
    grid: { ...INSIDE, top: 48 + legendHeight, left: 72, right: 20, bottom: 12 },
    xAxis: drawing.valueAxis(drawing.x.label, {
      ...middle,
      nameGap: 26,
      position: "top",
      axisLine: { onZero: false, lineStyle: { color: drawing.look.line } },
      axisPointer: { snap: false, triggerEmphasis: false },
      splitNumber: Math.max(3, Math.floor(drawing.look.width / 110)),
    }),
    yAxis: drawing.valueAxis(`${traces[0].column.label} (${traces[0].unit})`, {
      ...middle,
      nameGap: 52,
      inverse: true,
      axisLine: { show: false },
      splitNumber: 6,
    }),
    tooltip: {
      formatter: ([{ value: [day] }]) =>
        tooltipNode(
          `${drawing.format.brief(day)} ${drawing.x.label}`,
          wells.flatMap((well) => {
            const reached = depthOn(well.points, day);
            return reached === null ? [] : [drawing.tooltipLine(well, Math.round(reached))];
          }),
        ),
    },
  };
}
