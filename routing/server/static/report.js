// The answer in words: problems, the headline, notices, routes to choose from, and directions.

import { PHONE, badge, button, byId, replaceKeepingFocus } from "./dom.js";
import { formatDifference, isTemporary, problemText } from "./wording.js";

const SLOW_MS = 4000;
const FAR_M = 100; // A stop that is this far from the road gets a notice.
const FORMAT_NAMES = { gpx: "GPX", geojson: "GeoJSON" };

export class Report {
  #slowTimer = 0;
  #letters = [];

  /** `handlers` are onCancel, onRetry, onPick, onReopen, onChoice and onDownload. */
  constructor(viewer, handlers) {
    Object.assign(this, { viewer, handlers });
    const unfold = () => (byId("itinerary").open = isPrinting() || !PHONE.matches);
    PHONE.addEventListener("change", unfold);
    for (const type of ["beforeprint", "afterprint"]) addEventListener(type, unfold);
    unfold();
  }

  showWaiting() {
    this.#setBusy(true);
    byId("status").replaceChildren("Searching…");
    byId("actions").replaceChildren();
    this.#slowTimer = setTimeout(() => {
      byId("status").replaceChildren("Still waiting. The server may be building a network.");
      byId("actions").replaceChildren(button("Cancel", this.handlers.onCancel));
    }, SLOW_MS);
  }

  /** Show an answer. `letters` has the pin's letter for each of the trip's stops. */
  show(answer, letters) {
    this.#letters = letters;
    this.showProblems(answer.problems);
    byId("status").replaceChildren(
      answer.headline ? element("b", "", answer.headline) : answer.hint,
    );
    byId("actions").replaceChildren(...this.#downloadButtons(answer.files));
    byId("remarks").replaceChildren(
      ...answer.facts.map((fact) => element("li", "", fact)),
      ...answer.stops.flatMap(stopNotices),
      ...answer.notices.map((notice) => element("li", "notice", notice)),
    );
    replaceKeepingFocus(byId("choices"), answer.choices.map(this.#choiceItem, this));
    byId("choices").hidden = !answer.choices.length;
    this.#showDirections(answer);
    this.#setBusy(false);
  }

  showProblems(problems) {
    // One cause, such as a server that is down, may fail every request.
    const byText = Map.groupBy(problems, problemText);
    const items = [...byText].map(([text, group]) => this.#problemItem(text, group));
    byId("problem").replaceChildren(...items);
  }

  #setBusy(isBusy) {
    clearTimeout(this.#slowTimer);
    byId("viewer").ariaBusy = isBusy;
  }

  /** One paragraph for all the problems that have this text, with buttons that may help. */
  #problemItem(text, problems) {
    const [first] = problems;
    const { onRetry, onPick, onReopen } = this.handlers;
    if (isTemporary(first))
      return element("div", "", element("p", "", text), button("Try again", onRetry));
    const stops = [...new Set(problems.flatMap(({ stops }) => stops ?? []))];
    const pins = stops.flatMap((index) => [badge(this.#letters[index]), " "]);
    const buttons = (first.candidates ?? []).map((place, at) => {
      const node = button(place.label, () => onPick(stops[0], place));
      node.dataset.candidate = candidateLetter(at);
      return node;
    });
    if (first.closure !== undefined)
      buttons.push(button("Remove this closure", () => onReopen(first.closure)));
    return element("div", "", element("p", "", ...pins, text), ...buttons);
  }

  #downloadButtons(files) {
    return (files?.formats ?? []).map((format) =>
      button(FORMAT_NAMES[format], () => this.handlers.onDownload(files, format), {
        className: "download",
        ariaLabel: `Download as ${FORMAT_NAMES[format]}`,
      }),
    );
  }

  #choiceItem({ route, isChosen }, index, choices) {
    const radio = Object.assign(element("input"), { type: "radio", name: "choice" });
    Object.assign(radio, { id: `choice-${index}`, checked: isChosen });
    radio.addEventListener("change", () => this.handlers.onChoice(index));
    const others = choices.map((choice) => choice.route).filter((other) => other !== route);
    const road = distinctiveRoad(route, others);
    const figures = index ? formatDifference(route, choices[0].route) : formatTravel(route);
    const name = road ? `Via ${road}` : `Route ${index + 1}`;
    return element("label", "", radio, element("span", "", name), element("small", "", figures));
  }

  #showDirections({ steps, stops }) {
    const items = directionItems(steps, this.viewer);
    const isRoundTrip = steps.at(-1)?.arrival?.total === stops.length;
    if (isRoundTrip) items.at(-1).querySelector("[data-stop]").dataset.stop = "A";
    byId("directions").replaceChildren(...items);
    byId("directions").lang = wording.language;
    byId("itinerary").hidden = !steps.length;
    byId("directions").scrollTop = byId("report").scrollTop = 0;
  }
}

/** Candidates for an address get small letters, since the stops have capitals and numbers. */
export function candidateLetter(index) {
  return String.fromCharCode("a".charCodeAt(0) + index);
}

function stopNotices({ letter, waypoint }) {
  const { notices = [], moved, snap_distance_m: gapM } = waypoint ?? {};
  const far = gapM >= FAR_M && !moved;
  const gap = far
    ? [`The nearest usable road is ${formatDistance(gapM)} away, at the end of the dotted line.`]
    : [];
  return [...notices, ...gap].map((text) => element("li", "notice", badge(letter), " ", text));
}

/** The name of the longest step that no other route has, or else of the longest. */
function distinctiveRoad(route, others) {
  const nameOf = (step) => step.name || step.ref;
  const namesOfOthers = others.flatMap(({ steps }) => steps.map(nameOf));
  const names = route.steps.toSorted((a, b) => b.distance_m - a.distance_m).map(nameOf);
  return names.find((name) => name && !namesOfOthers.includes(name)) ?? names.find(Boolean);
}
