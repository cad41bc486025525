// The stops' fields, with what each was matched to, and the buttons that move and remove them.

import { badge, button, removingButton } from "./dom.js";
import { Suggestions } from "./suggestions.js";
import { stopsOf } from "./trip.js";

const MIN_GAP_M = 5; // A stop that is nearer to the road than this is not said to be off it.
const PRECISION_WORDS = { street: "a point on the street", interpolated: "estimated" };

export class StopList {
  #rows = [];

  /**
   * Each handler gets a stop's index. `onType` and `onPaste` also get the text, `onPick` a place,
   * and `onMove` the new index.
   */
  constructor(list, handlers) {
    Object.assign(this, { list, handlers });
  }

  show(trip) {
    const stops = stopsOf(trip);
    while (this.#rows.length > stops.length) this.#rows.pop().root.remove();
    while (this.#rows.length < stops.length) {
      this.#rows.push(new StopRow(this.#rows.length, this.handlers));
      this.list.append(this.#rows.at(-1).root);
    }
    stops.forEach((stop, index) => this.#rows[index].show(stop, stops.length, trip));
  }

  /** `stops` are those that were looked up, and `faulty` the indexes of those with a problem. */
  showMatches(stops, faulty) {
    this.#rows.forEach((row, index) => {
      row.showMatch(stops.find((stop) => stop.index === index));
      row.input.ariaInvalid = faulty.includes(index);
    });
  }

  /** The stops' texts, with whatever has been typed and is not yet part of the trip. */
  withTyping(texts) {
    return texts.map((text, index) => this.#rows[index]?.input.value.trim() ?? text);
  }

  /** `part` is "input", "up" or "down". */
  focus(index, part = "input") {
    const row = this.#rows[Math.min(index, this.#rows.length - 1)];
    (row[part].disabled ? row.input : row[part]).focus();
  }
}

class StopRow {
  #text = null; // This is the trip's text. The field differs from it while the user types.

  constructor(index, { onType, onPaste, onPick, onMove, onRemove }) {
    this.input = Object.assign(element("input"), { maxLength: 200, spellcheck: false });
    this.input.id = `stop-${index}`;
    this.pin = badge("");
    this.match = Object.assign(element("small", "match"), { id: `match-${index}` });
    this.input.setAttribute("aria-describedby", this.match.id);
    this.up = button("↑", () => onMove(index, index - 1), { className: "icon" });
    this.down = button("↓", () => onMove(index, index + 1), { className: "icon" });
    this.remove = removingButton(() => onRemove(index), { className: "icon" });
    this.tools = element("span", "tools", this.up, this.down, this.remove);
    this.root = element("li", "stop", this.pin, this.input, this.tools, this.match);

    new Suggestions(this.input, (place) => onPick(index, place));
    this.input.addEventListener("input", () => this.showMatch(null));
    this.input.addEventListener("paste", (event) => {
      const text = event.clipboardData.getData("text/plain");
      if (!/[\r\n]/.test(text.trim())) return;
      event.preventDefault(); // The field would join the lines into one address.
      onPaste(index, text);
    });
    // A field whose text was set by a script may not fire "change", so this listens for "blur".
    this.input.addEventListener("blur", () => {
      const text = this.input.value.trim();
      if (text !== this.#text) onType(index, text);
      else this.showMatch(this.stop);
    });
  }

  show({ text, index, letter }, count, { mode }) {
    let name = index === 0 ? "From" : letter === "B" ? "To" : `Stop ${index}`;
    if (mode === "reach") name = "Place";
    if (text !== this.#text) this.input.value = this.#text = text;
    this.pin.firstChild.textContent = letter;
    Object.assign(this.input, { ariaLabel: name, placeholder: `${name}: an address or lat,lon` });
    Object.assign(this.up, { ariaLabel: `Move ${name} up`, disabled: index === 0 });
    Object.assign(this.down, { ariaLabel: `Move ${name} down`, disabled: index === count - 1 });
    this.remove.ariaLabel = `Remove ${name}`;
    this.tools.hidden = count <= 2;
  }

  /** `stop` is one of an answer's. */
  showMatch(stop) {
    const isCurrent = this.input.value.trim() === this.#text;
    if (isCurrent) this.stop = stop;
    if (!stop?.waypoint || !isCurrent) return this.match.replaceChildren();
    const { label, precision, road, moved, snap_distance_m: gapM } = stop.waypoint;
    // The look-up has the number of a road without a name, but only for the nearest road.
    const roadName = road || (!moved && stop.road) || "An unnamed road";
    const name = precision === "coordinates" ? roadName : label;
    const words = [name, PRECISION_WORDS[precision]].filter(Boolean).join(" · ");
    const gap = gapM >= MIN_GAP_M ? `${formatDistance(gapM)} from the road` : "";
    this.match.replaceChildren(element("span", "", words), element("span", "", gap));
    this.match.title = words;
  }
}
