// Type-to-find, for a task with more labels than there are digit keys.

const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/[\s_-]+/g, " ").toLowerCase().trim();

// How well a button answers the query: 0 is best, and -1 is not at all.
function rank(choice, typed) {
  const label = choice.querySelector("b").textContent;
  const [name, query] = [plain(label), plain(typed)];
  const meaning = plain(choice.querySelector("small")?.textContent ?? "");
  const words = query.split(" ");
  return [
    label === typed,
    name === query,
    choice.dataset.key === query || (query === "?" && choice.value === query),
    name.startsWith(query),
    words.every((word) => name.includes(word)),
    words.every((word) => `${name} ${meaning}`.includes(word)),
  ].indexOf(true);
}

// With check boxes, Enter ticks or clears a match, and calls `next` if nothing is typed.
export function finder(box, status, choices, choose, showMeanings, next) {
  const list = choices[0].parentElement;
  let matches = [];
  let picked = 0;

  function draw() {
    const query = box.value.trim();
    for (const choice of choices) {
      choice.hidden = Boolean(query) && !matches.includes(choice);
      choice.style.order = Math.max(0, matches.indexOf(choice));
      choice.classList.toggle("picked", choice === matches[picked]);
    }
    list.classList.toggle("described", showMeanings() || (Boolean(query) && matches.length <= 6));
    const name = matches[picked]?.querySelector("b").textContent;
    const verb = { true: "clears", false: "ticks" }[matches[picked]?.getAttribute("aria-checked")] ?? "chooses";
    status.textContent = !query ? "" : name ? `Enter ${verb} ${name}` : "No label matches";
  }

  function search() {
    const query = box.value.trim();
    const ranked = plain(query) ? choices.map((choice) => [rank(choice, query), choice]) : [];
    matches = ranked.filter(([place]) => place >= 0).sort(([a], [b]) => a - b).map(([, choice]) => choice);
    picked = 0;
    draw();
  }

  function reset() {
    box.value = "";
    search();
  }

  box.addEventListener("input", search);
  box.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: matches.length - 1 }[event.key];
    if (event.isComposing) return;
    if (event.key === "Enter") {
      if (matches.length) choose(matches[picked]);
      else if (!box.value.trim() && !event.repeat) next?.();
    } else if (event.key === "Escape") {
      reset();
    } else if (step !== undefined && matches.length) {
      picked = (picked + step) % matches.length;
      draw();
    } else {
      return;
    }
    event.preventDefault();
  });
  return { reset, draw };
}
