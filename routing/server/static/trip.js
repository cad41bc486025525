// The trip: all that the user has asked for. It lives in the URL's fragment, which never reaches a
// server. Beside its `stops`, it has the settings below, under the names of the form's fields.

import { queryText } from "./api.js";

export const SIZES = ["height_m", "width_m", "length_m", "weight_t"];

const DEFAULTS = {
  mode: "route",
  beside: [],
  alternatives: false,
  choice: "0", // among the alternatives
  round: false,
  depart_at: "",
  close: [],
  ...Object.fromEntries(SIZES.map((name) => [name, ""])),
  minutes: "5,10,15",
  direction: "from",
  accuracy_m: "10",
};
const DEFAULT_ALGORITHM = "astar"; // unlike the fastest, its search is worth watching

/** A choice that this server lacks gives way to the default. */
export function readUrl({ profiles, algorithms }) {
  const saved = new URLSearchParams(location.hash.slice(1));
  const trip = { stops: [saved.get("from") ?? "", ...saved.getAll("via"), saved.get("to") ?? ""] };
  for (const [name, usual] of Object.entries(DEFAULTS)) {
    if (Array.isArray(usual)) trip[name] = [...new Set(saved.getAll(name))];
    else if (typeof usual === "boolean") trip[name] = saved.get(name) === "true";
    else trip[name] = saved.get(name) || usual;
  }
  const oneOf = (name, choices, usual = choices[0]) =>
    choices.includes(saved.get(name)) ? saved.get(name) : usual;
  return {
    ...trip,
    stops: trip.stops.map((text) => text.trim()),
    mode: oneOf("mode", ["route", "reach", "match"]),
    direction: oneOf("direction", ["from", "to"]),
    profile: oneOf("profile", profiles),
    algorithm: oneOf("algorithm", algorithms, DEFAULT_ALGORITHM),
    beside: trip.beside.filter((name) => algorithms.includes(name)),
  };
}

/** Each trip is an entry in the history, so that the Back button undoes a change. */
export function writeUrl(trip, { replace = false } = {}) {
  const { stops, profile, algorithm } = trip;
  const unusual = Object.keys(DEFAULTS).filter((name) => isSet(trip, name));
  const settings = Object.fromEntries(unusual.map((name) => [name, trip[name]]));
  const fragment = `#${queryText({ ...endsOf(stops), profile, algorithm, ...settings })}`;
  if (fragment !== location.hash)
    history[replace ? "replaceState" : "pushState"](null, "", fragment);
}

/** Whether a setting differs from its default. */
export function isSet(trip, name) {
  return String(trip[name]) !== String(DEFAULTS[name]);
}

/** Some stops, as parameters. */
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

export function conditionsOf(trip) {
  return { ...vehicleOf(trip), depart_at: trip.depart_at, close: trip.close };
}
