// The page of `routing serve`: whenever the trip changes, ask for it and show the answer.
//
// trip.js holds what the user asks for. The user edits it in form.js, stops.js, picking.js and
// closing.js, and editor.js turns each such edit into a new trip. answers.js gets the answer
// through api.js. It is shown in words by report.js, and on the map by stage.js and marks.js.
// Names that no module imports, such as `element`, `Viewer` and `formatDistance`, come from the
// drawing code that saved maps use too.

import { BLANK, answerFor, forgetLookups } from "./answers.js";
import * as api from "./api.js";
import { byId } from "./dom.js";
import { Editor } from "./editor.js";
import { Settings } from "./form.js";
import { Picker } from "./picking.js";
import { Report } from "./report.js";
import { RoadLoader } from "./roads.js";
import { Stage } from "./stage.js";
import { StopList } from "./stops.js";
import { readUrl, stopsOf, writeUrl } from "./trip.js";
import { problemText } from "./wording.js";

// An answer waits this long for its detours, which may need another network to be built.
const DETOURS_WAIT_MS = 1000;

class App {
  answer = BLANK;
  /** The GPX file is kept here, since no URL can hold it. It has a `name` and `bytes`. */
  trace = null;
  #freshSignal = api.latestOnly();
  #freshTaskSignal = api.latestOnly();
  #freshWatch = api.latestOnly();
  #updating = null;
  #retryTask = null; // This is set while a task is under way.
  #sideProblems = { task: null, roads: null };

