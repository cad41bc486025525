// From a trip to the answer that the page shows. An answer has the members of `BLANK`.

import { ask, problem } from "./api.js";
import { askForDetours, describeDetours, mayHaveDetours } from "./detours.js";
import { conditionsOf, endsOf, filledStopsOf, vehicleOf, wordingOf } from "./trip.js";

export const BLANK = {
  stops: [], // These are from `stopsOf`, with a `place` and a `waypoint` if they were found.
  closures: [], // Each has its `text`, and a `label` and `points` if it was found.
  problems: [], // The `stops` of each are indexes into the trip's stops.
  scenes: [], // The viewer draws each in a panel of its own.
  hint: "", // This says what to do next, if there is no headline.
  headline: "",
  figures: null, // This is the route that is shown, with its `distance_m` and `duration_s`.
  circumstances: "", // This says which vehicle, time and changes the answer is for.
  facts: [], // These are the page's own remarks, such as the time of arrival.
  notices: [], // These are the server's.
  steps: [],
  choices: [], // The route and its alternatives each have a `route`, a `scene` and `isChosen`.
  // `answerFor` gives a promise of these, as `describeDetours` makes them. Null is "not yet known".
  detours: [],
  // This has the text of each download, by its name. They come in the same reply as what is shown,
  // so that they cannot hold anything else.
  files: {},
};

const ALTERNATIVE_COUNT = 3;
const MAX_LOOKUPS = 500;

// The replies for stops and closures that were already looked up, by their requests.
const lookups = new Map();

/** The answer for a trip. `context` has the `signal`, the server's `info`, and any GPX `trace`. */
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
  const hasEnd = trip.round ? stops.length > 1 : trip.stops.at(-1);
  if (!trip.stops[0] || !hasEnd)
    return {
      hint: `Type ${trip.stops[0] ? "the destination" : "the start"}, or click on the map.`,
    };
  const visits = trip.round ? [...stops, stops[0]] : stops;
  const question = { ...endsOfStops(visits), ...conditionsOf(trip) };
  const trace = (algorithm, position) => {
    const request = { ...question, ...wordingOf(trip), turn_at_via: true, files: position === 0 };
    return askAbout(visits, "trace", { ...request, algorithm }, signal).catch((error) => ({
      error: Object.assign(error, { algorithm: info.algorithm_names[algorithm] }),
    }));
  };
  const asksAlternatives = trip.alternatives && visits.length === 2;
  const replies = Promise.all([
    asksAlternatives ? alternatives(visits, { ...question, ...wordingOf(trip) }, signal) : {},
    ...[...new Set([trip.algorithm, ...trip.beside])].map(trace),
  ]);
  const detoursReply =
    mayHaveDetours(trip) && askForDetours({ ...question, turn_at_via: true }, signal);
  const detoursFor = async (isShown) => {
    const hasClosures = trip.close.length > 0;
    return detoursReply ? describeDetours(await detoursReply, { hasClosures, isShown }) : [];
  };
  const [others, ...traces] = await replies;
  const problems = [...traces, others].flatMap(({ error }) => error ?? []);
  const scenes = traces.flatMap(({ scene }) => scene ?? []);
  // Another algorithm's route is no answer in place of the chosen one's. It keeps its own panel.
  if (traces[0].error) {
    const hasNoRoute = ["no_route", "off_network"].includes(traces[0].error.code);
    return { problems, scenes, detours: hasNoRoute ? detoursFor(false) : [] };
  }

  const options = withAlternatives(traces[0], others.routes ?? []);
  const choice = options[Number(trip.choice)] ? Number(trip.choice) : 0;
  const { route, scene, files } = options[choice];
  const facts = route.arrival ? [arrivalText(route)] : [];
  if (trip.alternatives && options.length === 1 && !others.error)
    facts.push(
      asksAlternatives ? "There is no good alternative." : "Alternatives need just A and B.",
    );
  const waypoints = route.waypoints.slice(0, stops.length);
  const noticesOfStops = waypoints.flatMap(({ notices }) => notices);
  return {
    problems,
    stops: stops.map((stop, position) => ({ ...stop, waypoint: waypoints[position] })),
    scenes: choice ? [scene] : scenes,
    headline: formatTravel(route),
    figures: route,
    circumstances: route.circumstances,
    facts,
    notices: route.notices.filter((notice) => !noticesOfStops.includes(notice)),
    steps: route.steps,
    choices:
      options.length > 1
        ? options.map((option, at) => ({ ...option, isChosen: at === choice }))
        : [],
    detours: detoursFor(route.optimal),
    files,
  };
}

