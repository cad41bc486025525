// A list of suggestions beside a field, worked by pointer or by arrow keys.

import { ask, latestOnly } from "./api.js";

const TYPING_PAUSE_MS = 120;
const MIN_CHARACTERS = 2;
const GAP_PX = 4;
const MIN_HEIGHT_PX = 150; // With less room under the field, the list may open above it.

const suggestPlaces = (q, signal) => ask("suggest", { q }, { signal });

export class Suggestions {
  #places = [];
  #active = -1;
  #timer = 0;
  #freshSignal = latestOnly();

  /** `suggest` takes a text and a signal, and gives items that have a `label`. */
  constructor(input, onPick, suggest = suggestPlaces) {
    Object.assign(this, { input, onPick, suggest, list: element("ul", "suggestions") });
    Object.assign(this.list, { id: `${input.id}-suggestions`, role: "listbox" });
    this.list.tabIndex = -1; // A list that scrolls would otherwise be a stop for Tab.
    Object.assign(input, { role: "combobox", ariaAutoComplete: "list" });
    input.setAttribute("aria-controls", this.list.id);
    input.after(this.list);
    input.addEventListener("input", () => {
      this.#highlight(-1);
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#load(), TYPING_PAUSE_MS);
    });
    input.addEventListener("keydown", (event) => this.#onKey(event));
    input.addEventListener("blur", () => this.#close());
    const follow = () => this.#position();
    input.addEventListener("focus", () => addEventListener("scroll", follow, true));
    input.addEventListener("blur", () => removeEventListener("scroll", follow, true));
    // A press on the list must leave the focus in the field, or the list closes before the click.
    this.list.addEventListener("mousedown", (event) => event.preventDefault());
    this.#close();
  }

  async #load() {
    const [q, signal] = [this.input.value.trim(), this.#freshSignal()];
    if (q.length < MIN_CHARACTERS) return this.#close();
    // Suggestions are only a help. If the server is in trouble, routing will say so.
    const places = await this.suggest(q, signal).catch(() => []);
    // One who has meanwhile moved into the old list is about to pick from that.
    if (!signal.aborted && this.#active < 0) this.#show(places);
  }

  #close() {
    clearTimeout(this.#timer);
    this.#freshSignal();
    this.#show([]);
  }

  #show(places) {
    this.#places = places;
    const options = places.map((place, index) => {
      const option = element("li", "", place.label, element("small", "", place.precision ?? ""));
      option.addEventListener("click", () => this.#pick(place));
      return Object.assign(option, { id: `${this.list.id}-${index}`, role: "option" });
    });
    this.list.replaceChildren(...options);
    this.list.hidden = !places.length;
    if (places.length) this.#position();
    this.input.ariaExpanded = places.length > 0;
    this.#highlight(-1);
  }

  #position() {
    const { left, right } = this.input.parentElement.getBoundingClientRect();
    const field = this.input.getBoundingClientRect();
    const [above, below] = [field.top, innerHeight - field.bottom].map((px) => px - 2 * GAP_PX);
    const opensUp = below < MIN_HEIGHT_PX && above > below;
    Object.assign(this.list.style, {
      left: `${left}px`,
      width: `${right - left}px`,
      top: opensUp ? "" : `${field.bottom + GAP_PX}px`,
      bottom: opensUp ? `${innerHeight - field.top + GAP_PX}px` : "",
      maxHeight: `${opensUp ? above : below}px`,
    });
  }

  #highlight(active) {
    this.#active = active;
    const options = [...this.list.children];
    options.forEach((option, index) => (option.ariaSelected = index === active));
    options[active]?.scrollIntoView({ block: "nearest" });
    this.input.setAttribute("aria-activedescendant", options[active]?.id ?? "");
  }

  #onKey(event) {
    const count = this.#places.length;
    if (event.isComposing) return;
    if (event.key === "ArrowDown" && count) {
      event.preventDefault();
      this.#highlight((this.#active + 1) % count);
    } else if (event.key === "ArrowUp" && count) {
      event.preventDefault();
      this.#highlight((this.#active > 0 ? this.#active : count) - 1);
    } else if (event.key === "Enter" && this.#active >= 0) {
      event.preventDefault();
      this.#pick(this.#places[this.#active]);
    } else if (event.key === "Tab" && this.#active >= 0) {
      this.#pick(this.#places[this.#active]); // The focus moves on as usual.
    } else if (event.key === "Enter" || event.key === "Escape") {
      this.#close();
    }
  }

  #pick(place) {
    this.#close();
    this.input.value = place.label;
    this.onPick(place);
  }
}
