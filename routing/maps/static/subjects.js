// What a panel shows: a route with its search, an isochrone, or a study. All have these members:
//
//   stepCount, formatStep(step)   how long its clock runs, and what the clock reads
//   sheets, overlays              its canvases and its Leaflet layers, for the panel to manage
//   setStep(step)
//   figures(step, scenes)         what the panel's heading says, beside the other panels' scenes
//   describe(point, reach, step)  the rows of a tooltip for a world point, or null
//   legend                        pairs of a swatch and its caption
"use strict";

const FIGURE_BY_COST_UNIT = { s: ["duration_s", "time"], m: ["distance_m", "length"] };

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

class IsochroneSubject {
  constructor(map, scene, { base }) {
    const { minutes, areas, origin, direction } = scene;
    this.scene = scene;
    this.lines = Lines.unpack(scene.lines, base);
    this.seconds = unpack(scene.seconds);
    this.stepCount = Math.ceil(60 * minutes.at(-1));
    this.spread = new SpreadLayer(map, this.lines, this.seconds, this.stepCount);
    this.sheets = [this.spread.sheet];

    const colourOf = (limit) => shadeOf(RAMPS[0], limit / minutes.at(-1));
    const fillOpacity = areas.length > minutes.length ? 0.02 : 0.09; // many would add up
    const style = { pane: "areas", weight: 1.25, fillOpacity, interactive: false };
    this.polygons = areas.map((area) =>
      L.polygon(area.rings.map(unpackPoints), { ...style, color: colourOf(area.minutes) }),
    );
    this.overlays = this.polygons.toReversed();

    const letter = direction === "to" ? "B" : "A";
    const caption = `Time ${direction} ${scene.origins ? "the nearest place" : letter}`;
    this.legend = [[rampSwatch(RAMPS[0], "0", formatDuration(this.stepCount)), caption]];
    for (const limit of minutes) {
      const swatch = element("i", "area-swatch");
      swatch.style.color = colourOf(limit);
      this.legend.push([swatch, formatDuration(60 * limit)]);
    }
    if (scene.origins) {
      const options = { colourOf: () => PLACE_COLOUR, isRinged: true };
      this.origins = new ShapeLayer(map, "open", scene.origins, options);
      this.sheets.push(this.origins.sheet);
      this.legend.push([element("i", "place-swatch"), "Place"]);
    } else {
      this.overlays.push(labelledMarker([origin.lat, origin.lon], pinIcon(letter), origin.label));
    }
  }

  formatStep(step) {
    return `${formatDuration(step)} of ${formatDuration(this.stepCount)}`;
  }

  setStep(step) {
    this.spread.setStep(step);
    this.#markAreas("not-yet-found", (area) => step < 60 * area.minutes);
  }

  figures(step) {
    return { lead: ["within ", element("b", "", formatDuration(step))] };
  }

  describe(point, reach, step) {
    const origin = this.origins?.at(point, reach) ?? -1;
    this.#markAreas("singled-out", (area) => area.origin === origin);
    if (origin >= 0) {
      const own = this.scene.areas.filter((area) => area.origin === origin);
      const row = (area) => `${formatFigure(area.km2)} km² in ${formatDuration(60 * area.minutes)}`;
      return [this.scene.origins.names[origin], ...own.map(row)];
    }
    const line = this.lines.nearest(point, reach, (line) => this.seconds[line] <= step);
    if (line < 0) return null;
    const time = formatDuration(this.seconds[line]);
    const isInward = this.scene.direction === "to";
    return [this.lines.names[line], isInward ? `${time} to go` : `Reached in ${time}`];
  }

  #markAreas(className, isMarked) {
    this.polygons.forEach((polygon, index) => {
      polygon.getElement().classList.toggle(className, isMarked(this.scene.areas[index]));
    });
  }
}

const SUBJECTS = { route: RouteSubject, isochrone: IsochroneSubject };
