// The areas and roads within some time or distance. drawings.js lists the members of a drawing.
"use strict";

const BAND_OPACITY = 0.3;
const OVERLAPPING_OPACITY = 0.03; // for the areas of many origins, whose fills add up
const SAME_ROAD_GAP = 1e-5; // in world points: a metre or so

/** A line's `nearest` point to a world point, the `gap` to it, and its `share` of the way. */
function nearestOnLine(lines, line, target) {
  const at = (point) => L.point(lines.x[point], lines.y[point]);
  let [length, best] = [0, { gap: Infinity }];
  for (let point = lines.first[line] + 1; point < lines.first[line + 1]; point++) {
    const [start, end] = [at(point - 1), at(point)];
    const nearest = L.LineUtil.closestPointOnSegment(target, start, end);
    const gap = nearest.distanceTo(target);
    if (gap < best.gap) best = { nearest, gap, along: length + start.distanceTo(nearest) };
    length += start.distanceTo(end);
  }
  return { ...best, share: length ? best.along / length : 1 };
}

class IsochroneDrawing {
  constructor(map, scene, { pins, base }) {
    const { limits, unit, origin, direction } = scene;
    this.scene = scene;
    this.lines = Lines.unpack(scene.lines, base);
    this.formatCost = unit === "m" ? formatDistance : formatDuration;
    this.endCosts = unpack(scene.end_costs);
    this.costs = unpack(scene.costs);
    this.backLeads = unpack(scene.back_leads);
    this.backCosts = unpack(scene.back_costs);
    this.stepCount = Math.ceil(limits.at(-1));
    // What is nearest is strongest.
    const colourOf = (line) => [0, 1 - this.endCosts[line] / this.stepCount];
    this.spread = new SpreadLayer(map, this.lines, this.endCosts, colourOf, 1.3);
    this.canvases = [this.spread.canvas];

    const letter = direction === "to" ? "B" : "A";
    const measure = unit === "m" ? "Distance" : "Time";
    const caption = `${measure} ${direction} ${scene.origins ? "the nearest place" : letter}`;
    const ramp = ramps()[0].toReversed();
    this.legend = [[rampSwatch(ramp, "0", this.formatCost(this.stepCount)), caption]];
    this.#addAreas(ramp);
    if (scene.origins) {
      const colour = themeColour("casing");
      const options = { colourOf: () => colour, isRinged: true };
      this.origins = new ShapeLayer(map, "open", scene.origins, options);
      this.canvases.push(this.origins.canvas);
      this.legend.push([swatch("place-swatch"), "Place"]);
    } else if (pins) {
      this.overlays.push(labelledMarker([origin.lat, origin.lon], pinIcon(letter), origin.label));
    }
  }

  #addAreas(ramp) {
    const { areas, limits } = this.scene;
    const colourOf = (limit) => shadeOf(ramp, limits.indexOf(limit) / (limits.length - 1 || 1));
    const areasOverlap = areas.length > limits.length;
    const rings = areas.map((area) => area.rings.map(unpackPoints));
    const fillOpacity = areasOverlap ? OVERLAPPING_OPACITY : BAND_OPACITY;
    const style = { pane: "areas", weight: 1.5, fillOpacity, interactive: false };
    // The band before is cut out, so that each has the colour of its swatch.
    const holes = (index) => (areasOverlap ? [] : (rings[index - 1] ?? []));
    this.polygons = areas.map((area, index) =>
      L.polygon([...rings[index], ...holes(index)], { ...style, color: colourOf(area.limit) }),
    );
    this.overlays = this.polygons.toReversed();

    const captions = limits.map((limit, index) => {
      const text = this.formatCost(limit);
      return areasOverlap ? text : `${text} · ${formatArea(areas[index].km2)}`;
    });
    const colours = limits.map(colourOf);
    captions.forEach((caption, index) => {
      this.legend.push([swatch("area-swatch band", { color: colours[index] }), caption]);
    });
    this.labels = areasOverlap ? null : new BandLabels(rings, captions, colours);
    if (this.labels) this.overlays.push(this.labels);
  }

  formatStep(step) {
    return `${this.formatCost(step)} of ${this.formatCost(this.stepCount)}`;
  }

  setStep(step) {
    this.spread.setStep(step);
    this.#markAreas("not-yet-found", (area) => step < area.limit);
    this.labels?.showFirst(this.scene.limits.filter((limit) => step >= limit).length);
  }

  figures(step) {
    return { lead: ["within ", element("b", "", this.formatCost(step))] };
  }

  describe(point, reach) {
    const origin = this.origins?.at(point, reach) ?? -1;
    this.#markAreas("singled-out", (area) => area.origin === origin);
    if (origin >= 0) {
      const originAreas = this.scene.areas.filter((area) => area.origin === origin);
      const row = (area) => `${formatArea(area.km2)} in ${this.formatCost(area.limit)}`;
      return [this.scene.origins.names[origin], ...originAreas.map(row)];
    }
    const { spread } = this;
    const line = spread.canvas.lineAt(this.lines, point, reach, (row) => spread.shownStyleOf(row));
    if (line < 0) return null;
    const cost = this.formatCost(this.#costAt(line, point));
    const isInward = this.scene.direction === "to";
    return [this.lines.names[line], isInward ? `${cost} to go` : `Reached in ${cost}`];
  }

  leave() {
    this.#markAreas("singled-out", () => false);
  }

  /** The cost at which a line is first reached near a point. `_cost_columns` explains the data. */
  #costAt(line, point) {
    const { lines } = this;
    const { nearest } = nearestOnLine(lines, line, point);
    const margin = [SAME_ROAD_GAP, SAME_ROAD_GAP];
    const around = L.bounds(nearest.subtract(margin), nearest.add(margin));
    let least = Infinity;
    // Parts of one edge, such as those that the limit cuts short, are lines that overlap.
    for (let other = 0; other < lines.count; other++) {
      if (!lines.touches(other, around)) continue;
      const { share, gap } = nearestOnLine(lines, other, nearest);
      if (gap > SAME_ROAD_GAP) continue;
      const [end, lead] = [this.endCosts[other], this.backLeads[other]];
      const back = lead ? end - lead + (1 - share) * this.backCosts[other] : Infinity;
      least = Math.min(least, end - (1 - share) * this.costs[other], back);
    }
    return least;
  }

  #markAreas(className, isMarked) {
    this.polygons.forEach((polygon, index) => {
      polygon.getElement().classList.toggle(className, isMarked(this.scene.areas[index]));
    });
  }
}

DRAWINGS.isochrone = IsochroneDrawing;
