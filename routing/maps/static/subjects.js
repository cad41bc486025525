// What a panel shows: a route with its search, or an isochrone. Both have these members:
//
//   stepCount, formatStep(step)   how long its clock runs, and what the clock reads
//   sheets, overlays              its canvases and its Leaflet layers, for the panel to manage
//   setStep(step)
//   figures(step, scenes)         what the panel's heading says, beside the other panels' scenes
//   describe(point, reach, step)  the rows of a tooltip for a world point, or null
//   legend                        pairs of a swatch and its caption
"use strict";

function pinIcon(letter) {
  return L.divIcon({ className: "pin", html: element("span", "", letter), iconSize: [30, 30] });
}

function labelledMarker(place, icon, label, options = {}) {
  const marker = L.marker(place, { icon, keyboard: false, ...options });
  return marker.bindTooltip(element("span", "", label), { direction: "top", offset: [0, -10] });
}

function rampSwatch(ramp, low, high) {
  const bar = element("i", "ramp");
  bar.style.background = `linear-gradient(to right, ${ramp})`;
  return element("span", "scale", low, bar, high);
}

class RouteSubject {
  constructor(map, scene, { pins, base }) {
    const points = unpackPoints(scene.line);
    const line = (className) =>
      L.polyline(points, { className, smoothFactor: 0.4, interactive: false });
    Object.assign(this, { scene, search: null, stepCount: 0, sheets: [], layers: [] });
    this.routeLines = [line("route-casing"), line("route-line")];
    this.overlays = [...this.routeLines, ...(pins ? this.#pins() : [])];
    this.legend = [];
    if (scene.search) this.#addSearch(map, scene.search, base);
    this.legend.push([element("i", "route-swatch"), "Route"]);
  }

  #pins() {
    return this.scene.waypoints.map(({ lat, lon, label }, index, all) => {
      const letter = index === 0 ? "A" : index === all.length - 1 ? "B" : String(index);
      return labelledMarker([lat, lon], pinIcon(letter), label, { zIndexOffset: 500 });
    });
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
    this.sheets = this.layers.map((layer) => layer.sheet);

    const landmarks = unpackPoints(packed.landmarks);
    const icon = L.divIcon({ className: "landmark-icon", iconSize: [11, 11] });
    this.overlays.push(...landmarks.map((place) => labelledMarker(place, icon, "Landmark")));

    this.legend.push([rampSwatch(RAMPS[0], "first", "last"), "Settled from A"]);
    if (side.includes(1))
      this.legend.push([rampSwatch(RAMPS[1], "first", "last"), "Settled from B"]);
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

  #excess(best) {
    if (!best) return "may not be the best";
    const percent = this.scene.cost > best.cost ? 100 * (this.scene.cost / best.cost - 1) : 0;
    return `+${formatNumber(percent, percent < 1 ? 2 : 1)}% cost`;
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

class IsochroneSubject {
  constructor(map, scene, { base }) {
    const { areas, origin } = scene;
    this.scene = scene;
    this.lines = Lines.unpack(scene.lines, base);
    this.seconds = unpack(scene.seconds);
    this.stepCount = Math.ceil(60 * areas.at(-1).minutes);
    this.spread = new SpreadLayer(map, this.lines, this.seconds, this.stepCount);
    this.sheets = [this.spread.sheet];

    const colourOf = (area) => shadeOf(RAMPS[0], area.minutes / areas.at(-1).minutes);
    const style = { pane: "areas", weight: 1.25, fillOpacity: 0.09, interactive: false };
    this.polygons = areas.map((area) =>
      L.polygon(area.rings.map(unpackPoints), { ...style, color: colourOf(area) }),
    );
    const pin = labelledMarker([origin.lat, origin.lon], pinIcon("A"), origin.label);
    this.overlays = [...this.polygons.toReversed(), pin];

    this.legend = [[rampSwatch(RAMPS[0], "0", formatDuration(this.stepCount)), "Time from A"]];
    for (const area of areas) {
      const swatch = element("i", "area-swatch");
      swatch.style.color = colourOf(area);
      this.legend.push([swatch, formatDuration(60 * area.minutes)]);
    }
  }

  formatStep(step) {
    return `${formatDuration(step)} of ${formatDuration(this.stepCount)}`;
  }

  setStep(step) {
    this.spread.setStep(step);
    this.polygons.forEach((polygon, index) => {
      const isLater = step < 60 * this.scene.areas[index].minutes;
      polygon.getElement().classList.toggle("not-yet-found", isLater);
    });
  }

  figures(step) {
    return { lead: ["within ", element("b", "", formatDuration(step))] };
  }

  describe(point, reach, step) {
    const line = this.lines.nearest(point, reach, (line) => this.seconds[line] <= step);
    if (line < 0) return null;
    return [this.lines.names[line], `Reached in ${formatDuration(this.seconds[line])}`];
  }
}

const SUBJECTS = { route: RouteSubject, isochrone: IsochroneSubject };
