// A route, and the search that found it. subjects.js lists the members of a subject.
"use strict";

const FIGURE_BY_COST_UNIT = { s: ["duration_s", "time"], m: ["distance_m", "length"] };

class RouteSubject {
  constructor(map, scene, { pins, base }) {
    const points = unpackPoints(scene.line);
    const line = (className) =>
      L.polyline(points, { className, smoothFactor: 0.4, interactive: false });
    Object.assign(this, { scene, search: null, stepCount: 0, layers: [] });
    this.arrows = new ArrowLayer(map, points);
    this.sheets = [this.arrows.sheet];
    this.routeLines = [line("route-casing"), line("route-line")];
    this.overlays = [...this.routeLines, ...(pins ? [new StopPins(scene.waypoints)] : [])];
    this.legend = [];
    if (scene.search) this.#addSearch(map, scene.search, base);
    this.legend.push([element("i", "route-swatch"), "Route"]);
  }

  #addSearch(map, packed, base) {
    const columns = ["side", "opened", "closed", "g", "h"].map((key) => [key, unpack(packed[key])]);
    this.search = { lines: Lines.unpack(packed.lines, base), ...Object.fromEntries(columns) };
    this.stepCount = packed.step_count;
    const { lines, closed, side } = this.search;
    this.layers = [
      new SpreadLayer(map, lines, closed, this.stepCount, (line) => side[line]),
      new OpenLayer(map, this.search),
    ];
    this.sheets.push(...this.layers.map((layer) => layer.sheet));

    const landmarks = unpackPoints(packed.landmarks);
    const icon = L.divIcon({ className: "landmark-icon", iconSize: [11, 11] });
    this.overlays.push(...landmarks.map((place) => labelledMarker(place, icon, "Landmark")));

    this.legend.push([rampSwatch(ramps()[0], "first", "last"), "Settled from A"]);
    if (side.includes(1))
      this.legend.push([rampSwatch(ramps()[1], "first", "last"), "Settled from B"]);
    this.legend.push([element("i", "open-swatch"), "Open list"]);
    if (landmarks.length) this.legend.push([element("i", "landmark-icon"), "Landmark"]);
  }

  formatStep(step) {
    return `Step ${formatNumber(step)} of ${formatNumber(this.stepCount)}`;
  }

  setStep(step) {
    for (const layer of this.layers) layer.setStep(step);
    for (const line of this.routeLines) {
      line.getElement().classList.toggle("not-yet-found", step < this.stepCount);
    }
    this.arrows.sheet.canvas.hidden = step < this.stepCount;
  }

  figures(step, scenes) {
    const { scene } = this;
    const isDone = step >= this.stepCount;
    const settled = isDone ? scene.settled : step;
    return {
      lead: [element("b", "", formatNumber(settled)), " settled"],
      share: settled / Math.max(1, ...scenes.map((other) => other.settled)),
      detail: formatTravel(scene),
      aside: isDone
        ? `${formatNumber(scene.relaxed)} relaxed`
        : `of ${formatNumber(scene.settled)}`,
      warning: scene.optimal ? "" : this.#excess(scenes.find((other) => other.optimal)),
    };
  }

  // Not by cost, where a restricted road's penalty would drown what a driver notices.
  #excess(best) {
    if (!best) return "may not be the best";
    const [figure, word] = FIGURE_BY_COST_UNIT[this.scene.cost_unit] ?? ["cost", "cost"];
    const [own, least] = [this.scene[figure], best[figure]];
    const percent = own > least ? 100 * (own / least - 1) : 0;
    const remark = this.scene.restricted && !best.restricted ? ", on a restricted road" : "";
    return `+${formatNumber(percent, percent < 1 ? 2 : 1)}% ${word}${remark}`;
  }

  describe(point, reach, step) {
    if (!this.search) return null;
    const { lines, opened, closed, side, g, h } = this.search;
    const now = Math.min(step, this.stepCount);
    const line = lines.nearest(point, reach, (line) => opened[line] <= now);
    if (line < 0) return null;
    const grain = this.scene.search.cost_grain;
    const decimals = Math.min(20, Math.max(0, -Math.round(Math.log10(grain))));
    const cost = (value) =>
      `${formatNumber(value * grain, decimals)} ${this.scene.cost_unit}`.trim();
    const state = closed[line] <= now ? `Settled at step ${formatNumber(closed[line])}` : "Open";
    return [
      lines.names[line],
      `g ${cost(g[line])} + h ${cost(h[line])} = f ${cost(g[line] + h[line])}`,
      `${state}, ${side[line] ? "backward from B" : "forward from A"}`,
    ];
  }
}

SUBJECTS.route = RouteSubject;
