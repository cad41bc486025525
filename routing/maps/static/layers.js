// Painting on a map: a canvas that follows the view, and the roads that a search colours.
"use strict";

// Warm against cool, each from faint to strong, so that nothing rests on red and green.
const LIGHT_RAMPS = [
  ["#f2b134", "#ee7b22", "#d63a2b", "#94123f"],
  ["#5cc3e8", "#2b98e0", "#2562d2", "#2f2a9c"],
];
const DARK_RAMPS = [
  ["#b5304a", "#e8592f", "#fba238", "#fde98f"],
  ["#3557d4", "#2b8fe6", "#3cc6ee", "#b8f4f6"],
];
const SHADES_PER_RAMP = 48;

// This share of the view is painted beyond each side, so that a short drag shows no gap.
const CANVAS_MARGIN = 0.15;
const REPAINT_DELAY_MS = 80;
const MAX_PIXEL_RATIO = 2;
const WIDEST_PAINT_PX = 12; // no line is painted further than this from its road
const SAME_GAP_PX = 0.05; // lines whose gaps to the pointer differ by less lie on the same road
const MAX_SNAPSHOTS = 8;
const MIN_LINES_PER_SNAPSHOT = 3000;

/** The colours of the search from A, and those of the search from B. */
function ramps() {
  return themed(LIGHT_RAMPS, DARK_RAMPS);
}

/** The colour at a share, from 0 to 1, of the way along a ramp. */
function shadeOf(ramp, share) {
  const position = share * (ramp.length - 1);
  const stop = Math.min(Math.floor(position), ramp.length - 2);
  const channel = (colour, at) => parseInt(colour.slice(at, at + 2), 16);
  const mix = (at) =>
    channel(ramp[stop], at) * (stop + 1 - position) +
    channel(ramp[stop + 1], at) * (position - stop);
  return `rgb(${[1, 3, 5].map((at) => Math.round(mix(at)))})`;
}

/** Evenly spaced colours along a ramp, including both of its ends. */
function shadesOf(ramp) {
  return Array.from({ length: SHADES_PER_RAMP + 1 }, (_, at) =>
    shadeOf(ramp, at / SHADES_PER_RAMP),
  );
}