  constructor(info) {
    this.info = info;
    const editor = new Editor(this);
    const handlers = { ...editor.handlers, onCancel: () => this.#cancel() };
    this.settings = new Settings(byId("trip"), info, handlers);
    this.stopList = new StopList(byId("stops"), handlers);
    this.picker = new Picker(byId("viewer"), handlers, info.limits.area_corners);
    this.stage = new Stage(byId("viewer"), info.bounds, this.picker, handlers);
    this.report = new Report(this.stage.viewer, handlers);
    this.roads = new RoadLoader(this.stage.viewer, (error) => this.#setSideProblem("roads", error));
    addEventListener("hashchange", () => this.change(readUrl(info), { replace: true }));

    const example = !location.hash && info.example ? { stops: info.example } : {};
    this.change({ ...readUrl(info), ...example }, { replace: true });
  }

  /**
   * Change the trip. With `replace`, the history gets no entry. `undoable` is a sentence about a
   * change that loses something, which is then offered back. `#update` takes the other options.
   */
  change(changes, { replace = false, undoable = "", ...options } = {}) {
    const before = this.trip;
    // The alternatives of another trip are other routes. Another wording leaves them as they are.
    const differs = ([name, value]) =>
      !(name in wording) && String(value) !== String(before?.[name]);
    const choice = Object.entries(changes).some(differs) ? "0" : before.choice;
    this.trip = { ...before, choice, ...changes };
    const { language, units } = this.trip;
    Object.assign(wording, { language: language.replace("_", "-"), units });
    writeUrl(this.trip, { replace });
    this.settings.show(this.trip);
    this.stopList.show(this.trip);
    this.report.offerUndo(undoable, () => this.change(before));
    this.picker.cancel();
    this.#endTask();
    this.#updating = this.#update(options);
    return this.#updating;
  }

  /**
   * Run a task that needs the server before it can `change` the trip. It gets a signal. If it
   * fails, the answer stays, beside a problem whose `retry` runs the same task again.
   */
  async attempt(task) {
    // The press may have left an edited field, which changed the trip. Tasks need its answer.
    for (let awaited; awaited !== this.#updating; ) await (awaited = this.#updating);
    const [signal, retry] = [this.#freshTaskSignal(), () => this.attempt(task)];
    this.#retryTask = retry;
    this.report.showWaiting();
    await task(signal).catch((error) => signal.aborted || this.#failTask(error));
  }

  #endTask() {
    this.#freshTaskSignal();
    this.#retryTask = this.#sideProblems.task = null;
  }

  #failTask(error) {
    Object.assign(error, { retry: this.#retryTask });
    this.#endTask();
    this.#sideProblems.task = error;
    this.#showInWords();
  }

  /**
   * Ask for the trip and show the answer. `remark` makes a first remark from that answer, and
   * `notices` come before its own.
   */
  async #update({ keepView = false, remark = null, notices = [] } = {}) {
    const [trip, signal] = [this.trip, this.#freshSignal()];
    this.roads.setProfile(trip.profile);
    const { problems } = this.settings;
    if (problems.length) return this.#show(this.#unanswered(problems));
    this.report.showWaiting();
    const answer = await answerFor(trip, { signal, info: this.info, trace: this.trace });
    const detours = await Promise.race([answer.detours, api.pause(DETOURS_WAIT_MS)]);
    if (signal.aborted) return;
    this.#keepClosuresInPlace(answer.closures);
    const facts = [...(remark ? [remark(answer)] : []), ...answer.facts];
    const allNotices = [...new Set([...notices, ...answer.notices])];
    this.#show({ ...answer, facts, notices: allNotices, detours: detours ?? null }, keepView);
    if (!detours) answer.detours.then((late) => signal.aborted || this.#addDetours(late));
  }

  /** Name the road of each point that a URL closes, so that no other profile moves it. */
  #keepClosuresInPlace(closures) {
    if (closures.every(({ text, close = text }) => close === text)) return;
    for (const closure of closures) closure.text = closure.close ?? closure.text;
    this.trip = { ...this.trip, close: [...new Set(closures.map(({ text }) => text))] };
    writeUrl(this.trip, { replace: true });
  }

  #addDetours(detours) {
    this.answer = { ...this.answer, detours };
    this.report.showRemarks(this.answer);
    this.stage.showMarks(this.answer);
  }

  #cancel() {
    const error = api.problem("cancelled", "The search was cancelled.");
    if (this.#retryTask) return this.#failTask(error);
    this.#freshSignal();
    this.#show(this.#unanswered([error]));
  }

  #unanswered(problems) {
    return { ...BLANK, closures: this.trip.close.map((text) => ({ text })), problems };
  }

  #show(answer, keepView = false) {
    const { trip, trace } = this;
    this.answer = answer;
    this.settings.showClosures(answer.closures);
    const subject = {
      route: [answer.stops.map(({ text }) => text), trip.round, answer.choices.length],
      reach: [trip.stops[0], trip.minutes, trip.direction, trip.profile],
      match: [trace?.name, trace?.bytes.byteLength],
    }[trip.mode];
    this.stage.show(answer, JSON.stringify([subject, answer.scenes.length]), keepView);
    this.#showInWords();
  }

  #showInWords() {
    const letters = stopsOf(this.trip).map(({ letter }) => letter);
    this.report.show(this.answer, letters);
    const faulty = this.#showProblems().flatMap(({ stops }) => stops ?? []);
    this.stopList.showMatches(this.answer.stops, faulty);
  }

  /** Keep a problem of the base map beside the answer's. Null takes it away. */
  #setSideProblem(source, error) {
    if (!error && !this.#sideProblems[source]) return;
    this.#sideProblems[source] = error;
    this.#showProblems();
  }

  /** Show all problems, and return them. Each can then `retry` what failed. */
  #showProblems() {
    const retry = () => this.change({}, { replace: true, keepView: true });
    const problems = [
      ...this.answer.problems.map((error) => Object.assign(error, { retry })),
      ...Object.values(this.#sideProblems).filter(Boolean),
    ];
    this.report.showProblems(problems);
    this.#watchForServer(problems.filter(({ code }) => code === "unreachable"));
    return problems;
  }

  /** If the server could not be reached, wait until it is back, and then repeat what failed. */
  async #watchForServer(problems) {
    const signal = this.#freshWatch();
    if (!problems.length) return;
    await api.serverIsBack(signal);
    if (signal.aborted) return;
    forgetLookups();
    api.retryAll(problems);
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
