// Putting words and figures on the page.
"use strict";

/** The language and units of distances and durations. A page sets them before it shows any. */
const wording = { language: "en", units: "metric" };

const FOOT_M = 0.3048;
const MILE_M = 1609.344;
const INTL_UNITS = {
  m: "meter",
  km: "kilometer",
  ft: "foot",
  mi: "mile",
  h: "hour",
  min: "minute",
  s: "second",
};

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

/** A figure with its unit, such as "1.25 km". `symbol` is the English one. */
function formatQuantity(value, symbol, decimals = 0) {
  if (wording.language.split("-")[0] === "en") return `${value.toFixed(decimals)} ${symbol}`;
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  const options = { style: "unit", unit: INTL_UNITS[symbol], ...digits };
  return value.toLocaleString(wording.language, options);
}

/** A length, with the same units and digits as `Wording.distance` in Python. */
function formatDistance(metres) {
  if (wording.units === "imperial") {
    if (metres < MILE_M / 10) return formatQuantity(metres / FOOT_M, "ft");
    return formatQuantity(metres / MILE_M, "mi", 2);
  }
  return metres < 999.5 ? formatQuantity(metres, "m") : formatQuantity(metres / 1000, "km", 2);
}

function formatArea(km2) {
  if (wording.units === "imperial") return `${formatFigure(km2 / (MILE_M / 1000) ** 2)} mi²`;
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
  if (minutes >= 60)
    return `${formatQuantity(Math.floor(minutes / 60), "h")} ${formatQuantity(minutes % 60, "min")}`;
  const [whole, rest] = [formatQuantity(minutes, "min"), formatQuantity(restS, "s")];
  if (!minutes) return rest;
  return restS ? `${whole} ${rest}` : whole;
}

/** The distance and duration of a route or a step, as far as they are known. */
function formatTravel({ distance_m, duration_s }) {
  const parts = [];
  if (distance_m !== null) parts.push(formatDistance(distance_m));
  if (duration_s !== null) parts.push(formatDuration(duration_s));
  return parts.join(" · ");
}