/** The best route and its alternatives as `routes`, or else an `error`. */
function alternatives(stops, parameters, signal) {
  const request = { ...parameters, count: ALTERNATIVE_COUNT, files: true };
  return askAbout(stops, "alternatives", request, signal).catch((error) => ({ error }));
}

/**
 * The chosen algorithm's route, followed by the other `routes`, of which the best comes first.
 * That one is among them only if the algorithm has not found it. Each may get a `tag` that says so.
 */
function withAlternatives(traced, routes) {
  const lineOf = ({ scene }) => JSON.stringify(scene.line);
  const others = routes
    .slice(traced.route.optimal ? 1 : 0)
    .filter((other) => lineOf(other) !== lineOf(traced));
  const lacksBest = others.length > 0 && others[0] === routes[0];
  return [
    { ...traced, tag: lacksBest ? traced.scene.title : "" },
    ...others.map((other, index) => {
      const number = lacksBest ? index : index + 1;
      const title = number ? `Alternative ${number}` : "The best route";
      // The heading of an alternative need not warn that it may not be the best.
      const scene = { ...other.scene, title, optimal: true };
      return { ...other, scene, tag: number ? "" : "Best" };
    }),
  ];
}

async function isochroneAnswer(trip, [stop], { signal }) {
  if (!stop) return { hint: "Type a place, or click on the map." };
  const { minutes, direction } = trip;
  const parameters = { from: stop.text, minutes, direction, ...conditionsOf(trip) };
  const reply = await ask("isochrone", { ...parameters, scene: true, files: true }, { signal });
  const bands = reply.features.map(
    ({ properties: { area_km2, minutes } }) =>
      `${formatArea(area_km2)} in ${formatDuration(60 * minutes)}`,
  );
  return {
    stops: [{ ...stop, waypoint: reply.origin }],
    scenes: [reply.scene],
    headline: bands.pop(),
    circumstances: reply.circumstances,
    facts: bands.reverse(),
    notices: reply.notices.filter((notice) => !reply.origin.notices.includes(notice)),
    files: reply.files,
  };
}

async function matchAnswer(trip, _, { signal, trace }) {
  if (!trace) return { hint: "Choose a GPX file, or drop one on the page." };
  const { name, bytes } = trace;
  const parameters = { accuracy_m: trip.accuracy_m, ...vehicleOf(trip), ...wordingOf(trip) };
  const match = await ask("match", { ...parameters, name, files: true }, { signal, body: bytes });
  const totalM = match.routes.reduce((sum, route) => sum + route.distance_m, 0);
  const [matched, all] = [match.matched_count, match.fix_count].map((count) => formatNumber(count));
  return {
    scenes: [match.scene],
    headline: formatDistance(totalM),
    circumstances: match.routes[0].circumstances,
    facts: [`${name}: ${matched} of ${all} fixes are matched.`],
    notices: match.notices,
    steps: match.routes.flatMap(({ steps }) => steps),
    files: match.files,
  };
}

/** The parameters `from`, `via` and `to` for these stops. */
export function endsOfStops(stops) {
  return endsOf(stops.map(({ text }) => text));
}

/** As `ask`, but a problem's `stops` count among the trip's, and not among those that were sent. */
export async function askAbout(stops, endpoint, parameters, signal) {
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
