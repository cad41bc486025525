// Light or dark, for what is painted on canvases. theme.css has the same condition.
"use strict";

const DARK_THEME = matchMedia("screen and (prefers-color-scheme: dark)");

/** One of two values, by the theme in use now. Paper is light. */
function themed(light, dark) {
  return DARK_THEME.matches && !isPrinting() ? dark : light;
}

function isPrinting() {
  return document.documentElement.classList.contains("printing");
}

/** The value of one of the colours in theme.css, such as "route". */
function themeColour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

// A browser takes its picture for the printer without running another frame. So the page puts on
// its paper layout when it is warned, while scripts can still measure and paint. The window's
// "themechange" event tells of that, and of the system's switch between light and dark.
function setPrinting(isOn) {
  if (isOn === isPrinting()) return;
  document.documentElement.classList.toggle("printing", isOn);
  dispatchEvent(new Event("themechange"));
}

addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
DARK_THEME.addEventListener("change", () => {
  if (!isPrinting()) dispatchEvent(new Event("themechange"));
});
