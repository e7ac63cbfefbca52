// What this browser keeps of a set, for all its tabs, until the market confirms the last answers.

const { worker, closed } = document.body.dataset;
const SENDS = `sends-${worker}-`;

// Storage may be switched off, and the pages work without it. A null value removes the key.
export function stored(key, value) {
  try {
    if (value === undefined) return localStorage.getItem(key);
    if (value === null) localStorage.removeItem(key);
    else localStorage.setItem(key, value);
  } catch {}
  return null;
}

// The keys of a set's answers, and of the ids of the sends that have carried them. The second
// is there from the first answer on, so that a set which has lapsed meanwhile can still be finished.
export const keysOf = (assignment) => ({ answers: `draft-${assignment}`, sends: SENDS + assignment });

export function forget(assignment) {
  for (const key of Object.values(keysOf(assignment))) stored(key, null);
}

function unconfirmed() {
  try {
    return Object.keys(localStorage).filter((key) => key.startsWith(SENDS)).map((key) => key.slice(SENDS.length));
  } catch {
    return [];
  }
}

const waiting = unconfirmed();
const shown = document.querySelector("[name=assignment]")?.value;
if (closed) forget(closed);
else if (waiting.length && !waiting.includes(shown)) location.replace(`/set/${waiting[0]}`);
