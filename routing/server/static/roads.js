// Keeping the base map supplied with the roads in view.

import { ask, latestOnly } from "./api.js";

const REST_MS = 150; // The map must rest this long before roads are loaded.
const MARGIN_SHARE = 0.3; // This share of the view is also loaded beyond each side.

export class RoadLoader {
  #profile = null;
  #loaded = null;
  #timer = 0;
  #freshSignal = latestOnly();

  /** `onProblem` gets the error of each load, or null. */
  constructor(viewer, onProblem) {
    Object.assign(this, { viewer, onProblem });
    viewer.map.on("moveend", () => this.#loadSoon());
  }

  setProfile(profile) {
    this.#profile = profile;
    this.#loadSoon();
  }

  #loadSoon() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#load(), REST_MS);
  }

  async #load() {
    const [map, profile, signal] = [this.viewer.map, this.#profile, this.#freshSignal()];
    if (this.#hasView(map)) return this.onProblem(null);
    const [box, zoom] = [map.getBounds().pad(MARGIN_SHARE), map.getZoom()];
    const [west, south, east, north] = box.toBBoxString().split(",");
    try {
      const scene = await ask("roads", { profile, south, west, north, east }, { signal });
      this.#loaded = { profile, box, zoom, isThinned: Boolean(scene.note) };
      this.viewer.setRoads(scene);
      this.onProblem(null);
    } catch (error) {
      if (!signal.aborted) this.onProblem(Object.assign(error, { retry: () => this.#load() }));
    }
  }

  /** Whether the roads that are loaded cover the view, in enough detail. */
  #hasView(map) {
    if (this.#loaded?.profile !== this.#profile) return false;
    const { box, zoom, isThinned } = this.#loaded;
    return box.contains(map.getBounds()) && !(isThinned && map.getZoom() > zoom + 0.5);
  }
}
