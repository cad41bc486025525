// Light or dark, for what is painted on canvases. viewer.css has the same condition.
"use strict";

const DARK_THEME = matchMedia("screen and (prefers-color-scheme: dark)");

/** One of two values, by the theme in use now. */
function themed(light, dark) {
  return DARK_THEME.matches ? dark : light;
}
