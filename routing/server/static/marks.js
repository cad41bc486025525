// What can be dragged or chosen on the map, in every panel: the stops' pins, the candidates for an
// ambiguous address, closures, and other routes.

import { BLANK } from "./answers.js";
import { candidateLetter } from "./report.js";
import { formatDifference } from "./wording.js";

const MIN_GAP_M = 15; // A pin that is this far from the road is joined to it by a line.

export class Marks {
  #answer = BLANK;
  #drawnByMap = new Map();

  /** `handlers` are onDrag, onPick, onReopen and onChoice. */
  constructor(handlers) {
    this.handlers = handlers;
  }

  addTo(map) {
    map.createPane("other-routes").style.zIndex = 390; // That is just below the route.
    this.#drawnByMap.set(map, { group: L.layerGroup().addTo(map), pins: [] });
    map.on("unload", () => this.#drawnByMap.delete(map));
    map.on("zoomend resize", () => spreadPins(map, this.#drawnByMap.get(map)?.pins ?? []));
  }

  show(answer) {
    this.#answer = answer;
    for (const [map, drawn] of this.#drawnByMap) {
      const near = (place) => nearView(map, place);
      const placed = answer.stops.filter((stop) => pinPlace(stop));
      drawn.pins = [
        ...placed.map((stop) => this.#pin(stop, near)),
        ...answer.problems.flatMap((problem) => this.#candidatePins(problem, near)),
      ];
      const layers = [
        ...this.#otherRoutes(),
        ...answer.closures.flatMap((closure) => this.#closure(closure, near)),
        ...placed.flatMap((stop) => gapLine(stop, near)),
        ...drawn.pins,
      ];
      drawn.group.clearLayers();
      for (const layer of layers) drawn.group.addLayer(layer);
      spreadPins(map, drawn.pins);
    }
  }

  #pin(stop, near) {
    const icon = pinIcon(stop.letter);
    if (this.#answer.problems.some(({ stops }) => stops?.includes(stop.index)))
      icon.options.className += " faulty";
    const options = { draggable: true, autoPan: true, zIndexOffset: 500 };
    const pin = labelledMarker(near(pinPlace(stop)), icon, stop.place?.label ?? stop.text, options);
    return pin.on("dragend", () => this.handlers.onDrag(stop.index, pin.getLatLng()));
  }

  #candidatePins({ candidates = [], stops }, near) {
    return candidates.map((place, at) => {
      const icon = pinIcon(candidateLetter(at));
      icon.options.className += " candidate";
      const marker = labelledMarker(near(place), icon, place.label, { zIndexOffset: 600 });
      return marker.on("click", () => this.handlers.onPick(stops[0], place));
    });
  }

  #closure({ text, label, points = [] }, near) {
    if (!points.length) return [];
    const corners = points.map(([lat, lon]) => near({ lat, lon }));
    const icon = L.divIcon({ className: "barrier", iconSize: [22, 22] });
    const middle = L.latLngBounds(corners).getCenter();
    const sign = labelledMarker(middle, icon, `${label} is closed. Click to reopen it.`);
    sign.on("click", () => this.handlers.onReopen(text));
    if (corners.length === 1) return [sign];
    return [L.polygon(corners, { className: "closed-area", interactive: false }), sign];
  }

  #otherRoutes() {
    const { choices, detours } = this.#answer;
    const line = (drawn, className, options = {}) =>
      L.polyline(unpackPoints(drawn.line), {
        className,
        pane: "other-routes",
        interactive: false,
        ...options,
      });
    const chosen = choices.find(({ isChosen }) => isChosen);
    const others = choices.flatMap(({ route, scene, isChosen }, index) => {
      if (isChosen) return [];
      // This line is wide and invisible, so that a finger can hit it.
      const target = line(scene, "route-target", { interactive: true, bubblingMouseEvents: false });
      target.bindTooltip(formatDifference(route, chosen.route), { sticky: true });
      target.on("click", () => this.handlers.onChoice(index));
      return [line(scene, "route-casing"), line(scene, "other-route"), target];
    });
    return [...others, ...drawnDetours(detours).map((detour) => line(detour, "unclosed-route"))];
  }
}

/** The pairs of a swatch and a caption that the marks add to the legend. */
export function legendOf({ choices, detours }) {
  const captions = drawnDetours(detours).map(({ caption }) => caption);
  return [
    choices.length && [swatch("route-swatch other-swatch"), "Alternative"],
    captions.length && [swatch("route-swatch unclosed-swatch"), captions.join(" / ")],
  ].filter(Boolean);
}

function drawnDetours(detours) {
  return (detours ?? []).filter(({ line }) => line);
}

/** The places that a view of the answer should hold, besides its scenes. */
export function placesOf({ stops, problems }) {
  const candidatePlaces = problems.flatMap(({ candidates }) => candidates ?? []);
  return [...stops.filter(({ place }) => place).map(({ place }) => place), ...candidatePlaces];
}

/** A point far from every road has no `place`, but it must keep its pin to be dragged back. */
function pinPlace({ place, text }) {
  const [, lat, lon] = text.match(/^(-?[0-8]?\d\.\d+),(-?\d{1,3}\.\d+)$/)?.map(Number) ?? [];
  return place ?? (lat === undefined ? null : { lat, lon });
}

function gapLine({ place, waypoint }, near) {
  if (!(waypoint?.snap_distance_m >= MIN_GAP_M)) return [];
  return L.polyline([near(place), near(waypoint)], { className: "gap", interactive: false });
}