/** How many of some ascending numbers are at most a limit. */
function countUpTo(numbers, limit) {
  let [low, high] = [0, numbers.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (numbers[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * A canvas over the view. While the map moves, Leaflet slides and scales it like any image; once
 * the map rests, `onFreshView` is called to paint it again.
 *
 * `bounds` are the world points that it covers, and null until it is first refreshed. `scale` is
 * its pixels for each unit of those, and `widthScale` its pixels for each unit of a line's width.
 */
class MapCanvas {
  #timer = 0;

  constructor(map, pane, onFreshView = () => {}) {
    Object.assign(this, { map, onFreshView, node: element("canvas"), bounds: null });
    this.context = this.node.getContext("2d");
    // Despite its name, this overlay takes any element.
    this.overlay = L.svgOverlay(this.node, map.getBounds(), { pane }).addTo(map);
    map.on("moveend", this.refreshSoon, this);
  }

  remove() {
    clearTimeout(this.#timer);
    this.map.off("moveend", this.refreshSoon, this);
    this.overlay.remove();
  }

  refreshSoon() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.refresh(), REPAINT_DELAY_MS);
  }

  /** Fit the canvas to the view, which clears it, and have it painted. */
  refresh() {
    clearTimeout(this.#timer);
    const map = this.map;
    const { min, max } = map.getPixelBounds();
    const margin = map.getSize().multiplyBy(CANVAS_MARGIN).ceil().add([1, 1]);
    const corners = [min.subtract(margin), max.add(margin)];
    this.pixelRatio = Math.min(isPrinting() ? Infinity : devicePixelRatio, MAX_PIXEL_RATIO);
    const size = corners[1].subtract(corners[0]).multiplyBy(this.pixelRatio).round();
    Object.assign(this.node, { width: size.x, height: size.y });
    this.overlay.setBounds(L.latLngBounds(corners.map((corner) => map.unproject(corner))));

    const zoomScale = map.getZoomScale(map.getZoom(), 0);
    this.bounds = L.bounds(corners.map((corner) => corner.divideBy(zoomScale)));
    this.scale = zoomScale * this.pixelRatio;
    this.widthScale = Math.min(3, Math.max(0.4, 1.3 ** (map.getZoom() - 15))) * this.pixelRatio;
    this.onFreshView();
  }

  clear() {
    // Not clearRect, which Chromium would replay on paper, where it wipes all that lies beneath.
    this.context.reset();
  }

  /** The x and y on the canvas of a world point. */
  pixel({ x, y }) {
    return [(x - this.bounds.min.x) * this.scale, (y - this.bounds.min.y) * this.scale];
  }

  /** Paint the context's path, at a width that is the same at every zoom. */
  strokePath({ colour, widthPx, dashPx = 0, opacity = 1 }) {
    const { context, pixelRatio } = this;
    context.save();
    Object.assign(context, {
      strokeStyle: colour,
      lineWidth: widthPx * pixelRatio,
      lineCap: dashPx ? "butt" : "round",
      lineJoin: "round",
      globalAlpha: opacity,
    });
    context.setLineDash(dashPx ? [dashPx * pixelRatio, 0.7 * dashPx * pixelRatio] : []);
    context.stroke();
    context.restore();
  }

  /** Paint the lines from `start` up to `end`, each in the style that `styleOf` gives, if any. */
  stroke(lines, start, end, styleOf) {
    const { context, bounds, scale } = this;
    const { x, y, first } = lines;
    const { x: left, y: top } = bounds.min;
    const paths = new Map();
    for (let line = start; line < end; line++) {
      const style = styleOf(line);
      if (!style || !lines.touches(line, bounds)) continue;
      if (!paths.has(style)) paths.set(style, new Path2D());
      const path = paths.get(style);
      const last = first[line + 1] - 1;
      let drawn = first[line];
      path.moveTo((x[drawn] - left) * scale, (y[drawn] - top) * scale);
      for (let point = drawn + 1; point <= last; point++) {
        const gapPx = (Math.abs(x[point] - x[drawn]) + Math.abs(y[point] - y[drawn])) * scale;
        if (gapPx < 2 && point < last) continue;
        path.lineTo((x[point] - left) * scale, (y[point] - top) * scale);
        drawn = point;
      }
    }
    for (const [style, path] of paths) {
      context.strokeStyle = style.colour;
      context.lineWidth = this.#widthPx(style) * this.pixelRatio;
      // Round ends are slow, and show only on wide lines.
      context.lineCap = context.lineWidth > 2.5 ? "round" : "butt";
      context.lineJoin = context.lineWidth > 2.5 ? "round" : "bevel";
      context.stroke(path);
    }
  }

  /**
   * The line that a pointer at a world point means, or -1: the topmost one that is painted there,
   * or else the one whose paint is nearest and within `reach`.
   *
   * Later lines lie on top. `styleOf` is as for `stroke`, and a style's `shiftPx` moves its line to
   * the right of the road.
   */
  lineAt(lines, target, reach, styleOf) {
    if (!this.bounds) return -1;
    const pixel = 1 / this.map.getZoomScale(this.map.getZoom(), 0);
    const margin = L.point(1, 1).multiplyBy(reach + WIDEST_PAINT_PX * pixel);
    const around = L.bounds(target.subtract(margin), target.add(margin));
    let [nearest, leastGap] = [-1, reach];
    for (let line = lines.count - 1; line >= 0; line--) {
      const style = lines.touches(line, around) && styleOf(line);
      if (!style) continue;
      const distance = lines.distanceTo(line, target, (style.shiftPx ?? 0) * pixel);
      const gap = distance - (this.#widthPx(style) / 2) * pixel;
      if (gap <= 0) return line;
      if (gap < leastGap) [nearest, leastGap] = [line, gap - SAME_GAP_PX * pixel];
    }
    return nearest;
  }

  /** A style has either a fixed `widthPx`, or a `width` that grows with the zoom. */
  #widthPx({ widthPx, width, minWidthPx = 0 }) {
    return widthPx ?? Math.max(minWidthPx, (width * this.widthScale) / this.pixelRatio);
  }

  /** Paint a dot on each of the lines' points that has one of these indexes. */
  dot(lines, points, { colour, radius }) {
    const { context, bounds, scale } = this;
    const radiusPx = radius * this.widthScale;
    context.fillStyle = colour;
    for (const point of points) {
      const x = (lines.x[point] - bounds.min.x) * scale;
      const y = (lines.y[point] - bounds.min.y) * scale;
      context.beginPath();
      context.arc(x, y, radiusPx, 0, 2 * Math.PI);
      context.fill();
    }
  }
}

/**
 * Lines that take their colour one after another: line i at the step `closed[i]`, which ascends.
 *
 * Going forward paints only what is new. Going back starts from the last snapshot before the step,
 * so no frame paints more than a small share of a large search.
 */
class SpreadLayer {
  #step = 0;
  #painted = 0;
  #snapshots = [];

  /** `colourOf` gives a line's ramp, and its share of the way along that. */
  constructor(map, lines, closed, colourOf, width = 1.9) {
    Object.assign(this, { lines, closed });
    // From afar a large search needs fine lines, in which a small one would be lost.
    const minWidthPx = Math.min(width, 4.2 - 0.75 * Math.log10(lines.count + 1));
    const styles = ramps().map((ramp) =>
      shadesOf(ramp).map((colour) => ({ colour, width, minWidthPx })),
    );
    this.styleOf = (line) => {
      const [ramp, share] = colourOf(line);
      return styles[ramp][Math.round(share * SHADES_PER_RAMP)];
    };
    const evenShare = Math.ceil(lines.count / MAX_SNAPSHOTS);
    this.linesPerSnapshot = Math.max(MIN_LINES_PER_SNAPSHOT, evenShare);
    this.canvas = new MapCanvas(map, "spread", () => {
      [this.#painted, this.#snapshots] = [0, []];
      this.setStep(this.#step);
    });
  }

  setStep(step) {
    this.#step = step;
    if (!this.canvas.bounds) return;
    const wanted = countUpTo(this.closed, step);
    const spacing = this.linesPerSnapshot;
    const usable = Math.min(Math.floor(wanted / spacing), this.#snapshots.length);
    if (wanted < this.#painted || usable * spacing > this.#painted) {
      this.canvas.clear();
      if (usable) this.canvas.context.drawImage(this.#snapshots[usable - 1], 0, 0);
      this.#painted = usable * spacing;
    }
    while (this.#painted < wanted) {
      const nextSnapshot = (this.#snapshots.length + 1) * spacing;
      const end = Math.min(wanted, nextSnapshot);
      this.canvas.stroke(this.lines, this.#painted, end, this.styleOf);
      this.#painted = end;
      if (end === nextSnapshot) this.#takeSnapshot();
    }
  }

  /** The style in which a line is painted at the present step, or false. */
  shownStyleOf(line) {
    return this.closed[line] <= this.#step && this.styleOf(line);
  }

  #takeSnapshot() {
    const { width, height } = this.canvas.node;
    const snapshot = Object.assign(element("canvas"), { width, height });
    snapshot.getContext("2d").drawImage(this.canvas.node, 0, 0);
    this.#snapshots.push(snapshot);
  }
}

/** The point of a line that a side of the search comes to last. */
function searchedEnd(lines, line, side) {
  return side ? lines.first[line] : lines.first[line + 1] - 1;
}

/** The open list: a faint line for each road on it, with a dot on the end that waits its turn. */
class OpenLayer {
  #step = 0;

  /** `rows` are the SearchRows of these lines. */
  constructor(map, lines, rows) {
    Object.assign(this, { lines, rows });
    this.colour = themeColour("open");
    this.style = { colour: `${this.colour}70`, width: 1.2 };
    this.canvas = new MapCanvas(map, "open", () => this.setStep(this.#step));
  }

  setStep(step) {
    this.#step = step;
    if (!this.canvas.bounds) return;
    const { lines, rows } = this;
    const isOpen = (line) => rows.isOpen(line, step);
    const [firstWaiting, tips] = [countUpTo(rows.closed, step), []];
    for (let line = firstWaiting; line < lines.count; line++) {
      if (isOpen(line)) tips.push(searchedEnd(lines, line, rows.side[line]));
    }
    this.canvas.clear();
    this.canvas.stroke(lines, firstWaiting, lines.count, (line) => this.shownStyleOf(line));
    this.canvas.dot(lines, tips, { colour: this.colour, radius: 2.1 });
  }

  /** The style in which a line is painted at the present step, or false. */
  shownStyleOf(line) {
    return this.rows.isOpen(line, this.#step) && this.style;
  }
}
