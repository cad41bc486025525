// The flows on roads. drawings.js lists the members of a drawing.
"use strict";

const WIDEST_FLOW_PX = 11;
const THINNEST_FLOW_PX = 0.6;
const FLOW_GAP_PX = 0.4; // from the middle of the road to each direction
const FLOW_STEPS = 200; // amounts are rounded to this many styles
// The classes of saturation, each with its lowest percentage of the capacity.
const SATURATION_CLASSES = [
  { from: 0, caption: "Under 50%", light: "#5b9ec9", dark: "#4f93c0" },
  { from: 50, caption: "50 – 79%", light: "#e3b431", dark: "#f2dc6b" },
  { from: 80, caption: "80 – 99%", light: "#e8721c", dark: "#f5a03c" },
  { from: 100, caption: "100 – 149%", light: "#c81e28", dark: "#f0504a" },
  { from: 150, caption: "150% or more", light: "#5e0b45", dark: "#e879e0" },
];
const THINNEST_FULL_ROAD_PX = 2; // so that a small street over its capacity is seen
const WIDTH_SWATCH_COLOUR = "#8a8f98";
const COMPASS = "north northeast east southeast south southwest west northwest".split(" ");

/** Each direction of a road as a band, on the side where its traffic drives. */
class FlowsDrawing extends StillDrawing {
  constructor(map, scene) {
    super();
    this.scene = scene;
    this.lines = Lines.unpack(scene.lines);
    this.edges = unpack(scene.edge);
    this.amounts = unpack(scene.amount).map((amount) => amount * scene.resolution);
    this.largest = Math.abs(this.amounts.at(-1) ?? 0); // they ascend in size
    this.maxAmount = scene.max_amount ?? this.largest; // maps side by side share their widths
    this.saturations = scene.saturation && unpack(scene.saturation);
    this.styles = new Map();
    map.getPane("roads").style.opacity = 0.45; // or a wide road would read as a flow
    this.canvases = [new MapCanvas(map, "spread", () => this.#paint())];

    this.legend = this.maxAmount ? [legendTitle(scene.unit)] : [];
    const top = Number(this.maxAmount.toPrecision(1));
    const areWhole = this.amounts.every((amount) => Math.abs(amount - Math.round(amount)) < 1e-6);
    for (const amount of this.maxAmount ? [top / 10, top / 2, top] : []) {
      if (areWhole && !Number.isInteger(amount)) continue;
      const { colour, widthPx } = this.#style(amount);
      const background = this.saturations ? WIDTH_SWATCH_COLOUR : colour;
      const band = swatch("flow-swatch", { background, height: `${widthPx}px` });
      this.legend.push([band, formatFigure(amount)]);
    }
    if (this.amounts.some((amount) => amount < 0)) {
      const background = this.#style(-this.maxAmount / 2).colour;
      this.legend.push([swatch("flow-swatch", { background, height: "4px" }), "Below zero"]);
    }
    if (this.saturations && this.maxAmount) {
      this.legend.push(legendTitle("flow as a share of capacity"));
      for (const { caption, light, dark } of SATURATION_CLASSES) {
        const background = themed(light, dark);
        this.legend.push([swatch("flow-swatch", { background, height: "4px" }), caption]);
      }
    }
  }

  styleOfLine(line) {
    const style = this.#style(this.amounts[line]);
    if (!this.saturations) return style;
    const percentage = this.saturations[line];
    const { light, dark } = SATURATION_CLASSES.findLast(({ from }) => from <= percentage);
    const widthPx = Math.max(style.widthPx, percentage >= 100 ? THINNEST_FULL_ROAD_PX : 0);
    return { colour: themed(light, dark), widthPx };
  }

  #style(amount) {
    const step = Math.sign(amount) * Math.ceil((FLOW_STEPS * Math.abs(amount)) / this.maxAmount);
    if (!this.styles.has(step)) {
      const share = Math.abs(step) / FLOW_STEPS;
      this.styles.set(step, {
        colour: shadeOf(ramps()[step < 0 ? 1 : 0], Math.min(1, Math.sqrt(share))),
        widthPx: Math.max(THINNEST_FLOW_PX, WIDEST_FLOW_PX * share),
      });
    }
    return this.styles.get(step);
  }

  /** A line's style, with the shift that puts it on the side where its traffic drives. */
  #bandOf(line) {
    const style = this.styleOfLine(line);
    const side = this.scene.keeps_left ? -1 : 1;
    return { ...style, shiftPx: side * (style.widthPx / 2 + FLOW_GAP_PX) };
  }

  /** Widths stay the same at every zoom, so that the legend holds. */
  #paint() {
    const { context, bounds, scale, pixelRatio } = this.canvases[0];
    const lineTo = (x, y) => context.lineTo((x - bounds.min.x) * scale, (y - bounds.min.y) * scale);
    context.lineJoin = "round";
    for (let line = 0; line < this.lines.count; line++) {
      if (!this.lines.touches(line, bounds)) continue;
      const { colour, widthPx, shiftPx } = this.#bandOf(line);
      context.beginPath();
      this.lines.forEachPoint(line, (shiftPx * pixelRatio) / scale, lineTo);
      context.strokeStyle = colour;
      context.lineWidth = widthPx * pixelRatio;
      context.lineCap = widthPx > 2 ? "round" : "butt";
      context.stroke();
    }
  }

  figures() {
    const [words, figure] = this.scene.lead ?? ["at most ", formatFigure(this.largest)];
    return { lead: [words, element("b", "", figure)] };
  }

  figureOfLine(line) {
    return formatFigure(this.amounts[line]);
  }

  describe(point, reach) {
    const line = this.canvases[0].lineAt(this.lines, point, reach, (row) => this.#bandOf(row));
    if (line < 0) return null;
    const edge = this.edges[line];
    const opposite = this.edges.indexOf(edge % 2 ? edge - 1 : edge + 1);
    const directions = opposite < 0 ? [line] : [line, opposite];
    const row = (direction) =>
      `${this.figureOfLine(direction)} heading ${this.#heading(direction)}` +
      (this.saturations ? `, ${this.saturations[direction]}% of capacity` : "");
    return [this.lines.names[line], ...directions.sort((a, b) => b - a).map(row)];
  }

  /** The point of the compass from a line's start to its end. */
  #heading(line) {
    const { x, y, first } = this.lines;
    const [start, last] = [first[line], first[line + 1] - 1];
    const turns = Math.atan2(x[last] - x[start], y[start] - y[last]) / (2 * Math.PI);
    return COMPASS.at(Math.round(turns * COMPASS.length));
  }
}

DRAWINGS.flows = FlowsDrawing;
