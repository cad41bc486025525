// Panels side by side with linked views, above their clock and legend.
"use strict";

const FIT_PADDING_PX = 22;
const BUTTONS_PX = 42; // how far the buttons reach from the left edge of the map
const CREDIT_PX = 10; // further padding at the bottom, for the scale and the credit
const FIT_MAX_ZOOM = 17.5;
const PIN_PX = 14; // a pin's radius
const HEADING_PX = 55;
const MIN_PANEL_PX = 175;

function toLatLngBounds([south, west, north, east]) {
  return L.latLngBounds([south, west], [north, east]);
}

/** The width of some L.LatLngBounds over their height, kept to shapes that suit a panel. */
function aspectOf(bounds) {
  const project = (corner) => L.CRS.EPSG3857.project(corner);
  const size = project(bounds.getNorthEast()).subtract(project(bounds.getSouthWest()));
  return Math.min(1.5, Math.max(0.6, size.x / size.y || 1));
}

class Viewer {
  panels = [];
  #scale = null;
  #scenes = [];
  #isOsmData = true;
  #roads = null;
  #isLinking = false; // whether the maps are being moved to follow one of them
  #screenView = null; // the centre and zoom to return to after printing

  /**
   * `firstMap` is a Leaflet map for the first panel to adopt, and `onPanel` is told of each new
   * panel. Without `pins`, marking the ends of a trip is left to the caller. A viewer that
   * `isAbstract` shows no place on Earth, so it has no tiles, scale or credit.
   */
  constructor(root, { tiles = false, pins = true, isAbstract, firstMap, onPanel = () => {} }) {
    Object.assign(this, { root, pins, onPanel });
    this.grid = element("div", "panels");
    this.clock = new Clock((step) => this.panels.forEach((panel) => panel.setStep(step)));
    this.legend = element("ul", "legend");
    this.note = element("p", "note");
    this.tiles = new TileSwitch(tiles);
    this.explanation = new Explanation();
    root.classList.add("viewer");
    root.classList.toggle("abstract", Boolean(isAbstract));
    root.append(this.grid, this.#footer());

    this.#addPanel(firstMap);
    this.#showScale();
    this.buttons = new ViewButtons({ position: "bottomleft", onFit: () => this.fit() });
    this.buttons.addTo(this.map).fitButton.hidden = true;
    addEventListener("themechange", () => this.#retheme());
    new ResizeObserver(() => this.#arrange()).observe(this.grid);
  }

  /** The first panel's map. The others follow it, as it follows them. */
  get map() {
    return this.panels[0].map;
  }

  /** The L.LatLngBounds of what is shown. */
  get bounds() {
    const boxes = this.#scenes.map(({ bounds }) => toLatLngBounds(bounds));
    return boxes.reduce((all, box) => all.extend(box));
  }

  /** Show a panel for each scene, at the end of its search. Follow this with `fit` or `refresh`. */
  show(scenes) {
    this.#scenes = scenes;
    this.#showScale();
    while (this.panels.length > Math.max(1, scenes.length)) this.panels.pop().remove();
    while (this.panels.length < scenes.length) this.#addPanel();
    this.#showDrawings();
    const drawings = this.panels.flatMap((panel) => panel.drawing ?? []);
    const [longest] = drawings.toSorted((a, b) => b.stepCount - a.stepCount);
    this.clock.reset(longest?.stepCount ?? 0, (step) => longest?.formatStep(step) ?? "");
    this.clock.finish();
    this.clockSwitch.hidden = drawings.filter(({ stepCount }) => stepCount).length < 2;
    this.#showClocks();
    this.explanation.show(drawings);
    this.buttons.fitButton.hidden = !scenes.length;
    this.mark(null);
    this.#arrange();
  }

  /** Show the scale bar in the page's units, which may have changed. */
  #showScale() {
    const imperial = wording.units === "imperial";
    if (this.#scale?.options.imperial === imperial) return;
    this.#scale?.remove();
    this.#scale = L.control.scale({ position: "bottomleft", imperial, metric: !imperial });
    const bar = this.#scale.addTo(this.map).getContainer();
    bar.parentNode.append(bar); // Leaflet would put it above the buttons.
  }

  /** Put a ring around a place in every panel. With null, take it away. */
  mark(place) {
    for (const panel of this.panels) panel.setMark(place);
  }

  /** Show the scene of a base map in every panel. */
  setRoads(scene) {
    this.#roads = unpackBaseMap(scene);
    this.note.textContent = scene.note;
    this.#isOsmData = scene.is_osm_data;
    for (const panel of this.panels) {
      panel.baseMap.setRoads(this.#roads);
      panel.creditOsm(this.#isOsmData);
    }
  }

  /** Zoom the maps to some L.LatLngBounds, as soon as the viewer is visible. */
  fit(bounds = this.bounds) {
    const fit = () => {
      this.#arrange();
      const fitBeside = (leftPx) =>
        this.map.fitBounds(bounds, {
          paddingTopLeft: [leftPx + FIT_PADDING_PX, FIT_PADDING_PX],
          paddingBottomRight: [FIT_PADDING_PX, FIT_PADDING_PX + CREDIT_PX],
          maxZoom: FIT_MAX_ZOOM,
          animate: false,
        });
      fitBeside(0);
      if (this.#buttonsHideAStop()) fitBeside(BUTTONS_PX);
      this.refresh();
    };
    if (this.root.clientWidth) return fit();
    // A notebook may load the page while its cell is hidden.
    const waiting = new ResizeObserver(() => {
      if (!this.root.clientWidth) return;
      waiting.disconnect();
      fit();
    });
    waiting.observe(this.root);
  }

  refresh() {
    for (const panel of this.panels) panel.refresh();
  }

  #footer() {
    const { clock, legend, explanation, tiles, note } = this;
    explanation.button.addEventListener("click", () => this.#resize(() => explanation.toggle()));
    const onSwitch = () => this.#resize(() => this.#showClocks());
    [this.clockSwitch] = checkbox("A clock for each", false, onSwitch);
    this.clockSwitch.hidden = true;
    tiles.root.classList.add("tile-switch");
    const options = element("div", "options", explanation.button, this.clockSwitch, tiles.root);
    const key = element("div", "key", legend, options);
    return element("footer", "", clock.root, key, tiles.problem, note, explanation.root);
  }

  get #showsAll() {
    return this.#scenes.length > 0 && this.map.getBounds().contains(this.bounds);
  }

  /** Make a change that takes room from the maps, or gives it back, and keep a whole trip whole. */
  #resize(change) {
    const showedAll = this.#showsAll;
    change();
    if (showedAll) this.fit();
  }

  #showClocks() {
    const { hidden, control } = this.clockSwitch;
    for (const panel of this.panels) panel.showClock(!hidden && control.checked);
  }

  #showDrawings() {
    const options = { pins: this.pins, base: this.#roads?.lines };
    this.panels.forEach((panel, index) => panel.show(this.#scenes[index], this.#scenes, options));
    this.#showLegend();
  }

  #buttonsHideAStop() {
    const [bar, frame] = [this.buttons, this.map].map((part) =>
      part.getContainer().getBoundingClientRect(),
    );
    return (this.#scenes[0]?.waypoints ?? []).some((stop) => {
      const { x, y } = this.map.latLngToContainerPoint(stop).subtract([PIN_PX, -PIN_PX]);
      return frame.left + x < bar.right && frame.top + y > bar.top;
    });
  }

  /** Paint everything in the new colours, at once. Paper shows what the screen did. */
  #retheme() {
    const { map } = this;
    const steps = this.panels.map((panel) => panel.clock.step);
    this.#showDrawings();
    this.panels.forEach((panel, index) => panel.setStep(steps[index]));
    if (isPrinting()) {
      this.#screenView = [map.getCenter(), map.getZoom()];
      return this.fit(this.#showsAll ? this.bounds : map.getBounds());
    }
    this.#arrange();
    if (this.#screenView) map.setView(...this.#screenView, { animate: false });
    this.#screenView = null;
    this.refresh();
  }

  #addPanel(map) {
    const panel = new Panel(this.grid, map);
    this.panels.push(panel);
    panel.baseMap.roads = this.#roads;
    panel.creditOsm(this.#isOsmData);
    this.#follow(this.map);
    panel.map.on("move", () => this.#follow(panel.map));
    this.tiles.addMap(panel.map);
    // The shared clock would pull a panel back from where its own has put it.
    for (const type of ["click", "input"]) {
      panel.clock.root.addEventListener(type, () => this.clock.pause());
    }
    this.onPanel(panel);
  }

  /** Give all maps the view of one of them. */
  #follow(leader) {
    if (this.#isLinking) return;
    this.#isLinking = true;
    for (const { map } of this.panels) {
      if (map !== leader) map.setView(leader.getCenter(), leader.getZoom(), { animate: false });
    }
    this.#isLinking = false;
  }

  #showLegend() {
    // The fullest legend sets the order of the entries.
    const legends = this.panels.map(({ legend }) => legend).sort((a, b) => b.length - a.length);
    const swatches = new Map(legends.flat().map(([swatch, caption]) => [caption, swatch]));
    const items = [...swatches].map(([caption, swatch]) =>
      swatch.matches(".scale")
        ? element("li", "", caption, swatch)
        : element("li", "", swatch, caption),
    );
    this.legend.replaceChildren(...items);
  }

  /** Choose the number of columns that shows the scenes largest, with few cells left empty. */
  #arrange() {
    const { clientWidth: width, clientHeight: height } = this.grid;
    const count = this.panels.length;
    const aspect = this.#scenes.length ? aspectOf(this.bounds) : 1;
    const merit = (columns) => {
      const rows = Math.ceil(count / columns);
      const mapHeightPx = Math.max(MIN_PANEL_PX, height / rows - HEADING_PX);
      const sceneWidthPx = Math.min(width / columns, mapHeightPx * aspect);
      const needsScrolling = rows * (MIN_PANEL_PX + HEADING_PX) > height;
      return needsScrolling ? -rows : (sceneWidthPx * count) / (rows * columns);
    };
    let best = 1;
    for (let columns = 2; columns <= Math.min(count, width / MIN_PANEL_PX); columns++) {
      if (merit(columns) > merit(best)) best = columns;
    }
    this.grid.style.setProperty("--columns", best);
    // Headings of one height leave maps of one size.
    this.grid.style.removeProperty("--top-height");
    const topPx = Math.max(...this.panels.map(({ top }) => top.offsetHeight));
    this.grid.style.setProperty("--top-height", `${topPx}px`);
    this.#isLinking = true; // each map keeps its own centre
    for (const { map } of this.panels) map.invalidateSize();
    this.#isLinking = false;
    this.#follow(this.map);
  }
}
