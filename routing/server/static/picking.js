// What a click on the map does: set a stop, offer a menu, or close a road or an area. With the map
// in focus, Enter stands for a click on its middle.

import { button } from "./dom.js";

export class Picker {
  #tool = null; // It is "road" or "area" while a closure is being drawn.
  #corners = [];
  #sketch = L.layerGroup();
  #menu = L.popup({ className: "pin-menu", closeOnClick: false, autoPanPadding: [10, 10] });

  /**
   * Of the `handlers`, `clickChoices()` gives pairs of a caption and a function of a place. With
   * just one, a click needs no menu. `onCloseRoad` gets a place, and `onCloseArea` some corners.
   */
  constructor(root, handlers, maxCorners) {
    Object.assign(this, { root, handlers, maxCorners });
    this.prompt = Object.assign(element("span"), { ariaLive: "polite" });
    this.finishButton = button("Finish", () => this.#finish(), { className: "primary" });
    const cancel = button("Cancel", () => this.cancel());
    this.banner = element("div", "banner", this.prompt, this.finishButton, cancel);
    this.banner.hidden = true;
    root.prepend(this.banner);
    // Leaflet keeps a closed popup while it fades, where it would swallow the next click.
    this.#menu.on("add remove", ({ type }) => (this.#menu.getElement().inert = type === "remove"));
    addEventListener("keydown", ({ key }) => key === "Escape" && this.cancel());
  }

  addTo(map) {
    map.doubleClickZoom.disable(); // The first click would set a pin as well.
    map.on("click", ({ latlng, originalEvent }) => {
      if (originalEvent.detail <= 1) this.#pick(map, latlng);
      else if (this.#corners.length >= 3) this.#finish();
    });
    const container = map.getContainer();
    container.ariaLabel = "Map. The arrow keys move it, and Enter picks its middle.";
    container.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.target !== container) return;
      event.preventDefault(); // Otherwise it would press the menu's first button.
      this.#pick(map, map.getCenter());
    });
  }

  /** Let the next clicks close a "road" or an "area". */
  start(tool, map) {
    this.cancel();
    this.#setTool(tool);
    this.root.scrollIntoView({ block: "nearest" });
    map.getContainer().focus({ preventScroll: true });
  }

  cancel() {
    const menu = this.#menu.getElement();
    if (menu?.contains(document.activeElement)) menu.closest(".leaflet-container").focus();
    this.#menu.remove();
    this.#sketch.clearLayers().remove();
    this.#corners = [];
    this.#setTool(null);
  }

  #setTool(tool) {
    this.#tool = tool;
    this.root.classList.toggle("picking", Boolean(tool));
    this.banner.hidden = !tool;
    this.prompt.textContent = tool === "area" ? "Click the area's corners." : "Click a road.";
    Object.assign(this.finishButton, { hidden: tool !== "area", disabled: true });
  }

  #pick(map, place) {
    if (this.#menu.isOpen()) return this.cancel();
    if (this.#tool) return this.#addCorner(map, place);
    const choices = this.handlers.clickChoices();
    if (choices.length === 1) return choices[0][1](place);
    if (!choices.length) return;
    const buttons = choices.map(([caption, choose]) =>
      button(caption, ({ detail }) => {
        if (detail > 1) return; // The menu may have slid under a double click.
        this.cancel();
        choose(place);
      }),
    );
    this.#menu
      .setLatLng(place)
      .setContent(element("div", "", ...buttons))
      .openOn(map);
    buttons[0].focus({ preventScroll: true });
  }

  #addCorner(map, place) {
    this.#corners.push(place);
    if (this.#tool === "road" || this.#corners.length === this.maxCorners) return this.#finish();
    const style = { className: "closed-area", interactive: false, radius: 4 };
    this.#sketch.clearLayers().remove();
    this.#sketch.addLayer(L.polygon(this.#corners, style));
    for (const corner of this.#corners) this.#sketch.addLayer(L.circleMarker(corner, style));
    this.#sketch.addTo(map);
    this.finishButton.disabled = this.#corners.length < 3;
  }

  #finish() {
    const [tool, corners] = [this.#tool, this.#corners];
    this.cancel();
    if (tool === "road") this.handlers.onCloseRoad(corners[0]);
    else this.handlers.onCloseArea(corners);
  }
}
