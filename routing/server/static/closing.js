// Choosing a road to close: by its name in the form, or by a click on the map.

import { ask, coordinatesText } from "./api.js";
import { Suggestions } from "./suggestions.js";
import { vehicleOf } from "./trip.js";

// A click means a line that is drawn this near to it. A finger is less exact than a mouse.
const REACH_PX = matchMedia("(pointer: coarse)").matches ? 16 : 10;
const [MIN_REACH_M, MAX_REACH_M] = [10, 1000];
// A closure keeps this far from the bends of a route, where it could close a whole junction.
const CLEAR_OF_BENDS_M = 3;

/** Call `onClose` with each street that is typed or picked. `tripNow` gives the trip. */
export function listenForStreets(input, tripNow, onClose) {
  const closeStreet = () => {
    const name = input.value.trim();
    input.value = "";
    if (name) onClose(name);
  };
  const suggest = async (q, signal) => {
    const names = await ask("streets", { q, ...vehicleOf(tripNow()) }, { signal });
    return names.map((label) => ({ label }));
  };
  new Suggestions(input, closeStreet, suggest);
  input.addEventListener("change", closeStreet);
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    closeStreet();
  });
}

/**
 * The parameters of `/api/closure` for a click on the map, as that is zoomed now. A click on a
 * drawn route means that route's road, even if another, such as the opposite carriageway, is
 * nearer to the very pixel.
 */
export function clickedClosure(map, place, { scenes, choices }) {
  const pixel = map.project(place);
  const metresPerPx = map.distance(place, map.unproject(pixel.add([1, 0])));
  // The chosen route is drawn above the others.
  const layers = [scenes, choices.map(({ scene }) => scene)].map((layer) =>
    layer.flatMap(({ line }) => (line ? [unpackPoints(line)] : [])),
  );
  const onRoute = layers
    .map((lines) => nearestOnLines(map, lines, pixel, CLEAR_OF_BENDS_M / metresPerPx))
    .find((point) => point?.distanceTo(pixel) <= REACH_PX);
  return {
    close: coordinatesText(onRoute ? map.unproject(onRoute) : place),
    within_m: Math.min(MAX_REACH_M, Math.max(MIN_REACH_M, Math.round(REACH_PX * metresPerPx))),
  };
}

/** The pixel on some lines that is nearest to another, but `clearPx` from their bends. */
function nearestOnLines(map, lines, pixel, clearPx) {
  let nearest = null;
  for (const points of lines.map((line) => line.map((place) => map.project(place)))) {
    for (let index = 1; index < points.length; index++) {
      const [start, end] = [points[index - 1], points[index]];
      const share = Math.min(0.5, clearPx / start.distanceTo(end));
      const inset = end.subtract(start).multiplyBy(share);
      const point = L.LineUtil.closestPointOnSegment(pixel, start.add(inset), end.subtract(inset));
      if (!nearest || point.distanceTo(pixel) < nearest.distanceTo(pixel)) nearest = point;
    }
  }
  return nearest;
}
