// A canvas of many areas and points, as `pack_shapes` in packing.py writes them.
"use strict";

const DOT_RADII_PX = { least: 1, most: 6, ringed: 4.5 };
const MAX_AVOIDED_DOTS = 500; // more would leave no room for any name

/** A shape is made of one or more `rings`, and `owners` has the shape of each ring. */
class ShapeLayer {
  /** `colourOf` takes the index of a shape. Ringed dots stand out from what is below. */
  constructor(map, pane, packed, { colourOf, isRinged = false }) {
    Object.assign(this, { colourOf, isRinged, count: packed.names.length });
    // A ringed dot is painted over two larger discs, each a colour and a multiple of its radius.
    this.outerDiscs = [
      [themeColour("casing"), 1.5],
      [themeColour("route"), 1.15],
    ];
    this.rings = Lines.unpack(packed); // a point is a ring of one
    this.owners = unpack(packed.name);
    this.canvas = new MapCanvas(map, pane, () => this.#paint());
    if (isRinged) this.canvas.overlay.markerBoxes = () => this.#dotBoxes(map);
  }

  /** The boxes of the dots in pixels of the map's container, unless they are too many to avoid. */
  #dotBoxes(map) {
    const { x, y, first, count } = this.rings;
    if (count > MAX_AVOIDED_DOTS) return [];
    const half = L.point(1, 1).multiplyBy(DOT_RADII_PX.ringed * this.outerDiscs[0][1]);
    return Array.from({ length: count }, (_, ring) => {
      const place = map.unproject([x[first[ring]], y[first[ring]]], 0);
      const centre = map.latLngToContainerPoint(place);
      return L.bounds(centre.subtract(half), centre.add(half));
    });
  }

  /** The shape whose dot is nearest to a world point and within reach, or that covers it, or -1. */
  at(target, reach) {
    const { rings, owners } = this;
    const { x, y, first } = rings;
    const around = L.bounds(target.subtract([reach, reach]), target.add([reach, reach]));
    const covering = new Set();
    let [best, bestDistance] = [-1, reach];
    for (let ring = 0; ring < rings.count; ring++) {
      if (!rings.touches(ring, around)) continue;
      const distance = Math.hypot(x[first[ring]] - target.x, y[first[ring]] - target.y);
      if (this.#isDot(ring) && distance < bestDistance)
        [best, bestDistance] = [owners[ring], distance];
      // A second ring around the point is a hole.
      if (!this.#encloses(ring, target)) continue;
      if (!covering.delete(owners[ring])) covering.add(owners[ring]);
    }
    return best >= 0 ? best : ([...covering].at(-1) ?? -1);
  }

  #isDot(ring) {
    return this.rings.first[ring + 1] - this.rings.first[ring] < 4;
  }

  /** Whether a ray from the target crosses the ring an odd number of times. */
  #encloses(ring, target) {
    const { x, y, first } = this.rings;
    let isInside = false;
    for (let b = first[ring] + 1, a = b - 1; b < first[ring + 1]; a = b++) {
      if (y[a] > target.y === y[b] > target.y) continue;
      const crossing = x[a] + ((x[b] - x[a]) * (target.y - y[a])) / (y[b] - y[a]);
      if (target.x < crossing) isInside = !isInside;
    }
    return isInside;
  }

  #paint() {
    const { rings, owners } = this;
    const { x, y, first } = rings;
    const { context, bounds, scale } = this.canvas;
    const pixel = (point) => [(x[point] - bounds.min.x) * scale, (y[point] - bounds.min.y) * scale];
    const dots = [];
    context.beginPath();
    for (let ring = 0, isBegun = false; ring < rings.count; ring++) {
      if (rings.touches(ring, bounds)) {
        if (this.#isDot(ring)) dots.push(ring);
        else {
          isBegun = true;
          context.moveTo(...pixel(first[ring]));
          for (let point = first[ring] + 1; point < first[ring + 1]; point++) {
            context.lineTo(...pixel(point));
          }
        }
      }
      if (!isBegun || owners[ring + 1] === owners[ring]) continue;
      context.fillStyle = this.colourOf(owners[ring]);
      context.fill("evenodd");
      context.beginPath();
      isBegun = false;
    }
    const radius = this.#dotRadius(dots.length);
    for (const ring of dots) {
      this.#paintDot(pixel(first[ring]), radius, this.colourOf(owners[ring]));
    }
  }

  /** The radius on the canvas for this many dots in view: the more, the smaller. */
  #dotRadius(count) {
    const { node, pixelRatio } = this.canvas;
    const spacingPx = Math.sqrt((node.width * node.height) / count) / pixelRatio;
    const { least, most, ringed } = DOT_RADII_PX;
    const radiusPx = this.isRinged
      ? Math.min(ringed, spacingPx / 16)
      : Math.min(most, spacingPx / 4);
    return Math.max(least, radiusPx) * pixelRatio;
  }

  #paintDot([x, y], radius, colour) {
    const { context } = this.canvas;
    const layers = this.isRinged ? [...this.outerDiscs, [colour, 0.75]] : [[colour, 1]];
    for (const [fill, share] of layers) {
      context.fillStyle = fill;
      context.beginPath();
      context.arc(x, y, share * radius, 0, 2 * Math.PI);
      context.fill();
    }
  }
}
