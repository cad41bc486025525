// The trip: all that the user has asked for. It lives in the URL's fragment, which never reaches a
// server. Beside its `stops`, it has the settings below, under the names of the form's fields.

import { queryString } from "./api.js";

export const SIZES = ["height_m", "width_m", "length_m", "weight_t"];

const DEFAULTS = {
  mode: "route",
  beside: [],
  alternatives: false,
  choice: "0", // This is a position among the route and its alternatives.
  round: false,
  depart_at: "",
  arrive_by: "",
  close: [],
  ...Object.fromEntries(SIZES.map((name) => [name, ""])),
  minutes: "5,10,15",
  direction: "from",
  accuracy_m: "10",
  language: "en",
  units: "metric",
};
const DEFAULT_ALGORITHM = "astar"; // Unlike that of the fastest, its search is worth watching.

/** The trip in the URL. A choice that this server lacks gives way to the default. */
export function readUrl({ profiles, algorithms, languages }) {
  const saved = new URLSearchParams(location.hash.slice(1));
  const trip = { stops: [saved.get("from") ?? "", ...saved.getAll("via"), saved.get("to") ?? ""] };
  for (const [name, defaultValue] of Object.entries(DEFAULTS)) {
    if (Array.isArray(defaultValue)) trip[name] = [...new Set(saved.getAll(name))];
    else if (typeof defaultValue === "boolean") trip[name] = saved.get(name) === "true";
    else trip[name] = saved.get(name) || defaultValue;
  }
  const oneOf = (name, choices, defaultValue = choices[0]) =>
    choices.includes(saved.get(name)) ? saved.get(name) : defaultValue;
  return {
    ...trip,
    stops: trip.stops.map((text) => text.trim()),
    mode: oneOf("mode", ["route", "reach", "match"]),
    direction: oneOf("direction", ["from", "to"]),
    language: oneOf("language", Object.keys(languages)),
    units: oneOf("units", ["metric", "imperial"]),
    profile: oneOf("profile", profiles),
    algorithm: oneOf("algorithm", algorithms, DEFAULT_ALGORITHM),
    beside: trip.beside.filter((name) => algorithms.includes(name)),
  };
}

/** Each trip is an entry in the history, so that the Back button undoes a change. */
export function writeUrl(trip, { replace = false } = {}) {
  const { stops, profile, algorithm } = trip;
  const setNames = Object.keys(DEFAULTS).filter((name) => isSet(trip, name));
  const settings = Object.fromEntries(setNames.map((name) => [name, trip[name]]));
  const fragment = `#${queryString({ ...endsOf(stops), profile, algorithm, ...settings })}`;
  if (fragment !== location.hash)
    history[replace ? "replaceState" : "pushState"](null, "", fragment);
}

/** Whether a setting differs from its default. */
export function isSet(trip, name) {
  return String(trip[name]) !== String(DEFAULTS[name]);
}

/** The parameters `from`, `via` and `to` for these stops' texts. */
export function endsOf(texts) {
  return { from: texts[0], via: texts.slice(1, -1), to: texts.at(-1) };
}

/** The stops that the mode has a field for, each with its `text`, `index` and pin's `letter`. */
export function stopsOf({ stops, mode, round, direction }) {
  if (mode === "match") return [];
  if (mode === "reach")
    return [{ text: stops[0], index: 0, letter: direction === "to" ? "B" : "A" }];
  let number = 0;
  return stops.map((text, index) => {
    if (index === 0) return { text, index, letter: "A" };
    if (index === stops.length - 1 && !round) return { text, index, letter: "B" };
    // A route leaves out a blank stop, so the directions do not count it.
    return { text, index, letter: text ? String(++number) : "+" };
  });
}

export function filledStopsOf(trip) {
  return stopsOf(trip).filter(({ text }) => text);
}

/** The parameters that choose the network. */
export function vehicleOf(trip) {
  const sizes = trip.profile === "truck" ? SIZES.filter((name) => trip[name]) : [];
  return { profile: trip.profile, ...Object.fromEntries(sizes.map((name) => [name, trip[name]])) };
}

/** The parameters for the language and the units, as far as they differ from the defaults. */
export function wordingOf(trip) {
  const names = ["language", "units"].filter((name) => isSet(trip, name));
  return Object.fromEntries(names.map((name) => [name, trip[name]]));
}

/** The parameters for the vehicle, the time of the trip and the closures. */
export function conditionsOf(trip) {
  const { depart_at, arrive_by, close } = trip;
  return { ...vehicleOf(trip), depart_at, arrive_by, close };
}
