// A route's directions, for the saved page and the served one.
"use strict";

const CLOSE_UP_ZOOM = 17;

/** A place in the copy of the world that the map shows, which matters near longitude 180. */
function nearView(map, { lat, lon }) {
  return L.latLng(lat, lon - 360 * Math.round((lon - map.getCenter().lng) / 360));
}

/** The items of an `ol.directions`. A click on one shows its spot in the viewer. */
function directionItems(steps, viewer) {
  return steps.map((step) => {
    const hasLength = step.action !== "arrive" && step.distance_m !== null;
    const length = element("small", "", hasLength ? formatDistance(step.distance_m) : "");
    const button = element("button", "", step.instruction, length);
    button.addEventListener("click", () => {
      viewer.clock.finish();
      viewer.map.setView(nearView(viewer.map, step), CLOSE_UP_ZOOM);
      viewer.root.scrollIntoView({ block: "nearest" });
    });
    return element("li", "", button);
  });
}
