// The flows on roads. drawings.js lists the members of a drawing.
"use strict";

const WIDEST_FLOW_PX = 11;
const THINNEST_FLOW_PX = 0.6;
const FLOW_GAP_PX = 0.4; // from the middle of the road to each direction
const FLOW_STEPS = 200; // amounts are rounded to this many styles
const COMPASS = "north northeast east southeast south southwest west northwest".split(" ");

/** Each direction of a road as a band, on the side where its traffic drives. */
class FlowsDrawing extends StillDrawing {
  constructor(map, scene) {
    super();
    this.scene = scene;
    this.lines = Lines.unpack(scene.lines);
    this.edges = unpack(scene.edge);
    this.amounts = unpack(scene.amount).map((amount) => amount * scene.resolution);
    this.maxAmount = Math.abs(this.amounts.at(-1) ?? 0); // they ascend in size
    this.styles = new Map();
    map.getPane("roads").style.opacity = 0.45; // or a wide road would read as a flow
    this.canvases = [new MapCanvas(map, "spread", () => this.#paint())];

    this.legend = this.maxAmount ? [legendTitle(scene.unit)] : [];
    const top = Number(this.maxAmount.toPrecision(1));
    const areWhole = this.amounts.every((amount) => Math.abs(amount - Math.round(amount)) < 1e-6);
    for (const amount of this.maxAmount ? [top / 10, top / 2, top] : []) {
      if (areWhole && !Number.isInteger(amount)) continue;
      const { colour, widthPx } = this.#style(amount);
      const band = swatch("flow-swatch", { background: colour, height: `${widthPx}px` });
      this.legend.push([band, formatFigure(amount)]);
    }
    if (this.amounts.some((amount) => amount < 0)) {
      const background = this.#style(-this.maxAmount / 2).colour;
      this.legend.push([swatch("flow-swatch", { background, height: "4px" }), "Below zero"]);
    }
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

  /** Widths stay the same at every zoom, so that the legend holds. */
  #paint() {
    const { context, bounds, scale, pixelRatio } = this.canvases[0];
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
    return { lead: ["at most ", element("b", "", formatFigure(this.maxAmount))] };
  }

  describe(point, reach) {
    const line = this.lines.nearest(point, reach);
    if (line < 0) return null;
    const edge = this.edges[line];
    const opposite = this.edges.indexOf(edge % 2 ? edge - 1 : edge + 1);
    const directions = opposite < 0 ? [line] : [line, opposite];
    const row = (direction) =>
      `${formatFigure(this.amounts[direction])} heading ${this.#heading(direction)}`;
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
