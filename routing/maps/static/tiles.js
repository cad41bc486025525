// The switch for OSM's tiles, and what it says when they do not come.
"use strict";

const TILE_URL = "https://tile.openstreetmap.org/{z}/{x}/{y}.png";
const TILES_FAILED = "OSM's tiles did not load.";
// The refusal may itself be a picture, which no script can tell from a tile.
const TILES_FROM_DISK =
  "OSM refuses its tiles to pages that are opened from disk. Serve this file over HTTP, " +
  "for instance with “python -m http.server”.";

class TileSwitch {
  #layers = new Map();
  #hasFailed = false;

  constructor(isOn) {
    [this.root, this.box] = checkbox("OSM tiles", isOn, () => {
      this.#hasFailed = false;
      this.#apply();
    });
    this.problem = Object.assign(element("p", "note tile-problem"), { ariaLive: "polite" });
  }

  addMap(map) {
    const layer = L.tileLayer(TILE_URL, {
      maxZoom: MAX_ZOOM,
      className: "osm-tiles",
      attribution: OSM_CREDIT,
    });
    layer.on("loading tileerror", ({ type }) => {
      this.#hasFailed = type === "tileerror";
      this.#report();
    });
    this.#layers.set(map, layer);
    map.on("unload", () => this.#layers.delete(map));
    this.#apply();
  }

  #apply() {
    for (const [map, layer] of this.#layers) {
      if (this.box.checked) layer.addTo(map);
      else layer.remove();
    }
    this.#report();
  }

  #report() {
    const isFromDisk = location.protocol === "file:";
    const advice = isFromDisk ? TILES_FROM_DISK : "Its server cannot be reached, or refuses.";
    const problem = this.#hasFailed ? `${TILES_FAILED} ${advice}` : isFromDisk ? advice : "";
    this.problem.textContent = this.box.checked ? problem : "";
  }
}
