// The labels of an isochrone's bands.
"use strict";

const LABEL_GAP_PX = 4;

/** A label on the outline of each band, as far north as it fits in the view beside the others. */
const BandLabels = L.LayerGroup.extend({
  /** `rings` has, for each band, lists of L.LatLngs. */
  initialize(rings, captions, colours) {
    this.outlines = rings.map((bandRings) => bandRings.flat().sort((a, b) => b.lat - a.lat));
    this.count = captions.length;
    const label = (caption, band) => {
      const html = element("span", "", caption);
      html.style.borderColor = colours[band];
      const icon = L.divIcon({ className: "band-label", html, iconSize: null });
      return L.marker([0, 0], { icon, interactive: false, keyboard: false, zIndexOffset: -500 });
    };
    L.LayerGroup.prototype.initialize.call(this, captions.map(label));
  },

  getEvents() {
    return { moveend: this.place };
  },

  /** Leave out the labels of the later bands. */
  showFirst(count) {
    if (count === this.count) return;
    this.count = count;
    this.place();
  },

  onAdd(map) {
    L.LayerGroup.prototype.onAdd.call(this, map);
    this.place();
  },

  /** Move each label to the first point of its outline at which it fits, or hide it. */
  place() {
    const map = this._map;
    const view = L.bounds([0, 0], map.getSize());
    const taken = [...markerBoxes(map), ...controlBoxes(map)];
    this.getLayers().forEach((marker, band) => {
      const label = marker.getElement().firstChild;
      const half = L.point(label.offsetWidth, label.offsetHeight).divideBy(2);
      const margin = half.add([LABEL_GAP_PX, LABEL_GAP_PX]);
      const boxAt = (place) => {
        const middle = map.latLngToContainerPoint(place);
        return L.bounds(middle.subtract(margin), middle.add(margin));
      };
      const fits = (box) => view.contains(box) && !taken.some((other) => other.intersects(box));
      const place = band < this.count && this.outlines[band].find((point) => fits(boxAt(point)));
      label.style.visibility = place ? "" : "hidden";
      if (!place) return;
      marker.setLatLng(place);
      taken.push(boxAt(place));
    });
  },
});
