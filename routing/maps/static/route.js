// A route, and the search that found it. drawings.js lists the members of a drawing.
"use strict";

const SHORTCUT_ROADS_OPACITY = 0.3;

/** A line through some L.LatLngs, or through several lists of them, and its casing. */
function routeLines(points) {
  return ["route-casing", "route-line"].map((className) =>
    L.polyline(points, { className, smoothFactor: 0.4, interactive: false }),
  );
}

class RouteDrawing extends SearchDrawing {
  /** The layers that change with the step. Each has a `canvas` and `setStep`. */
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
      if (scene.algorithm === "hub") this.#addHubs(map);
      else if (scene.search.hierarchy) this.#addHierarchy(map);
      else this.#addSpread(map);
    }
    this.canvases = [this.arrows, ...this.layers].map((layer) => layer.canvas);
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
    this.#addRamps();
    const colourOf = (row) => [rows.side[row], rows.progress(row)];
    this.spread = new SpreadLayer(map, lines, rows.closed, colourOf);
    this.open = new OpenLayer(map, lines, rows);
    this.layers.push(this.spread, this.open);
    this.legend.push([swatch("open-swatch"), "Open list"]);

    const places = unpackPoints(scene.search.landmarks);
    if (!places.length) return;
    this.landmarks = new LandmarkLayer(map, places, lines, rows);
    this.layers.push(this.landmarks);
    this.overlays.push(...this.landmarks.markers);
    this.legend.push(...this.landmarks.legend);
    this.terms.push("Landmark");
  }

  #addHierarchy(map) {
    const { rows, lines, scene } = this;
    this.#addRamps();
    this.spread = new SpreadLayer(map, lines, rows.closed, (row) => [rows.side[row], 0.4]);
    this.spread.canvas.node.style.opacity = SHORTCUT_ROADS_OPACITY;
    const states = new HierarchyRows(scene.search.hierarchy, scene.cost_unit);
    this.hierarchy = new HierarchyLayer(map, states);
    this.chart = new RankChart(states);
    this.layers.push(this.spread, this.hierarchy);
    this.legend.push(...this.hierarchy.legend);
    this.terms.push("Rank", "Shortcut", ...(states.coreSize ? ["Core"] : []));
  }

  #addHubs(map) {
    const { scene } = this;
    const hubs = new HierarchyRows(scene.search.hierarchy, scene.cost_unit);
    this.hubs = new HubLayer(map, hubs, scene.waypoints);
    this.layers.push(this.hubs);
    this.overlays.push(...this.hubs.stars.values());
    this.legend.push(...this.hubs.legend);
    this.terms = ["State", "Cost", "Rank", "Label", "Hub"];
    this.work = "hubs read";
  }

  formatAnswer() {
    // A graph's own weights are neither seconds nor metres, so nothing else shows their sum.
    const cost = this.scene.cost_unit ? "" : `cost ${formatNumber(this.scene.cost, 2)}`;
    return [formatTravel(this.scene), cost].filter(Boolean).join(" · ");
  }

  setStep(step) {
    for (const layer of this.layers) layer.setStep(step);
    this.chart?.setStep(step);
    for (const line of this.routeLines) {
      line.getElement().classList.toggle("not-yet-found", step < this.stepCount);
    }
    this.arrows.canvas.node.hidden = step < this.stepCount;
  }

  describe(point, reach, step) {
    if (!this.rows) return null;
    if (this.hubs) return this.hubs.describe(point, reach, step);
    const hierarchyFacts = this.hierarchy?.describe(point, reach, step);
    if (hierarchyFacts) return hierarchyFacts;
    const { rows } = this;
    const row = this.#rowAt(point, reach);
    this.landmarks?.pointFrom(row);
    if (row < 0) return null;
    const facts = [this.lines.names[row], rows.formatKey(row), rows.formatState(row, step)];
    return rows.landmark[row] ? [...facts, `h comes from landmark ${rows.landmark[row]}`] : facts;
  }

  leave() {
    this.landmarks?.pointFrom(-1);
  }

  /** The row whose road is shown at a world point, or -1. Later rows and legs lie on top. */
  #rowAt(point, reach) {
    const styleOf = (row) => this.spread.shownStyleOf(row) || this.open?.shownStyleOf(row);
    return this.spread.canvas.lineAt(this.lines, point, reach, styleOf);
  }
}

DRAWINGS.route = RouteDrawing;
