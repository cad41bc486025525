// The page of `routing serve`: whenever the trip changes, ask for it and show the answer.
//
// trip.js holds what the user asks for, and answers.js gets the answer through api.js. The user
// edits the trip in form.js, stops.js and picking.js. The answer is shown in words by report.js,
// and on the map by stage.js and marks.js. Names that no module imports, such as `element`,
// `Viewer` and `formatDistance`, come from the drawing code that saved maps use too.

import { BLANK, answerFor, bestOrder, forgetLookups } from "./answers.js";
import * as api from "./api.js";
import { PHONE, byId } from "./dom.js";
import { Settings, canAddStop } from "./form.js";
import { Picker } from "./picking.js";
import { Report } from "./report.js";
import { RoadLoader } from "./roads.js";
import { Stage } from "./stage.js";
import { StopList } from "./stops.js";
import { readUrl, stopsOf, writeUrl } from "./trip.js";
import { formatDifference, problemText } from "./wording.js";

class App {
  #freshSignal = api.latestOnly();
  #freshWatch = api.latestOnly();
  #answer = BLANK;
  #updating = null;
  #hasSideProblem = false;
  #file = null; // The GPX file is kept here, since no URL can hold it.

  constructor(info) {
    this.info = info;
    const handlers = {
      onType: (index, text) => this.#setStop(index, text),
      onPick: (index, place) => this.#pick(index, place),
      onDrag: (index, place) => this.#dropPin(index, place),
      onMove: (index, newIndex) => this.#moveStop(index, newIndex),
      onRemove: (index) => this.#removeStop(index),
      onReopen: (text) =>
        this.#change({ close: this.trip.close.filter((other) => other !== text) }),
      onChoice: (index) => this.#change({ choice: String(index) }),
      onDownload: (files, format) => this.#download(files, format),
      onCancel: () => this.#cancel(),
      onRetry: () => this.#update(),
    };
    this.settings = new Settings(byId("trip"), info, (settings) => this.#change(settings));
    this.stopList = new StopList(byId("stops"), handlers);
    this.picker = new Picker(byId("viewer"), {
      choices: () => this.#clickChoices(),
      onClose: (places) => this.#close(places.map(api.coordinatesText).join(";")),
      maxCorners: info.limits.area_corners,
    });
    this.stage = new Stage(byId("viewer"), info.bounds, this.picker, handlers);
    this.report = new Report(this.stage.viewer, handlers);
    this.roads = new RoadLoader(this.stage.viewer, (error) => this.#showSideProblem(error));
    this.#listenToForm();
    this.#listenForFiles();
    addEventListener("hashchange", () => this.#change(readUrl(info), { replace: true }));

    const example = !location.hash && info.example ? { stops: info.example } : {};
    this.#change({ ...readUrl(info), ...example }, { replace: true });
  }

  #listenToForm() {
    byId("trip").addEventListener("submit", async (event) => {
      event.preventDefault();
      const stops = this.stopList.withTyping(this.trip.stops);
      await this.#change({ ...this.settings.read(), stops });
      if (PHONE.matches && this.#answer.headline) byId("report").scrollIntoView();
    });
    const actions = {
      "add-stop": () => this.#addStop(),
      swap: () => this.#change({ stops: this.trip.stops.toReversed() }),
      clear: () => this.#change({ stops: ["", ""], close: [] }),
      "best-order": () => this.#putInBestOrder(),
      "close-road": () => this.picker.start("road", this.stage.viewer.map),
      "close-area": () => this.picker.start("area", this.stage.viewer.map),
      "choose-file": () => byId("gpx").click(),
    };
    for (const [id, act] of Object.entries(actions)) byId(id).addEventListener("click", act);

    const street = byId("street");
    const closeStreet = () => {
      const name = street.value.trim();
      street.value = "";
      if (name) this.#close(name);
    };
    street.addEventListener("change", closeStreet);
    street.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      closeStreet();
    });
  }

  #listenForFiles() {
    const match = (file) => {
      if (!file) return;
      this.#file = file;
      this.#change({ mode: "match" });
    };
    byId("gpx").addEventListener("change", ({ target }) => {
      match(target.files[0]);
      target.value = ""; // Then the same file can be chosen again.
    });
    for (const type of ["dragover", "dragleave", "drop"]) {
      addEventListener(type, (event) => {
        if (!event.dataTransfer.types.includes("Files")) return;
        event.preventDefault();
        document.body.classList.toggle("dropping", type === "dragover");
        if (type === "drop") match(event.dataTransfer.files[0]);
      });
    }
  }

