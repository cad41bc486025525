// Asking the server.

const TIMEOUT_S = 60;
const POLL_MS = 1500;

/**
 * An error like the server's. It has a `code`, a `cause`, a `hint`, and lists of `candidates` and
 * `stops`. `details` may set any of these.
 */
export function problem(code, cause, details = {}) {
  const members = { code, cause, hint: "", candidates: [], stops: [] };
  return Object.assign(new Error(cause), members, details);
}

/** The reply of an endpoint. With a `body`, that is posted. Any failure becomes a `problem`. */
export async function ask(endpoint, parameters = {}, { signal, body } = {}) {
  const timeLimit = new AbortController();
  const timer = setTimeout(() => timeLimit.abort(), 1000 * TIMEOUT_S);
  let response, refusal;
  try {
    response = await fetch(`api/${endpoint}?${queryString(parameters)}`, {
      signal: signal ? AbortSignal.any([signal, timeLimit.signal]) : timeLimit.signal,
      ...(body !== undefined && { method: "POST", body }),
    });
    if (response.ok) return await response.json();
    refusal = await response.json();
  } catch {
    signal?.throwIfAborted();
  } finally {
    clearTimeout(timer);
  }
  if (refusal?.code) throw problem(refusal.code, refusal.cause, refusal);
  if (timeLimit.signal.aborted)
    throw problem("timeout", `The server gave no answer in ${TIMEOUT_S} seconds.`);
  if (response) throw problem("garbled", `The server could not answer (${response.status}).`);
  throw problem("unreachable", "The server does not answer.", {
    hint: "Check that it is still running. The page goes on when it is back.",
  });
}

/** The query string for some parameters. A list repeats its name for each item. */
export function queryString(parameters) {
  const pairs = ([name, value]) => [value].flat().map((item) => [name, item]);
  return String(new URLSearchParams(Object.entries(parameters).flatMap(pairs)));
}

/** Resolves once a server that could not be reached answers again. */
export async function serverIsBack(signal) {
  do {
    await pause(POLL_MS);
  } while (!signal?.aborted && !(await ask("info", {}, { signal }).catch(() => null)));
}

export function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Repeat what failed with these problems. Several may come from one action. */
export function retryAll(problems) {
  for (const retry of new Set(problems.map(({ retry }) => retry))) retry();
}

/** A function that gives a new AbortSignal on each call, and aborts the one before. */
export function latestOnly() {
  let controller;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return controller.signal;
  };
}

export function coordinatesText(place) {
  const { lat, lng } = L.latLng(place).wrap();
  return `${lat.toFixed(6)},${lng.toFixed(6)}`;
}

/** Text that stands for a place: its label, or its coordinates if the label fits others too. */
export async function textFor(place) {
  const match = await ask("geocode", { q: place.label }).catch(() => null);
  return match?.lat === place.lat && match.lon === place.lon ? place.label : coordinatesText(place);
}
