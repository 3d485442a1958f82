// Completes the names of wells, vendors, locations and tags as they are typed, and suggests verified questions.

import { afterPause, request } from "./server.js";

export function completeNames(box, list, url) {
  let typed = "";
  const beforeCaret = () => box.value.slice(0, box.selectionStart);
  const active = () => list.querySelector("[aria-selected=true]");

  function close() {
    list.hidden = true;
    list.replaceChildren();
    box.removeAttribute("aria-activedescendant");
  }

  async function offer() {
    const text = beforeCaret();
    if (!/\S$/.test(text) || /^\S/.test(box.value.slice(text.length))) return close();
    const found = await request(`${url}?${new URLSearchParams({ text: text.slice(-200) })}`).then(
      (response) => response.json(),
      () => null,
    );
    if (text !== beforeCaret() || document.activeElement !== box) return;
    close();
    if (!found?.names.length && !found?.questions.length) return;
    typed = found.typed;
    const option = (name, index) =>
      Object.assign(document.createElement("li"), { id: `name-${index}`, role: "option", textContent: name });
    const questions = text === box.value ? found.questions : []; // one takes the place of all that is typed
    list.append(...[...found.names, ...questions].map(option));
    for (const item of [...list.children].slice(found.names.length)) item.dataset.verified = list.dataset.verified;
    list.dataset.text = text;
    list.hidden = !list.children.length;
  }

  // The list may be a keystroke or two behind the text.
  function accept(option) {
    if (option.dataset.verified) box.value = `${option.textContent} `;
    else box.setRangeText(`${option.textContent} `, list.dataset.text.length - typed.length, box.selectionStart, "end");
    box.dispatchEvent(new Event("input"));
  }

  function move(step) {
    const options = [...list.children];
    const next = options.at(active() ? (options.indexOf(active()) + step) % options.length : Math.min(step, 0));
    for (const option of options) option.ariaSelected = option === next;
    box.setAttribute("aria-activedescendant", next.id);
  }

  box.addEventListener("input", afterPause(120, offer));
  box.addEventListener("input", () => /\S$/.test(beforeCaret()) || close());
  box.addEventListener("blur", close);
  box.addEventListener("click", close);
  box.addEventListener("keydown", (event) => {
    if (list.hidden || event.shiftKey) return;
    if (event.key === "ArrowDown" || event.key === "ArrowUp") move(event.key === "ArrowDown" ? 1 : -1);
    else if (event.key === "Tab" && !active() && list.firstChild.dataset.verified) return close();
    else if (event.key === "Tab" || (event.key === "Enter" && active())) accept(active() ?? list.firstChild);
    else if (event.key === "Escape") close();
    else return /^(Enter|Arrow|Home|End)/.test(event.key) && close();
    event.preventDefault();
  });
  list.addEventListener("mousedown", (event) => {
    event.preventDefault(); // keeps the caret in the box
    if (event.target.role === "option") accept(event.target);
  });
}
