// Street and place names. The most prominent are placed first, and the rest where there is room.
"use strict";

// Each colour of text, for the light theme and the dark one.
const INKS = {
  strong: ["#33373f", "#dde3ef"],
  plain: ["#4b4f58", "#b9c2d4"],
  water: ["#3f6f96", "#7ba7d6"],
  green: ["#4d7445", "#7fae92"],
  rail: ["#6a5d7c", "#aaa2cb"],
};
const STREET_TYPE = { font: "11px", ink: "plain", marginPx: 11 };
const RIVER_TYPE = { font: "italic 11px", ink: "water" };

// The type for each `Label` in scenery_tags.py. A town's name goes at `untilZoom`, when the view
// lies well within the town.
const PLACE_TYPES = [
  { font: "600 16px", ink: "strong", untilZoom: 14.5, marginPx: 14 },
  { font: "600 14px", ink: "strong", untilZoom: 16, marginPx: 12 },
  { font: "600 12px", ink: "strong", untilZoom: 17, marginPx: 10 },
  { font: "600 12px", ink: "plain", untilZoom: 17.5, marginPx: 12 },
  { font: "11px", ink: "rail", hasDot: true },
  RIVER_TYPE,
  { font: "italic 11px", ink: "green" },
];

const NAME_MARGIN_PX = 5; // kept free around a name, unless its type has a `marginPx`
const NAMESAKE_GAP_PX = 260; // the least gap before a name is repeated
const LINE_SPACING = 1.2;
const WRAP_PX = 110;
const MAX_ROWS = 3;
const HALO_PX = 4;
// The distances from a road at which its name is tried. The second clears a route on that road.
const BESIDE_ROAD_PX = [8, 12];
const TRIAL_STEP_PX = 16;
const MAX_BEND_PX = 6;
const STEEPEST_RAD = 1.4; // steeper names all read upwards, so that those of a grid agree
const CELL_PX = 3;
const MAX_OBSTACLES = 600;
// The first letter gives a name its direction, as with dir="auto". That decides on which side a
// number or a bracket goes.
const RIGHT_TO_LEFT = /^\P{L}*[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/u;

/** The names of places, each with its world point, its type, and the zoom from which it shows. */
function unpackPlaces(labels) {
  const [kind, zoom] = [unpack(labels.kind), unpack(labels.zoom)];
  return unpackPoints(labels).map((place, at) => ({
    point: L.CRS.EPSG3857.latLngToPoint(place, 0),
    name: labels.names[at],
    type: PLACE_TYPES[kind[at]],
    zoom: zoom[at],
  }));
}

/** Lines joined end to end where they share a name, as the blocks of a street do. */
class NamedChains {
  #byKind = [];

  constructor(lines, kinds) {
    Object.assign(this, { lines, kinds });
  }

  /** One kind's chains, the largest first, with `name`, world `points`, `bounds` and `size`. */
  of(kind) {
    return (this.#byKind[kind] ??= this.#joined(kind));
  }

  #joined(kind) {
    const { lines, kinds } = this;
    const namesakes = new Map();
    lines.names.forEach((name, line) => {
      if (kinds[line] !== kind || name === UNNAMED) return;
      if (!namesakes.has(name)) namesakes.set(name, []);
      namesakes.get(name).push(lines.pointsOf(line));
    });
    const named = [...namesakes].flatMap(([name, parts]) =>
      NamedChains.#chains(parts).map((points) => {
        const bounds = L.bounds(points);
        const size = bounds.min.distanceTo(bounds.max);
        return { name: name.replace(/\s*;\s*/g, " / "), points, bounds, size };
      }),
    );
    return named.sort((a, b) => b.size - a.size);
  }

  /** Join lists of points that share an end, as far as possible. */
  static #chains(parts) {
    // Numbers are quicker keys than text, and the rare clash is caught by `equals` below.
    const keyOf = ({ x, y }) => x + 1000 * y;
    const byEnd = new Map();
    for (const part of parts) {
      for (const key of [keyOf(part[0]), keyOf(part.at(-1))]) {
        if (!byEnd.has(key)) byEnd.set(key, []);
        byEnd.get(key).push(part);
      }
    }
    const unused = new Set(parts);
    const extend = (chain) => {
      for (;;) {
        const end = chain.at(-1);
        const meets = (part) => end.equals(part[0]) || end.equals(part.at(-1));
        const next = byEnd.get(keyOf(end)).find((part) => unused.has(part) && meets(part));
        if (!unused.delete(next)) return chain;
        chain.push(...(end.equals(next[0]) ? next : next.reverse()).slice(1));
      }
    };
    const chains = [];
    for (const part of parts) {
      if (unused.delete(part)) chains.push(extend(extend([...part]).reverse()));
    }
    return chains;
  }
}

