// The buttons on the first panel's map.
"use strict";

/** Leaflet's zoom buttons, and a third that calls the option `onFit`. */
const ViewButtons = L.Control.Zoom.extend({
  onAdd(map) {
    const bar = L.Control.Zoom.prototype.onAdd.call(this, map);
    const title = "Show the whole trip";
    this.fitButton = Object.assign(element("a", "fit"), { href: "#", title });
    this.fitButton.setAttribute("role", "button");
    this.fitButton.setAttribute("aria-label", title);
    L.DomEvent.disableClickPropagation(this.fitButton);
    L.DomEvent.on(this.fitButton, "click", (event) => {
      L.DomEvent.stop(event);
      this.options.onFit();
      // As after Leaflet's buttons, the arrow keys move the map, unless a key pressed this one.
      if (event.detail) map.getContainer().focus();
    });
    bar.append(this.fitButton);
    bar.classList.add("view-buttons");
    return bar;
  },
});
