// One map, under a heading with its figures.
"use strict";

// Leaflet has tiles at 200, markers at 600, and at 400 the route and users' own layers.
const PANE_DEPTHS = {
  roads: 250,
  cells: 280,
  areas: 300,
  spread: 330,
  open: 360,
  names: 380,
  arrows: 410,
};
const HOVER_REACH_PX = 9;
const MAX_ZOOM = 19;
const TILE_URL = "https://tile.openstreetmap.org/{z}/{x}/{y}.png";
const OSM_CREDIT =
  '© <a href="https://www.openstreetmap.org/copyright">OpenStreetMap</a> contributors';

class Panel {
  subject = null;
  #step = 0;
  #scenes = [];

  /** A panel at the end of `parent`, around the given Leaflet map or a new one. */
  constructor(parent, map = L.map(element("div"), { zoomControl: false }).setView([0, 0], 2)) {
    this.map = map;
    this.heading = element("header", "panel-heading");
    this.note = element("p", "note");
    const frame = element("div", "panel-map", map.getContainer());
    this.root = element("section", "panel", this.heading, frame, this.note);
    parent.append(this.root);

    Object.assign(map.options, { zoomSnap: 0, maxZoom: MAX_ZOOM, wheelPxPerZoomLevel: 40 });
    map.attributionControl.setPrefix(false).addAttribution(OSM_CREDIT);
    for (const [name, depth] of Object.entries(PANE_DEPTHS)) {
      map.createPane(name).style.zIndex = depth;
    }
    this.baseMap = new BaseMap(map);
    this.tiles = L.tileLayer(TILE_URL, { maxZoom: MAX_ZOOM, className: "osm-tiles" });
    const ring = L.divIcon({ className: "step-mark", iconSize: [34, 34] });
    this.mark = L.marker([0, 0], { icon: ring, interactive: false, keyboard: false });
    this.tooltip = L.tooltip({ direction: "auto", opacity: 1 });
    // A touch screen has no hovering, so a tap does the same.
    map.on("mousemove click", ({ latlng }) => this.#describe(latlng));
    map.on("mouseout movestart", () => this.tooltip.remove());
    this.resizing = new ResizeObserver(() => map.invalidateSize());
    this.resizing.observe(frame);
  }

  remove() {
    this.show(null);
    this.resizing.disconnect();
    for (const sheet of this.baseMap.sheets) sheet.remove();
    this.map.remove();
    this.root.remove();
  }

  /** Show one of the scenes, or with null just the base map. */
  show(scene, scenes = [], options = {}) {
    for (const part of [...(this.subject?.sheets ?? []), ...(this.subject?.overlays ?? [])]) {
      part.remove();
    }
    this.#scenes = scenes;
    this.subject = scene && new SUBJECTS[scene.kind](this.map, scene, options);
    for (const overlay of this.subject?.overlays ?? []) overlay.addTo(this.map);
    this.heading.replaceChildren();
    this.note.textContent = scene?.note ?? "";
    this.tooltip.remove();
    this.#step = null;
  }

  /** Paint the view as it is now, without waiting for the map to rest. */
  refresh() {
    for (const sheet of [...this.baseMap.sheets, ...(this.subject?.sheets ?? [])]) sheet.refresh();
  }

  setStep(clockStep) {
    const step = Math.min(clockStep, this.subject?.stepCount);
    if (!this.subject || step === this.#step) return;
    this.#step = step;
    this.subject.setStep(step);
    const { lead, share, detail, aside, warning } = this.subject.figures(step, this.#scenes);
    const parts = [element("h2", "", this.subject.scene.title), element("span", "lead", ...lead)];
    if (aside !== undefined) {
      const remark = warning ? element("span", "warning", warning) : "";
      parts.push(element("span", "detail", remark, detail), element("span", "aside", aside));
    }
    if (this.#scenes.length > 1) {
      parts.push(element("i", "effort"));
      parts.at(-1).style.width = `${100 * share}%`;
    }
    this.heading.replaceChildren(...parts);
  }

  /** Ring a place, or with null nothing. */
  setMark(place) {
    if (place) this.mark.setLatLng(place).addTo(this.map);
    else this.mark.remove();
  }

  setTiles(isShown) {
    if (isShown) this.tiles.addTo(this.map);
    else this.tiles.remove();
  }

  #describe(place) {
    const point = this.map.project(place, 0);
    const reach = HOVER_REACH_PX / this.map.getZoomScale(this.map.getZoom(), 0);
    const rows = this.subject?.describe(point, reach, this.#step) ?? this.#roadName(point, reach);
    if (!rows) return this.tooltip.remove();
    const content = element("div", "road-tip", ...rows.map((row) => element("div", "", row)));
    // Near the top there is no room to centre it beside the pointer.
    const isHigh = this.map.latLngToContainerPoint(place).y < 80;
    this.tooltip.options.offset = [12, isHigh ? 30 : 0];
    this.tooltip.setLatLng(place).setContent(content).addTo(this.map);
  }

  #roadName(point, reach) {
    const lines = this.baseMap.roads?.lines;
    const line = lines ? lines.nearest(point, reach) : -1;
    return line < 0 ? null : [lines.names[line]];
  }
}
