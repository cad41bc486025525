// The page's own words for what the server says.

// The server's advice is for any client, and may name an option of the command line.
const OPTION_ADVICE = /(?<=\.) [A-Z][^.]* --[a-z][^.]*\.$/;
const OWN_ADVICE = {
  off_network: "Move it nearer to a road of this map.",
  no_route: "Move a stop, or reopen a road.",
};
const PASSING_CODES = [
  ...["unreachable", "timeout", "cancelled", "garbled"], // the page's own
  ...["busy", "internal_error", "service_unavailable"],
];

/** Whether no stop is at fault, and the same request may work later. */
export function isPassing({ code }) {
  return PASSING_CODES.includes(code);
}

export function problemText({ code, message, candidates, algorithm }) {
  if (code === "search_abandoned")
    return `${algorithm} gave up before it found a route. Choose another algorithm.`;
  if (code === "unreachable") return `${message} The page goes on when it is back.`;
  // Later lines list the candidates, which the page offers as buttons.
  if (candidates?.length) return message.split("\n")[0];
  const advice = ` ${OWN_ADVICE[code] ?? ""}`.trimEnd();
  return message.replace(OPTION_ADVICE, advice).replace(", or a larger extract", "");
}

/** How much longer one route is than another, such as "+1 min 5 s, −120 m". */
export function formatDifference(route, other) {
  const part = (name, format) => {
    if (route[name] === null) return [];
    const more = Math.round(route[name]) - Math.round(other[name]);
    return `${more < 0 ? "−" : "+"}${format(Math.abs(more))}`;
  };
  return [part("duration_s", formatDuration), part("distance_m", formatDistance)].flat().join(", ");
}
