// The sidebar: the phone's menu, and searching, renaming and deleting conversations.

import { afterPause, request } from "./server.js";

const search = document.querySelector("[data-history]");
const opener = document.querySelector(".topbar [data-menu]");

function showMenu(open) {
  document.body.classList.toggle("menu-open", open);
  document.querySelector("main").inert = open;
  opener.ariaExpanded = open;
  (open ? document.querySelector(".sidebar [data-menu]") : opener).focus();
}

function openDialog(button) {
  const dialog = document.getElementById(button.dataset.dialog);
  const form = dialog.querySelector("form");
  form.action = button.dataset.action;
  form.elements.title.value = button.closest("li").querySelector("a").textContent;
  form.elements.next.value = location.pathname + location.search;
  dialog.showModal();
  form.elements.title.select?.();
}

export async function refreshHistory() {
  const find = search.elements.find.value;
  const response = await request(
    `${search.dataset.history}?${new URLSearchParams({ find, here: location.pathname })}`,
  ).catch(() => null);
  const list = await response?.text();
  if (list && find === search.elements.find.value) document.querySelector(".history").innerHTML = list;
}

search.addEventListener("input", afterPause(200, refreshHistory));
search.addEventListener("submit", (event) => event.preventDefault());

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-menu]")) showMenu(opener.ariaExpanded !== "true");
  if (target.closest("[data-dialog]")) openDialog(target.closest("[data-dialog]"));
  if (target.closest("[data-close]")) target.closest("dialog").close();
  if (target.closest("[data-print]")) print();
  if (target.closest("[data-back]")) history.length > 1 ? history.back() : location.assign("/");
});
document.addEventListener("submit", ({ target }) => {
  // A new conversation gets its address after this page was rendered.
  if (target.closest(".account") && target.elements.next)
    target.elements.next.value = location.pathname + location.search;
  if (target.matches("[data-sign-out]")) sessionStorage.clear(); // unsent questions
});
document.addEventListener(
  "keydown",
  ({ key }) => key === "Escape" && opener.ariaExpanded === "true" && showMenu(false),
);
matchMedia("(max-width: 56rem)").addEventListener("change", () => opener.ariaExpanded === "true" && showMenu(false));
