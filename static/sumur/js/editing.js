// Opens a turn's panels in place. The server renders each one, and the corrected turn that its form leads to.

import { request } from "./server.js";

/** `corrected` takes the markup of new turns, `lastNumber` tells which the page has, and `failed` takes a Failure. */
export function editReadings(turns, { corrected, lastNumber, failed }) {
  let opener;
  let isBusy = false;

  function close() {
    turns.querySelector(".panel")?.remove();
    opener?.removeAttribute("aria-current");
  }

  /** `place` names the holder, if it is not the one under the turn's reading. */
  function show(turn, markup, place) {
    turns.querySelector(".panel")?.remove();
    const holder = turn.querySelector(`[data-panel="${place}"]`);
    holder.innerHTML = markup.trim();
    const searched = holder.querySelector("[name=find][value]:not([value=''])");
    (searched ?? holder.querySelector("select, input:not([type=hidden])") ?? holder.firstChild).focus();
    holder.firstChild.scrollIntoView({ block: "nearest" });
  }

  async function open(link) {
    const isInThePanel = link.closest(".panel");
    if (link.ariaCurrent) return close();
    const [turn, markup] = [link.closest(".turn"), await (await request(link.href)).text()];
    if (!isInThePanel) {
      close();
      opener = link;
      link.ariaCurrent = "true";
    }
    show(turn, markup, link.dataset.part);
  }

  async function send(form, button) {
    const fields = new FormData(form, button);
    fields.set("after", lastNumber());
    const markup = await (await request(button?.getAttribute("formaction") ?? form.action, fields)).text();
    if (markup.trimStart().startsWith("<div")) return show(form.closest(".turn"), markup, form.dataset.edits);
    close();
    if (markup) corrected(markup);
    else opener?.focus(); // nothing was changed
  }

  async function attempt(within, work) {
    if (isBusy) return;
    [isBusy, within.ariaBusy] = [true, "true"];
    await work().then(() => failed(null), failed);
    [isBusy, within.ariaBusy] = [false, null];
  }

  function cancel() {
    close();
    opener?.focus();
  }

  turns.addEventListener("click", (event) => {
    const link = event.target.closest("[data-part]");
    if (event.target.closest("[data-close-panel]")) cancel();
    if (!link) return;
    event.preventDefault();
    attempt(link, () => open(link));
  });
  turns.addEventListener("submit", (event) => {
    if (!event.target.matches("[data-edits]")) return;
    event.preventDefault();
    attempt(event.target.closest(".panel, .readings"), () => send(event.target, event.submitter));
  });
  turns.addEventListener("keydown", ({ key, target }) => key === "Escape" && target.closest(".reading, .panel") && cancel());
}
