// The areas and roads that can be reached in some time. subjects.js lists the members of a subject.
"use strict";

class IsochroneSubject {
  constructor(map, scene, { base }) {
    const { minutes, areas, origin, direction } = scene;
    this.scene = scene;
    this.lines = Lines.unpack(scene.lines, base);
    this.seconds = unpack(scene.seconds);
    this.stepCount = Math.ceil(60 * minutes.at(-1));
    this.spread = new SpreadLayer(map, this.lines, this.seconds, this.stepCount);
    this.sheets = [this.spread.sheet];

    const colourOf = (limit) => shadeOf(ramps()[0], limit / minutes.at(-1));
    const fillOpacity = areas.length > minutes.length ? 0.02 : 0.09; // many would add up
    const style = { pane: "areas", weight: 1.25, fillOpacity, interactive: false };
    this.polygons = areas.map((area) =>
      L.polygon(area.rings.map(unpackPoints), { ...style, color: colourOf(area.minutes) }),
    );
    this.overlays = this.polygons.toReversed();

    const letter = direction === "to" ? "B" : "A";
    const caption = `Time ${direction} ${scene.origins ? "the nearest place" : letter}`;
    this.legend = [[rampSwatch(ramps()[0], "0", formatDuration(this.stepCount)), caption]];
    for (const limit of minutes) {
      const swatch = element("i", "area-swatch");
      swatch.style.color = colourOf(limit);
      this.legend.push([swatch, formatDuration(60 * limit)]);
    }
    if (scene.origins) {
      const options = { colourOf: () => themeColour("casing"), isRinged: true };
      this.origins = new ShapeLayer(map, "open", scene.origins, options);
      this.sheets.push(this.origins.sheet);
      this.legend.push([element("i", "place-swatch"), "Place"]);
    } else {
      this.overlays.push(labelledMarker([origin.lat, origin.lon], pinIcon(letter), origin.label));
    }
  }

  formatStep(step) {
    return `${formatDuration(step)} of ${formatDuration(this.stepCount)}`;
  }

  setStep(step) {
    this.spread.setStep(step);
    this.#markAreas("not-yet-found", (area) => step < 60 * area.minutes);
  }

  figures(step) {
    return { lead: ["within ", element("b", "", formatDuration(step))] };
  }

  describe(point, reach, step) {
    const origin = this.origins?.at(point, reach) ?? -1;
    this.#markAreas("singled-out", (area) => area.origin === origin);
    if (origin >= 0) {
      const own = this.scene.areas.filter((area) => area.origin === origin);
      const row = (area) => `${formatFigure(area.km2)} km² in ${formatDuration(60 * area.minutes)}`;
      return [this.scene.origins.names[origin], ...own.map(row)];
    }
    const line = this.lines.nearest(point, reach, (line) => this.seconds[line] <= step);
    if (line < 0) return null;
    const time = formatDuration(this.seconds[line]);
    const isInward = this.scene.direction === "to";
    return [this.lines.names[line], isInward ? `${time} to go` : `Reached in ${time}`];
  }

  #markAreas(className, isMarked) {
    this.polygons.forEach((polygon, index) => {
      polygon.getElement().classList.toggle(className, isMarked(this.scene.areas[index]));
    });
  }
}

SUBJECTS.isochrone = IsochroneSubject;
