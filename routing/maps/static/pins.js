// The pins of a trip's stops.
"use strict";

const PIN_SLOTS = 19; // a pin's own position, and rings of 6 and 12 around it
const PIN_GAP_PX = 3;

/** The letter on a pin: A for the first of `count` waypoints, B for the last, else its number. */
function stopLetter(index, count) {
  return index === 0 ? "A" : index === count - 1 ? "B" : String(index);
}

function pinIcon(letter) {
  return L.divIcon({ className: "pin", html: element("span", "", letter), iconSize: [30, 30] });
}

function labelledMarker(place, icon, label, options = {}) {
  const marker = L.marker(place, { icon, keyboard: false, ...options });
  return marker.bindTooltip(element("span", "", label), { direction: "top", offset: [0, -10] });
}

/** Move the heads of pins that would hide earlier ones aside, on a stem. Call it after a zoom. */
function spreadPins(map, markers) {
  const shown = markers.filter((marker) => map.hasLayer(marker));
  const spacingPx = (shown[0]?.getElement().firstChild.offsetHeight ?? 0) + PIN_GAP_PX;
  const slots = Array.from({ length: PIN_SLOTS }, (_, slot) => {
    const [ring, turns] = slot < 7 ? [Math.sign(slot), (slot - 1) / 6] : [2, (slot - 7) / 12];
    const [lengthPx, angle] = [ring * spacingPx, -2 * Math.PI * turns];
    return { lengthPx, angle, shift: [lengthPx * Math.cos(angle), lengthPx * Math.sin(angle)] };
  });
  const heads = [];
  for (const marker of shown) {
    const position = map.project(marker.getLatLng());
    const isFree = ({ shift }) =>
      heads.every((head) => head.distanceTo(position.add(shift)) > spacingPx - 1);
    const { lengthPx, angle, shift } = slots.find(isFree) ?? slots[0];
    heads.push(position.add(shift));
    marker.getElement().style.setProperty("--stem", `${lengthPx}px`);
    marker.getElement().style.setProperty("--stem-angle", `${angle}rad`);
  }
}

/**
 * The boxes of a map's markers, as L.Bounds in pixels of its container.
 *
 * A layer that paints its markers on a canvas tells of them with its method `markerBoxes`.
 */
function markerBoxes(map) {
  const frame = map.getContainer().getBoundingClientRect();
  const boxes = [];
  map.eachLayer((layer) => {
    if (layer.markerBoxes) boxes.push(...layer.markerBoxes());
    const isMarker = layer instanceof L.Marker || layer instanceof L.CircleMarker;
    if (!isMarker || !layer.options.interactive || !layer.getElement()) return;
    const node = layer.getElement();
    // A pin's head may stand aside from its place.
    boxes.push(boxWithin(frame, node.matches(".pin") ? node.firstChild : node));
  });
  return boxes;
}

/** An element's L.Bounds, in pixels from the corner of a DOMRect. */
function boxWithin(frame, node) {
  const { left, top, right, bottom } = node.getBoundingClientRect();
  return L.bounds([left - frame.x, top - frame.y], [right - frame.x, bottom - frame.y]);
}

/** The boxes of a map's buttons, scale and credit, as `markerBoxes` gives them. */
function controlBoxes(map) {
  const frame = map.getContainer().getBoundingClientRect();
  const controls = map.getContainer().querySelectorAll(".leaflet-control");
  return [...controls].map((node) => boxWithin(frame, node));
}

/** The pins of some waypoints, which keep clear of each other. */
const StopPins = L.LayerGroup.extend({
  initialize(waypoints) {
    const pin = ({ lat, lon, label }, index) => {
      const icon = pinIcon(stopLetter(index, waypoints.length));
      return labelledMarker([lat, lon], icon, label, { zIndexOffset: 500 });
    };
    L.LayerGroup.prototype.initialize.call(this, waypoints.map(pin));
  },

  getEvents() {
    const spread = () => spreadPins(this._map, this.getLayers());
    return { zoomend: spread, resize: spread };
  },

  onAdd(map) {
    L.LayerGroup.prototype.onAdd.call(this, map);
    spreadPins(map, this.getLayers());
  },
});
