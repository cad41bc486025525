// The viewer's subject for a match: a route, with the other routes and a layer of the fixes.

const MATCHED_COLOUR = "#1b9de2";

export class MatchSubject extends RouteSubject {
  constructor(map, scene, options) {
    super(map, scene, options);
    const others = scene.others.map(unpackPoints);
    for (const className of ["route-casing", "route-line"]) {
      this.overlays.push(L.polyline(others, { className, interactive: false }));
    }

    const isMatched = unpack(scene.is_matched);
    const colours = [themeColour("danger"), MATCHED_COLOUR];
    const colourOf = (fix) => colours[isMatched[fix]];
    this.fixes = new ShapeLayer(map, "arrows", scene.fixes, { colourOf, isRinged: true });
    this.sheets.push(this.fixes.sheet);
    const dot = (background) => swatch("place-swatch", { background });
    this.legend.push([dot(colours[1]), "Fix"]);
    if (isMatched.includes(0)) this.legend.push([dot(colours[0]), "Fix that is not matched"]);
  }

  figures() {
    return { lead: [element("b", "", formatNumber(this.fixes.count)), " fixes"] };
  }

  describe(point, reach) {
    const fix = this.fixes.at(point, reach);
    return fix < 0 ? null : ["Fix", this.scene.fixes.names[fix]];
  }
}
