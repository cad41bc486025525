// The map beneath every scene.
"use strict";

// By the ranks of classes.py. Widths are in pixels at zoom 15.
const ROAD_STYLES = [
  { colour: "#5a6783", width: 2.6 },
  { colour: "#535f7a", width: 2.2 },
  { colour: "#4b566f", width: 1.8 },
  { colour: "#444f66", width: 1.5 },
  { colour: "#2b4d6e", width: 1 },
  { colour: "#3d485e", width: 1.2 },
  { colour: "#313b4e", width: 0.8 },
];

/** The scene that basemap.py makes, ready for any number of panels to draw. */
function unpackBaseMap(scene) {
  return { lines: Lines.unpack(scene.lines), rank: unpack(scene.rank) };
}

class BaseMap {
  roads = null;

  constructor(map) {
    this.sheet = new Sheet(map, "roads", () => this.#paint());
  }

  get sheets() {
    return [this.sheet];
  }

  /** `roads` comes from `unpackBaseMap`. */
  setRoads(roads) {
    this.roads = roads;
    this.sheet.refreshSoon();
  }

  #paint() {
    if (!this.roads) return;
    const { lines, rank } = this.roads;
    this.sheet.stroke(lines, 0, lines.count, (line) => ROAD_STYLES[rank[line]]);
  }
}
