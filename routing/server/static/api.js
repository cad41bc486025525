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

/** The reply of an endpoint. With a `file`, that is posted. It throws a `problem`. */
export function ask(endpoint, parameters = {}, { signal, file } = {}) {
  return request(endpoint, parameters, signal, file, (response) => response.json());
}

/** Let the browser save an endpoint's reply, under the endpoint's name. */
export async function download(endpoint, parameters, file) {
  const blob = await request(endpoint, parameters, null, file, (response) => response.blob());
  const href = URL.createObjectURL(blob);
  Object.assign(element("a"), { href, download: endpoint }).click();
  setTimeout(() => URL.revokeObjectURL(href), 1000 * TIMEOUT_S);
}

/** Fetch an endpoint, and let `read` take a good response. Any failure becomes a `problem`. */
async function request(endpoint, parameters, signal, file, read) {
  const timeLimit = new AbortController();
  const timer = setTimeout(() => timeLimit.abort(), 1000 * TIMEOUT_S);
  let response, body;
  try {
    response = await fetch(`api/${endpoint}?${queryString(parameters)}`, {
      signal: signal ? AbortSignal.any([signal, timeLimit.signal]) : timeLimit.signal,
      ...(file && { method: "POST", body: file }),
    });
    if (response.ok) return await read(response);
    body = await response.json();
  } catch {
    signal?.throwIfAborted();
  } finally {
    clearTimeout(timer);
  }
  if (body?.code) throw problem(body.code, body.cause, body);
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
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  } while (!signal?.aborted && !(await ask("info", {}, { signal }).catch(() => null)));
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
