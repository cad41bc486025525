// The trip, which the form and the URL's fragment both hold. A fragment never reaches a server.

export const ENDS = ["from", "to"];

const DEFAULT_ALGORITHM = "astar"; // unlike the fastest, its search is worth watching

export class TripForm {
  constructor(form, { profiles, algorithms }) {
    this.form = form;
    this.fields = form.elements;
    this.fields.profile.append(...profiles.map((name) => new Option(name)));
    this.fields.algorithm.append(...algorithms.map((name) => new Option(name)));
    this.boxes = algorithms
      .filter((name) => name !== "auto")
      .map((value) => Object.assign(element("input"), { type: "checkbox", name: "beside", value }));
    const labels = this.boxes.map((box) => element("label", "", box, box.value));
    form.querySelector("#beside").append(...labels);
  }

  /** The ends, the profile, and the algorithms with the chosen one first. */
  get trip() {
    const data = new FormData(this.form);
    return {
      from: data.get("from").trim(),
      to: data.get("to").trim(),
      profile: data.get("profile"),
      algorithms: [...new Set([data.get("algorithm"), ...data.getAll("beside")])],
    };
  }

  /** A profile or an algorithm that this server lacks gives way to the default. */
  readUrl() {
    const saved = new URLSearchParams(location.hash.slice(1));
    const { profile, algorithm } = this.fields;
    for (const end of ENDS) this.fields[end].value = saved.get(end) ?? "";
    profile.value = saved.get("profile");
    profile.value ||= profile.options[0].value;
    algorithm.value = saved.get("algorithm");
    algorithm.value ||= DEFAULT_ALGORITHM;
    for (const box of this.boxes) box.checked = saved.getAll("beside").includes(box.value);
    this.form.querySelector("#comparing").open ||= saved.has("beside");
  }

  /** Each trip is an entry in the history, so that the Back button undoes a change. */
  writeUrl({ replace = false } = {}) {
    const fragment = `#${new URLSearchParams(new FormData(this.form))}`;
    if (fragment !== location.hash)
      history[replace ? "replaceState" : "pushState"](null, "", fragment);
  }
}
