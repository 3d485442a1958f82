// A reply's tables, charts and passages, wherever they show.

import { drawCharts, saveChart } from "./chart.js";

const PAGE_SIZE = 12; // a year of months

function showPage(pane, wanted) {
  const pager = pane.querySelector("[data-pager]");
  const rows = [...pane.querySelectorAll("tbody tr")];
  if (!pager || rows.length <= PAGE_SIZE) return;
  const lastPage = Math.ceil(rows.length / PAGE_SIZE) - 1;
  const page = Math.min(Math.max(wanted, 0), lastPage);
  rows.forEach((row, index) => row.classList.toggle("off-page", Math.floor(index / PAGE_SIZE) !== page));
  const numbers = {
    first: page * PAGE_SIZE + 1,
    last: Math.min((page + 1) * PAGE_SIZE, rows.length),
    total: rows.length,
  };
  pager.querySelector("output").value = pager.dataset.pager.replace(/{(\w+)}/g, (_, name) => numbers[name]);
  const [back, next] = pager.querySelectorAll("button");
  [back.ariaDisabled, next.ariaDisabled] = [page === 0, page === lastPage];
  pager.hidden = false;
  pane.dataset.shownPage = page;
}

// Figures sort from the largest, and names from A. A missing value stays last either way.
function sortBy(heading) {
  const descending = heading.ariaSort ? heading.ariaSort === "ascending" : heading.classList.contains("number");
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = descending ? "descending" : "ascending";
  const place = (row) => {
    const { rank } = row.cells[heading.cellIndex].dataset;
    return rank === undefined ? Number.MAX_SAFE_INTEGER : rank * (descending ? -1 : 1);
  };
  const [body] = heading.closest("table").tBodies;
  body.append(...[...body.rows].sort((a, b) => place(a) - place(b)));
  showPage(heading.closest("[data-pane]"), 0);
}

function showView(result, name) {
  for (const pane of result.querySelectorAll("[data-pane]")) pane.hidden = pane.dataset.pane !== name;
  for (const button of result.querySelectorAll("[data-view]")) button.ariaPressed = button.dataset.view === name;
}

function showPassage(passage) {
  passage.querySelector("details").open = true;
  passage.querySelector("summary").focus({ preventScroll: true });
  passage.scrollIntoView({ block: "nearest", behavior: "smooth" });
}

document.addEventListener("click", (event) => {
  const control = event.target.closest("button, a.marker");
  if (!control) return;
  const [result, pane] = [control.closest(".result"), control.closest("[data-pane]")];
  if (control.matches("[data-sort]")) sortBy(control.closest("th"));
  if (control.matches("[data-page]")) showPage(pane, Number(pane.dataset.shownPage) + Number(control.dataset.page));
  if (control.matches("[data-view]")) showView(result, control.dataset.view);
  if (control.matches("[data-save-chart]")) saveChart(result.querySelector("[data-chart]"));
  if (control.matches("[data-method]"))
    control.ariaExpanded = !result.querySelector(".method").toggleAttribute("hidden");
  if (control.matches(".marker")) {
    event.preventDefault();
    showPassage(document.getElementById(control.hash.slice(1)));
  }
});

/** Page the tables and draw the charts of markup that has just arrived. */
export function enhance(within) {
  for (const pane of within.querySelectorAll("[data-pane=table]")) showPage(pane, 0);
  return drawCharts(within);
}

enhance(document);
