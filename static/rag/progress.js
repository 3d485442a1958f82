// Show fresh progress. Only the cells change, so that messages, ticks and typing stay.
const rowsOf = (page) => new Map([...page.querySelectorAll("#result_list tbody tr")].map((row) => [row.querySelector("th a")?.pathname, row]));

async function refresh() {
  const response = await fetch(location.href);
  if (!response.ok) return true;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  const freshRows = rowsOf(fresh);
  for (const [address, row] of rowsOf(document)) {
    for (const cell of freshRows.get(address)?.querySelectorAll("[class*=field-]") ?? []) {
      update(row.cells[cell.cellIndex], cell);
    }
  }
  update(document.querySelector("#reading-notes"), fresh.querySelector("#reading-notes"));
  return Boolean(fresh.querySelector("script[data-underway]"));
}

function update(shown, fresh) {
  if (shown && fresh && shown.innerHTML !== fresh.innerHTML && !shown.contains(document.activeElement)) {
    shown.replaceChildren(...fresh.childNodes);
  }
}

async function watch() {
  const isUnderway = document.hidden || (await refresh().catch(() => true));
  if (isUnderway) setTimeout(watch, 3000);
}
setTimeout(watch, 3000);
