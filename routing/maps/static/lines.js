// Packed numbers and road geometry, as packing.py writes them.
"use strict";

const UNITS_PER_DEG = 250000;
const DIGIT_VALUES = new Uint8Array(128);
[..."abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"].forEach((digit, value) => {
  DIGIT_VALUES[digit.charCodeAt(0)] = value;
});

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

function unpackPoints(packed) {
  const lon = unpack(packed.lon);
  const toLatLng = (lat, index) => L.latLng(lat / UNITS_PER_DEG, lon[index] / UNITS_PER_DEG);
  return Array.from(unpack(packed.lat), toLatLng);
}

/** Many named lines. Their points are *world points*: Leaflet's pixels at zoom 0. */
class Lines {
  constructor(packed) {
    this.first = Int32Array.from(unpack(packed.first));
    this.count = this.first.length - 1;
    this.name = unpack(packed.name);
    this.names = packed.names;
    this.x = unpack(packed.lon);
    this.y = unpack(packed.lat);
    this.boxes = new Float64Array(4 * this.count);
    for (let line = 0; line < this.count; line++) this.#project(line);
  }

  #project(line) {
    let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
    for (let point = this.first[line]; point < this.first[line + 1]; point++) {
      const place = { lat: this.y[point] / UNITS_PER_DEG, lng: this.x[point] / UNITS_PER_DEG };
      const { x, y } = L.CRS.EPSG3857.latLngToPoint(place, 0);
      this.x[point] = x;
      this.y[point] = y;
      left = Math.min(left, x);
      top = Math.min(top, y);
      right = Math.max(right, x);
      bottom = Math.max(bottom, y);
    }
    this.boxes.set([left, top, right, bottom], 4 * line);
  }

  nameOf(line) {
    return this.names[this.name[line]] || "Unnamed road";
  }

  /** Whether a line may touch some L.Bounds of world points. */
  touches(line, { min, max }) {
    const boxes = this.boxes;
    const at = 4 * line;
    return (
      boxes[at] <= max.x && boxes[at + 1] <= max.y && boxes[at + 2] >= min.x && boxes[at + 3] >= min.y
    );
  }

  /** The wanted line that is nearest to a world point and within reach of it, or -1. */
  nearest(target, reach, isWanted = () => true) {
    const around = L.bounds(target.subtract([reach, reach]), target.add([reach, reach]));
    const at = (point) => L.point(this.x[point], this.y[point]);
    let [best, bestGap] = [-1, reach];
    for (let line = 0; line < this.count; line++) {
      if (!this.touches(line, around) || !isWanted(line)) continue;
      for (let point = this.first[line] + 1; point < this.first[line + 1]; point++) {
        const gap = L.LineUtil.pointToSegmentDistance(target, at(point - 1), at(point));
        if (gap < bestGap) [best, bestGap] = [line, gap];
      }
    }
    return best;
  }
}
