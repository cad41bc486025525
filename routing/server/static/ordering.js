// Putting a trip's stops in the best order, and saying what that changed.

import { askAbout, endsOfStops } from "./answers.js";
import { problem } from "./api.js";
import { conditionsOf, filledStopsOf } from "./trip.js";
import { formatDifference } from "./wording.js";

/**
 * The trip's `stops` in the best order, and the tour's `notices`. `remark` takes the answer for
 * those stops, and compares it with the one `before`. So a saving is always that of the route on
 * the screen, whichever algorithm found it.
 */
export async function bestOrder(trip, before, signal) {
  if (!trip.stops[0])
    throw problem("bad_input", "The order depends on the start, which is empty.", {
      hint: "Type it, or click on the map.",
      stops: [0],
    });
  const stops = filledStopsOf(trip);
  const end = trip.round ? "start" : trip.stops.at(-1) ? "last" : "any";
  // A tour takes no deadline. The departure that keeps it in the present order is the best guess.
  const depart_at = trip.arrive_by ? (before.figures?.departure ?? trip.arrive_by) : trip.depart_at;
  const conditions = conditionsOf({ ...trip, depart_at, arrive_by: "" });
  const tour = await askAbout(stops, "tour", { ...endsOfStops(stops), end, ...conditions }, signal);

  const remark = ({ figures: after }) => {
    const best = tour.optimal ? "the best order" : "the best order that was found";
    const isSame = tour.order.every((position, at) => position === at);
    const gain = before.figures && after ? `: ${formatDifference(after, before.figures)}` : "";
    return [
      isSame ? `The stops are already in ${best}.` : `Now in ${best}${gain}.`,
      end === "any" && "B was empty, so the trip ends at whichever stop is best to visit last.",
      after?.optimal === false &&
        "That order is for the best route between the stops, which this algorithm may miss.",
    ]
      .filter(Boolean)
      .join(" ");
  };
  const texts = tour.order.map((position) => stops[position].text);
  return { stops: texts, notices: tour.notices, remark };
}
