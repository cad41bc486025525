// From a trip to the answer that the page shows. An answer has the members of `BLANK`.

import { ask, problem } from "./api.js";
import { conditionsOf, endsOf, filledStopsOf, vehicleOf, wordingOf } from "./trip.js";
import { formatDifference } from "./wording.js";

export const BLANK = {
  stops: [], // These are from `stopsOf`, with a `place` and a `waypoint` if they were found.
  closures: [], // Each has its `text`, and a `label` and `points` if it was found.
  problems: [], // The `stops` of each are indexes into the trip's stops.
  scenes: [], // The viewer draws each in a panel of its own.
  hint: "", // This says what to do next, if there is no headline.
  headline: "",
  figures: null, // A route has its `distance_m` and `duration_s` here.
  facts: [], // These are the page's own remarks, such as the length of a detour.
  notices: [], // These are the server's.
  steps: [],
  choices: [], // The route and its alternatives each have a `route`, a `scene` and `isChosen`.
  unclosed: null, // This is the scene of the route as it would be without the closures.
  files: null, // The downloads have a `name`, `formats`, `parameters` and any `file` to post.
};

const ALTERNATIVE_COUNT = 3;
const MAX_LOOKUPS = 500;

// The replies for stops and closures that were already looked up, by their requests.
const lookups = new Map();

/** The answer for a trip. `context` has the `signal`, the server's `info`, and any GPX `file`. */
export async function answerFor(trip, context) {
  const excess = exceededLimit(trip, context.info.limits);
  if (excess) {
    const closures = trip.close.map((text) => ({ text }));
    return { ...BLANK, closures, problems: [problem("too_big", excess)] };
  }
  const located = await lookUp(trip, context);
  if (located.problems.length) return located;
  const answerInMode = { route: routeAnswer, reach: isochroneAnswer, match: matchAnswer }[
    trip.mode
  ];
  try {
    return { ...located, ...(await answerInMode(trip, located.stops, context)) };
  } catch (error) {
    return { ...located, problems: [error] };
  }
}

/** The stops' texts in the best order, and that tour's figures. */
export async function bestOrder(trip, signal) {
  const stops = filledStopsOf(trip);
  const parameters = { ...endsOfStops(stops), end: trip.round ? "start" : "last" };
  // A tour takes no deadline. The route through its stops then keeps that.
  const conditions = conditionsOf({ ...trip, arrive_by: "" });
  const tour = await askAbout(stops, "tour", { ...parameters, ...conditions }, signal);
  return { ...tour, stops: tour.order.map((position) => stops[position].text) };
}

/** Empty the cache of look-ups, since a server that was restarted may have other data. */
export function forgetLookups() {
  lookups.clear();
}

/**
 * A sentence about the limit that a trip exceeds, or "". The form keeps to the limits, but a URL
 * may not, and each stop and closure costs a request.
 */
function exceededLimit(trip, limits) {
  const maxStops = limits.stops - 1; // One is kept for the way back of a round trip.
  if (filledStopsOf(trip).length > maxStops) return `A trip may have ${maxStops} stops.`;
  if (trip.mode !== "match" && trip.close.length > limits.closures)
    return `A trip may have ${limits.closures} closures.`;
  return "";
}

/**
 * An answer with only the stops and closures. Each is looked up by itself, so that the good ones
 * show on the map, and each problem can be pinned to the one that has it.
 */
async function lookUp(trip, { signal }) {
  const askOnce = async (endpoint, parameters) => {
    const key = JSON.stringify([endpoint, parameters, vehicleOf(trip)]);
    const asking = () => ask(endpoint, { ...parameters, ...vehicleOf(trip) }, { signal });
    if (lookups.size > MAX_LOOKUPS) forgetLookups();
    const reply = lookups.get(key) ?? (await asking().catch((error) => ({ error })));
    if (!reply.error) lookups.set(key, reply);
    return reply;
  };
  const findStop = async (stop) => ({ ...stop, ...(await askOnce("locate", { q: stop.text })) });
  const findClosure = async (text) => ({ text, ...(await askOnce("closure", { close: text })) });
  const [stops, closures] = await Promise.all([
    Promise.all(filledStopsOf(trip).map(findStop)),
    Promise.all((trip.mode === "match" ? [] : trip.close).map(findClosure)),
  ]);
  const problems = [
    ...stops.map(
      ({ error, index }) => error && Object.assign(error, { stops: error.stops?.map(() => index) }),
    ),
    ...closures.map(({ error, text }) => error && Object.assign(error, { closure: text })),
  ];
  return { ...BLANK, stops, closures, problems: problems.filter(Boolean) };
}

