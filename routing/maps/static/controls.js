// The buttons on the first panel's map.
"use strict";

/** Leaflet's zoom buttons, and a third that calls the option `onFit`. */
const ViewButtons = L.Control.Zoom.extend({
  onAdd(map) {
    const bar = L.Control.Zoom.prototype.onAdd.call(this, map);
    this.fitButton = this._createButton("", "Show the whole trip", "fit", bar, this.options.onFit);
    bar.classList.add("view-buttons");
    return bar;
  },
});
