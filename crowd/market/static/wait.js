// Reloads a waiting page when the worker's standing changes, and sits out an outage.
"use strict";

const { phase } = document.currentScript.dataset;

async function look() {
  const response = await fetch("/phase").catch(() => null);
  if (response?.ok && (await response.text()) !== phase) location.replace("/");
}

setInterval(look, 10000);
document.addEventListener("visibilitychange", () => document.hidden || look());
