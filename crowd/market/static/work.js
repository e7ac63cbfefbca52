// Shows a set one text at a time, then a list to check, and keeps the answers until they are saved.
import { finder } from "./find.js";

const byId = (id) => document.getElementById(id);
const form = byId("work");
const texts = [...form.querySelectorAll(".shown")];
const answers = [...form.querySelectorAll(".answer")];
const choices = [...form.querySelectorAll(".choices button")];
const draftKey = `draft-${form.elements.assignment.value}`;
const box = byId("find");
const search = box && finder(box, byId("found"), choices, choose, () => Boolean(byId("described")?.checked));
let position = 0;
let sending = false;
let clickedAChoice = false;

// Storage may be switched off, and the page works without it. A null value removes the key.
function stored(key, value) {
  try {
    if (value === undefined) return localStorage.getItem(key);
    if (value === null) localStorage.removeItem(key);
    else localStorage.setItem(key, value);
  } catch {}
  return null;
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

function reviewLine(text, index) {
  const [line, button, words, label] = ["li", "button", "span", "b"].map((tag) => document.createElement(tag));
  words.textContent = text.textContent;
  words.dir = "auto";
  label.textContent = choices.find((choice) => choice.value === answers[index].value).querySelector("b").textContent;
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
    byId("send").focus({ preventScroll: true });
  } else {
    for (const choice of choices) choice.setAttribute("aria-pressed", choice.value === answers[position].value);
    search?.reset();
    texts[position].focus({ preventScroll: true }); // so that a screen reader reads it out
  }
  if (form.getBoundingClientRect().top < 0) form.scrollIntoView();
}

function choose(choice) {
  if (position === texts.length) return;
  answers[position].value = choice.value;
  stored(draftKey, answers.map((answer) => answer.value).join());
  show(firstUnanswered());
}

async function send(event) {
  event.preventDefault();
  if (sending || firstUnanswered() < texts.length) return;
  sending = true;
  byId("trouble").textContent = "";
  const body = new URLSearchParams(new FormData(form));
  if (event.submitter?.name === "stop") body.set("stop", "1");
  const options = { method: "POST", body, redirect: "manual", signal: AbortSignal.timeout?.(30000) };
  const response = await fetch("/work", options).catch(() => null);
  if (response?.type === "opaqueredirect") {
    stored(draftKey, null);
    location.replace("/");
  } else if (response?.status < 500) {
    form.submit(); // refused: let the server's page say why
  } else {
    byId("trouble").textContent = "The site did not answer. Your answers are still here: send them again in a moment.";
    byId("trouble").scrollIntoView({ block: "nearest" });
    sending = false;
  }
}

function shortcut(event) {
  if (!byId("shortcuts").checked || sending || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.target === box && (box.value || event.key === "Backspace")) return;
  const key = event.key === "?" ? "0" : event.key;
  const choice = choices.find((button) => button.getAttribute("aria-keyshortcuts") === key);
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
(stored(draftKey) || "").split(",").forEach((value, index) => {
  if (answers[index] && choices.some((choice) => choice.value === value)) answers[index].value = value;
});
remember(byId("shortcuts"));
if (byId("described")) remember(byId("described"), search.draw);
byId("back").addEventListener("click", () => show(position - 1));
for (const choice of choices) choice.addEventListener("click", () => choose(choice));
document.addEventListener("click", ignoreSecondClick, { capture: true });
document.addEventListener("mousedown", (event) => isSecondClick(event) && event.preventDefault());
form.addEventListener("submit", send);
document.addEventListener("keydown", shortcut);
show(firstUnanswered());
