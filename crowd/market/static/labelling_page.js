// Shows a set one text at a time, then a list to check, and keeps the answers until they are saved.
// An answer is the values of its choices, with spaces between. Ticks are no answer before Next is pressed.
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
const multiple = Boolean(byId("next"));
const UNFINISHED = "~";
const search = box && finder(box, byId("found"), choices, choose, () => Boolean(byId("described")?.checked), multiple ? next : null);
let position = 0;
let sending = false;
let clickedOnward = false;

const given = () => answers.map((answer) => answer.value).join();
const isAnswered = ({ value }) => value && !value.startsWith(UNFINISHED);
const valuesOf = (answer) => answer.replace(UNFINISHED, "").split(" ").filter(Boolean);
const choiceOf = (value) => choices.find((choice) => choice.value === value);
const nameOf = (answer) => valuesOf(answer).map((value) => choiceOf(value).querySelector("b").textContent).join("; ");

// Another tab of this browser may have answered since this one last looked.
function takeUpDraft() {
  stored(keys.answers)?.split(",").forEach((value, index) => {
    if (answers[index] && value && valuesOf(value).every(choiceOf)) answers[index].value = value;
  });
  for (const id of stored(keys.sends)?.split(" ").filter(Boolean) ?? []) sends.add(id);
}

function remember(checkbox, changed = () => {}) {
  checkbox.checked = (stored(checkbox.id) ?? String(checkbox.checked)) === "true";
  checkbox.addEventListener("change", () => {
    stored(checkbox.id, checkbox.checked);
    changed();
  });
}

function firstUnanswered() {
  const index = answers.findIndex((answer) => !isAnswered(answer));
  return index < 0 ? texts.length : index;
}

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
  form.querySelector("progress").value = answers.filter(isAnswered).length;
  if (reviewing) {
    form.querySelector("ol").replaceChildren(...texts.map(reviewLine));
    (byId("keep") ?? byId("send")).focus({ preventScroll: true });
  } else {
    drawChoices();
    texts[position].focus({ preventScroll: true }); // so that a screen reader reads it out
  }
  if (form.getBoundingClientRect().top < 0) form.scrollIntoView();
}

function drawChoices() {
  const { value } = answers[position];
  for (const choice of choices) choice.setAttribute(multiple ? "aria-checked" : "aria-pressed", valuesOf(value).includes(choice.value));
  if (multiple) Object.assign(byId("ticked"), { className: "quiet", textContent: nameOf(value) });
  search?.reset();
}

function keep(value) {
  answers[position].value = value;
  stored(keys.answers, given());
  stored(keys.sends, [...sends].join(" "));
}

function answer(value) {
  keep(value);
  // A correction of what was sent leaves at once.
  if (sends.size && !byId("keep") && answers.every(isAnswered)) post("stay");
  show(firstUnanswered());
}

function choose(choice) {
  if (position === texts.length) return;
  takeUpDraft();
  if (!multiple) return answer(choice.value);
  const before = valuesOf(answers[position].value).map(choiceOf);
  const mayStay = (other) => before.includes(other) && !other.matches(".alone") && !choice.matches(".alone");
  const ticked = choices.filter((other) => (other === choice ? !before.includes(choice) : mayStay(other)));
  keep(UNFINISHED + ticked.map((other) => other.value).join(" "));
  drawChoices();
}

function next() {
  takeUpDraft();
  const values = valuesOf(answers[position].value);
  if (values.length) return answer(values.join(" "));
  Object.assign(byId("ticked"), { className: "error", textContent: "Tick a box first. If no label applies, tick None of these." });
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
  if (event.key === "Enter" && event.repeat) event.preventDefault(); // a held key must not press Send
  if (!byId("shortcuts").checked || form.inert || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.target === box && (box.value || event.key === "Backspace")) return;
  const key = event.key.replace(/^[٠-٩۰-۹]$/, (digit) => digit.charCodeAt(0) % 16); // Arabic and Persian keyboards
  const choice = choices.find((button) => button.dataset.key === key.toLowerCase() || (key === "?" && button.value === key));
  if (box && key.length === 1 && key !== " " && position < texts.length) return box.focus(); // and the key lands there
  if (choice) choose(choice);
  else if (multiple && position < texts.length && (key === "ArrowRight" || (key === "Enter" && event.target.matches("body, .shown, .choices button")))) next();
  else if (key === "ArrowLeft" || key === "Backspace") show(position - 1);
  else if (key === "ArrowRight") show(position + 1);
  else return;
  event.preventDefault();
}

// After an answer the page moves on, so a double click would land on something that nobody has read.
function isSecondClick(event) {
  return clickedOnward && (event.detail === 2 || (event.detail > 2 && position === texts.length));
}

function ignoreSecondClick(event) {
  if (isSecondClick(event)) {
    event.preventDefault();
    event.stopPropagation();
  } else {
    clickedOnward = Boolean(event.target.closest(multiple ? "#next" : ".choices button"));
  }
}

history.scrollRestoration = "manual"; // the next set has the same address, and must open at its top
takeUpDraft();
remember(byId("shortcuts"));
if (byId("described")) remember(byId("described"), search.draw);
byId("back").addEventListener("click", () => show(position - 1));
byId("next")?.addEventListener("click", next);
byId("leave").addEventListener("submit", () => sends.size || stored(keys.sends, null));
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
if (sends.size && location.pathname.startsWith("/set/")) send("stay");
