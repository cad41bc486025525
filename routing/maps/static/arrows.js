// Arrowheads along a route, evenly spaced on the screen.
"use strict";

const ARROW_SPACING_PX = 90;
// An arrow follows the line over this distance each way, so that a tiny bend does not turn it.
const ARROW_REACH_PX = 9;
const ARROW_OUTLINE = [
  [6.5, 0],
  [-4, 5.5],
  [-4, -5.5],
];

class ArrowLayer {
  /** `points` are L.LatLngs. */
  constructor(map, points) {
    this.track = new MeasuredLine(points.map((point) => map.project(point, 0)));
    this.canvas = new MapCanvas(map, "arrows", () => this.#paint());
  }

  #paint() {
    const { context, bounds, scale, pixelRatio, map } = this.canvas;
    const size = pixelRatio * (map.getSize().x > 420 ? 1 : 0.75);
    context.fillStyle = themeColour("route");
    context.strokeStyle = themeColour("casing");
    Object.assign(context, { lineWidth: 2, lineJoin: "round" });
    const { track } = this;
    const [spacing, reach] = [ARROW_SPACING_PX, ARROW_REACH_PX].map((px) => (px * size) / scale);
    for (let along = spacing / 2; along < track.length - reach; along += spacing) {
      const position = track.at(along);
      if (!bounds.contains(position)) continue;
      const direction = track.at(along + reach).subtract(track.at(along - reach));
      context.setTransform(size, 0, 0, size, ...this.canvas.pixel(position));
      context.rotate(Math.atan2(direction.y, direction.x));
      context.beginPath();
      for (const corner of ARROW_OUTLINE) context.lineTo(...corner);
      context.closePath();
      context.stroke();
      context.fill();
    }
  }
}
