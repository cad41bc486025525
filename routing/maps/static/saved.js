// The start of a saved page, and what folium's own layers expect to find on one.
"use strict";

/** Build the viewer around folium's map, from the JSON in the element with this id. */
function showSavedPage(map, contentId) {
  const content = JSON.parse(document.getElementById(contentId).text);
  const { title, scenes, roads, steps, tiles } = content;
  const root = element("div", "saved-page");
  map.getContainer().before(root);
  const viewer = new Viewer(root, { title, tiles, firstMap: map });
  if (steps.length) viewer.grid.before(itinerary(steps, scenes[0], viewer));
  if (roads) viewer.setRoads(roads);
  viewer.show(scenes);
  viewer.fit();
  return viewer;
}

/** The directions, which start open where there is room for them beside the map. */
function itinerary(steps, scene, viewer) {
  const summary = element("summary", "", `Directions · ${formatTravel(scene)}`);
  const list = element("ol", "directions", ...directionItems(steps, viewer));
  const details = element("details", "itinerary", summary, list);
  details.open = matchMedia("(min-width: 761px)").matches;
  // Not on "toggle", which also follows the line above and would undo a view that the user set.
  summary.addEventListener("click", () => requestAnimationFrame(() => viewer.fit()));
  return details;
}

// page.py replaces these paths with the images themselves.
L.Icon.Default.imagePath = "";
L.Icon.Default.mergeOptions({
  iconUrl: "images/marker-icon.png",
  iconRetinaUrl: "images/marker-icon-2x.png",
  shadowUrl: "images/marker-shadow.png",
});

// Folium calls jQuery for just two things: to parse a popup's HTML, and to wait for the page.
window.$ ??= (subject) =>
  subject === document
    ? { ready: (run) => document.addEventListener("DOMContentLoaded", run) }
    : document.createRange().createContextualFragment(subject).children;
