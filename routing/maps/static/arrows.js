// Arrowheads along a route, evenly spaced on the screen.
"use strict";

const ARROW_SPACING_PX = 90;
const ARROW_OUTLINE = [[6.5, 0], [-4, 5.5], [-4, -5.5]];

class ArrowLayer {
  /** `points` are L.LatLngs. */
  constructor(map, points) {
    this.points = points.map((point) => map.project(point, 0));
    this.sheet = new Sheet(map, "arrows", () => this.#paint());
  }

  #paint() {
    const { context, bounds, scale, pixelRatio, map } = this.sheet;
    const size = pixelRatio * (map.getSize().x > 420 ? 1 : 0.75);
    context.fillStyle = themeColour("route");
    context.strokeStyle = themeColour("casing");
    Object.assign(context, { lineWidth: 2, lineJoin: "round" });
    for (const [spot, angle] of this.#spots((ARROW_SPACING_PX * size) / scale)) {
      if (!bounds.contains(spot)) continue;
      context.setTransform(size, 0, 0, size, ...this.sheet.pixel(spot));
      context.rotate(angle);
      context.beginPath();
      for (const corner of ARROW_OUTLINE) context.lineTo(...corner);
      context.closePath();
      context.stroke();
      context.fill();
    }
  }

  /** World points so far apart along the line, each with the direction of the line there. */
  *#spots(spacing) {
    // Bends too small to be seen would turn an arrow off the line that is.
    const points = L.LineUtil.simplify(this.points, spacing / ARROW_SPACING_PX);
    let ahead = spacing / 2;
    for (let index = 1; index < points.length; index++) {
      const [start, way] = [points[index - 1], points[index].subtract(points[index - 1])];
      const length = Math.hypot(way.x, way.y);
      for (; ahead < length; ahead += spacing) {
        yield [start.add(way.multiplyBy(ahead / length)), Math.atan2(way.y, way.x)];
      }
      ahead -= length;
    }
  }
}
