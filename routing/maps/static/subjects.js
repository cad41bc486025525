// What a panel shows: a search of roads or a maze, a match, an isochrone or a study.
// All have these:
//
//   stepCount, formatStep(step)   how long its clock runs, and what the clock reads
//   sheets, overlays              its canvases and its Leaflet layers, for the panel to manage
//   setStep(step)
//   figures(step, scenes)         what the panel's heading says, beside the other panels' scenes
//   describe(point, reach, step)  the rows of a tooltip for a world point, or null
//   legend                        pairs of a swatch and its caption
//
// And some have these:
//
//   leave()                       undoes what `describe` marked
//   idea, chart, terms            how its search saves work, an element beside that, and the words
//                                 of the glossary that it needs
//
// A subject is built anew when the theme changes, so it may keep its colours.
"use strict";

/** The class of subject for each `kind` of scene. */
const SUBJECTS = {};

function swatch(className, style) {
  const node = element("i", className);
  Object.assign(node.style, style);
  return node;
}

function rampSwatch(ramp, low, high) {
  const bar = swatch("ramp", { background: `linear-gradient(to right, ${ramp})` });
  return element("span", "scale", low, bar, high);
}
