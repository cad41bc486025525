// GPS fixes, and the routes that they follow. subjects.js lists the members of a subject.
"use strict";

const MATCHED_COLOUR = "#1b9de2";
const FIX_RADII_PX = { least: 1.5, most: 4 }; // from afar, large dots would hide the routes

/** The scene is that of the longest route, with the `others` and the `fixes`. */
class MatchSubject extends RouteSubject {
  constructor(map, scene, options) {
    super(map, scene, options);
    this.overlays.push(...routeLines(scene.others.map(unpackPoints)));
    const project = (packed) => unpackPoints(packed).map((place) => map.project(place, 0));
    this.fixes = project(scene.fixes);
    this.places = project(scene.places);
    this.isMatched = unpack(scene.is_matched);
    this.tips = scene.tips.map(unpackTexts);
    this.colours = [themeColour("danger"), MATCHED_COLOUR];
    this.fixSheet = new Sheet(map, "arrows", () => this.#paintFixes());
    this.sheets.push(this.fixSheet);

    const dot = (background) => swatch("open-swatch", { background });
    this.legend.push([dot(this.colours[1]), "Fix"]);
    if (this.isMatched.includes(0)) {
      this.legend.push([dot(this.colours[0]), "Fix that is not matched"]);
    }
  }

  describe(point, reach) {
    let [best, bestGap] = [-1, reach];
    this.fixes.forEach((fix, row) => {
      const gap = fix.distanceTo(point);
      if (gap < bestGap) [best, bestGap] = [row, gap];
    });
    return best < 0 ? null : this.tips.map((textOf) => textOf(best)).filter(Boolean);
  }

  /** Each with a line to its place on the road. */
  #paintFixes() {
    const { fixSheet: sheet, fixes, places } = this;
    const { context, map, pixelRatio } = sheet;
    context.beginPath();
    fixes.forEach((fix, row) => {
      context.moveTo(...sheet.pixel(fix));
      context.lineTo(...sheet.pixel(places[row]));
    });
    sheet.strokePath({ colour: MATCHED_COLOUR, widthPx: 1 });
    const { least, most } = FIX_RADII_PX;
    const radius = pixelRatio * Math.min(most, Math.max(least, map.getZoom() - 10.5));
    fixes.forEach((fix, row) => {
      context.fillStyle = this.colours[this.isMatched[row]];
      context.beginPath();
      context.arc(...sheet.pixel(fix), radius, 0, 2 * Math.PI);
      context.fill();
    });
  }
}

SUBJECTS.match = MatchSubject;