async function routeAnswer(trip, stops, { signal, info }) {
  if (!trip.stops[0] || !trip.stops.at(-1))
    return {
      hint: `Type ${trip.stops[0] ? "the destination" : "the start"}, or click on the map.`,
    };
  const visits = trip.round ? [...stops, stops[0]] : stops;
  const parameters = { ...endsOfStops(visits), ...conditionsOf(trip), ...wordingOf(trip) };
  const request = { ...parameters, turn_at_via: true };
  const trace = (algorithm) =>
    askAbout(visits, "trace", { ...request, algorithm }, signal).catch((error) => ({
      error: Object.assign(error, { algorithm: info.algorithm_names[algorithm] }),
    }));
  const asksAlternatives = trip.alternatives && visits.length === 2;
  const [others, ...traces] = await Promise.all([
    asksAlternatives ? alternatives(visits, parameters, signal) : { routes: [] },
    ...[...new Set([trip.algorithm, ...trip.beside])].map(trace),
  ]);
  const problems = [...traces, others].flatMap(({ error }) => error ?? []);
  const scenes = traces.flatMap(({ scene }) => scene ?? []);
  // Another algorithm's route is no answer in place of the chosen one's. It keeps its own panel.
  if (traces[0].error) return { problems, scenes };

  const options = [traces[0], ...others.routes];
  const choice = options[Number(trip.choice)] ? Number(trip.choice) : 0;
  const { route, scene } = options[choice];
  const { unclosed } = traces[0];
  const isDetour = unclosed && unclosed.route.cost !== traces[0].route.cost;
  const facts = [];
  if (isDetour) facts.push(`Detour: ${formatDifference(route, unclosed.route)}.`);
  else if (unclosed) facts.push("No detour: the best route passes nothing that is closed.");
  if (trip.alternatives && options.length === 1 && !others.error)
    facts.push(
      asksAlternatives ? "There is no good alternative." : "Alternatives need just A and B.",
    );
  if (route.arrival) facts.unshift(arrivalText(route));
  const noticesOfStops = route.waypoints.flatMap(({ notices }) => notices);
  return {
    problems,
    stops: stops.map((stop, position) => ({ ...stop, waypoint: route.waypoints[position] })),
    scenes: choice ? [scene] : scenes,
    headline: formatTravel(route),
    figures: route,
    facts,
    notices: route.notices.filter((notice) => !noticesOfStops.includes(notice)),
    steps: route.steps,
    choices:
      options.length > 1
        ? options.map((option, at) => ({ ...option, isChosen: at === choice }))
        : [],
    unclosed: isDetour ? unclosed.scene : null,
    files: {
      name: "route",
      formats: ["gpx", "geojson"],
      parameters: { ...request, algorithm: trip.algorithm, alternative: choice },
    },
  };
}

/** The `routes` other than the best. If the request fails there are none, and an `error`. */
async function alternatives(stops, parameters, signal) {
  const request = { ...parameters, count: ALTERNATIVE_COUNT };
  try {
    const routes = (await askAbout(stops, "alternatives", request, signal)).routes.slice(1);
    // Their heading need not warn that they may not be the best.
    routes.forEach(({ scene }, index) =>
      Object.assign(scene, { title: `Alternative ${index + 1}`, optimal: true }),
    );
    return { routes };
  } catch (error) {
    return { routes: [], error };
  }
}

async function isochroneAnswer(trip, [stop], { signal }) {
  if (!stop) return { hint: "Type a place, or click on the map." };
  const { minutes, direction } = trip;
  const parameters = { from: stop.text, minutes, direction, ...conditionsOf(trip) };
  const reply = await ask("isochrone", { ...parameters, scene: true }, { signal });
  const bands = reply.features.map(
    ({ properties: { area_km2, minutes } }) =>
      `${formatArea(area_km2)} in ${formatDuration(60 * minutes)}`,
  );
  return {
    stops: [{ ...stop, waypoint: reply.origin }],
    scenes: [reply.scene],
    headline: bands.pop(),
    facts: bands.reverse(),
    notices: reply.notices.filter((notice) => !reply.origin.notices.includes(notice)),
    files: { name: "isochrone", formats: ["geojson"], parameters },
  };
}

async function matchAnswer(trip, _, { signal, info, file }) {
  if (!file) return { hint: "Choose a GPX file, or drop one on the page." };
  const maxBytes = info.limits.gpx_bytes;
  if (file.size > maxBytes)
    throw problem("too_big", `${file.name} is over the limit of ${maxBytes / 1e6} MB.`);
  const parameters = { accuracy_m: trip.accuracy_m, ...vehicleOf(trip) };
  const match = await ask("match", { ...parameters, ...wordingOf(trip) }, { signal, file });
  const total = (name) => match.routes.reduce((sum, route) => sum + route[name], 0);
  const [matched, all] = [match.matched_count, match.fix_count].map((count) => formatNumber(count));
  return {
    scenes: [match.scene],
    headline: formatDistance(total("distance_m")),
    facts: [`${file.name}: ${matched} of ${all} fixes are matched.`],
    notices: [...new Set([...match.notices, ...match.routes.flatMap(({ notices }) => notices)])],
    steps: match.routes.flatMap(({ steps }) => steps),
    files: { name: "match", formats: ["gpx", "geojson"], parameters, file },
  };
}

/** The parameters `from`, `via` and `to` for these stops. */
function endsOfStops(stops) {
  return endsOf(stops.map(({ text }) => text));
}

/** As `ask`, but a problem's `stops` count among the trip's, and not among those that were sent. */
async function askAbout(stops, endpoint, parameters, signal) {
  try {
    return await ask(endpoint, parameters, { signal });
  } catch (error) {
    throw Object.assign(error, { stops: error.stops?.map((position) => stops[position].index) });
  }
}

/** A sentence that gives the times of departure and arrival. */
function arrivalText({ departure, arrival }) {
  // The times are the map's own. Read as UTC, the browser's zone and its summer time play no part.
  const format = { weekday: "short", hour: "2-digit", minute: "2-digit", timeZone: "UTC" };
  const [start, end] = [departure, arrival].map((text) =>
    new Date(`${text.slice(0, "2027-03-01T08:00".length)}Z`).toLocaleString("en-GB", format),
  );
  return `Departs ${start}, arrives ${end}.`;
}
