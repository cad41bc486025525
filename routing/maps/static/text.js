// Putting words and figures on the page.
"use strict";

/** A new element. Strings among the children become text, never markup. */
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

/** A label around a checkbox, and the box. */
function checkbox(caption, checked, onChange) {
  const box = Object.assign(element("input"), { type: "checkbox", checked });
  box.addEventListener("change", onChange);
  return [element("label", "switch", box, caption), box];
}

function formatNumber(value, maximumFractionDigits = 0) {
  return value.toLocaleString("en", { maximumFractionDigits });
}

/** A number with three significant digits, but with all that come before the point. */
function formatFigure(value) {
  if (Math.abs(value) >= 100) return formatNumber(value);
  return value.toLocaleString("en", { maximumSignificantDigits: 3 });
}

function formatDistance(metres) {
  return metres < 999.5 ? `${Math.round(metres)} m` : `${(metres / 1000).toFixed(2)} km`;
}

function formatArea(km2) {
  return `${formatFigure(km2)} km²`;
}

function formatBytes(bytes) {
  return bytes < 1e6 ? `${formatFigure(bytes / 1e3)} kB` : `${formatFigure(bytes / 1e6)} MB`;
}

/** The time that a computation took, in milliseconds or seconds. */
function formatComputeTime(seconds) {
  return seconds < 1 ? `${formatFigure(1000 * seconds)} ms` : `${formatFigure(seconds)} s`;
}

function formatDuration(seconds) {
  const minutes = Math.floor(Math.round(seconds) / 60);
  const restS = Math.round(seconds) % 60;
  if (minutes >= 60) return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  if (!minutes) return `${restS} s`;
  return restS ? `${minutes} min ${restS} s` : `${minutes} min`;
}

/** The distance and duration of a route or a step, as far as they are known. */
function formatTravel({ distance_m, duration_s }) {
  const parts = [];
  if (distance_m !== null) parts.push(formatDistance(distance_m));
  if (duration_s !== null) parts.push(formatDuration(duration_s));
  return parts.join(" · ");
}
