// ALT's landmarks, and a ray to the one that gives a road its bound.
"use strict";

class LandmarkLayer {
  #step = 0;
  #hoveredRow = -1;

  /** `places` are L.LatLngs, which `rows.landmark` counts from 1. */
  constructor(map, places, lines, rows) {
    Object.assign(this, { lines, rows, points: places.map((place) => map.project(place, 0)) });
    const uses = new Array(places.length + 1).fill(0);
    for (const number of rows.landmark) uses[number]++;
    this.markers = places.map((place, index) => {
      const [number, count] = [index + 1, uses[index + 1]];
      const className = count ? "landmark-icon" : "landmark-icon unused";
      const html = element("span", "", count ? String(number) : "");
      const roads = `${formatNumber(count)} of the ${formatNumber(rows.count)} roads`;
      const where = count ? roads : "no road of this trip";
      const label = `Landmark ${number} gives the bound on ${where}`;
      const icon = L.divIcon({ className, html, iconSize: count ? [24, 24] : [11, 11] });
      return labelledMarker(place, icon, label);
    });
    this.legend = [
      [swatch("landmark-icon"), "Landmark"],
      [swatch("ray-swatch"), "Gives the bound"],
    ];
    this.canvas = new MapCanvas(map, "marks", () => this.#paint());
  }

  setStep(step) {
    this.#step = step;
    this.#paint();
  }

  /** Draw the ray of this row alone, or with -1 those of the step. */
  pointFrom(row) {
    if (row === this.#hoveredRow) return;
    this.#hoveredRow = row;
    this.#paint();
  }

  /** The rows that get a ray: each side's last settled row, or its first once the search ends. */
  get pointingRows() {
    const { rows } = this;
    if (this.#hoveredRow >= 0) return rows.landmark[this.#hoveredRow] ? [this.#hoveredRow] : [];
    const isOver = this.#step >= rows.legEnds.at(-1);
    const bySide = new Map();
    for (let row = 0, count = countUpTo(rows.closed, this.#step); row < count; row++) {
      if (rows.landmark[row] && !(isOver && bySide.has(rows.side[row]))) {
        bySide.set(rows.side[row], row);
      }
    }
    return [...bySide.values()];
  }

  #paint() {
    const { canvas, lines, rows } = this;
    if (!canvas.bounds) return;
    canvas.clear();
    for (const row of this.pointingRows) {
      const tip = searchedEnd(lines, row, rows.side[row]);
      const ends = [L.point(lines.x[tip], lines.y[tip]), this.points[rows.landmark[row] - 1]];
      // Dashes are slow on a line that runs far beyond the canvas.
      const shown = L.LineUtil.clipSegment(...ends, canvas.bounds);
      if (!shown) continue;
      canvas.context.beginPath();
      for (const end of shown) canvas.context.lineTo(...canvas.pixel(end));
      canvas.strokePath({ colour: themeColour("landmark"), widthPx: 2, dashPx: 5 });
    }
  }
}
