// The start of a saved page, and what folium's own layers expect to find on one.
"use strict";

/** Build the viewer around folium's map, from the JSON in the element with this id. */
function showSavedPage(map, contentId) {
  const { title, scenes, roads, tiles } = JSON.parse(document.getElementById(contentId).text);
  const root = element("div", "saved-page");
  map.getContainer().before(root);
  const viewer = new Viewer(root, { title, tiles, firstMap: map });
  viewer.setRoads(roads);
  viewer.show(scenes);
  viewer.fit();
  return viewer;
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
