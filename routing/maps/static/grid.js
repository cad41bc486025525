// A maze and its search, cell by cell. drawings.js lists the members of a drawing.
"use strict";

const MIN_RULED_CELL_PX = 7;
const MIN_NUMBERED_CELL_PX = 30;

class GridDrawing extends SearchDrawing {
  #step = 0;

  constructor(map, scene) {
    super(scene);
    const [south, west, north, east] = scene.bounds;
    this.corner = map.project([north, west], 0);
    this.cellSize = (map.project([south, east], 0).x - this.corner.x) / scene.width;
    this.walls = unpack(scene.walls);
    this.cells = scene.search ? unpack(scene.search.cells) : [];
    this.path = Array.from(unpack(scene.path), (cell) => this.#cornerOf(cell, 0.5));
    const names = ["surface", "rule", "muted", "open", "route", "casing"];
    this.colours = Object.fromEntries(names.map((name) => [name, themeColour(name)]));
    this.shades = shadesOf(ramps()[0]);
    this.canvases = [
      new MapCanvas(map, "roads", () => this.#paintMaze()),
      new MapCanvas(map, "spread", () => this.setStep(this.#step)),
    ];
    const pin = (point, letter, label) =>
      labelledMarker(map.unproject(point, 0), pinIcon(letter), label);
    this.overlays = [pin(this.path[0], "S", "Start"), pin(this.path.at(-1), "G", "Goal")];
    this.legend = [
      [swatch("class-swatch", { background: this.colours.muted, opacity: 1 }), "Wall"],
      [swatch("route-swatch"), "Path"],
    ];
    if (!this.rows) return;
    this.legend.unshift(
      [rampSwatch(ramps()[0], "first", "last"), "Settled"],
      [swatch("area-swatch", { color: this.colours.open }), "Open list"],
      [element("b", "", "12"), "f, where it fits"],
    );
  }

  formatAnswer() {
    return `Cost ${formatNumber(this.scene.cost, 2)}`;
  }

  setStep(step) {
    this.#step = step;
    const canvas = this.canvases[1];
    if (!canvas.bounds) return;
    canvas.clear();
    if (this.rows) this.#paintSearch(canvas, step);
    if (step >= this.stepCount) this.#paintPath(canvas);
    if (this.rows && this.#cellPx(canvas) >= MIN_NUMBERED_CELL_PX) this.#paintNumbers(canvas, step);
  }

  describe(point, _, step) {
    const { x: column, y: row } = point.subtract(this.corner).divideBy(this.cellSize).floor();
    const { width, height } = this.scene;
    if (column < 0 || column >= width || row < 0 || row >= height) return null;
    const name = `Row ${row}, column ${column}`;
    const index = this.cells.indexOf(row * width + column);
    if (index < 0 || this.rows.opened[index] > step) return [name];
    return [name, this.rows.formatKey(index), this.rows.formatStatus(index, step)];
  }

  /** The world point that lies a share of the way across and down a cell. */
  #cornerOf(cell, share = 0) {
    const [row, column] = [Math.floor(cell / this.scene.width), cell % this.scene.width];
    return this.corner.add([(column + share) * this.cellSize, (row + share) * this.cellSize]);
  }

  #cellPx(canvas) {
    return (this.cellSize * canvas.scale) / canvas.pixelRatio;
  }

  /** A cell's left, top, width and height on a canvas, in whole pixels so that no seam shows. */
  #square(canvas, cell, inset = 0) {
    const [x, y] = canvas.pixel(this.#cornerOf(cell));
    const size = this.cellSize * canvas.scale;
    const [left, top, right, bottom] = [x, y, x + size, y + size].map(Math.round);
    return [left + inset, top + inset, right - left - 2 * inset, bottom - top - 2 * inset];
  }

  #paintMaze() {
    const [canvas] = this.canvases;
    const { context } = canvas;
    const { width, height } = this.scene;
    const [[left, top], size] = [canvas.pixel(this.corner), this.cellSize * canvas.scale];
    context.fillStyle = this.colours.surface;
    context.fillRect(left, top, width * size, height * size);
    context.fillStyle = this.colours.rule;
    if (this.#cellPx(canvas) >= MIN_RULED_CELL_PX) {
      const rule = (start, index) => Math.round(start + index * size) - 1;
      for (let row = 0; row <= height; row++)
        context.fillRect(left, rule(top, row), width * size, 1);
      for (let column = 0; column <= width; column++) {
        context.fillRect(rule(left, column), top, 1, height * size);
      }
    }
    context.fillStyle = this.colours.muted;
    for (const wall of this.walls) context.fillRect(...this.#square(canvas, wall));
  }

  #paintSearch(canvas, step) {
    const { rows, cells } = this;
    const { context } = canvas;
    const isRuled = this.#cellPx(canvas) >= MIN_RULED_CELL_PX;
    const inset = isRuled ? Math.round(canvas.pixelRatio) : 0;
    context.globalAlpha = themed(0.7, 0.55); // so that the numbers can be read on every shade
    for (let row = 0, count = countUpTo(rows.closed, step); row < count; row++) {
      context.fillStyle = this.shades[Math.round(rows.progress(row) * SHADES_PER_RAMP)];
      context.fillRect(...this.#square(canvas, cells[row], inset));
    }
    context.globalAlpha = 1;
    context.beginPath();
    for (let row = 0; row < rows.count; row++) {
      if (rows.isOpen(row, step)) context.rect(...this.#square(canvas, cells[row], 2 * inset));
    }
    canvas.strokePath({ colour: this.colours.open, widthPx: isRuled ? 1.5 : 1 });
  }

  #paintPath(canvas) {
    const widthPx = Math.min(4, Math.max(1.5, this.#cellPx(canvas) / 4));
    canvas.context.beginPath();
    for (const point of this.path) canvas.context.lineTo(...canvas.pixel(point));
    canvas.strokePath({ colour: this.colours.casing, widthPx: widthPx + 2 });
    canvas.strokePath({ colour: this.colours.route, widthPx });
  }

  /** Write each cell's f in the corner that the path leaves free. */
  #paintNumbers(canvas, step) {
    const { rows, cells } = this;
    const { context, pixelRatio } = canvas;
    const sizePx = Math.min(15, this.#cellPx(canvas) / 3.8);
    context.font = `600 ${sizePx * pixelRatio}px ${themeColour("font")}`;
    Object.assign(context, { fillStyle: this.colours.route, textBaseline: "top" });
    for (let row = 0; row < rows.count; row++) {
      if (rows.opened[row] > step || !canvas.bounds.contains(this.#cornerOf(cells[row], 0.5)))
        continue;
      const f = formatNumber(rows.key(row) * rows.resolution, 1);
      context.fillText(f, ...this.#square(canvas, cells[row], 3 * pixelRatio).slice(0, 2));
    }
  }
}

DRAWINGS.grid = GridDrawing;