  // Changing the trip

  /** Change the trip. With `replace`, the history gets no entry. `#update` takes other options. */
  #change(changes, { replace = false, ...options } = {}) {
    // The alternatives of another trip are other routes. Another wording leaves them as they are.
    const differs = ([name, value]) =>
      !(name in wording) && String(value) !== String(this.trip?.[name]);
    const choice = Object.entries(changes).some(differs) ? "0" : this.trip.choice;
    this.trip = { ...this.trip, choice, ...changes };
    const { language, units } = this.trip;
    Object.assign(wording, { language: language.replace("_", "-"), units });
    writeUrl(this.trip, { replace });
    this.settings.show(this.trip);
    this.stopList.show(this.trip);
    this.picker.cancel();
    this.#updating = this.#update(options);
    return this.#updating;
  }

  #setStop(index, text, options) {
    return this.#change({ stops: this.trip.stops.with(index, text) }, options);
  }

  #dropPin(index, place) {
    this.#setStop(index, api.coordinatesText(place), { keepView: true });
  }

  /** The label stands for the place at once, and gives way if it turns out to fit others too. */
  async #pick(index, place) {
    this.#setStop(index, place.label);
    const text = await api.textFor(place);
    if (text !== place.label && this.trip.stops[index] === place.label)
      this.#setStop(index, text, { replace: true });
  }

  /** Add a stop before B, or at the end of a round trip. */
  #addStop(place = null) {
    const { stops, round } = this.trip;
    const index = round ? stops.length : stops.length - 1;
    const text = place ? api.coordinatesText(place) : "";
    this.#change({ stops: stops.toSpliced(index, 0, text) }, { keepView: true });
    if (!place) this.stopList.focus(index);
  }

  #moveStop(index, newIndex) {
    const { stops } = this.trip;
    this.#change({ stops: stops.with(index, stops[newIndex]).with(newIndex, stops[index]) });
    this.stopList.focus(newIndex, newIndex < index ? "up" : "down");
  }

  #removeStop(index) {
    this.#change({ stops: this.trip.stops.toSpliced(index, 1) });
    if (!PHONE.matches) this.stopList.focus(index); // A phone would bring up its keyboard.
  }

  #close(text) {
    this.#change({ close: [...new Set([...this.trip.close, text])] }, { keepView: true });
  }

  /** What a click on the map may do now, in the form that `Picker` takes. */
  #clickChoices() {
    const { trip, info } = this;
    const stops = stopsOf(trip);
    const setter = (index) => (place) => this.#dropPin(index, place);
    const blank = stops.find(({ text }) => !text);
    if (blank) return [["", setter(blank.index)]];
    if (!stops.length) return [];
    const isRoute = trip.mode === "route";
    return [
      [stops[0].letter === "A" ? "From here" : "To here", setter(0)],
      isRoute && canAddStop(trip, info.limits) && ["Stop here", (at) => this.#addStop(at)],
      isRoute && !trip.round && ["To here", setter(stops.length - 1)],
      trip.close.length < info.limits.closures && [
        "Close this road",
        (place) => this.#close(api.coordinatesText(place)),
      ],
    ].filter(Boolean);
  }

  async #putInBestOrder() {
    await this.#updating; // The press may have left an edited field. Compare with that route.
    const [before, signal] = [this.#answer.figures, this.#freshSignal()];
    this.report.showWaiting();
    const tour = await bestOrder(this.trip, signal).catch((error) => ({ error }));
    if (signal.aborted) return;
    if (tour.error) return this.#show({ ...this.#answer, problems: [tour.error] });
    const best = tour.optimal ? "the best order" : "the best order that was found";
    const isSame = tour.order.every((position, at) => position === at);
    const gain = before ? `: ${formatDifference(tour, before)}` : "";
    const fact = isSame ? `The stops are already in ${best}.` : `Now in ${best}${gain}.`;
    this.#change({ stops: tour.stops }, { fact });
  }

  // Answering

  /** Ask for the trip and show the answer, with any `fact` as its first remark. */
  async #update({ keepView = false, fact = null } = {}) {
    const [trip, signal] = [this.trip, this.#freshSignal()];
    this.roads.setProfile(trip.profile);
    const { problems } = this.settings;
    if (problems.length) return this.#show(this.#unanswered(problems));
    this.report.showWaiting();
    const answer = await answerFor(trip, { signal, info: this.info, file: this.#file });
    if (signal.aborted) return;
    this.#show(fact ? { ...answer, facts: [fact, ...answer.facts] } : answer, keepView);
  }

  #cancel() {
    this.#freshSignal();
    this.#show(this.#unanswered([api.problem("cancelled", "The search was cancelled.")]));
  }

  #unanswered(problems) {
    return { ...BLANK, closures: this.trip.close.map((text) => ({ text })), problems };
  }

  #show(answer, keepView = false) {
    const { trip } = this;
    this.#answer = answer;
    const faulty = answer.problems.flatMap(({ stops }) => stops ?? []);
    this.stopList.showMatches(answer.stops, faulty);
    this.settings.showClosures(answer.closures);
    const subject = {
      route: [answer.stops.map(({ text }) => text), trip.round, answer.choices.length],
      reach: [trip.stops[0], trip.minutes, trip.direction, trip.profile],
      match: [this.#file?.name, this.#file?.size],
    }[trip.mode];
    this.stage.show(answer, JSON.stringify([subject, answer.scenes.length]), keepView);
    const letters = stopsOf(trip).map(({ letter }) => letter);
    this.report.show(answer, letters);
    this.#watchForServer(answer.problems);
  }

  async #download({ name, parameters, file }, format) {
    try {
      await api.download(`${name}.${format}`, parameters, file);
      this.#showSideProblem(null);
    } catch (error) {
      this.#showSideProblem(error);
    }
  }

  /** Show a problem of the base map or a download, beside the answer's. Null takes it away. */
  #showSideProblem(error) {
    if (!error && !this.#hasSideProblem) return;
    this.#hasSideProblem = Boolean(error);
    const problems = [...this.#answer.problems, ...(error ? [error] : [])];
    this.report.showProblems(problems);
    this.#watchForServer(problems);
  }

  /** If the server could not be reached, wait until it is back, and then ask again. */
  async #watchForServer(problems) {
    const signal = this.#freshWatch();
    if (!problems.some(({ code }) => code === "unreachable")) return;
    await api.serverIsBack(signal);
    if (signal.aborted) return;
    forgetLookups();
    this.#update({ keepView: true });
  }
}

async function serverInfo() {
  const info = await api.ask("info");
  const [south, west, north, east] = info.bounds;
  if (east - west > 180) {
    // Roads on both sides of longitude 180 seem to span the world. Seen from there, they do not.
    info.bounds = (await api.ask("roads", { south, west: 0, north, east: 360 })).bounds;
  }
  return info;
}

async function start() {
  const info = await serverInfo().catch(async (error) => {
    byId("problem").replaceChildren(element("div", "", element("p", "", problemText(error))));
    await api.serverIsBack();
  });
  return info ? new App(info) : start();
}

start();
