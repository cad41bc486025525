// The start of a saved page, and what folium's own layers expect to find on one.
"use strict";

/** Build the viewer around folium's map, from the JSON in the element with this id. */
function showSavedPage(map, contentId) {
  const content = JSON.parse(document.getElementById(contentId).text);
  const { title, caption, scenes, roads, itineraries, notices, tiles } = content;
  Object.assign(wording, content.wording);
  const root = element("div", "saved-page");
  map.getContainer().before(root);
  const viewer = new Viewer(root, {
    tiles,
    firstMap: map,
    isAbstract: scenes[0].is_abstract,
    hasLinkedViews: content.has_linked_views,
  });
  const heading = element("div", "viewer-header", element("h1", "viewer-title", title));
  // The caption begins with the way of travelling, which may be in the title already.
  const phrases = (caption ?? "").split(" · ");
  if (title.startsWith(phrases[0])) phrases.shift();
  if (phrases.length) heading.append(element("p", "circumstances", phrases.join(" · ")));
  heading.lang = wording.language;
  viewer.grid.before(heading);
  if (notices.length) viewer.grid.before(noticeList(notices));
  if (itineraries.length) addItineraries(content, viewer);
  if (roads) viewer.setRoads(roads);
  viewer.show(scenes);
  viewer.fit();
  return viewer;
}

/** The list may have to scroll, so each notice of several tells how many there are. */
function noticeList(notices) {
  const items = notices.map((text, index) => {
    const item = element("li", "", text);
    if (notices.length > 2) item.dataset.number = `${index + 1}/${notices.length}`;
    return item;
  });
  return Object.assign(element("ul", "notices", ...items), { tabIndex: 0, ariaLabel: "Notices" });
}

/** The directions, which start open where there is room for them beside the map. */
function addItineraries({ itineraries, caption, directions_heading: commonHeading }, viewer) {
  const heading = (itinerary) => `${itinerary.title} · ${formatTravel(itinerary)}`;
  const isOne = itineraries.length === 1;
  const sections = itineraries.map((itinerary, index) =>
    element(
      "section",
      "",
      isOne ? "" : element("h3", "", heading(itinerary)),
      // On paper each of several begins a sheet, which may be handed over alone.
      isOne ? "" : element("p", "circumstances", itinerary.caption ?? caption),
      itinerary.stops.length ? stopList(itinerary.stops) : "",
      element("ol", "directions", ...directionItems(itinerary.steps, viewer, index)),
    ),
  );
  const summary = element("summary", "", isOne ? heading(itineraries[0]) : commonHeading);
  const details = element("details", "itinerary", summary, ...sections);
  details.lang = wording.language;
  details.open = matchMedia("(min-width: 761px) and (min-height: 501px)").matches;
  viewer.grid.before(details);
  // Not on "toggle", which also follows the line above and would undo a view that the user set.
  summary.addEventListener("click", () => requestAnimationFrame(() => viewer.fit()));

  let isOpenOnScreen = null;
  const layOut = () => {
    if (isPrinting()) {
      isOpenOnScreen = details.open;
      details.open = true;
      viewer.root.append(details);
    } else if (isOpenOnScreen !== null) {
      details.open = isOpenOnScreen;
      isOpenOnScreen = null;
      viewer.grid.before(details);
    }
  };
  addEventListener("themechange", layOut, { capture: true }); // before the viewer measures
}

function stopList(stops) {
  const items = stops.map(({ label, time }, index) => {
    const item = element("li", "", label, element("small", "", time));
    item.dataset.stop = stopLetter(index, stops.length);
    return item;
  });
  return element("ol", "stops", ...items);
}

// page.py replaces these paths with the images themselves.
L.Icon.Default.imagePath = "";
L.Icon.Default.mergeOptions({
  iconUrl: "images/marker-icon.png",
  iconRetinaUrl: "images/marker-icon-2x.png",
  shadowUrl: "images/marker-shadow.png",
});

// Folium calls jQuery for just two things: to parse a popup's HTML, and to wait for the page.
window.$ ??= (argument) =>
  argument === document
    ? { ready: (run) => document.addEventListener("DOMContentLoaded", run) }
    : document.createRange().createContextualFragment(argument).children;
