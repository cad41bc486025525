// The form's settings: everything in it but the stops.

import { problem } from "./api.js";
import { button, byId, replaceKeepingFocus } from "./dom.js";
import { SIZES, filledStopsOf, isSet } from "./trip.js";

// A trip has at most one of these. Each has a button that clears it.
const CLEARING_BUTTONS = { depart_at: "any-time", arrive_by: "any-arrival" };
const TIMES = Object.keys(CLEARING_BUTTONS);
// These settings are under "More", which opens when one of them is set.
const FOLDED = ["mode", "alternatives", "round", ...TIMES, "language", "units"];

export class Settings {
  #trip = null;

  /** `onChange` gets the settings that the user changed. */
  constructor(form, info, onChange) {
    Object.assign(this, { form, info, onChange, fields: form.elements });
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
      this.#commit(TIMES);
    });
    // Each size of truck is a network to build, so the four fields count as one.
    byId("sizes").addEventListener("focusout", ({ relatedTarget }) => {
      if (!byId("sizes").contains(relatedTarget)) this.#commit(SIZES);
    });
    for (const [name, id] of Object.entries(CLEARING_BUTTONS)) {
      byId(id).addEventListener("click", () => {
        this.fields[name].value = "";
        this.#commit([name]);
      });
    }
  }

  /** Report these fields' values, if any of them differs from the trip's. */
  #commit(names) {
    const settings = this.read(names);
    if (names.some((name) => String(settings[name]) !== String(this.#trip[name])))
      this.onChange(settings);
  }

  read(names = this.names) {
    const valueOf = (name, field = this.fields[name]) => {
      if (name === "beside") return new FormData(this.form).getAll(name);
      return field.type === "checkbox" ? field.checked : field.value;
    };
    return Object.fromEntries(names.map((name) => [name, valueOf(name)]));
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
    for (const name of TIMES) byId(CLEARING_BUTTONS[name]).disabled = !trip[name];
    for (const control of byId("closing").querySelectorAll("input, button")) {
      control.disabled = trip.close.length >= limits.closures;
    }
  }

  /** List the closures. Each has its `text`, and the server's `label` unless it has a problem. */
  showClosures(closures) {
    const items = closures.map(({ text, label = text }, index) => {
      const reopen = () =>
        this.onChange({ close: this.#trip.close.filter((other) => other !== text) });
      const properties = { id: `reopen-${index}`, ariaLabel: `Reopen ${label}`, title: "Reopen" };
      return element("li", "", element("span", "", label), button("×", reopen, properties));
    });
    replaceKeepingFocus(byId("closures"), items);
  }

  /** A problem for each number that is out of range, in the words of its label. */
  get problems() {
    const fields = this.form.querySelectorAll("[type=number]:invalid");
    return [...fields]
      .filter((field) => !field.closest("[hidden]"))
      .map((field) =>
        problem("bad_input", `${field.labels[0].textContent}: ${field.validationMessage}`),
      );
  }
}

/** Whether the limit allows another stop. One is kept for the way back of a round trip. */
export function canAddStop(trip, limits) {
  return trip.stops.length < limits.stops - 1;
}
