// The answer on the map: the viewer's scenes, the marks above them, and where to look.

import { Marks, legendOf, placesOf } from "./marks.js";

export class Stage {
  #shownKey = "";
  #legendItems = [];

  /** `handlers` are those of `Marks`. */
  constructor(root, bounds, picker, handlers) {
    this.marks = new Marks(handlers);
    const onPanel = ({ map }) => [this.marks, picker].forEach((overlay) => overlay.addTo(map));
    this.viewer = new Viewer(root, { pins: false, onPanel });
    this.viewer.fit(toLatLngBounds(bounds));
    addEventListener("themechange", () => this.#extendLegend());
  }

  /** Draw an answer. The view stays if `key` is that of the last one, or with `keepView`. */
  show(answer, key, keepView) {
    const { viewer } = this;
    const { map } = viewer;
    const places = placesOf(answer).map((place) => nearView(map, place));
    const scenes = answer.scenes.map((scene) => withWiderBounds(scene, answer));
    viewer.show(scenes);
    this.showMarks(answer); // They come before the painting, in which names keep clear of them.

    // One who has moved the map to a spot wants to see what another algorithm does just there.
    const isSame = key === this.#shownKey;
    this.#shownKey = scenes.length ? key : "";
    const hasCandidates = answer.problems.some(({ candidates }) => candidates?.length);
    if (hasCandidates) viewer.fit(L.latLngBounds(places));
    else if (!scenes.length) this.#bringIntoView(keepView ? [] : places);
    else if ((keepView || isSame) && map.getBounds().intersects(viewer.bounds)) viewer.refresh();
    else viewer.fit();

    if (!matchMedia("(prefers-reduced-motion: reduce)").matches) viewer.clock.play();
  }

  showMarks(answer) {
    this.marks.show(answer);
    this.answer = answer;
    this.#extendLegend();
  }

  #bringIntoView(places) {
    const { map } = this.viewer;
    if (places.length === 1) map.panInside(places[0], { padding: [40, 40], animate: false });
    else if (!places.every((place) => map.getBounds().contains(place)))
      this.viewer.fit(L.latLngBounds(places));
    this.viewer.refresh();
  }

  #extendLegend() {
    const entries = this.answer ? legendOf(this.answer) : [];
    for (const item of this.#legendItems) item.remove();
    this.#legendItems = entries.map((entry) => element("li", "", ...entry));
    this.viewer.legend.append(...this.#legendItems);
  }
}

/** The scene, with bounds that also hold the pins, which may lie off the road, and other routes. */
function withWiderBounds(scene, answer) {
  const box = toLatLngBounds(scene.bounds);
  for (const place of placesOf(answer)) box.extend(nearView(box, place));
  for (const other of answer.choices) box.extend(toLatLngBounds(other.scene.bounds));
  return { ...scene, bounds: [box.getSouth(), box.getWest(), box.getNorth(), box.getEast()] };
}
