// The conversation: asking, following the answer, and what can be done with it. The server renders every turn.

import { completeNames } from "./completion.js";
import "./copying.js";
import { editReadings } from "./editing.js";
import { refreshHistory } from "./frame.js";
import { enhance } from "./results.js";
import { Failure, request } from "./server.js";
import { follow } from "./stream.js";

const [turns, composer, announcer] = ["turns", "composer", "announcer"].map((id) => document.getElementById(id));
const { question: box, session } = composer.elements;
const [sendButton, stopButton] = composer.querySelectorAll(".send");
const hasKeyboard = matchMedia("(hover: hover)").matches;
const following = new Map();
let sending = false;

const turnsUnderWay = () => [...turns.querySelectorAll("[data-stream]")];
const lastNumber = () => Number([...turns.querySelectorAll("[data-number]")].at(-1)?.dataset.number ?? 0);
const draftKey = () => `draft:${location.pathname}`;

function showTrouble(failure) {
  if (failure && !(failure instanceof Failure)) throw failure;
  for (const notice of composer.querySelectorAll("[data-trouble]"))
    notice.hidden = notice.dataset.trouble !== failure?.kind;
  composer.querySelector("[data-trouble=refused] span").textContent = failure?.message ?? "";
  composer.querySelector("[data-trouble=expired] a").search = new URLSearchParams({ next: location.pathname });
}

function setDraft(text = box.value) {
  if (box.value !== text) box.value = text;
  text ? sessionStorage.setItem(draftKey(), text) : sessionStorage.removeItem(draftKey());
  box.style.height = "auto";
  box.style.height = `${box.scrollHeight}px`;
}

function followTurns() {
  for (const [turn, stop] of following) {
    if (turn.isConnected) continue;
    stop();
    following.delete(turn);
  }
  for (const turn of turnsUnderWay()) if (!following.has(turn)) following.set(turn, follow(turn, catchUp));
  if (!following.size && document.activeElement === stopButton) box.focus();
  [sendButton.hidden, stopButton.hidden] = [following.size > 0, following.size === 0];
}

// Room is kept under the newest turn, so that its question stays at the top while the answer grows.
function bringIntoView(turn) {
  for (const other of turns.children) other.style.minHeight = "";
  const padding = parseFloat(getComputedStyle(document.documentElement).scrollPaddingTop);
  turn.style.minHeight = `calc(100dvh - ${composer.offsetHeight + padding + 1}px)`;
  turn.scrollIntoView({ block: "start" });
}

/** Put the server's turns in their places. One that is streaming, or has its reply already, is left as it is. */
function place(markup) {
  const arrived = Object.assign(document.createElement("template"), { innerHTML: markup }).content;
  for (const turn of [...arrived.children]) {
    const old = turns.querySelector(`[data-number="${turn.dataset.number}"]`);
    if (old?.id === turn.id && (turn.dataset.stream || old.querySelector("[data-outcome]"))) continue;
    const corrected = turns.querySelector(`[data-number="${turn.dataset.replaces}"]`);
    const replaced = old ?? corrected ?? turns.querySelector(".turn:not([data-number])");
    if (replaced) turn.style.minHeight = replaced.style.minHeight;
    else turns.lastElementChild?.style.removeProperty("min-height");
    replaced ? replaced.replaceWith(turn) : turns.append(turn);
    if (old) corrected?.remove();
    turn.classList.add("arrived");
    enhance(turn);
    turn.querySelector("[data-wished]")?.click(); // a typed wish for an alert opens its form
    announcer.textContent = turn.querySelector(".answer-text").textContent;
    if (location.pathname !== turn.dataset.conversation)
      document.title = `${turns.querySelector(".question").textContent} · Sumur`;
    history.replaceState(null, "", turn.dataset.conversation);
  }
  followTurns();
}

function placeCorrection(markup) {
  place(markup);
  bringIntoView(turns.lastElementChild);
  turns.lastElementChild.querySelector("[data-part]")?.focus({ preventScroll: true });
  refreshHistory();
}

/** Fetch what this page lacks: the end of an answer, or what another tab has asked. */
async function catchUp() {
  if (sending) return;
  const [waiting] = turnsUnderWay();
  const unanswered = waiting ?? turns.querySelector(".turn:last-child:not(:has([data-outcome]))");
  const after = unanswered ? unanswered.dataset.number - 1 : lastNumber();
  try {
    const markup = await (
      await request(`${composer.action}?${new URLSearchParams({ session: session.value, after })}`)
    ).text();
    if (waiting && !markup.trim()) return location.assign("/"); // deleted in another tab
    if (waiting) showTrouble(null);
    if (!sending) place(markup);
  } catch (failure) {
    if (waiting) showTrouble(new Failure(failure.kind === "expired" ? "expired" : "reconnecting"));
  }
}

