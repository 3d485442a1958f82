// Draws the figures of parts/chart.html, on the pages and in the admin.

import { chartOptions } from "./charts/options.js";

let library;
const loadLibrary = () =>
  (library ??= new Promise((resolve) => {
    const script = document.createElement("script");
    script.src = new URL("../../vendor/echarts/echarts.common.min.js", import.meta.url);
    script.onload = () => resolve(window.echarts);
    script.onerror = () => resolve((library = null)); // the next chart tries again
    document.head.append(script);
  }));

const printing = matchMedia("print");
const [drawings, paintings] = [new WeakMap(), new WeakMap()];

function lookOf(figure) {
  const style = getComputedStyle(figure);
  const dark = document.documentElement.classList.contains("dark"); // the admin's switch; it has no colour variables
  const colour = (name, inLight, inDark) => style.getPropertyValue(name).trim() || (dark ? inDark : inLight);
  return {
    ...figure.dataset,
    lang: figure.closest("[lang]").lang,
    width: figure.clientWidth || 640, // none while it is hidden
    font: style.fontFamily,
    ink: colour("--ink", "#182029", "#e7ebef"),
    muted: colour("--muted", "#56616e", "#9fabb8"),
    line: colour("--line", "#e1e5e9", "#2c343e"),
    paper: colour("--raised", "#fff", "#1a1f26"),
  };
}

async function draw(figure) {
  const table = JSON.parse(figure.querySelector("script").textContent);
  const [plot, caption] = [figure.querySelector("[role=img]"), figure.querySelector("figcaption")];
  const [echarts] = await Promise.all([loadLibrary(), document.fonts.ready]);
  if (!echarts) return;
  const chart = echarts.init(plot, null, { height: 1, devicePixelRatio: Math.max(2, devicePixelRatio) });
  let paintedWidth;

  function paint() {
    // On paper only the colours change. Pages are counted already, so a new height would cut the last one off.
    const look = { ...lookOf(figure), ...(printing.matches && { width: paintedWidth }) };
    const { height, drawn, ...options } = chartOptions(table, look);
    paintedWidth = look.width;
    caption.hidden = !drawn;
    caption.textContent = figure.dataset.partial.replace("{count}", drawn);
    chart.resize({ width: look.width, height });
    chart.setOption(options, true);
  }

  paint();
  paintings.set(figure, { chart, paint });
  new ResizeObserver(() => figure.clientWidth && figure.clientWidth !== paintedWidth && paint()).observe(figure);
  // Zooming is by Ctrl and the wheel; ECharts would otherwise swallow the page's own scrolling.
  figure.addEventListener("wheel", (event) => event.ctrlKey || event.stopPropagation(), {
    capture: true,
    passive: true,
  });
  figure.dataset.chart = "drawn";
}

export function drawCharts(within) {
  const figures = [...within.querySelectorAll("[data-chart]")];
  for (const figure of figures) if (!drawings.has(figure)) drawings.set(figure, draw(figure));
  return Promise.all(figures.map((figure) => drawings.get(figure)));
}

/** Save the chart as a PNG under its title, so that it can stand alone on a slide. */
export function saveChart(figure) {
  const { paper, ink, font } = lookOf(figure);
  const title = figure.querySelector("[role=img]").ariaLabel;
  const plot = paintings.get(figure).chart.renderToCanvas({ pixelRatio: 2 });
  const canvas = Object.assign(document.createElement("canvas"), { width: plot.width + 64, height: plot.height + 112 });
  const pen = Object.assign(canvas.getContext("2d"), { fillStyle: paper, font: `600 28px ${font}` });
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.fillStyle = ink;
  pen.fillText(title, 32, 56, plot.width);
  pen.drawImage(plot, 32, 80);
  const download = `${title
    .replace(/[^\p{L}\p{N}]+/gu, "-")
    .slice(0, 80)
    .toLowerCase()}.png`;
  Object.assign(document.createElement("a"), { href: canvas.toDataURL(), download }).click();
}

const repaint = () => document.querySelectorAll("[data-chart]").forEach((figure) => paintings.get(figure)?.paint());
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", repaint);
printing.addEventListener("change", repaint);
new MutationObserver(repaint).observe(document.documentElement, { attributeFilter: ["class"] }); // the admin's switch
drawCharts(document);
