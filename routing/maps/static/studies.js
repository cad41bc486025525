// The subjects of an analyst's maps, which have no clock. subjects.js lists their members.
"use strict";

const SCALE = ["#46327e", "#365c8d", "#277f8e", "#1fa187", "#4ac16d", "#a0da39", "#fde725"];
const HUES = [
  ...["#4e9be0", "#f29a38", "#58b368", "#e0605e", "#a98ae0"],
  ...["#e8d25a", "#52c7c0", "#e88fc4", "#b08968", "#b5d98a"],
];
const NO_VALUE_COLOUR = "#6b7280";
const WIDEST_FLOW_PX = 11;
const THINNEST_FLOW_PX = 0.6;
const FLOW_GAP_PX = 0.4; // from the middle of the road to each direction
const FLOW_STEPS = 200;
const COMPASS = "north northeast east southeast south southwest west northwest".split(" ");

function legendTitle(text) {
  return [element("span"), `${text.charAt(0).toUpperCase()}${text.slice(1)}:`];
}

class StillSubject {
  stepCount = 0;
  overlays = [];

  formatStep() {
    return "";
  }

  setStep() {}
}

/** Origins as coloured areas or dots, under the places that they travel to. */
class CellsSubject extends StillSubject {
  constructor(map, scene) {
    super();
    this.scene = scene;
    const { captions, is_ordered: isOrdered } = scene;
    const shade = (_, index) =>
      shadeOf(SCALE, captions.length > 1 ? index / (captions.length - 1) : 0.5);
    const colours = isOrdered ? captions.map(shade) : HUES;
    const placeColour = themeColour("casing");
    const classes = unpack(scene.class);
    const placeClasses = scene.place_class ? unpack(scene.place_class) : [];
    this.tips = scene.tips.map(unpackTexts);
    this.origins = new ShapeLayer(map, "cells", scene.origins, {
      colourOf: (origin) => colours[classes[origin]] ?? NO_VALUE_COLOUR,
    });
    this.places = new ShapeLayer(map, "open", scene.places, {
      colourOf: (place) => colours[placeClasses[place]] ?? placeColour,
      isRinged: true,
    });
    this.sheets = [this.origins.sheet, this.places.sheet];

    const entry = (background, caption) => [swatch("class-swatch", { background }), caption];
    this.legend = captions.map((caption, index) => entry(colours[index], caption));
    if (captions.length) this.legend.unshift(legendTitle(scene.unit));
    else if (!isOrdered) {
      const quarters = HUES.slice(0, 4).map((hue, at) => `${hue} 0 ${25 * at + 25}%`);
      const background = `conic-gradient(${quarters})`;
      this.legend.push(entry(background, "Origins, in the colour of their nearest place"));
    }
    if (classes.includes(-1)) this.legend.push(entry(NO_VALUE_COLOUR, scene.missing));
    if (this.places.count) this.legend.push([swatch("place-swatch"), "Place"]);
  }

  figures() {
    const [words, figure] = this.scene.lead;
    return { lead: [words, element("b", "", figure)] };
  }

  describe(point, reach) {
    const place = this.places.at(point, reach / 2);
    if (place >= 0) return [this.scene.places.names[place], "Place"];
    const origin = this.origins.at(point, reach);
    if (origin < 0) return null;
    const rows = this.tips.map((textOf) => textOf(origin));
    return [this.scene.origins.names[origin], ...rows.filter(Boolean)];
  }
}

/** Each direction of a road as a band, on the side where its traffic drives. */
class FlowsSubject extends StillSubject {
  constructor(map, scene) {
    super();
    this.scene = scene;
    this.lines = Lines.unpack(scene.lines);
    this.edges = unpack(scene.edge);
    this.amounts = unpack(scene.amount).map((amount) => amount * scene.grain);
    this.most = Math.abs(this.amounts.at(-1) ?? 0); // they ascend in size
    this.styles = new Map();
    map.getPane("roads").style.opacity = 0.45; // or a wide road would read as a flow
    this.sheets = [new Sheet(map, "spread", () => this.#paint())];

    this.legend = this.most ? [legendTitle(scene.unit)] : [];
    const top = Number(this.most.toPrecision(1));
    const areWhole = this.amounts.every((amount) => Math.abs(amount - Math.round(amount)) < 1e-6);
    for (const amount of this.most ? [top / 10, top / 2, top] : []) {
      if (areWhole && !Number.isInteger(amount)) continue;
      const { colour, widthPx } = this.#style(amount);
      const band = swatch("flow-swatch", { background: colour, height: `${widthPx}px` });
      this.legend.push([band, formatFigure(amount)]);
    }
    if (this.amounts.some((amount) => amount < 0)) {
      const background = this.#style(-this.most / 2).colour;
      this.legend.push([swatch("flow-swatch", { background, height: "4px" }), "Below zero"]);
    }
  }

  #style(amount) {
    const step = Math.sign(amount) * Math.ceil((FLOW_STEPS * Math.abs(amount)) / this.most);
    if (!this.styles.has(step)) {
      const share = Math.abs(step) / FLOW_STEPS;
      this.styles.set(step, {
        colour: shadeOf(ramps()[step < 0 ? 1 : 0], Math.min(1, Math.sqrt(share))),
        widthPx: Math.max(THINNEST_FLOW_PX, WIDEST_FLOW_PX * share),
      });
    }
    return this.styles.get(step);
  }

  /** Widths stay the same at every zoom, so that the legend holds. */
  #paint() {
    const { context, bounds, scale, pixelRatio } = this.sheets[0];
    const { x, y, first, count } = this.lines;
    const side = this.scene.keeps_left ? -1 : 1;
    context.lineJoin = "round";
    for (let line = 0; line < count; line++) {
      if (!this.lines.touches(line, bounds)) continue;
      const { colour, widthPx } = this.#style(this.amounts[line]);
      const shift = side * (widthPx / 2 + FLOW_GAP_PX) * pixelRatio;
      const [start, last] = [first[line], first[line + 1] - 1];
      context.beginPath();
      for (let point = start; point <= last; point++) {
        const [before, after] = [Math.max(start, point - 1), Math.min(last, point + 1)];
        const [dx, dy] = [x[after] - x[before], y[after] - y[before]];
        const across = shift / (Math.hypot(dx, dy) || Infinity);
        context.lineTo(
          (x[point] - bounds.min.x) * scale - dy * across,
          (y[point] - bounds.min.y) * scale + dx * across,
        );
      }
      context.strokeStyle = colour;
      context.lineWidth = widthPx * pixelRatio;
      context.lineCap = widthPx > 2 ? "round" : "butt";
      context.stroke();
    }
  }

  figures() {
    return { lead: ["at most ", element("b", "", formatFigure(this.most))] };
  }

  describe(point, reach) {
    const line = this.lines.nearest(point, reach);
    if (line < 0) return null;
    const edge = this.edges[line];
    const opposite = this.edges.indexOf(edge % 2 ? edge - 1 : edge + 1);
    const both = opposite < 0 ? [line] : [line, opposite];
    const row = (own) => `${formatFigure(this.amounts[own])} heading ${this.#heading(own)}`;
    return [this.lines.names[line], ...both.sort((a, b) => b - a).map(row)];
  }

  #heading(line) {
    const { x, y, first } = this.lines;
    const [start, last] = [first[line], first[line + 1] - 1];
    const turns = Math.atan2(x[last] - x[start], y[start] - y[last]) / (2 * Math.PI);
    return COMPASS.at(Math.round(turns * COMPASS.length));
  }
}

Object.assign(SUBJECTS, { cells: CellsSubject, flows: FlowsSubject });
