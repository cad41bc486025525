// The answer in words: problems, the headline, notices, routes to choose from, and directions.

import { retryAll } from "./api.js";
import { badge, button, byId, replaceKeepingFocus } from "./dom.js";
import { saveFile } from "./files.js";
import { formatDifference, isTemporary, problemText } from "./wording.js";

const SLOW_MS = 4000;
const FAR_M = 100; // A stop that is this far from the road gets a notice.
const FORMAT_NAMES = { gpx: "GPX", geojson: "GeoJSON" };

export class Report {
  #slowTimer = 0;
  #letters = [];

  /** `handlers` are onCancel, onPick, onReopen and onChoice. */
  constructor(viewer, handlers) {
    Object.assign(this, { viewer, handlers });
    byId("read-on").addEventListener("click", () => {
      setMapOnly(false);
      const top = byId("details").getBoundingClientRect().top - byId("summary").offsetHeight;
      byId("side").scrollBy(0, top);
    });
    byId("enlarge").addEventListener("click", () => {
      setMapOnly(byId("enlarge").ariaPressed !== "true");
    });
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

  /** Show all of an answer but its problems. `letters` has the pin's letter for each stop. */
  show(answer, letters) {
    this.#letters = letters;
    byId("status").replaceChildren(
      answer.headline ? element("b", "", answer.headline) : answer.hint,
    );
    byId("actions").replaceChildren(...Object.entries(answer.files).map(downloadButton));
    byId("circumstances").textContent = answer.circumstances ?? "";
    this.showRemarks(answer);
    replaceKeepingFocus(byId("choices"), answer.choices.map(this.#choiceItem, this));
    byId("choices").hidden = !answer.choices.length;
    this.#showDirections(answer);
    this.#setBusy(false);
  }

  showRemarks({ facts, detours, stops, notices, choices, steps }) {
    const remarks = [
      ...facts.map((fact) => element("li", "", fact)),
      ...(detours ?? []).map(({ text }) => element("li", "", text)),
      ...stops.flatMap(stopNotices),
      ...notices.map((notice) => element("li", "notice", notice)),
    ];
    byId("remarks").replaceChildren(...remarks);
    byId("remarks").ariaBusy = !detours;
    // A small screen may show only the headline, so this button says what follows it.
    const below = [
      remarks.length && `${remarks.length} ${remarks.length === 1 ? "note" : "notes"}`,
      choices.length && `${choices.length} routes`,
      steps.length && "Directions",
    ];
    byId("read-on").textContent = below.filter(Boolean).join(" · ");
  }

  /** Say what was just done, beside a button that calls `undo`. Without a text, say nothing. */
  offerUndo(text, undo) {
    const parts = [element("span", "", text), button("Undo", undo)];
    byId("undo").replaceChildren(...(text ? parts : []));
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
    const { onPick, onReopen } = this.handlers;
    const retry = button("Try again", () => retryAll(problems));
    if (isTemporary(first)) return element("div", "", element("p", "", text), retry);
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

  #choiceItem({ route, isChosen, tag }, index, choices) {
    const radio = Object.assign(element("input"), { type: "radio", name: "choice" });
    Object.assign(radio, { id: `choice-${index}`, checked: isChosen });
    radio.addEventListener("change", () => this.handlers.onChoice(index));
    const others = choices.map((choice) => choice.route).filter((other) => other !== route);
    const road = distinctiveRoad(route, others);
    const figures = index ? formatDifference(route, choices[0].route) : formatTravel(route);
    const name = road ? `Via ${road}` : `Route ${index + 1}`;
    const caption = element("span", "", ...(tag ? [element("b", "", `${tag}: `)] : []), name);
    return element("label", "", radio, caption, element("small", "", figures));
  }

  #showDirections({ steps, stops }) {
    const items = directionItems(steps, this.viewer);
    const isRoundTrip = steps.at(-1)?.arrival?.total === stops.length;
    if (isRoundTrip) items.at(-1).querySelector("[data-stop]").dataset.stop = "A";
    byId("directions").replaceChildren(...items);
    byId("directions").lang = wording.language;
    byId("report").scrollTop = 0;
  }
}

/** On a phone, fold away all but the headline and the map, or bring it back. */
function setMapOnly(isOn) {
  byId("enlarge").ariaPressed = document.body.classList.toggle("map-only", isOn);
}

function downloadButton([name, text]) {
  const format = FORMAT_NAMES[name.split(".").at(-1)];
  const properties = { className: "download", ariaLabel: `Download as ${format}` };
  return button(format, () => saveFile(name, text), properties);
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
