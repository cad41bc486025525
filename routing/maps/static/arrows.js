// Arrowheads along a route, evenly spaced on the screen.
"use strict";

const ARROW_SPACING_PX = 90;
const ARROW_REACH_PX = 9; // each way, for its direction: a bend too small to see must not turn it
const ARROW_OUTLINE = [[6.5, 0], [-4, 5.5], [-4, -5.5]];

class ArrowLayer {
  /** `points` are L.LatLngs. */
  constructor(map, points) {
    this.track = new Track(points.map((point) => map.project(point, 0)));
    this.sheet = new Sheet(map, "arrows", () => this.#paint());
  }

  #paint() {
    const { context, bounds, scale, pixelRatio, map } = this.sheet;
    const size = pixelRatio * (map.getSize().x > 420 ? 1 : 0.75);
    context.fillStyle = themeColour("route");
    context.strokeStyle = themeColour("casing");
    Object.assign(context, { lineWidth: 2, lineJoin: "round" });
    const { track } = this;
    const [spacing, reach] = [ARROW_SPACING_PX, ARROW_REACH_PX].map((px) => (px * size) / scale);
    for (let along = spacing / 2; along < track.length - reach; along += spacing) {
      const spot = track.at(along);
      if (!bounds.contains(spot)) continue;
      const way = track.at(along + reach).subtract(track.at(along - reach));
      context.setTransform(size, 0, 0, size, ...this.sheet.pixel(spot));
      context.rotate(Math.atan2(way.y, way.x));
      context.beginPath();
      for (const corner of ARROW_OUTLINE) context.lineTo(...corner);
      context.closePath();
      context.stroke();
      context.fill();
    }
  }
}
