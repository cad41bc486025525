// Choropleths, catchments and places. drawings.js lists the members of a drawing.
"use strict";

const CHOROPLETH_RAMP = [
  "#46327e",
  "#365c8d",
  "#277f8e",
  "#1fa187",
  "#4ac16d",
  "#a0da39",
  "#fde725",
];
const HUES = [
  ...["#4e9be0", "#f29a38", "#58b368", "#e0605e", "#a98ae0"],
  ...["#e8d25a", "#52c7c0", "#e88fc4", "#b08968", "#b5d98a"],
];
const NO_VALUE_COLOUR = "#6b7280";

/** Origins as coloured areas or dots, under the places that they travel to. */
class ChoroplethDrawing extends StillDrawing {
  /** `classColours` take the place of the usual ramp or hues. */
  constructor(map, scene, options, classColours = null) {
    super();
    this.scene = scene;
    const { captions, is_ordered: isOrdered } = scene;
    const shade = (_, index) =>
      shadeOf(CHOROPLETH_RAMP, captions.length > 1 ? index / (captions.length - 1) : 0.5);
    const colours = classColours ?? (isOrdered ? captions.map(shade) : HUES);
    const placeColour = themeColour("casing");
    const classes = unpack(scene.class);
    const placeClasses = scene.place_class ? unpack(scene.place_class) : [];
    this.tips = scene.tips.map(unpackTexts);
    this.origins = new ShapeLayer(map, "cells", scene.origins, {
      colourOf: (origin) => colours[classes[origin]] ?? NO_VALUE_COLOUR,
    });
    this.places = new ShapeLayer(map, "open", scene.places, {
      colourOf: (place) => colours[placeClasses[place]] ?? placeColour,
      isRinged: true,
    });
    this.canvases = [this.origins.canvas, this.places.canvas];

    const entry = (background, caption) => [swatch("class-swatch", { background }), caption];
    this.legend = captions.map((caption, index) => entry(colours[index], caption));
    if (captions.length) this.legend.unshift(legendTitle(scene.unit));
    else if (!isOrdered) {
      const quarters = HUES.slice(0, 4).map((hue, at) => `${hue} 0 ${25 * at + 25}%`);
      const background = `conic-gradient(${quarters})`;
      this.legend.push(entry(background, scene.hues_caption));
    }
    if (classes.includes(-1)) this.legend.push(entry(NO_VALUE_COLOUR, scene.missing));
    if (this.places.count) this.legend.push([swatch("place-swatch"), scene.place_noun]);
  }

  figures() {
    const [words, figure] = this.scene.lead;
    return { lead: [words, element("b", "", figure)] };
  }

  describe(point, reach) {
    const place = this.places.at(point, reach / 2);
    if (place >= 0) return [this.scene.places.names[place], this.scene.place_noun];
    const origin = this.origins.at(point, reach);
    if (origin < 0) return null;
    const rows = this.tips.map((textOf) => textOf(origin));
    return [this.scene.origins.names[origin], ...rows.filter(Boolean)];
  }
}

DRAWINGS.cells = ChoroplethDrawing;
