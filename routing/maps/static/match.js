// GPS fixes, and the routes that they follow. drawings.js lists the members of a drawing.
"use strict";

const MATCHED_COLOUR = "#1b9de2";
const FIX_RADII_PX = { least: 1.5, most: 4 }; // from afar, large dots would hide the routes

/** The scene is that of the longest route, with the `others` and the `fixes`. */
class MatchDrawing extends RouteDrawing {
  constructor(map, scene, options) {
    super(map, scene, options);
    this.overlays.push(...routeLines(scene.others.map(unpackPoints)));
    const project = (packed) => unpackPoints(packed).map((place) => map.project(place, 0));
    this.fixes = project(scene.fixes);
    this.places = project(scene.places);
    this.isMatched = unpack(scene.is_matched);
    this.tips = scene.tips.map(unpackTexts);
    this.colours = [themeColour("danger"), MATCHED_COLOUR];
    this.fixCanvas = new MapCanvas(map, "arrows", () => this.#paintFixes());
    this.canvases.push(this.fixCanvas);

    const dot = (background) => swatch("open-swatch", { background });
    this.legend.push([dot(this.colours[1]), "Fix"]);
    if (this.isMatched.includes(0)) {
      this.legend.push([dot(this.colours[0]), "Fix that is not matched"]);
    }
  }

  describe(point, reach) {
    let [best, bestDistance] = [-1, reach];
    this.fixes.forEach((fix, row) => {
      const distance = fix.distanceTo(point);
      if (distance < bestDistance) [best, bestDistance] = [row, distance];
    });
    return best < 0 ? null : this.tips.map((textOf) => textOf(best)).filter(Boolean);
  }

  /** Paint each fix, with a line to its place on the road. */
  #paintFixes() {
    const { fixCanvas: canvas, fixes, places } = this;
    const { context, map, pixelRatio } = canvas;
    context.beginPath();
    fixes.forEach((fix, row) => {
      context.moveTo(...canvas.pixel(fix));
      context.lineTo(...canvas.pixel(places[row]));
    });
    canvas.strokePath({ colour: MATCHED_COLOUR, widthPx: 1 });
    const { least, most } = FIX_RADII_PX;
    const radius = pixelRatio * Math.min(most, Math.max(least, map.getZoom() - 10.5));
    fixes.forEach((fix, row) => {
      context.fillStyle = this.colours[this.isMatched[row]];
      context.beginPath();
      context.arc(...canvas.pixel(fix), radius, 0, 2 * Math.PI);
      context.fill();
    });
  }
}

DRAWINGS.match = MatchDrawing;
