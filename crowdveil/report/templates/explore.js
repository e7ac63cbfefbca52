// Plotly draws the map. It reads its strings as markup, so it is given no record: only words.
const { dots, topics, labels } = JSON.parse(document.getElementById("data").textContent);
const [map, find, colours] = ["map", "find", "colours"].map(id => document.getElementById(id));
const cards = [...document.querySelectorAll(".topic")];
const style = name => getComputedStyle(document.body).getPropertyValue(name);
const isWide = () => matchMedia("(min-width: 50rem)").matches;
const GREY = "#98a1ad";
let chosen = null;

// Steps of the golden angle keep any number of hues apart.
const hue = n => `hsl(${Math.round(215 + n * 137.5) % 360}, 68%, ${[50, 40, 60][n % 3]}%)`;
const byLabel = () => colours?.value === "label";
const labelColour = label => (labels.includes(label) ? hue(labels.indexOf(label)) : GREY);
const topicColour = topic => (byLabel() ? labelColour(topics[topic].label) : hue(topic));
const dotColour = dot => (byLabel() ? labelColour(dot.label) : hue(dot.topic));

function matches(dot) {
  const text = dot.text.toLowerCase();
  return find.value.toLowerCase().split(/\s+/).every(word => text.includes(word));
}

// The chosen topic's name, and those of the largest others that have room at this zoom.
function names() {
  const { xaxis, yaxis } = map.layout;
  const pixels = (axis, size) => size / (axis.range[1] - axis.range[0]);
  const [across, up] = [pixels(xaxis, map.clientWidth), pixels(yaxis, map.clientHeight)];
  const width = topic => (8 * topic.word.length + 10) / across;
  const inside = (axis, at) => at >= axis.range[0] && at <= axis.range[1];
  const placed = chosen === null ? [] : [topics[chosen]];
  for (const topic of topics) {
    const collides = other =>
      Math.abs(other.x - topic.x) < (width(other) + width(topic)) / 2 && Math.abs(other.y - topic.y) * up < 20;
    if (inside(xaxis, topic.x) && inside(yaxis, topic.y) && !placed.some(collides)) placed.push(topic);
  }
  return placed.map(topic => ({
    x: Math.min(Math.max(topic.x, xaxis.range[0] + width(topic) / 2), xaxis.range[1] - width(topic) / 2),
    y: topic.y, text: topic.word, showarrow: false, yshift: 12, borderpad: 0, bgcolor: style("--paper"),
    opacity: chosen === null || topic === topics[chosen] ? 0.85 : 0.35,
    font: { size: 12, weight: 600, color: style("--ink"), family: "system-ui, sans-serif" },
  }));
}

function paint() {
  const found = dots.map(matches), counts = topics.map(() => 0);
  dots.forEach((dot, n) => (counts[dot.topic] += found[n]));
  cards.forEach((card, topic) => {
    card.style.setProperty("--colour", topicColour(topic));
    card.hidden = !counts[topic];
    card.querySelector(".found").textContent = find.value.trim() && `${counts[topic]} on the map with these words`;
  });
  if (!found.includes(true)) tell("No text on the map has these words.", "");
  const opacity = dots.map((dot, n) => (found[n] && [null, dot.topic].includes(chosen) ? 0.8 : 0.07));
  Plotly.update(map, { "marker.color": [dots.map(dotColour)], "marker.opacity": [opacity] }, { annotations: names() });
}

function tell(about, text) {
  document.getElementById("record-about").textContent = about;
  document.getElementById("record-text").textContent = text;
}

function read(event) {
  const dot = dots[event.points[0].pointIndex];
  tell(`Topic ${dot.topic + 1}: ${topics[dot.topic].word} · ${dot.about}`, dot.text);
  return dot;
}

function choose(topic) {
  cards.forEach((card, n) => (card.open = n === topic));
}

function wholeMap() {
  const range = key => {
    const values = dots.map(dot => dot[key]).sort((a, b) => a - b), margin = (values.at(-1) - values[0]) / 20 || 1;
    return [values[0] - margin, values.at(-1) + margin];
  };
  return { xaxis: { visible: false, range: range("x") }, yaxis: { visible: false, range: range("y") } };
}

const size = Math.max(isWide() ? 5 : 4, Math.min(12, 200 / Math.sqrt(dots.length)));
const trace = {
  x: dots.map(dot => dot.x), y: dots.map(dot => dot.y), mode: "markers", hoverinfo: "none",
  marker: { size: dots.map(dot => size * Math.min(4, Math.cbrt(dot.copies))), line: { width: 0 } },
};
const layout = {
  ...wholeMap(), margin: { l: 0, r: 0, t: 0, b: 0 }, paper_bgcolor: "transparent", plot_bgcolor: "transparent",
  dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom", // a finger must scroll the page
};
Plotly.newPlot(map, [trace], layout, { displayModeBar: false, showTips: false, responsive: true }).then(() => {
  paint();
  map.on("plotly_hover", read);
  map.on("plotly_click", event => {
    const { topic } = read(event);
    choose(topic);
    if (isWide()) cards[topic].scrollIntoView({ block: "nearest" });
  });
  map.on("plotly_relayout", change => change.annotations || Plotly.relayout(map, { annotations: names() }));
  for (const card of cards) {
    card.addEventListener("toggle", () => {
      const open = cards.findIndex(other => other.open);
      chosen = open < 0 ? null : open;
      paint();
    });
  }
  for (const link of document.querySelectorAll("a[data-topic]")) {
    link.addEventListener("click", event => {
      event.preventDefault(); // in a notebook's frame, the link would load the notebook
      find.value = "";
      paint();
      choose(link.dataset.topic - 1);
      cards[link.dataset.topic - 1].scrollIntoView({ block: "center" });
    });
  }
  find.addEventListener("input", paint);
  colours?.addEventListener("change", paint);
  document.getElementById("reset").addEventListener("click", () => {
    find.value = "";
    choose(null);
    Plotly.relayout(map, wholeMap()).then(paint);
  });
});
