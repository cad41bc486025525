// What each of the user's actions makes of the trip.

import { ask, coordinatesText, problem, textFor } from "./api.js";
import { clickedClosure, listenForStreets } from "./closing.js";
import { PHONE, byId } from "./dom.js";
import { listenForFiles, readFile } from "./files.js";
import { canAddStop } from "./form.js";
import { bestOrder } from "./ordering.js";
import { stopsOf, vehicleOf } from "./trip.js";

export class Editor {
  /** What the parts of the page call when the user acts. Those about a stop get its index. */
  handlers = {
    onSettings: (settings) => this.app.change(settings),
    onType: (index, text) => this.#setStop(index, text),
    onPaste: (index, text) => this.#pasteStops(index, text),
    onPick: (index, place) => this.#pick(index, place),
    onDrag: (index, place) => this.#dropPin(index, place),
    onMove: (index, newIndex) => this.#moveStop(index, newIndex),
    onRemove: (index) => this.#removeStop(index),
    onChoice: (index) => this.app.change({ choice: String(index) }),
    onCloseRoad: (place) => this.#closeRoad(place),
    onCloseArea: (corners) => this.#close(corners.map(coordinatesText).join(";")),
    onReopen: (text) => this.#reopen(text),
    clickChoices: () => this.#clickChoices(),
  };

  constructor(app) {
    this.app = app;
    byId("trip").addEventListener("submit", (event) => {
      event.preventDefault();
      app.change({ ...app.settings.read(), stops: app.stopList.withTyping(this.#trip.stops) });
    });
    const actions = {
      "add-stop": () => this.#addStop(),
      swap: () => app.change({ stops: this.#trip.stops.toReversed() }),
      clear: () => app.change({ stops: ["", ""], close: [] }, { undoable: "The trip is cleared." }),
      "best-order": () => this.#putInBestOrder(),
      "close-road": () => app.picker.start("road", app.stage.viewer.map),
      "close-area": () => app.picker.start("area", app.stage.viewer.map),
    };
    for (const [id, act] of Object.entries(actions)) byId(id).addEventListener("click", act);
    listenForStreets(
      byId("street"),
      () => this.#trip,
      (name) => this.#close(name),
    );
    listenForFiles({
      onTrace: (file) => this.#match(file),
      onSpreadsheet: (file) => this.#loadStops(file),
      onSeveral: () =>
        app.attempt(() => Promise.reject(problem("bad_input", "Drop one file at a time."))),
    });
  }

  get #trip() {
    return this.app.trip;
  }

  get #limits() {
    return this.app.info.limits;
  }

  // Stops

  #setStop(index, text, options) {
    return this.app.change({ stops: this.#trip.stops.with(index, text) }, options);
  }

  #dropPin(index, place) {
    this.#setStop(index, coordinatesText(place), { keepView: true });
  }

  /** The label stands for the place at once, and gives way if it turns out to fit others too. */
  async #pick(index, place) {
    this.#setStop(index, place.label);
    const text = await textFor(place);
    if (text !== place.label && this.#trip.stops[index] === place.label)
      this.#setStop(index, text, { replace: true });
  }

  /** Add a stop before B, or at the end of a round trip. */
  #addStop(place = null) {
    const { stops, round } = this.#trip;
    const index = round ? stops.length : stops.length - 1;
    const text = place ? coordinatesText(place) : "";
    this.app.change({ stops: stops.toSpliced(index, 0, text) }, { keepView: true });
    if (!place) this.app.stopList.focus(index);
  }

  #moveStop(index, newIndex) {
    const { stops } = this.#trip;
    this.app.change({ stops: stops.with(index, stops[newIndex]).with(newIndex, stops[index]) });
    this.app.stopList.focus(newIndex, newIndex < index ? "up" : "down");
  }

  #removeStop(index) {
    const { stops } = this.#trip;
    const undoable = stops[index] && `${stops[index]} is removed.`;
    this.app.change({ stops: stops.toSpliced(index, 1) }, { undoable });
    if (!PHONE.matches) this.app.stopList.focus(index); // A phone would bring up its keyboard.
  }

  #putInBestOrder() {
    this.app.attempt(async (signal) => {
      const { stops, ...options } = await bestOrder(this.#trip, this.app.answer, signal);
      const isSame = String(stops) === String(this.#trip.stops);
      this.app.change({ stops }, { ...options, undoable: isSame ? "" : "The order is changed." });
    });
  }

  // Lists and files

  /** The list takes the place of one stop, and of any empty ones after it. */
  #pasteStops(index, text) {
    this.app.attempt(async (signal) => {
      const list = await ask("stops", {}, { signal, body: text });
      const { stops } = this.#trip;
      const later = stops.slice(index + 1).filter(Boolean);
      this.#takeStops([...stops.slice(0, index), ...list.stops, ...later], list, "the pasted list");
    });
  }

  #loadStops(file) {
    this.app.attempt(async (signal) => {
      const { name, bytes } = await readFile(file, this.#limits.stop_list_bytes);
      const list = await ask("stops", { name }, { signal, body: bytes });
      this.#takeStops(list.stops, list, name);
    });
  }

  #takeStops(stops, list, source) {
    const maxStops = this.#limits.stops - 1;
    if (stops.length > maxStops)
      throw problem("too_big", `That makes ${stops.length} stops. A trip may have ${maxStops}.`);
    const count = list.stops.length === 1 ? "1 stop is" : `${list.stops.length} stops are`;
    this.app.change(
      { mode: "route", stops: stops.length > 1 ? stops : [...stops, ""] },
      { notices: list.notices, undoable: `${count} taken from ${source}.` },
    );
  }

  #match(file) {
    this.app.attempt(async (signal) => {
      const trace = await readFile(file, this.#limits.gpx_bytes);
      signal.throwIfAborted();
      this.app.trace = trace;
      this.app.change({ mode: "match" });
    });
  }

  // Closures

  #close(text) {
    this.app.change({ close: [...new Set([...this.#trip.close, text])] }, { keepView: true });
  }

  /** The server names the road that was clicked. The trip keeps that name, and not the click. */
  #closeRoad(place) {
    const click = clickedClosure(this.app.stage.viewer.map, place, this.app.answer);
    this.app.attempt(async (signal) => {
      const { close } = await ask("closure", { ...click, ...vehicleOf(this.#trip) }, { signal });
      this.#close(close);
    });
  }

  #reopen(text) {
    const label = this.app.answer.closures.find((closure) => closure.text === text)?.label;
    const close = this.#trip.close.filter((other) => other !== text);
    this.app.change({ close }, { undoable: label ? `${label} is open again.` : "" });
  }

  /** What a click on the map may do now, in the form that `Picker` takes. */
  #clickChoices() {
    const [trip, limits] = [this.#trip, this.#limits];
    const stops = stopsOf(trip);
    const setter = (index) => (place) => this.#dropPin(index, place);
    const blank = stops.find(({ text }) => !text);
    if (blank) return [["", setter(blank.index)]];
    if (!stops.length) return [];
    const isRoute = trip.mode === "route";
    return [
      [stops[0].letter === "A" ? "From here" : "To here", setter(0)],
      isRoute && canAddStop(trip, limits) && ["Stop here", (at) => this.#addStop(at)],
      isRoute && !trip.round && ["To here", setter(stops.length - 1)],
      trip.close.length < limits.closures && ["Close this road", (at) => this.#closeRoad(at)],
    ].filter(Boolean);
  }
}
