// One map, under a heading with its figures.
"use strict";

// The z-index of each pane. Leaflet has tiles at 200, markers at 600, and at 400 the route and
// users' own layers.
const PANE_DEPTHS = {
  roads: 250,
  cells: 280,
  areas: 300,
  spread: 330,
  changes: 340,
  names: 350,
  open: 360,
  marks: 365,
  arrows: 410,
  labels: 420,
};
const HOVER_REACH_PX = 9;
const TOOLTIP_MARGIN_PX = 4;
const MAX_ZOOM = 19;
const OSM_CREDIT =
  '© <a href="https://www.openstreetmap.org/copyright">OpenStreetMap</a> contributors';

/** Shift an open tooltip by as much as it juts out of its map, whose edge would cut it off. */
function keepInView(tooltip, map) {
  const node = tooltip.getElement();
  node.style.translate = "";
  const [box, frame] = [node, map.getContainer()].map((each) => each.getBoundingClientRect());
  const shiftPx = (low, high) =>
    Math.max(
      frame[low] + TOOLTIP_MARGIN_PX - box[low],
      Math.min(0, frame[high] - TOOLTIP_MARGIN_PX - box[high]),
    );
  node.style.translate = `${shiftPx("left", "right")}px ${shiftPx("top", "bottom")}px`;
}

class Panel {
  drawing = null;
  #step = 0;
  #scenes = [];
  #changes = null;
  #creditsOsm = false;
  #pointer = null; // the place that the tooltip tells of

