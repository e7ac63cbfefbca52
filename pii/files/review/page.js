"use strict";
const PAGE = 200;
const LOW_SCORE = 0.7;
const byId = (id) => document.getElementById(id);
const main = document.querySelector("main");

const records = [...main.children].map((element) => ({
  element,
  spans: [...element.querySelectorAll("mark[data-type]")].map(({ dataset }) => ({
    type: dataset.type,
    score: Number(dataset.score),
  })),
  misses: element.querySelectorAll("mark.miss").length,
  words: [...element.querySelectorAll("h2, .original")]
    .map((part) => part.textContent.toLowerCase())
    .join("\n"),
}));
let limit = PAGE;

const spansOf = (record) =>
  record.spans.filter((span) => ["", span.type].includes(byId("type").value));
const lowest = (record) => spansOf(record).reduce((low, span) => Math.min(low, span.score), 2);
const firstType = (record) => spansOf(record).map((span) => span.type).sort()[0] ?? "~";
const DOUBTS = {
  any: () => true,
  low: (record) => lowest(record) < LOW_SCORE,
  miss: (record) => record.misses > 0,
  unread: (record) => "unread" in record.element.dataset,
};
const ORDERS = { file: () => 0, score: lowest, misses: (record) => -record.misses, type: firstType };

function show(most = limit) {
  const sought = byId("find").value.trim().toLowerCase();
  const chosen = records
    .filter((record) => !byId("type").value || spansOf(record).length)
    .filter(DOUBTS[byId("doubt").value])
    .filter((record) => record.words.includes(sought))
    .map((record) => [ORDERS[byId("order").value](record), record.element])
    .sort(([a], [b]) => (a > b) - (a < b));
  const shown = chosen.slice(0, most).map(([, element]) => element);
  main.replaceChildren(...shown);
  byId("more").hidden = shown.length === chosen.length;
  byId("count").textContent =
    `${chosen.length.toLocaleString("en")} of ${records.length.toLocaleString("en")} records`;
  markListed();
}

const tidy = (phrase) => phrase.replace(/\s+/g, " ").trim();
const phrases = (list) => byId(list).value.split("\n").map(tidy).filter(Boolean);
const listOf = (mark) => (mark.dataset.type && !("denied" in mark.dataset) ? "allow" : "deny");
const keyOf = (phrase) => phrase.toLowerCase();
const phraseOf = (mark) => tidy(mark.dataset.phrase ?? mark.textContent);

function markListed() {
  const listed = {
    allow: new Set(phrases("allow").map(keyOf)),
    deny: new Set(phrases("deny").map(keyOf)),
  };
  for (const mark of main.querySelectorAll("mark")) {
    mark.tabIndex = 0;
    mark.setAttribute("role", "button");
    mark.setAttribute("aria-pressed", listed[listOf(mark)].has(keyOf(phraseOf(mark))));
  }
  byId("listed").textContent = `(${listed.allow.size} allowed, ${listed.deny.size} denied)`;
}

function put(list, phrase, wanted) {
  const others = phrases(list).filter((other) => keyOf(other) !== keyOf(phrase));
  byId(list).value = [...others, ...(wanted && phrase ? [phrase] : [])].join("\n");
  markListed();
}

function press(event) {
  const mark = event.target.closest("mark");
  if (!mark || (event.key && ![" ", "Enter"].includes(event.key))) return;
  event.preventDefault();
  put(listOf(mark), phraseOf(mark), mark.getAttribute("aria-pressed") !== "true");
}

const saved = { allow: phrases("allow").join("\n"), deny: phrases("deny").join("\n") };

function save(list) {
  const link = document.createElement("a");
  saved[list] = phrases(list).join("\n");
  link.href = URL.createObjectURL(new Blob([`${saved[list]}\n`], { type: "text/plain" }));
  link.download = `${list}.txt`;
  link.click();
}

const types = new Set(records.flatMap((record) => record.spans.map((span) => span.type)));
for (const type of [...types].sort()) byId("type").add(new Option(type));
main.addEventListener("click", press);
main.addEventListener("keydown", press);
byId("controls").addEventListener("submit", (event) => event.preventDefault());
byId("controls").addEventListener("input", () => {
  limit = PAGE;
  show();
});
byId("more").addEventListener("click", () => {
  limit += PAGE;
  show();
});
// Pressing a button would otherwise clear the selection first.
byId("deny-selection").addEventListener("pointerdown", (event) => event.preventDefault());
byId("deny-selection").addEventListener("click", () => put("deny", tidy(`${getSelection()}`), true));
byId("lists").addEventListener("input", markListed);
for (const button of document.querySelectorAll("[data-save]")) {
  button.addEventListener("click", () => save(button.dataset.save));
}
addEventListener("beforeprint", () => show(Infinity));
addEventListener("afterprint", () => show());
addEventListener("beforeunload", (event) => {
  if (Object.keys(saved).some((list) => saved[list] !== phrases(list).join("\n"))) {
    event.preventDefault();
  }
});
byId("controls").hidden = byId("lists").hidden = false;
show();