/** Which parts of a view are taken. A box has a `centre`, a `width`, a `height` and an `angle`. */
class OccupancyGrid {
  constructor(size) {
    [this.columns, this.rows] = [Math.floor(size.x / CELL_PX), Math.floor(size.y / CELL_PX)];
    this.isTaken = new Uint8Array(this.columns * this.rows);
  }

  /** Whether a box is wholly in view and touches none that was taken. */
  isFree(box) {
    return this.#everyCell(box, 0, (cell) => cell >= 0 && !this.isTaken[cell]);
  }

  take(box, marginPx) {
    this.#everyCell(box, marginPx, (cell) => {
      if (cell >= 0) this.isTaken[cell] = 1;
      return true;
    });
  }

  /** Whether `holds` is true of every cell under a box. A cell outside the view is given as -1. */
  #everyCell({ centre, width, height, angle }, marginPx, holds) {
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    const [length, depth] = [width + 2 * marginPx, height + 2 * marginPx];
    // Samples this close together miss no cell, however the box is turned.
    const [steps, layers] = [length, depth].map((side) => Math.ceil((1.5 * side) / CELL_PX) || 1);
    for (let step = 0; step <= steps; step++) {
      for (let layer = 0; layer <= layers; layer++) {
        const [along, across] = [(step / steps - 0.5) * length, (layer / layers - 0.5) * depth];
        const column = Math.floor((centre.x + along * cos - across * sin) / CELL_PX);
        const row = Math.floor((centre.y + along * sin + across * cos) / CELL_PX);
        const isInView = column >= 0 && column < this.columns && row >= 0 && row < this.rows;
        if (!holds(isInView ? row * this.columns + column : -1)) return false;
      }
    }
    return true;
  }
}

/**
 * Places and paints the names of one view, in pixels of the map's container.
 *
 * Each row is drawn whole and straight, which leaves the joining and the order of letters, as in
 * Arabic, to the browser.
 */
class NamePlacer {
  /** The boxes that were painted, each with its `name`. */
  placed = [];
  #type = null;

