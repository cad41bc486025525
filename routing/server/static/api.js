// Asking the server.

/** The reply of an endpoint. An error has a `message` fit to show, and `candidates`. */
export async function ask(endpoint, parameters = {}, signal = undefined) {
  let response, body;
  try {
    response = await fetch(`api/${endpoint}?${new URLSearchParams(parameters)}`, { signal });
    body = await response.json();
  } catch {
    signal?.throwIfAborted();
  }
  if (response?.ok && body) return body;
  const fallback = response
    ? `The server could not answer (status ${response.status}). Try again.`
    : "The server does not answer. Check that routing serve is still running.";
  throw Object.assign(new Error(body?.message ?? fallback), { candidates: body?.candidates ?? [] });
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
