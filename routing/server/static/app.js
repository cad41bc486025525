// The page of `routing serve`: whenever the trip changes, ask for it and show the answer.

import { ask, coordinatesText, latestOnly, textFor } from "./api.js";
import { Pins } from "./pins.js";
import { RoadSupply } from "./roads.js";
import { Suggestions } from "./suggestions.js";
import { ENDS, TripForm } from "./trip.js";

const byId = (id) => document.getElementById(id);

class App {
  #freshSignal = latestOnly();
  #shownEnds = "";

  constructor(info) {
    this.form = new TripForm(byId("trip"), info);
    this.pins = new Pins({
      emptyEnd: () => ENDS.find((end) => !this.form.trip[end]),
      onSet: (end, place) => this.#change({ [end]: coordinatesText(place) }, { keepView: true }),
    });
    const onPanel = (panel) => this.pins.addTo(panel.map);
    this.viewer = new Viewer(byId("viewer"), { pins: false, onPanel });
    this.viewer.fit(toLatLngBounds(info.bounds));
    this.roads = new RoadSupply(this.viewer, showProblem);
    this.#listen();

    this.form.readUrl();
    if (!location.hash && info.example) [byId("from").value, byId("to").value] = info.example;
    this.form.writeUrl({ replace: true });
    this.#update();
  }

  #listen() {
    for (const end of ENDS) new Suggestions(byId(end), (place) => this.#choose(end, place));
    byId("trip").addEventListener("submit", (event) => {
      event.preventDefault();
      this.#change();
    });
    for (const id of ["profile", "algorithm", "beside"]) {
      byId(id).addEventListener("change", () => this.#change());
    }
    byId("swap").addEventListener("click", () => {
      this.#change({ from: byId("to").value, to: byId("from").value });
    });
    byId("clear").addEventListener("click", () => this.#change({ from: "", to: "" }));
    addEventListener("hashchange", () => {
      this.form.readUrl();
      this.#update();
    });
  }

  async #choose(end, place) {
    const typed = byId(end).value;
    const text = await textFor(place);
    if (byId(end).value === typed) this.#change({ [end]: text });
  }

  #change(ends = {}, options = {}) {
    for (const [end, text] of Object.entries(ends)) byId(end).value = text;
    this.form.writeUrl();
    this.#update(options);
  }

  async #update({ keepView = false } = {}) {
    const [trip, signal] = [this.form.trip, this.#freshSignal()];
    const isComplete = trip.from && trip.to;
    this.roads.setProfile(trip.profile);
    byId("problem").replaceChildren();
    byId("status").textContent = isComplete ? "Searching…" : "";
    byId("viewer").ariaBusy = true;

    const { from, to, profile } = trip;
    const askFor = (algorithm) => ask("trace", { from, to, profile, algorithm }, signal);
    const results = isComplete ? await Promise.allSettled(trip.algorithms.map(askFor)) : [];
    if (signal.aborted) return;
    const answers = results.flatMap((result) => result.value ?? []);
    const failure = results.find((result) => result.reason)?.reason;
    if (answers.length) this.#showAnswers(trip, answers, keepView);
    else await this.#showEnds(trip, signal);
    if (signal.aborted) return;
    if (failure && !byId("problem").hasChildNodes()) showProblem(failure);
    byId("viewer").ariaBusy = false;
  }

  #showAnswers(trip, answers, keepView) {
    const { viewer } = this;
    const [{ route, scene }] = answers;
    const panelCount = viewer.panels.length;
    viewer.show(answers.map((answer) => answer.scene));
    this.pins.show({ from: scene.waypoints[0], to: scene.waypoints.at(-1) });

    // One who has moved the map to a spot wants to see what another algorithm does just there.
    const ends = JSON.stringify([trip.from, trip.to]);
    const isSameTrip = ends === this.#shownEnds && panelCount === answers.length;
    const isInView = viewer.map.getBounds().intersects(viewer.bounds);
    if ((keepView || isSameTrip) && isInView) viewer.refresh();
    else viewer.fit();
    this.#shownEnds = ends;

    const notices = route.notices.map((notice) => element("span", "", notice));
    byId("status").replaceChildren(element("b", "", formatTravel(route)), ...notices);
    byId("directions").replaceChildren(...directionItems(route.steps, viewer));
    if (!matchMedia("(prefers-reduced-motion: reduce)").matches) viewer.clock.play();
  }

  /** Without a route, pin the ends that can be found, and say what is wrong with the others. */
  async #showEnds(trip, signal) {
    const find = (end) => (trip[end] ? ask("geocode", { q: trip[end] }, signal) : null);
    const results = await Promise.allSettled(ENDS.map(find));
    if (signal.aborted) return;
    const { map } = this.viewer;
    this.viewer.show([]);
    this.#shownEnds = "";
    const places = results.map(({ value }) => (value ? nearView(map, value) : null));
    this.pins.show({ from: places[0], to: places[1] });
    const isComplete = trip.from && trip.to;
    if (!isComplete)
      places.forEach((place) => place && map.panInside(place, { padding: [40, 40] }));

    byId("directions").replaceChildren();
    const wanted = trip.from ? "the destination" : "the start";
    byId("status").textContent = isComplete ? "" : `Type ${wanted}, or click on the map.`;
    const failed = results.findIndex((result) => result.reason);
    if (failed >= 0)
      showProblem(results[failed].reason, (place) => this.#choose(ENDS[failed], place));
  }
}

/** With `onChoose`, the places that an address may have meant are offered as buttons. */
function showProblem(error, onChoose = null) {
  const buttons = (onChoose ? error.candidates : []).map((place) => {
    const button = Object.assign(element("button", "", place.label), { type: "button" });
    button.addEventListener("click", () => onChoose(place));
    return button;
  });
  // The message's later lines list the same places.
  const message = buttons.length ? error.message.split("\n")[0] : error.message;
  byId("problem").replaceChildren(element("p", "", message), ...buttons);
}

async function start() {
  const info = await ask("info");
  const [south, west, north, east] = info.bounds;
  if (east - west > 180) {
    // Roads on both sides of longitude 180 seem to span the world. Seen from there, they do not.
    info.bounds = (await ask("roads", { south, west: 0, north, east: 360 })).bounds;
  }
  new App(info);
}

start().catch(showProblem);
