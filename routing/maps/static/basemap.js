// The map beneath every scene. It keeps to greys and faint tints, so that a search stands out.
"use strict";

// A style for each rank in road_ranks.py. Widths are in pixels at zoom 15, and shrink down to
// `minWidthPx`. `namedFrom` is the zoom from which names are shown.
const ROAD_STYLES = [
  { light: "#a3a097", dark: "#5a6783", width: 2.6, minWidthPx: 1.6, namedFrom: 11.5 },
  { light: "#aba89f", dark: "#535f7a", width: 2.2, minWidthPx: 1.3, namedFrom: 12.5 },
  { light: "#b3b0a7", dark: "#4b566f", width: 1.8, minWidthPx: 1, namedFrom: 13.5 },
  { light: "#bab7ae", dark: "#444f66", width: 1.5, namedFrom: 14.3 },
  { light: "#93b4cc", dark: "#2b4d6e", width: 1, namedFrom: 12.5 },
  { light: "#c3c0b7", dark: "#3d485e", width: 1.2, namedFrom: 15.2 },
  { light: "#d2cfc6", dark: "#313b4e", width: 0.8, namedFrom: 16.5 },
];

// A style for each `Shape` in scenery_tags.py. Those without a width are areas.
const SCENERY_STYLES = [
  { light: "#e4ebdb", dark: "#0f1a1b" },
  { light: "#d9e8cd", dark: "#12231f" },
  { light: "#c9deec", dark: "#112640" },
  { light: "#bcd6e8", dark: "#152e4c", width: 1, shownFrom: 12.5 },
  { light: "#c9deec", dark: "#112640", width: 3.5, namedFrom: 11.5 },
  { light: "#d9d3d9", dark: "#26273a", width: 0.7, shownFrom: 14 },
  { light: "#aea6b4", dark: "#4a4660", width: 1.1, hasSleepers: true },
];
const SLEEPER_GAP_PX = 11;
const SLEEPERS_FROM_ZOOM = 12;

/** The scene that basemap.py makes, ready for any number of panels to draw. */
function unpackBaseMap(scene) {
  const roads = { lines: Lines.unpack(scene.lines), rank: unpack(scene.rank) };
  roads.streets = new NamedChains(roads.lines, roads.rank);
  if (scene.scenery) {
    const [lines, kind] = [Lines.unpack(scene.scenery.lines), unpack(scene.scenery.kind)];
    const places = unpackPlaces(scene.scenery.labels);
    roads.scenery = { lines, kind, places, rivers: new NamedChains(lines, kind) };
  }
  return roads;
}

/** Styles as a canvas takes them, in the theme in use. Null for what this zoom does not show. */
function stylesFor(zoom, styles) {
  return styles.map(({ light, dark, shownFrom = -Infinity, ...others }) =>
    zoom < shownFrom ? null : { ...others, colour: themed(light, dark) },
  );
}

class BaseMap {
  roads = null;
  /** The boxes of the names that were painted last. */
  names = [];
  #tileLayers = new Set();

  constructor(map) {
    this.map = map;
    this.canvas = new MapCanvas(map, "roads", () => this.#paint());
    this.nameCanvas = new MapCanvas(map, "names", () => this.#paintNames());
    // Tiles have scenery and names of their own. Ours stay until one arrives, as none may.
    map.on("layeradd", ({ layer }) => {
      if (layer instanceof L.TileLayer) layer.once("tileload", () => this.#noteTiles(layer));
      if (isRouteLine(layer)) this.nameCanvas.refreshSoon();
    });
    map.on("layerremove", ({ layer }) => {
      if (this.#tileLayers.delete(layer)) this.#refreshSoon();
    });
  }

  get canvases() {
    return [this.canvas, this.nameCanvas];
  }

  /** `roads` comes from `unpackBaseMap`. */
  setRoads(roads) {
    this.roads = roads;
    this.#refreshSoon();
  }

  /** The name of the road at a world point, or null. */
  nameAt(point, reach) {
    if (!this.roads) return null;
    const { lines, rank } = this.roads;
    const line = this.canvas.lineAt(lines, point, reach, (road) => ROAD_STYLES[rank[road]]);
    return line < 0 ? null : lines.names[line];
  }

  #noteTiles(layer) {
    if (!this.map.hasLayer(layer)) return;
    this.#tileLayers.add(layer);
    this.#refreshSoon();
  }

  #refreshSoon() {
    // A canvas that has been removed belongs to a map that is being taken apart.
    for (const canvas of this.canvases) if (this.map.hasLayer(canvas.overlay)) canvas.refreshSoon();
  }

  #paint() {
    if (!this.roads) return;
    const { lines, rank, scenery } = this.roads;
    if (scenery && !this.#tileLayers.size) this.#paintScenery(scenery);
    const styles = stylesFor(this.map.getZoom(), ROAD_STYLES);
    this.canvas.stroke(lines, 0, lines.count, (line) => styles[rank[line]]);
  }

  #paintScenery({ lines, kind }) {
    const { canvas } = this;
    const zoom = this.map.getZoom();
    stylesFor(zoom, SCENERY_STYLES).forEach((style, shapeKind) => {
      const [start, end] = [kind.indexOf(shapeKind), kind.lastIndexOf(shapeKind) + 1];
      if (!style || start < 0) return;
      if (style.width) canvas.stroke(lines, start, end, () => style);
      else fillRings(canvas, lines, start, end, style.colour);
      if (style.hasSleepers && zoom >= SLEEPERS_FROM_ZOOM)
        strokeSleepers(canvas, lines, start, end);
    });
  }

  #paintNames() {
    const isShown = this.roads && !this.#tileLayers.size;
    this.names = isShown ? paintNames(this.nameCanvas, this.roads) : [];
  }
}

/** Fill the rings from `start` up to `end` as one path, so that no seam shows between them. */
function fillRings({ context, bounds, scale }, lines, start, end, colour) {
  const { x, y, first } = lines;
  const { x: left, y: top } = bounds.min;
  context.beginPath();
  for (let line = start; line < end; line++) {
    if (!lines.touches(line, bounds)) continue;
    context.moveTo((x[first[line]] - left) * scale, (y[first[line]] - top) * scale);
    for (let point = first[line] + 1; point < first[line + 1]; point++) {
      context.lineTo((x[point] - left) * scale, (y[point] - top) * scale);
    }
  }
  context.fillStyle = colour;
  context.fill();
}

/** Draw the ticks across railways, in the colour in which their lines were just drawn. */
function strokeSleepers({ context, bounds, scale, pixelRatio }, lines, start, end) {
  const [gap, reach] = [SLEEPER_GAP_PX * pixelRatio, context.lineWidth / 2 + 1.3 * pixelRatio];
  const toPixel = (point) => point.subtract(bounds.min).multiplyBy(scale);
  const visible = L.bounds([0, 0], [context.canvas.width, context.canvas.height]);
  context.beginPath();
  for (let line = start; line < end; line++) {
    if (!lines.touches(line, bounds)) continue;
    const track = new MeasuredLine(lines.pointsOf(line).map(toPixel));
    for (let along = gap / 2; along < track.length; along += gap) {
      const middle = track.at(along);
      if (!visible.contains(middle)) continue;
      const ahead = track.at(along + reach).subtract(middle);
      context.moveTo(middle.x - ahead.y, middle.y + ahead.x);
      context.lineTo(middle.x + ahead.y, middle.y - ahead.x);
    }
  }
  context.lineWidth = Math.min(context.lineWidth, 0.8 * pixelRatio);
  context.stroke();
}
