// Panels side by side, most often with linked views, above their clock and legend.
"use strict";

const FIT_PADDING_PX = 22;
const CREDIT_PX = 10; // further padding at the bottom, for the scale and the credit
// Further padding on the left and at the bottom, tried in turn until no control hides a marker.
const CONTROL_PADDINGS_PX = [
  [0, 0],
  [42, 0],
  [0, 20],
  [42, 20],
];
const END_PIN_PX = 16; // the pin at the end of a round stands to the right of that at its start
const FIT_MAX_ZOOM = 17.5;
const MIN_PANEL_PX = 175;
const TALLEST_SCROLLED_MAP = 0.65; // of the room for all panels, so that the next one shows
const MIN_MAP_PER_IDEA = 4; // the ideas are hidden unless a map is this many times as high

function toLatLngBounds([south, west, north, east]) {
  return L.latLngBounds([south, west], [north, east]);
}

/** The arguments for `setView` that give a map the view that this one has now, at once. */
function viewOf(map) {
  return [map.getCenter(), map.getZoom(), { animate: false }];
}

/** The width of some L.LatLngBounds over their height. That of a straight road is kept finite. */
function aspectOf(bounds) {
  const project = (corner) => L.CRS.EPSG3857.project(corner);
  const size = project(bounds.getNorthEast()).subtract(project(bounds.getSouthWest()));
  return Math.min(4, Math.max(0.25, size.x / size.y || 1));
}

/** Give a map a scale bar in the page's units, and return that control. */
function addScale(map) {
  const imperial = wording.units === "imperial";
  const scale = L.control.scale({ position: "bottomleft", imperial, metric: !imperial });
  const bar = scale.addTo(map).getContainer();
  bar.parentNode.append(bar); // Leaflet would put it above the buttons.
  return scale;
}

/** Only markers within the bounds count, since a landmark may lie anywhere. */
function controlHidesAMarker(map, bounds) {
  const controls = controlBoxes(map);
  const corners = [bounds.getNorthWest(), bounds.getSouthEast()];
  const fitted = L.bounds(corners.map((corner) => map.latLngToContainerPoint(corner)));
  const isHidden = (box) => controls.some((control) => control.overlaps(box));
  return markerBoxes(map).some((box) => isHidden(box) && fitted.intersects(box));
}

/** Zoom a map to some L.LatLngBounds, so that no control hides a marker on any of `linkedMaps`. */
function fitClearOfControls(map, bounds, { linkedMaps = [map], rightPx = 0 }) {
  for (const [leftPx, bottomPx] of CONTROL_PADDINGS_PX) {
    map.fitBounds(bounds, {
      paddingTopLeft: [FIT_PADDING_PX + leftPx, FIT_PADDING_PX],
      paddingBottomRight: [FIT_PADDING_PX + rightPx, FIT_PADDING_PX + CREDIT_PX + bottomPx],
      maxZoom: FIT_MAX_ZOOM,
      animate: false,
    });
    if (!linkedMaps.some((each) => controlHidesAMarker(each, bounds))) break;
  }
}

class Viewer {
  panels = [];
  #scale = null;
  #scenes = [];
  #isOsmData = true;
  #roads = null;
  #isLinking = false; // whether the maps are being moved to follow one of them
  #onScreen = null; // the views and the steps to return to after printing

