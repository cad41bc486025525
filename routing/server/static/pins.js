// The pins A and B in every panel, and setting them by clicking and dragging.

const LETTERS = { from: "A", to: "B" };
const CAPTIONS = { from: "From here", to: "To here" };

export class Pins {
  #places = { from: null, to: null };
  #markersByMap = new Map();

  /** `emptyEnd()` names the end that a click should set, if any. `onSet` gets an end and place. */
  constructor({ emptyEnd, onSet }) {
    Object.assign(this, { emptyEnd, onSet });
  }

  addTo(map) {
    const markers = Object.entries(LETTERS).map(([end, letter]) => {
      const options = {
        icon: pinIcon(letter),
        draggable: true,
        keyboard: false,
        zIndexOffset: 500,
      };
      const marker = L.marker([0, 0], options);
      return [end, marker.on("dragend", () => this.#set(end, marker.getLatLng()))];
    });
    this.#markersByMap.set(map, markers);
    map.on("unload", () => this.#markersByMap.delete(map));
    map.on("click", ({ latlng }) => this.#onClick(map, latlng));
    map.doubleClickZoom.disable(); // its two clicks would set pins as well
    this.show({});
  }

  /** Move the pins that are named. One whose place is null is taken away. */
  show(places) {
    Object.assign(this.#places, places);
    for (const [map, markers] of this.#markersByMap) {
      for (const [end, marker] of markers) {
        if (this.#places[end]) marker.setLatLng(this.#places[end]).addTo(map);
        else marker.remove();
      }
    }
  }

  #set(end, place) {
    this.show({ [end]: place });
    this.onSet(end, place);
  }

  #onClick(map, place) {
    const end = this.emptyEnd();
    if (end) return this.#set(end, place);
    const buttons = Object.entries(CAPTIONS).map(([end, caption]) => {
      const button = element("button", "", caption);
      button.addEventListener("click", () => {
        map.closePopup();
        this.#set(end, place);
      });
      return button;
    });
    const options = { className: "pin-menu", closeButton: false, autoPan: false, minWidth: 180 };
    map.openPopup(element("div", "row", ...buttons), place, options);
  }
}
