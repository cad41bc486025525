// A route's directions, for the saved page and the served one.
"use strict";

const CLOSE_UP_ZOOM = 17;

/** A place in the copy of the world that a map or a box shows. It matters near longitude 180. */
function nearView(view, { lat, lon }) {
  return L.latLng(lat, lon - 360 * Math.round((lon - view.getCenter().lng) / 360));
}

/** The items of an `ol.directions`. A click on one shows and marks its place in this panel. */
function directionItems(steps, viewer, panelIndex = 0) {
  return steps.map((step, index) => {
    const hasLength = step.action !== "arrive" && step.distance_m !== null;
    const length = element("small", "", hasLength ? formatDistance(step.distance_m) : "");
    const button = element("button", "", step.instruction, length);
    if (index === 0) button.dataset.stop = "A";
    if (step.arrival) button.dataset.stop = stopLetter(step.arrival.number, step.arrival.total + 1);
    button.addEventListener("click", () => {
      document.querySelector(".directions [aria-current]")?.removeAttribute("aria-current");
      button.setAttribute("aria-current", "step");
      const { map } = viewer.panels[panelIndex];
      const place = nearView(map, step);
      viewer.clock.finish();
      viewer.mark(place);
      // Leaflet drops a change of view that comes while it animates the last.
      map.setView(place, CLOSE_UP_ZOOM, { animate: false });
      viewer.root.scrollIntoView({ block: "nearest" });
      if (!viewer.hasLinkedViews) map.getContainer().scrollIntoView({ block: "nearest" });
    });
    return element("li", "", button);
  });
}
