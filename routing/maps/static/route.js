// A route, and the search that found it. subjects.js lists the members of a subject.
"use strict";

const SHORTCUT_ROADS_OPACITY = 0.3;

/** A line through some L.LatLngs, or through several lists of them, and its casing. */
function routeLines(points) {
  return ["route-casing", "route-line"].map((className) =>
    L.polyline(points, { className, smoothFactor: 0.4, interactive: false }),
  );
}

class RouteSubject extends SearchSubject {
  /** What changes with the step. Each has a `sheet` and `setStep`. */
  layers = [];
  legend = [];

  constructor(map, scene, { pins, base }) {
    super(scene);
    const points = unpackPoints(scene.line);
    this.routeLines = routeLines(points);
    this.overlays = [...this.routeLines, ...(pins ? [new StopPins(scene.waypoints)] : [])];
    this.arrows = new ArrowLayer(map, points);
    if (scene.search) {
      this.lines = Lines.unpack(scene.search.lines, base);
      this.#addRamps();
      if (scene.search.climb) this.#addClimb(map);
      else this.#addSpread(map);
    }
    this.sheets = [this.arrows, ...this.layers].map((layer) => layer.sheet);
    this.legend.push([swatch("route-swatch"), "Route"]);
  }

  #addRamps() {
    const ends = this.scene.waypoints.length > 2 ? ["each leg's start", "its end"] : ["A", "B"];
    ends.slice(0, this.rows.side.includes(1) ? 2 : 1).forEach((end, side) => {
      this.legend.push([rampSwatch(ramps()[side], "first", "last"), `Settled from ${end}`]);
    });
  }

  #addSpread(map) {
    const { rows, lines, scene } = this;
    const colourOf = (row) => [rows.side[row], rows.progress(row)];
    this.layers.push(
      new SpreadLayer(map, lines, rows.closed, colourOf),
      new OpenLayer(map, lines, rows),
    );
    this.legend.push([swatch("open-swatch"), "Open list"]);

    const places = unpackPoints(scene.search.landmarks);
    if (!places.length) return;
    this.landmarks = new LandmarkLayer(map, places, lines, rows);
    this.layers.push(this.landmarks);
    this.overlays.push(...this.landmarks.markers);
    this.legend.push(...this.landmarks.legend);
    this.terms.push("Landmark");
  }

  #addClimb(map) {
    const { rows, lines, scene } = this;
    const roads = new SpreadLayer(map, lines, rows.closed, (row) => [rows.side[row], 0.4]);
    roads.sheet.canvas.style.opacity = SHORTCUT_ROADS_OPACITY;
    const climb = new Climb(scene.search.climb, scene.cost_unit);
    this.climb = new ClimbLayer(map, climb);
    this.chart = new RankChart(climb);
    this.layers.push(roads, this.climb);
    this.legend.push(...this.climb.legend);
    this.terms.push("Rank", "Shortcut", ...(climb.coreSize ? ["Core"] : []));
  }

  formatAnswer() {
    return formatTravel(this.scene);
  }

  setStep(step) {
    for (const layer of this.layers) layer.setStep(step);
    this.chart?.setStep(step);
    for (const line of this.routeLines) {
      line.getElement().classList.toggle("not-yet-found", step < this.stepCount);
    }
    this.arrows.sheet.canvas.hidden = step < this.stepCount;
  }

  describe(point, reach, step) {
    if (!this.rows) return null;
    const ofClimb = this.climb?.describe(point, reach, step);
    if (ofClimb) return ofClimb;
    const { rows } = this;
    const row = this.#rowAt(point, reach, step);
    this.landmarks?.pointFrom(row);
    if (row < 0) return null;
    const facts = [this.lines.names[row], rows.formatSum(row), rows.formatState(row, step)];
    return rows.landmark[row] ? [...facts, `h comes from landmark ${rows.landmark[row]}`] : facts;
  }

  leave() {
    this.landmarks?.pointFrom(-1);
  }

  /** Where several legs have searched a road, the latest, whose colour is on top. */
  #rowAt(point, reach, step) {
    const { rows } = this;
    const isShown = (row) => rows.closed[row] <= step || rows.isOpen(row, step);
    let [found, afterLeg] = [-1, -1];
    for (;;) {
      const row = this.lines.nearest(
        point,
        reach,
        (own) => rows.leg[own] > afterLeg && isShown(own),
      );
      if (row < 0) return found;
      [found, afterLeg] = [row, rows.leg[row]];
    }
  }
}

SUBJECTS.route = RouteSubject;
