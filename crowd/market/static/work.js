// Shows a set one text at a time, then a list to check, and keeps the answers until they are saved.
import { forget, keysOf, stored } from "./drafts.js";
import { finder } from "./find.js";

const byId = (id) => document.getElementById(id);
const form = byId("work");
const texts = [...form.querySelectorAll(".shown")];
const answers = [...form.querySelectorAll(".answer")];
const choices = [...form.querySelectorAll(".choices button")];
const assignment = form.elements.assignment.value;
const keys = keysOf(assignment);
const sends = new Set();
const pageId = form.elements.sends.value;
const box = byId("find");
const search = box && finder(box, byId("found"), choices, choose, () => Boolean(byId("described")?.checked));
let position = 0;
let sending = false;
let clickedAChoice = false;

const given = () => answers.map((answer) => answer.value).join();

// Another tab of this browser may have answered since this one last looked.
function takeUpDraft() {
  stored(keys.answers)?.split(",").forEach((value, index) => {
    if (answers[index] && choices.some((choice) => choice.value === value)) answers[index].value = value;
  });
  for (const id of stored(keys.sends)?.split(" ") ?? []) sends.add(id);
}

function remember(checkbox, changed = () => {}) {
  checkbox.checked = (stored(checkbox.id) ?? String(checkbox.checked)) === "true";
  checkbox.addEventListener("change", () => {
    stored(checkbox.id, checkbox.checked);
    changed();
  });
}

function firstUnanswered() {
  const index = answers.findIndex((answer) => !answer.value);
  return index < 0 ? texts.length : index;
}

const nameOf = (value) => choices.find((choice) => choice.value === value).querySelector("b").textContent;

function reviewLine(text, index) {
  const [line, button, words, label] = ["li", "button", "span", "b"].map((tag) => document.createElement(tag));
  words.textContent = text.textContent;
  words.dir = text.dir;
  label.textContent = nameOf(answers[index].value);
  const { saved } = answers[index].dataset;
  if (saved && saved !== answers[index].value) {
    label.append(Object.assign(document.createElement("small"), { className: "error", textContent: `Saved: ${nameOf(saved)}` }));
  }
  button.type = "button";
  button.append(words, label);
  button.addEventListener("click", () => show(index));
  line.append(button);
  return line;
}

function show(index) {
  position = Math.max(0, Math.min(index, firstUnanswered()));
  const reviewing = position === texts.length;
  texts.forEach((text, other) => { text.hidden = other !== position; });
  byId("asking").hidden = reviewing;
  byId("review").hidden = !reviewing;
  byId("back").disabled = position === 0;
  byId("position").textContent = reviewing ? "Check your answers" : `Text ${position + 1} of ${texts.length}`;
  form.querySelector("progress").value = answers.filter((answer) => answer.value).length;
  if (reviewing) {
    form.querySelector("ol").replaceChildren(...texts.map(reviewLine));
    (byId("keep") ?? byId("send")).focus({ preventScroll: true });
  } else {
    for (const choice of choices) choice.setAttribute("aria-pressed", choice.value === answers[position].value);
    search?.reset();
    texts[position].focus({ preventScroll: true }); // so that a screen reader reads it out
  }
  if (form.getBoundingClientRect().top < 0) form.scrollIntoView();
}

function choose(choice) {
  if (position === texts.length) return;
  takeUpDraft();
  answers[position].value = choice.value;
  stored(keys.answers, given());
  if (sends.size && !byId("keep")) post("stay"); // a correction of what was sent leaves at once
  show(firstUnanswered());
}

// `then` is "next", "stop" or "stay". The reply is null if none came.
function post(then) {
  sends.add(`${pageId}-${sends.size}`);
  const ids = [...sends].join(" ");
  stored(keys.sends, ids);
  const body = new URLSearchParams(new FormData(form));
  body.set("sends", ids);
  body.set(then, "1");
  const options = { method: "POST", body, redirect: "manual", keepalive: true, signal: AbortSignal.timeout?.(30000) };
  return fetch("/work", options).catch(() => null);
}

function leave() {
  form.inert = true; // an answer given while the next page loads would go nowhere
  location.replace("/");
}

function tell(message) {
  byId("trouble").textContent = message;
  if (message) byId("trouble").scrollIntoView({ block: "nearest" });
}

async function send(then) {
  takeUpDraft();
  if (sending || firstUnanswered() < texts.length) return;
  if (byId("keep")) sends.add(byId("keep").value); // the worker has seen those answers, and replaces them
  const sent = given();
  sending = true;
  tell("");
  byId("sending").textContent = "Sending…";
  const response = await post(then);
  sending = false;
  byId("sending").textContent = "";
  takeUpDraft();
  if (!(response?.status < 500)) {
    tell("The site did not answer. Your answers are still here: send them again in a moment.");
  } else if (position < texts.length) {
    // The worker has gone back to a text, and will press Send again.
  } else if (given() !== sent) {
    send(then);
  } else if (response.type === "opaqueredirect") {
    forget(assignment);
    leave();
  } else {
    form.elements.sends.value = [...sends].join(" ");
    form.inert = true;
    form.submit(); // refused: let the server's page say why
  }
}

function followOtherTab(event) {
  if (event.key !== keys.answers) return;
  if (event.newValue === null) return leave();
  const wasAtTheFront = position === firstUnanswered();
  takeUpDraft();
  show(wasAtTheFront ? firstUnanswered() : position);
}

function shortcut(event) {
  if (!byId("shortcuts").checked || form.inert || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.target === box && (box.value || event.key === "Backspace")) return;
  const { key } = event;
  const choice = choices.find((button) => button.dataset.key === key.toLowerCase() || (key === "?" && button.value === key));
  if (box && key.length === 1 && key !== " " && position < texts.length) return box.focus(); // and the key lands there
  if (choice) choose(choice);
  else if (key === "ArrowLeft" || key === "Backspace") show(position - 1);
  else if (key === "ArrowRight") show(position + 1);
  else return;
  event.preventDefault();
}

// After a choice the page moves on, so a double click would land on something that nobody has read.
function isSecondClick(event) {
  return clickedAChoice && (event.detail === 2 || (event.detail > 2 && position === texts.length));
}

function ignoreSecondClick(event) {
  if (isSecondClick(event)) {
    event.preventDefault();
    event.stopPropagation();
  } else {
    clickedAChoice = Boolean(event.target.closest(".choices button"));
  }
}

history.scrollRestoration = "manual"; // the next set has the same address, and must open at its top
takeUpDraft();
remember(byId("shortcuts"));
if (byId("described")) remember(byId("described"), search.draw);
byId("back").addEventListener("click", () => show(position - 1));
for (const choice of choices) choice.addEventListener("click", () => choose(choice));
document.addEventListener("click", ignoreSecondClick, { capture: true });
document.addEventListener("mousedown", (event) => isSecondClick(event) && event.preventDefault());
form.addEventListener("submit", (event) => {
  event.preventDefault();
  send(event.submitter?.name === "stop" ? "stop" : "next");
});
byId("keep")?.addEventListener("click", () => {
  forget(assignment);
  leave();
});
addEventListener("storage", followOtherTab);
document.addEventListener("keydown", shortcut);
show(firstUnanswered());
if (location.pathname.startsWith("/set/")) send("stay");