  /**
   * `firstMap` is a Leaflet map for the first panel to adopt, and `onPanel` is told of each new
   * panel. Without `pins`, marking the ends of a trip is left to the caller. A viewer that
   * `isAbstract` shows no place on Earth, so it has no tiles, scale or credit. Unless it
   * `hasLinkedViews`, each panel fits its own scene, and has its own scale and buttons.
   */
  constructor(root, options) {
    const { tiles = false, pins = true, hasLinkedViews = true, onPanel = () => {} } = options;
    const { isAbstract, firstMap } = options;
    Object.assign(this, { root, pins, hasLinkedViews, onPanel });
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
    this.buttons = this.#addButtons(this.map);
    this.buttons.fitButton.hidden = true;
    addEventListener("themechange", () => this.#retheme());
    new ResizeObserver(() => this.#arrange()).observe(this.grid);
  }

  /** The first panel's map. If views are linked, the others follow it, as it follows them. */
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
    this.#scale = addScale(this.map);
  }

  #addButtons(map) {
    return new ViewButtons({ position: "bottomleft", onFit: () => this.fit() }).addTo(map);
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

  /** Zoom the maps to some L.LatLngBounds, or else to their scenes, once the viewer is visible. */
  fit(bounds) {
    const fit = () => {
      this.#arrange();
      const maps = this.panels.map(({ map }) => map);
      if (this.hasLinkedViews) {
        fitClearOfControls(this.map, bounds ?? this.bounds, { linkedMaps: maps });
      } else {
        for (const [index, map] of maps.entries()) {
          fitClearOfControls(map, bounds ?? this.#boundsOf(index), { rightPx: END_PIN_PX });
        }
      }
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

  #boundsOf(sceneIndex) {
    return toLatLngBounds(this.#scenes[sceneIndex].bounds);
  }

  get #showsAll() {
    const isWhole = ({ map }, index) => map.getBounds().contains(this.#boundsOf(index));
    return this.#scenes.length > 0 && this.panels.every(isWhole);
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

  /** Paint everything in the new colours, at once. Paper shows the whole of the finished result. */
  #retheme() {
    const { map, panels, clock } = this;
    const steps = this.#onScreen?.steps ?? panels.map((panel) => panel.clock.step);
    this.#showDrawings();
    if (isPrinting()) {
      this.#onScreen = { views: panels.map((panel) => viewOf(panel.map)), steps };
      clock.pause();
      for (const panel of panels) panel.setStep(Infinity);
      return this.fit(this.#scenes.length ? null : map.getBounds());
    }
    panels.forEach((panel, index) => panel.setStep(steps[index]));
    this.#arrange();
    this.#onScreen?.views.forEach((view, index) => panels[index]?.map.setView(...view));
    this.#onScreen = null;
    this.refresh();
  }

  #addPanel(map) {
    const panel = new Panel(this.grid, map);
    this.panels.push(panel);
    panel.baseMap.roads = this.#roads;
    panel.creditOsm(this.#isOsmData);
    if (!this.hasLinkedViews && panel.map !== this.map) {
      addScale(panel.map.setView(...viewOf(this.map)));
      this.#addButtons(panel.map);
    }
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
    if (this.#isLinking || !this.hasLinkedViews) return;
    this.#isLinking = true;
    for (const { map } of this.panels) {
      if (map !== leader) map.setView(...viewOf(leader));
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

  /** Lay the panels out in this many columns, and tell how large that shows the scenes. */
  #layOut(columns) {
    const { grid, panels } = this;
    const rows = Math.ceil(panels.length / columns);
    const aspect = this.#scenes.length ? aspectOf(this.bounds) : 1;
    const tallest = (part) => Math.max(...panels.map((panel) => panel[part].offsetHeight));
    grid.style.setProperty("--columns", columns);
    for (const name of ["--top-height", "--min-map-height"]) grid.style.removeProperty(name);
    grid.classList.remove("without-ideas");
    const mapHeightPx = () => grid.clientHeight / rows - tallest("top");
    const isCrowded = panels.length > 1 && mapHeightPx() < MIN_MAP_PER_IDEA * tallest("idea");
    grid.classList.toggle("without-ideas", isCrowded && !isPrinting());
    const [widthPx, heightPx] = [grid.clientWidth / columns, mapHeightPx()];
    const needsScrolling = heightPx < MIN_PANEL_PX;
    // Headings of one height leave maps of one size.
    grid.style.setProperty("--top-height", `${tallest("top")}px`);
    if (needsScrolling && rows > 1) {
      // They cannot all be seen at once anyway, so each may be as high as suits its scene.
      const suitedPx = Math.min(widthPx / aspect, TALLEST_SCROLLED_MAP * grid.clientHeight);
      grid.style.setProperty("--min-map-height", `${Math.max(MIN_PANEL_PX, suitedPx)}px`);
    }
    // Of layouts that are about equal, the one with fewer rows takes less paper.
    return needsScrolling ? -rows : Math.min(widthPx, heightPx * aspect) * 0.98 ** rows;
  }

  /** Choose the number of columns that shows the scenes largest, or else needs the fewest rows. */
  #arrange() {
    const { scrollTop, clientWidth } = this.grid;
    const fewestColumns = (_, index, all) => Math.ceil(all.length / (index + 1)); // for so many rows
    const choices = [...new Set(this.panels.map(fewestColumns))].filter(
      (columns) => columns === 1 || columns * MIN_PANEL_PX <= clientWidth,
    );
    const merits = choices.map((columns) => this.#layOut(columns));
    this.#layOut(choices[merits.indexOf(Math.max(...merits))]);
    this.grid.scrollTop = scrollTop;
    this.#isLinking = true; // each map keeps its own centre
    for (const { map } of this.panels) map.invalidateSize();
    this.#isLinking = false;
    this.#follow(this.map);
  }
}