/** `again` is the number of the turn whose question this repeats. */
async function ask(question, failedTurn, again = "") {
  if (sending || following.size || !question.trim()) return;
  sending = true;
  showTrouble(null);
  const inPlace = failedTurn === turns.lastElementChild;
  const asking = document.getElementById("asking").content.firstElementChild.cloneNode(true);
  asking.querySelector(".question").textContent = question.trim();
  if (inPlace) failedTurn.remove();
  if (question === box.value) setDraft("");
  bringIntoView(turns.appendChild(asking));
  if (hasKeyboard) box.focus();
  try {
    const sent = { question, again, session: session.value, after: lastNumber() };
    place(await (await request(composer.action, sent)).text());
    bringIntoView(turns.lastElementChild);
    refreshHistory();
  } catch (failure) {
    asking.remove();
    if (inPlace) turns.append(failedTurn);
    else if (!again) setDraft([question, box.value].filter(Boolean).join("\n"));
    showTrouble(failure);
  } finally {
    sending = false;
  }
}

async function rate(turn, rating) {
  const form = turn.querySelector(".feedback");
  await request(form.action, { rating });
  for (const button of turn.querySelectorAll("[data-rate]")) button.ariaPressed = button.dataset.rate === rating;
  form.hidden = !rating;
  turn.querySelector(".thanks").hidden = true;
  if (rating === "bad") form.elements.comment.focus();
}

async function sendComment(turn) {
  const [form, shown] = [turn.querySelector(".feedback"), turn.querySelector(".own-comment")];
  const comment = form.elements.comment.value.trim();
  await request(form.action, { comment });
  shown.querySelector("span").textContent = comment;
  form.hidden = true;
  shown.hidden = turn.querySelector(".thanks").hidden = !comment;
  (turn.querySelector("[data-rate][aria-pressed=true]") ?? turn.querySelector("[data-rate]")).focus();
}

function editComment(turn) {
  const form = turn.querySelector(".feedback");
  form.hidden = false;
  form.elements.comment.focus();
}

async function pin(button) {
  const pinned = button.ariaPressed !== "true";
  await request(button.dataset.pin, pinned ? { pinned } : {});
  button.ariaPressed = pinned;
}

async function act(button) {
  const turn = button.closest(".turn");
  if (button.matches("[data-ask]"))
    await ask(button.dataset.ask, button.matches("[data-in-place]") ? turn : undefined, button.dataset.again);
  if (button.matches("[data-edit-comment]")) editComment(turn);
  if (button.matches("[data-rate]")) await rate(turn, button.ariaPressed === "true" ? "" : button.dataset.rate);
  if (button.matches("[data-pin]")) await pin(button);
  if (button === stopButton)
    await Promise.all(turnsUnderWay().map((turn) => request(turn.dataset.stopAt, {}))).then(catchUp);
}

document.addEventListener(
  "click",
  ({ target }) => target.closest("button") && act(target.closest("button")).catch(showTrouble),
);
document.addEventListener("visibilitychange", () => document.hidden || catchUp());
// So that coming back from a result's records lands on the same answer.
turns.addEventListener(
  "click",
  ({ target }) => target.closest(".result a, .reading a:not([data-part])") && history.replaceState(null, "", `#${target.closest(".turn").id}`),
);
editReadings(turns, { corrected: placeCorrection, lastNumber, failed: showTrouble });
turns.addEventListener("submit", (event) => {
  if (!event.target.matches(".feedback")) return;
  event.preventDefault();
  sendComment(event.target.closest(".turn")).catch(showTrouble);
});
composer.addEventListener("submit", (event) => {
  event.preventDefault();
  ask(box.value);
});

completeNames(box, document.getElementById("completions"), composer.dataset.names);
box.addEventListener("input", () => setDraft());
box.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.defaultPrevented) return;
  event.preventDefault();
  ask(box.value);
});

setDraft(box.value || (sessionStorage.getItem(draftKey()) ?? ""));
followTurns();
if (turns.lastElementChild) {
  const scroll = () => {
    bringIntoView(turns.lastElementChild);
    document.getElementById(location.hash.slice(1))?.scrollIntoView();
  };
  scroll();
  enhance(turns).then(scroll); // the charts above have taken their heights
}
if (hasKeyboard) box.focus({ preventScroll: true });