  /** A panel at the end of `parent`, around the given Leaflet map or a new one. */
  constructor(parent, map = L.map(element("div"), { zoomControl: false }).setView([0, 0], 2)) {
    this.map = map;
    this.heading = element("header", "panel-heading");
    this.note = element("p", "note");
    const frame = element("div", "panel-map", map.getContainer());
    this.idea = element("div", "idea");
    this.top = element("div", "panel-top", this.heading, this.idea, this.note);
    this.clock = new Clock((step) => this.#setStep(step));
    this.root = element("section", "panel", this.top, frame);
    parent.append(this.root);

    Object.assign(map.options, { zoomSnap: 0, maxZoom: MAX_ZOOM, wheelPxPerZoomLevel: 40 });
    map.attributionControl.setPrefix(false);
    for (const [name, depth] of Object.entries(PANE_DEPTHS)) {
      map.createPane(name).style.zIndex = depth;
    }
    this.baseMap = new BaseMap(map);
    const ring = L.divIcon({ className: "step-mark", iconSize: [34, 34] });
    this.mark = L.marker([0, 0], { icon: ring, interactive: false, keyboard: false });
    this.tooltip = L.tooltip({ direction: "auto", offset: [12, 0], opacity: 1 });
    // A touch screen has no hovering, so a tap does the same.
    map.on("mousemove click", ({ latlng, originalEvent }) => {
      const isOnMap = !originalEvent.target.closest?.(".leaflet-marker-icon, .leaflet-control");
      this.#pointAt(isOnMap ? latlng : null);
    });
    map.on("tooltipopen", ({ tooltip }) => keepInView(tooltip, map));
    map.on("mouseout movestart", () => this.#pointAt(null));
    this.resizing = new ResizeObserver(() => map.invalidateSize());
    this.resizing.observe(frame);
  }

  /** Show OSM's credit for the roads, or not. Its tiles bring their own. */
  creditOsm(isOsmData) {
    if (isOsmData === this.#creditsOsm) return;
    this.#creditsOsm = isOsmData;
    if (isOsmData) this.map.attributionControl.addAttribution(OSM_CREDIT);
    else this.map.attributionControl.removeAttribution(OSM_CREDIT);
  }

  remove() {
    this.show(null);
    this.resizing.disconnect();
    for (const canvas of this.baseMap.canvases) canvas.remove();
    this.map.remove();
    this.root.remove();
  }

  /** Show one of the scenes, or with null just the base map. */
  show(scene, scenes = [], options = {}) {
    this.#pointAt(null);
    for (const part of [...this.#sceneCanvases, ...(this.drawing?.overlays ?? [])]) part.remove();
    this.#scenes = scenes;
    const drawing = scene && new DRAWINGS[scene.kind](this.map, scene, options);
    this.drawing = drawing;
    this.#changes = scene?.changes ? new ChangeLayer(this.map, scene.changes) : null;
    for (const overlay of drawing?.overlays ?? []) overlay.addTo(this.map);
    this.heading.replaceChildren();
    this.idea.replaceChildren();
    if (drawing?.idea) {
      this.idea.append(element("p", "", ...ideaText(drawing.idea)), drawing.chart?.root ?? "");
    }
    this.note.textContent = scene?.note ?? "";
    this.clock.reset(drawing?.stepCount ?? 0, (step) => drawing?.formatStep(step) ?? "");
    this.clock.slider.ariaLabel = `Step of ${scene?.title}`;
    this.#step = null;
  }

  get legend() {
    return [...(this.drawing?.legend ?? []), ...(this.#changes?.legend ?? [])];
  }

  get #sceneCanvases() {
    return [...(this.drawing?.canvases ?? []), ...(this.#changes?.canvases ?? [])];
  }

  /** Paint the view as it is now, without waiting for the map to rest. */
  refresh() {
    for (const canvas of [...this.baseMap.canvases, ...this.#sceneCanvases]) canvas.refresh();
  }

  showClock(isShown) {
    if (isShown) this.root.append(this.clock.root);
    else this.clock.root.remove();
  }

  /** Stop the panel's own clock at a step of the shared one. */
  setStep(step) {
    this.clock.stopAt(Math.min(step, this.clock.stepCount));
  }

  #setStep(step) {
    if (!this.drawing || step === this.#step) return;
    this.#step = step;
    this.drawing.setStep(step);
    if (this.#pointer) this.#describe(this.#pointer);
    const { lead, share, detail, aside, warning } = this.drawing.figures(step, this.#scenes);
    const parts = [element("h2", "", this.drawing.scene.title), element("span", "lead", ...lead)];
    if (detail || aside || warning) {
      const remark = warning ? element("span", "warning", warning) : "";
      parts.push(
        element("span", "detail", remark, " ", detail ?? ""),
        element("span", "aside", aside ?? ""),
      );
    }
    if (share !== undefined && this.#scenes.length > 1) {
      parts.push(element("i", "effort"));
      parts.at(-1).style.width = `${100 * share}%`;
    }
    this.heading.replaceChildren(...parts);
  }

  /** Put a ring around a place. With null, take the ring away. */
  setMark(place) {
    if (place) this.mark.setLatLng(place).addTo(this.map);
    else this.mark.remove();
  }

  #pointAt(place) {
    this.#pointer = place;
    if (place) return this.#describe(place);
    this.tooltip.remove();
    this.drawing?.leave?.();
  }

  #describe(place) {
    const point = this.map.project(place, 0);
    const reach = HOVER_REACH_PX / this.map.getZoomScale(this.map.getZoom(), 0);
    const rows = this.#rowsAt(point, reach);
    if (!rows) return this.tooltip.remove();
    const content = element("div", "road-tip", ...rows.map((row) => element("div", "", row)));
    this.tooltip.setLatLng(place).setContent(content).addTo(this.map);
    keepInView(this.tooltip, this.map);
  }

  /** What the drawing or the base map says of a world point, with any change to the road there. */
  #rowsAt(point, reach) {
    const rows = this.drawing?.describe(point, reach, this.#step) ?? this.#roadName(point, reach);
    const [name, change] = this.#changes?.describe(point, reach) ?? [];
    if (!change) return rows;
    if (rows?.[0] === name) return [...rows, change];
    // The mark of a change lies over the drawing, but only where it is painted.
    return rows ? (this.#changes.describe(point, 0) ?? rows) : [name, change];
  }

  #roadName(point, reach) {
    const name = this.baseMap.nameAt(point, reach);
    return name === null ? null : [name];
  }
}
