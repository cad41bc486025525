// Packed numbers and road geometry, as packing.py writes them.
"use strict";

const UNITS_PER_DEG = 250000;
const UNNAMED = "Unnamed road";
const DIGIT_VALUES = new Uint8Array(128);
[..."abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"].forEach((digit, value) => {
  DIGIT_VALUES[digit.charCodeAt(0)] = value;
});

/** The integers that `pack` wrote. Its docstring explains the digits. */
function unpack(text) {
  const integers = new Float64Array(text.length);
  let [count, total, value, scale] = [0, 0, 0, 1];
  for (let index = 0; index < text.length; index++) {
    const digit = DIGIT_VALUES[text.charCodeAt(index)];
    value += (digit % 32) * scale; // shifts would wrap at 32 bits
    scale *= 32;
    if (digit < 32) {
      total += value % 2 ? -(value + 1) / 2 : value / 2;
      integers[count++] = total;
      value = 0;
      scale = 1;
    }
  }
  return integers.slice(0, count);
}

/** The points that `pack_points` wrote, as L.LatLngs. */
function unpackPoints(packed) {
  const lon = unpack(packed.lon);
  const toLatLng = (lat, index) => L.latLng(lat / UNITS_PER_DEG, lon[index] / UNITS_PER_DEG);
  return Array.from(unpack(packed.lat), toLatLng);
}

/** A column of texts that `pack_texts` wrote, as a function from a row to its text. */
function unpackTexts({ code, texts }) {
  const codes = unpack(code);
  return (row) => texts[codes[row]];
}

/** Many named lines. Their points are *world points*: Leaflet's pixels at zoom 0. */
class Lines {
  /** Line i has the points from `first[i]` up to `first[i + 1]`. */
  constructor(first, x, y, names) {
    Object.assign(this, { first, x, y, names, count: names.length });
    this.boxes = new Float64Array(4 * this.count);
    for (let line = 0; line < this.count; line++) this.#measure(line);
  }

  /** The lines that `pack_lines` wrote. Some may be borrowed from `base`, the base map's Lines. */
  static unpack(packed, base) {
    const [x, y] = [unpack(packed.lon), unpack(packed.lat)];
    for (let point = 0; point < x.length; point++) {
      const place = { lat: y[point] / UNITS_PER_DEG, lng: x[point] / UNITS_PER_DEG };
      ({ x: x[point], y: y[point] } = L.CRS.EPSG3857.latLngToPoint(place, 0));
    }
    const names = Array.from(unpack(packed.name), (name) => packed.names[name] || UNNAMED);
    const unborrowed = new Lines(Int32Array.from(unpack(packed.first)), x, y, names);
    return packed.borrowed ? Lines.#merged(unborrowed, base, unpack(packed.borrowed)) : unborrowed;
  }

  /** All lines in their order. `pack_lines` explains the codes in `borrowed`. */
  static #merged(unborrowed, base, borrowed) {
    const [first, x, y, names] = [[0], [], [], []];
    let unborrowedCount = 0;
    for (const code of borrowed) {
      const [source, line] = code < 0 ? [unborrowed, unborrowedCount++] : [base, code >> 1];
      const [low, high] = [source.first[line], source.first[line + 1] - 1];
      for (let offset = 0; offset <= high - low; offset++) {
        const point = code % 2 === 1 ? high - offset : low + offset;
        x.push(source.x[point]);
        y.push(source.y[point]);
      }
      first.push(x.length);
      names.push(source.names[line]);
    }
    return new Lines(new Int32Array(first), new Float64Array(x), new Float64Array(y), names);
  }

  /** Store the line's bounding box. */
  #measure(line) {
    const { first, x, y } = this;
    let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
    for (let point = first[line]; point < first[line + 1]; point++) {
      left = Math.min(left, x[point]);
      top = Math.min(top, y[point]);
      right = Math.max(right, x[point]);
      bottom = Math.max(bottom, y[point]);
    }
    this.boxes.set([left, top, right, bottom], 4 * line);
  }

  pointsOf(line) {
    const start = this.first[line];
    const toPoint = (x, offset) => L.point(x, this.y[start + offset]);
    return Array.from(this.x.subarray(start, this.first[line + 1]), toPoint);
  }

  /** Whether a line may touch some L.Bounds of world points. */
  touches(line, { min, max }) {
    const boxes = this.boxes;
    const at = 4 * line;
    return (
      boxes[at] <= max.x &&
      boxes[at + 1] <= max.y &&
      boxes[at + 2] >= min.x &&
      boxes[at + 3] >= min.y
    );
  }

  /** Call `visit` with the x and y of each point of a line, moved by `shift` to its right. */
  forEachPoint(line, shift, visit) {
    const { x, y, first } = this;
    const [start, last] = [first[line], first[line + 1] - 1];
    for (let point = start; point <= last; point++) {
      const [before, after] = [Math.max(start, point - 1), Math.min(last, point + 1)];
      const [dx, dy] = [x[after] - x[before], y[after] - y[before]];
      const across = shift / (Math.hypot(dx, dy) || Infinity);
      visit(x[point] - dy * across, y[point] + dx * across);
    }
  }

  /** How far a world point is from a line that is moved by `shift` to its right. */
  distanceTo(line, target, shift = 0) {
    let [least, previous] = [Infinity, null];
    this.forEachPoint(line, shift, (x, y) => {
      const point = L.point(x, y);
      least = Math.min(least, L.LineUtil.pointToSegmentDistance(target, previous ?? point, point));
      previous = point;
    });
    return least;
  }
}

/** A line of two L.Points or more, measured from its start. */
class MeasuredLine {
  constructor(points) {
    this.points = points;
    this.length = 0;
    this.distances = [0];
    for (let at = 1; at < points.length; at++) {
      this.length += points[at].distanceTo(points[at - 1]);
      this.distances.push(this.length);
    }
  }

  /** The index of the point that ends the segment at this distance along. */
  indexAt(along) {
    let [low, high] = [1, this.points.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.distances[middle] < along) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** The point at this distance from the start. */
  at(along) {
    const index = this.indexAt(along);
    const [from, to] = [this.points[index - 1], this.points[index]];
    const share = (along - this.distances[index - 1]) / (from.distanceTo(to) || 1);
    return from.add(to.subtract(from).multiplyBy(share));
  }
}
