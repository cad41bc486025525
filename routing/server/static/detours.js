// What a trip's closures, its truck's size and its time cost it, in words and as dashed lines.

import { ask } from "./api.js";
import { formatDifference } from "./wording.js";

// By the server's kind of detour: the legend's caption for the route without that condition.
const CAPTIONS = {
  closures: "Without closures",
  size: "For a small truck",
  timed_bans: "Without timed bans",
  time: "Without a time",
};

/** Whether any of a trip's conditions could change its route. */
export function mayHaveDetours({ close, profile, depart_at, arrive_by }) {
  return Boolean(close.length || profile === "truck" || depart_at || arrive_by);
}

/** The server's reply for the parameters of a route, or its `error`. */
export function askForDetours(parameters, signal) {
  return ask("detours", parameters, { signal }).catch((error) => ({ error }));
}

/**
 * Each detour as a `text`, and with a `line` and its `caption` if it is another way. The figures
 * are those of the best route, so the texts say that unless it `isShown`.
 */
export function describeDetours({ route, detours, error }, { hasClosures, isShown }) {
  if (error) return [{ text: `The detours are not known. ${error.message}` }];
  const described = detours.map((detour) => ({
    text: route ? detourText(route, detour, isShown) : `No route: ${detour.causes.join("; ")}.`,
    line: detour.line,
    caption: CAPTIONS[detour.kind],
  }));
  if (route && hasClosures && !detours.some(({ kind }) => kind === "closures"))
    described.unshift({ text: "No detour: the best route passes nothing that is closed." });
  return described;
}

function detourText(route, detour, isShown) {
  const difference = formatDifference(route, detour);
  if (detour.kind === "closures")
    return `${isShown ? "Detour" : "Detour of the best route"}: ${difference}.`;
  const subject = isShown ? "" : "The best route has ";
  const baseline = detour.kind === "time" ? " against a trip without a time" : "";
  return `${subject}${difference}${baseline}: ${detour.causes.join("; ")}.`;
}
