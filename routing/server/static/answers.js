// From a trip to the answer that the page shows. An answer has the members of `BLANK`.

import { ask, problem } from "./api.js";
import { conditionsOf, endsOf, filledStopsOf, vehicleOf } from "./trip.js";
import { formatDifference } from "./wording.js";

export const BLANK = {
  stops: [], // as `stopsOf` gives them, with a `place` and a `waypoint` if they were found
  closures: [], // each with its `text`, and a `label` and `points` if it was found
  problems: [], // whose `stops` are indexes among the trip's
  scenes: [],
  hint: "", // what to do next, if there is no headline
  headline: "",
  figures: null, // of a route: its `distance_m` and `duration_s`
  facts: [],
  notices: [],
  steps: [],
  choices: [], // the route and its alternatives, each with `route`, `scene` and `isChosen`
  unclosed: null, // the scene of the route as it would be without the closures
  files: null, // the `name`, `formats`, `parameters` and any `file` of the downloads
};

const ALTERNATIVE_COUNT = 3;
const LOOKUPS_KEPT = 500;

const lookups = new Map();

/** `context` has the `signal`, the server's `info`, and any GPX `file`. */
export async function answerFor(trip, context) {
  const excess = excessOf(trip, context.info.limits);
  if (excess) {
    const closures = trip.close.map((text) => ({ text }));
    return { ...BLANK, closures, problems: [problem("too_big", excess)] };
  }
  const found = await lookUp(trip, context);
  if (found.problems.length) return found;
  const question = { route: routeAnswer, reach: reachAnswer, match: matchAnswer }[trip.mode];
  try {
    return { ...found, ...(await question(trip, found.stops, context)) };
  } catch (error) {
    return { ...found, problems: [error] };
  }
}

/** The stops' texts in the best order, and that tour's figures. */
export async function bestOrder(trip, signal) {
  const stops = filledStopsOf(trip);
  const parameters = { ...endsOfStops(stops), end: trip.round ? "start" : "last" };
  const tour = await askAbout(stops, "tour", { ...parameters, ...conditionsOf(trip) }, signal);
  return { ...tour, stops: tour.order.map((position) => stops[position].text) };
}

/** Another server may have other data. */
export function forgetLookups() {
  lookups.clear();
}

/** The form keeps to the limits, but a URL may not, and each stop and closure is a request. */
function excessOf(trip, limits) {
  const mostStops = limits.stops - 1; // one is kept for the way back
  if (filledStopsOf(trip).length > mostStops) return `A trip may have ${mostStops} stops.`;
  if (trip.mode !== "match" && trip.close.length > limits.closures)
    return `A trip may have ${limits.closures} closures.`;
  return "";
}

/** Each stop and closure by itself, so that all that are sound show, and each problem has a name. */
async function lookUp(trip, { signal }) {
  const found = async (endpoint, parameters) => {
    const key = JSON.stringify([endpoint, parameters, vehicleOf(trip)]);
    const asking = () => ask(endpoint, { ...parameters, ...vehicleOf(trip) }, { signal });
    if (lookups.size > LOOKUPS_KEPT) forgetLookups();
    const reply = lookups.get(key) ?? (await asking().catch((error) => ({ error })));
    if (!reply.error) lookups.set(key, reply);
    return reply;
  };
  const findStop = async (stop) => ({ ...stop, ...(await found("locate", { q: stop.text })) });
  const findClosure = async (text) => ({ text, ...(await found("closure", { close: text })) });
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
  const parameters = { ...endsOfStops(visits), ...conditionsOf(trip) };
  const asked = { ...parameters, turn_at_via: true };
  const trace = (algorithm) =>
    askAbout(visits, "trace", { ...asked, algorithm }, signal).catch((error) => ({
      error: Object.assign(error, { algorithm: info.algorithm_names[algorithm] }),
    }));
  const seeksOthers = trip.alternatives && visits.length === 2;
  const [others, ...traces] = await Promise.all([
    seeksOthers ? alternatives(visits, parameters, signal) : { routes: [] },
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
    facts.push(seeksOthers ? "There is no good alternative." : "Alternatives need just A and B.");
  if (trip.depart_at && route.duration_s !== null) facts.unshift(arrival(trip.depart_at, route));
  const ofStops = route.waypoints.flatMap(({ notices }) => notices);
  return {
    problems,
    stops: stops.map((stop, position) => ({ ...stop, waypoint: route.waypoints[position] })),
    scenes: choice ? [scene] : scenes,
    headline: formatTravel(route),
    figures: route,
    facts,
    notices: route.notices.filter((notice) => !ofStops.includes(notice)),
    steps: route.steps,
    choices:
      options.length > 1 ? options.map((own, at) => ({ ...own, isChosen: at === choice })) : [],
    unclosed: isDetour ? unclosed.scene : null,
    files: {
      name: "route",
      formats: ["gpx", "geojson"],
      parameters: { ...asked, algorithm: trip.algorithm, alternative: choice },
    },
  };
}

/** The routes but the best, or none and an `error`. */
async function alternatives(stops, parameters, signal) {
  const asked = { ...parameters, count: ALTERNATIVE_COUNT };
  try {
    const routes = (await askAbout(stops, "alternatives", asked, signal)).routes.slice(1);
    // Their heading need not warn that they may not be the best.
    routes.forEach(({ scene }, index) =>
      Object.assign(scene, { title: `Alternative ${index + 1}`, optimal: true }),
    );
    return { routes };
  } catch (error) {
    return { routes: [], error };
  }
}

async function reachAnswer(trip, [stop], { signal }) {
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
    files: { name: "isochrone", formats: ["geojson"], parameters },
  };
}

async function matchAnswer(trip, _, { signal, info, file }) {
  if (!file) return { hint: "Choose a GPX file, or drop one on the page." };
  const mostBytes = info.limits.gpx_bytes;
  if (file.size > mostBytes)
    throw problem("too_big", `${file.name} is over the limit of ${mostBytes / 1e6} MB.`);
  const parameters = { accuracy_m: trip.accuracy_m, ...vehicleOf(trip) };
  const match = await ask("match", parameters, { signal, file });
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

function arrival(departAt, { duration_s }) {
  // The time is the map's own. Read as UTC, the browser's zone and its summer time play no part.
  const departure = new Date(`${departAt}Z`);
  if (isNaN(departure)) return `Departs at ${departAt}.`;
  const format = { weekday: "short", hour: "2-digit", minute: "2-digit", timeZone: "UTC" };
  const [start, end] = [0, 60 * Math.round(duration_s / 60)].map((laterS) =>
    new Date(+departure + 1000 * laterS).toLocaleString("en-GB", format),
  );
  return `Departs ${start}, arrives ${end}.`;
}
