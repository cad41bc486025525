// Asking the server.

const PATIENCE_S = 60;
const POLL_MS = 1500;

/** An error like the server's: a `code`, a `message`, and perhaps `candidates` and `stops`. */
export function problem(code, message, details = {}) {
  return Object.assign(new Error(message), { code, candidates: [], stops: [] }, details);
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
  setTimeout(() => URL.revokeObjectURL(href), 1000 * PATIENCE_S);
}

async function request(endpoint, parameters, signal, file, read) {
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), 1000 * PATIENCE_S);
  let response, body;
  try {
    response = await fetch(`api/${endpoint}?${queryText(parameters)}`, {
      signal: signal ? AbortSignal.any([signal, patience.signal]) : patience.signal,
      ...(file && { method: "POST", body: file }),
    });
    if (response.ok) return await read(response);
    body = await response.json();
  } catch {
    signal?.throwIfAborted();
  } finally {
    clearTimeout(timer);
  }
  if (body?.code) throw problem(body.code, body.message, body);
  if (patience.signal.aborted)
    throw problem("timeout", `The server gave no answer in ${PATIENCE_S} seconds.`);
  if (response) throw problem("garbled", `The server could not answer (${response.status}).`);
  throw problem("unreachable", "The server does not answer. Check that it is still running.");
}

/** A list repeats its name. */
export function queryText(parameters) {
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
  const found = await ask("geocode", { q: place.label }).catch(() => null);
  return found?.lat === place.lat && found.lon === place.lon ? place.label : coordinatesText(place);
}
