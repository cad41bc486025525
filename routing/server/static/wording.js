// The page's own words for what the server says.

// The server's hints for these errors are for any client, and may name an option of the command
// line. The page gives its own instead.
const PAGE_HINTS = {
  off_network: "Move it nearer to a road of this map.",
  no_route: "Move a stop, reopen a road, or try another profile.",
};
const TEMPORARY_CODES = [
  ...["unreachable", "timeout", "cancelled", "garbled"], // These are the page's own.
  ...["busy", "internal_error", "service_unavailable"],
];

/** Whether no stop is at fault, and the same request may work later. */
export function isTemporary({ code }) {
  return TEMPORARY_CODES.includes(code);
}

/** What went wrong, followed by what to try. */
export function problemText({ code, cause, hint, candidates, algorithm }) {
  if (code === "search_abandoned")
    return `${algorithm} gave up before it found a route. Choose another algorithm.`;
  if (candidates?.length) return cause; // The hint lists them, but the page has a button for each.
  return [cause, PAGE_HINTS[code] ?? hint].filter(Boolean).join(" ");
}

/** How much longer one route is than another, such as "+1 min 5 s, −120 m". */
export function formatDifference(route, other) {
  const part = (name, format) => {
    if (route[name] === null) return [];
    const difference = Math.round(route[name]) - Math.round(other[name]);
    return `${difference < 0 ? "−" : "+"}${format(Math.abs(difference))}`;
  };
  return [part("duration_s", formatDuration), part("distance_m", formatDistance)].flat().join(", ");
}
