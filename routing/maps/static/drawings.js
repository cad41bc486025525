// How a scene gets onto the screen.
//
// A Viewer (viewer.js) has a Panel (panel.js) for each scene, and one Clock (clock.js). A panel has
// a Leaflet map with a BaseMap (basemap.js). On top of that it shows a *drawing*, whose class the
// scene's `kind` chooses: see route.js, match.js, grid.js, isochrone.js, choropleth.js and
// flows.js. Drawings unpack their scenes with lines.js, and paint on the canvases of layers.js.
//
// Every drawing has these members:
//
//   stepCount, formatStep(step)   how long its clock runs, and what the clock reads
//   canvases, overlays            its MapCanvases and its Leaflet layers, for the panel to manage
//   setStep(step)                 paints it as it is at a step of the clock
//   figures(step, scenes)         what the panel's heading says, beside the other panels' scenes
//   describe(point, reach, step)  the rows of a tooltip for a world point, or null
//   legend                        pairs of a swatch and its caption
//
// Some also have these:
//
//   leave()                       undoes what `describe` marked
//   idea, chart, terms            how its search saves work, an element beside that, and the words
//                                 of the glossary that it needs
//
// A drawing is built anew when the theme changes, so it may keep its colours.
"use strict";

/** The class of drawing for each `kind` of scene. */
const DRAWINGS = {};

/** A sample of a colour or a mark, for the legend. */
function swatch(className, style) {
  const node = element("i", className);
  Object.assign(node.style, style);
  return node;
}

/** A bar of a ramp's colours between two captions, for the legend. */
function rampSwatch(ramp, low, high) {
  const bar = swatch("ramp", { background: `linear-gradient(to right, ${ramp})` });
  return element("span", "scale", low, bar, high);
}

/** An entry of the legend that heads those after it. */
function legendTitle(text) {
  return [element("span"), `${text.charAt(0).toUpperCase()}${text.slice(1)}:`];
}

/** The base of drawings that have no clock. */
class StillDrawing {
  stepCount = 0;
  overlays = [];

  formatStep() {
    return "";
  }

  setStep() {}
}
