// The form's settings: everything in it but the stops.

import { problem } from "./api.js";
import { byId, removingButton, replaceKeepingFocus } from "./dom.js";
import { SIZES, filledStopsOf, isSet, stopsOf } from "./trip.js";

// A trip has at most one of these. Each has a button that clears it.
const CLEARING_BUTTONS = { depart_at: "any-time", arrive_by: "any-arrival" };
const TIMES = Object.keys(CLEARING_BUTTONS);
// These settings are under "More", which opens when one of them is set.
const FOLDED = ["mode", "alternatives", "round", ...TIMES, "language", "units"];
const MANY_STOPS = 6; // From this many on, the form is more compact, and may get a column.

export class Settings {
  #trip = null;
  #shownTimes = {}; // This is what each field made of the trip's time, which may have a zone.

  /** `onSettings` gets the settings that the user changed, and `onReopen` a closure's text. */
  constructor(form, info, { onSettings, onReopen }) {
    Object.assign(this, { form, info, onSettings, onReopen, fields: form.elements });
    const { profiles, algorithms, algorithm_names: names, languages, truck } = info;
    this.fields.profile.append(...profiles.map((name) => new Option(name)));
    this.fields.algorithm.append(...algorithms.map((name) => new Option(names[name], name)));
    for (const [code, name] of Object.entries(languages))
      this.fields.language.append(new Option(name, code));
    for (const value of algorithms.filter((name) => name !== "auto")) {
      const box = Object.assign(element("input"), { type: "checkbox", name: "beside", value });
      byId("beside").append(element("label", "", box, names[value]));
    }
    for (const name of SIZES) this.fields[name].placeholder = truck?.[name] ?? "";
    this.names = [...new Set([...this.fields].map(({ name }) => name).filter(Boolean))];
    this.#listen();
  }

  #listen() {
    this.form.addEventListener("change", ({ target: { name, validity } }) => {
      if (!name || SIZES.includes(name)) return;
      if (!TIMES.includes(name)) return this.#commit([name]);
      if (!validity.valid) return; // It is half typed.
      for (const other of TIMES) if (other !== name) this.fields[other].value = "";
      this.onSettings(Object.fromEntries(TIMES.map((each) => [each, this.fields[each].value])));
    });
    for (const fold of this.form.querySelectorAll("details")) {
      // In a form that scrolls, what the user unfolds may lie out of view.
      fold.addEventListener("toggle", () => {
        if (fold.open && fold.contains(document.activeElement))
          fold.scrollIntoView({ block: "nearest" });
      });
    }
    // Each size of truck is a network to build, so the four fields count as one.
    byId("sizes").addEventListener("focusout", ({ relatedTarget }) => {
      if (!byId("sizes").contains(relatedTarget)) this.#commit(SIZES);
    });
    for (const [name, id] of Object.entries(CLEARING_BUTTONS)) {
      const field = this.fields[name];
      byId(id).addEventListener("click", () => {
        field.value = "";
        this.onSettings({ [name]: "" });
      });
      // A field that is left with a date and no time has no value, and so reports no change.
      let wasHalfTyped = false;
      field.addEventListener("focus", () => (wasHalfTyped = !field.validity.valid));
      field.addEventListener("blur", () => {
        if (wasHalfTyped === field.validity.valid) this.onSettings({});
      });
    }
  }

  /** Report these fields' values, if any of them differs from the trip's. */
  #commit(names) {
    const settings = this.read(names);
    if (names.some((name) => String(settings[name]) !== String(this.#trip[name])))
      this.onSettings(settings);
  }

  read(names = this.names) {
    const valueOf = (name, field = this.fields[name]) => {
      if (name === "beside") return new FormData(this.form).getAll(name);
      if (TIMES.includes(name) && this.#keepsItsTime(field)) return this.#trip[name];
      return field.type === "checkbox" ? field.checked : field.value;
    };
    return Object.fromEntries(names.map((name) => [name, valueOf(name)]));
  }

  /** Whether a field of a time is untouched or half typed, and so has no new value. */
  #keepsItsTime({ name, value, validity }) {
    return validity.badInput || value === this.#shownTimes[name];
  }

  /** Show a trip's settings. A field whose setting is unchanged keeps what is being typed. */
  show(trip) {
    const changed = this.names.filter((name) => String(trip[name]) !== String(this.#trip?.[name]));
    this.#trip = trip;
    for (const name of changed) {
      const field = this.fields[name];
      if (name === "beside")
        field.forEach((box) => (box.checked = trip.beside.includes(box.value)));
      else field[field.type === "checkbox" ? "checked" : "value"] = trip[name];
      if (TIMES.includes(name)) this.#shownTimes[name] = field.value;
      if (name === "beside" && isSet(trip, name)) byId("comparing").open = true;
      if (FOLDED.includes(name) && isSet(trip, name)) byId("more").open = true;
    }

    for (const part of this.form.querySelectorAll("[data-modes]")) {
      part.hidden = !part.dataset.modes.split(" ").includes(trip.mode);
    }
    const { limits, truck } = this.info;
    byId("sizes").hidden = trip.profile !== "truck" || !truck;
    byId("ordering").hidden ||= filledStopsOf(trip).length < (trip.round ? 3 : 4);
    byId("add-stop").disabled = !canAddStop(trip, limits);
    byId("swap").textContent = trip.stops.length > 2 ? "Reverse" : "Swap";
    document.body.classList.toggle("many-stops", stopsOf(trip).length >= MANY_STOPS);
    for (const control of byId("closing").querySelectorAll("input, button")) {
      control.disabled = trip.close.length >= limits.closures;
    }
  }

  /** List the closures. Each has its `text`, and the server's `label` unless it has a problem. */
  showClosures(closures) {
    const items = closures.map(({ text, label = text }, index) => {
      const properties = { id: `reopen-${index}`, ariaLabel: `Reopen ${label}`, title: "Reopen" };
      const reopen = removingButton(() => this.onReopen(text), properties);
      return element("li", "", element("span", "", label), reopen);
    });
    replaceKeepingFocus(byId("closures"), items);
  }

  /** A problem for each number or time that cannot be used, in the words of its label. */
  get problems() {
    const fields = this.form.querySelectorAll("[type=number], [type=datetime-local]");
    return [...fields]
      .filter((field) => !field.closest("[hidden]") && this.#faultOf(field))
      .map((field) => `${field.labels[0].textContent}: ${this.#faultOf(field)}`)
      .map((cause) => problem("bad_input", cause));
  }

  #faultOf({ name, validity, validationMessage }) {
    // The server would take a URL's date without a time for midnight.
    const isHalfTyped = validity.badInput || /^[\d./-]+$/.test(this.#trip[name]);
    if (TIMES.includes(name) && isHalfTyped) return "Give both a date and a time, or clear it.";
    return validationMessage;
  }
}

/** Whether the limit allows another stop. One is kept for the way back of a round trip. */
export function canAddStop(trip, limits) {
  return trip.stops.length < limits.stops - 1;
}