  constructor({ map, context, bounds, scale, pixelRatio, widthScale }) {
    this.context = context;
    this.occupancy = new OccupancyGrid(map.getSize());
    this.view = L.bounds([0, 0], map.getSize());
    this.scale = scale / pixelRatio;
    this.origin = map.getPixelBounds().min;
    const gapsPx = BESIDE_ROAD_PX.map((gap) => gap + (1.5 * widthScale) / pixelRatio);
    this.besidePx = gapsPx.flatMap((gap) => [gap, -gap]);
    this.family = getComputedStyle(map.getContainer()).fontFamily;
    const shift = this.origin.multiplyBy(pixelRatio).subtract(bounds.min.multiplyBy(scale));
    context.setTransform(pixelRatio, 0, 0, pixelRatio, shift.x, shift.y);
    Object.assign(context, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
    Object.assign(context, { lineWidth: HALO_PX, strokeStyle: themeColour("background") });
    this.#avoidMarkersAndControls(map);
    map.eachLayer((layer) => isRouteLine(layer) && this.#avoidLine(map, layer));
  }

  /** Name a place on its point, or beside it if that is taken. */
  namePlace({ point, name, type }) {
    const position = this.#toPixel(point);
    if (!this.view.contains(position) || this.#hasNamesake(name, position)) return;
    const rowPx = this.#use(type);
    const rows = this.#wrapped(name);
    const width = Math.max(...rows.map((row) => this.#widthOf(row)));
    const height = rows.length * rowPx;
    const around = (gap) => {
      const [dx, dy] = [width / 2 + gap, height / 2 + gap];
      return [L.point(0, dy), L.point(0, -dy), L.point(dx, 0), L.point(-dx, 0)];
    };
    const shifts = type.hasDot ? around(5) : [[0, 0], ...around(5), ...around(20)];
    const boxes = shifts.map((shift) => ({ centre: position.add(shift), width, height, angle: 0 }));
    const box = boxes.find((candidate) => this.occupancy.isFree(candidate));
    if (!box) return;
    this.#draw(name, rows, box);
    if (type.hasDot) this.#drawDot(position);
  }

  /** Name a chain wherever it runs straight for long enough, on its line or beside it. */
  nameChain({ name, points, bounds, size }, type, isBeside) {
    const extent = L.bounds(this.#toPixel(bounds.min), this.#toPixel(bounds.max));
    // No letter is narrower than 3 pixels, so most chains are spared the measuring.
    if (size * this.scale < 3 * name.length || !this.view.intersects(extent)) return;
    const height = this.#use(type);
    const width = this.#widthOf(name);
    const track = new MeasuredLine(points.map((point) => this.#toPixel(point)));
    const trials = Math.floor((track.length - width) / 2 / TRIAL_STEP_PX);
    // From the middle outwards, so that a name keeps its place as the map is dragged.
    for (let trial = 0; trial <= 2 * trials; trial++) {
      const along = track.length / 2 + Math.ceil(trial / 2) * (trial % 2 ? 1 : -1) * TRIAL_STEP_PX;
      const middle = track.at(along);
      if (!this.view.contains(middle) || this.#hasNamesake(name, middle)) continue;
      const chord = straightChord(track, along - width / 2, along + width / 2);
      if (!chord) continue;
      const up = L.point(Math.sin(chord.angle), -Math.cos(chord.angle));
      const box = (isBeside ? this.besidePx : [0])
        .map((gap) => ({ ...chord, centre: chord.centre.add(up.multiplyBy(gap)), width, height }))
        .find((candidate) => this.occupancy.isFree(candidate));
      if (box) this.#draw(name, [name], box);
    }
  }

  #avoidMarkersAndControls(map) {
    const frame = map.getContainer().getBoundingClientRect();
    const labels = [...map.getContainer().querySelectorAll(".band-label")];
    const labelBoxes = labels.map((label) => boxWithin(frame, label));
    const boxes = [...markerBoxes(map), ...labelBoxes, ...controlBoxes(map)];
    for (const box of boxes.filter((each) => this.view.intersects(each)).slice(-MAX_OBSTACLES)) {
      const { x: width, y: height } = box.getSize();
      this.occupancy.take({ centre: box.getCenter(), width, height, angle: 0 }, 0);
    }
  }

  #avoidLine(map, line) {
    const parts = line.getLatLngs();
    for (const places of L.LineUtil.isFlat(parts) ? [parts] : parts) {
      const points = places.map((place) => this.#toPixel(map.project(place, 0)));
      for (let at = 1; at < points.length; at++) {
        const [from, to] = L.LineUtil.clipSegment(points[at - 1], points[at], this.view) || [];
        if (!from) continue;
        this.occupancy.take({ ...chordOf(from, to), width: from.distanceTo(to), height: 0 }, 1);
      }
    }
  }

  #toPixel({ x, y }) {
    return L.point(x * this.scale - this.origin.x, y * this.scale - this.origin.y);
  }

  #hasNamesake(name, position) {
    const isNear = ({ centre, width }) => centre.distanceTo(position) < NAMESAKE_GAP_PX + width;
    return this.placed.some((box) => box.name === name && isNear(box));
  }

  /** Set the context's font and colour to a type, and return the height of a row in it. */
  #use(type) {
    if (type !== this.#type) {
      this.context.font = `${type.font} ${this.family}`;
      this.context.fillStyle = themed(...INKS[type.ink]);
      this.#type = type;
    }
    return LINE_SPACING * parseFloat(type.font.split(" ").at(-1));
  }

  #widthOf(text) {
    return this.context.measureText(text).width;
  }

  /** A name broken into rows of about equal width. */
  #wrapped(name) {
    const width = this.#widthOf(name);
    const rowWidth = width / Math.min(MAX_ROWS, Math.ceil(width / WRAP_PX));
    const rows = [];
    for (const word of name.split(" ")) {
      const reach = rows.length && this.#widthOf(rows.at(-1)) + this.#widthOf(word) / 2;
      const fits = rows.length === MAX_ROWS || (rows.length > 0 && reach < rowWidth);
      rows.push(fits ? `${rows.pop()} ${word}` : word);
    }
    return rows;
  }

  #draw(name, rows, box) {
    const { context } = this;
    this.occupancy.take(box, this.#type.marginPx ?? NAME_MARGIN_PX);
    this.placed.push({ ...box, name });
    context.save();
    context.translate(box.centre.x, box.centre.y);
    context.rotate(box.angle);
    context.direction = RIGHT_TO_LEFT.test(name) ? "rtl" : "ltr";
    const heights = rows.map((_, row) => ((row + 0.5) / rows.length - 0.5) * box.height);
    rows.forEach((text, row) => context.strokeText(text, 0, heights[row]));
    rows.forEach((text, row) => context.fillText(text, 0, heights[row]));
    context.restore();
  }

  #drawDot({ x, y }) {
    this.context.beginPath();
    this.context.rect(x - 2.5, y - 2.5, 5, 5);
    this.context.stroke();
    this.context.fill();
  }
}

/** A route is drawn above the names, so they keep out of its way. */
function isRouteLine(layer) {
  return layer instanceof L.Polyline && /\broute-line\b/.test(layer.options.className);
}

/** The `centre` of a segment, and the `angle` at which text along it is upright. */
function chordOf(from, to) {
  const angle = Math.atan((to.y - from.y) / (to.x - from.x)) || 0;
  return {
    centre: from.add(to).divideBy(2),
    angle: angle > STEEPEST_RAD ? angle - Math.PI : angle,
  };
}

/** The chord of a part of a track, or null if it bends too much. */
function straightChord(track, start, end) {
  const [from, to] = [track.at(start), track.at(end)];
  if (from.distanceTo(to) < 0.9 * (end - start)) return null;
  const bends = track.points.slice(track.indexAt(start), track.indexAt(end));
  const isOff = (bend) => L.LineUtil.pointToSegmentDistance(bend, from, to) > MAX_BEND_PX;
  return bends.some(isOff) ? null : chordOf(from, to);
}

/** Paint the names of an unpacked base map that suit a canvas's view. Returns their boxes. */
function paintNames(canvas, { streets, scenery }) {
  const zoom = canvas.map.getZoom();
  const placer = new NamePlacer(canvas);
  const nameChains = (chains, styles, type, isBeside) =>
    styles.forEach(({ namedFrom = Infinity }, kind) => {
      if (zoom < namedFrom) return;
      for (const chain of chains.of(kind)) placer.nameChain(chain, type, isBeside);
    });
  for (const place of scenery?.places ?? []) {
    const { untilZoom = Infinity } = place.type;
    if (place.zoom <= zoom && zoom < untilZoom) placer.namePlace(place);
  }
  if (scenery) nameChains(scenery.rivers, SCENERY_STYLES, RIVER_TYPE, false);
  nameChains(streets, ROAD_STYLES, STREET_TYPE, true);
  return placer.placed;
}
