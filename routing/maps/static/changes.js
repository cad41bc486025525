// The roads that were closed, slowed, sped up or added, as changes.py packs them.
"use strict";

const MAX_CHANGE_LABELS = 3; // a kind of change with more would hide the map, and gets none
const CHANGE_LABEL_PX = { font: 12, padding: 4, height: 19, rise: 24, longest: 230 };
const NARROW_MAP_PX = 260; // a label there only says what has changed, and not on which road

function changeStyles(isThematic) {
  const worse = themed("#b0369f", "#f08be0");
  const better = themeColour("core");
  // On a thematic map, blue may stand for a figure.
  const added = isThematic ? themeColour("ink") : themed("#1668d9", "#5aa9ff");
  return {
    closed: { caption: "Closed or avoided", colour: themeColour("danger"), dashPx: 3 },
    removed: { caption: "Removed", colour: themeColour("danger"), dashPx: 3 },
    new: { caption: "New road", colour: added },
    opened: { caption: "Opened", colour: added },
    "new place": { caption: "New place", word: "New", colour: "#e6198c", isPoint: true },
    "removed place": {
      caption: "Place removed",
      word: "Removed",
      colour: themeColour("ink"),
      isPoint: true,
    },
    slower: { caption: "Slower", colour: worse },
    faster: { caption: "Faster", colour: better },
    "less capacity": { caption: "Less capacity", colour: worse },
    "more capacity": { caption: "More capacity", colour: better },
    "higher cost": { caption: "Higher cost", colour: worse },
    "lower cost": { caption: "Lower cost", colour: better },
  };
}

class ChangeLayer {
  /** A map whose own colours carry figures sets `is_thematic`, for marks that do not tint those. */
  constructor(map, packed) {
    const styles = changeStyles(packed.is_thematic);
    this.isThematic = Boolean(packed.is_thematic);
    this.lines = Lines.unpack(packed.lines);
    this.changes = Array.from(unpack(packed.change), (change) => packed.changes[change]);
    this.styles = this.changes.map((change) => styles[change]);
    this.labels = this.#labels();
    this.legend = [...new Set(this.styles)].map(({ caption, colour, dashPx, isPoint }) => [
      isPoint
        ? swatch("hub-swatch", { background: colour })
        : swatch("change-swatch", { color: colour, borderTopStyle: dashPx ? "dotted" : "solid" }),
      caption,
    ]);
    this.canvas = new MapCanvas(map, "changes", () => this.#paint());
    this.labelCanvas = new MapCanvas(map, "labels", () => this.#paintLabels());
    this.canvases = [this.canvas, this.labelCanvas];
  }

  /** The name and the change of the road at a world point, or null. */
  describe(point, reach) {
    const styleOf = (line) => ({ widthPx: this.#widthPx(this.styles[line]) });
    const line = this.canvas.lineAt(this.lines, point, reach, styleOf);
    return line < 0 ? null : [this.lines.names[line], this.styles[line].caption];
  }

  /** A text such as "Closed: Mill Bridge" for each changed road, with a world point on that road. */
  #labels() {
    const { x, y, first, names } = this.lines;
    const linesByText = new Map();
    this.changes.forEach((change, line) => {
      const word = this.styles[line].word ?? `${change[0].toUpperCase()}${change.slice(1)}`;
      const text = names[line] === UNNAMED ? word : `${word}: ${names[line]}`;
      if (!linesByText.has(text)) linesByText.set(text, []);
      linesByText.get(text).push(line);
    });
    const groups = [...linesByText];
    const counts = new Map();
    const changeOf = ([, lines]) => this.changes[lines[0]];
    for (const change of groups.map(changeOf)) counts.set(change, (counts.get(change) ?? 0) + 1);
    const labelled = groups.filter((group) => counts.get(changeOf(group)) <= MAX_CHANGE_LABELS);
    return labelled.map(([text, lines]) => {
      const line = lines.sort((a, b) => x[first[a]] - x[first[b]])[lines.length >> 1];
      const before = first[line] + ((first[line + 1] - first[line] - 2) >> 1);
      const point = { x: (x[before] + x[before + 1]) / 2, y: (y[before] + y[before + 1]) / 2 };
      return { text, word: text.split(":")[0], point, colour: this.styles[line].colour };
    });
  }

  /** The marks are wide enough to show on both sides of a route, at any zoom. */
  #paint() {
    const { canvas, lines } = this;
    for (const style of new Set(this.styles)) {
      canvas.context.beginPath();
      for (let line = 0; line < lines.count; line++) {
        if (this.styles[line] !== style || !lines.touches(line, canvas.bounds)) continue;
        for (let point = lines.first[line]; point < lines.first[line + 1]; point++) {
          const move = point === lines.first[line] ? "moveTo" : "lineTo";
          canvas.context[move](...canvas.pixel({ x: lines.x[point], y: lines.y[point] }));
        }
      }
      const widthPx = this.#widthPx(style);
      if (style.dashPx || style.isPoint || this.isThematic) this.#strokeWithCasing(style, widthPx);
      else canvas.strokePath({ ...style, widthPx, opacity: 0.55 });
    }
  }

  #widthPx({ dashPx, isPoint }) {
    if (dashPx) return 6;
    if (isPoint) return 10;
    return this.isThematic ? 2.5 : 11;
  }

  #paintLabels() {
    const { map, bounds, scale, pixelRatio } = this.labelCanvas;
    const corner = bounds.min.multiplyBy(scale / pixelRatio).subtract(map.getPixelBounds().min);
    const onCanvas = ({ min, max }) => L.bounds(min.subtract(corner), max.subtract(corner));
    const boxes = markerBoxes(map).map(onCanvas);
    for (const label of this.labels) boxes.push(this.#paintLabel(label, boxes));
  }

  #strokeWithCasing(style, widthPx) {
    this.canvas.strokePath({ colour: themeColour("casing"), widthPx: widthPx + 2 });
    this.canvas.strokePath({ ...style, widthPx });
  }

  /** Paint a label above its road and clear of the `taken` boxes, and return its own box. */
  #paintLabel({ text: fullText, word, point, colour }, taken) {
    const { context, pixelRatio, map } = this.labelCanvas;
    const viewWidth = map.getSize().x;
    const text = viewWidth < NARROW_MAP_PX ? word : fullText;
    const { font, padding, height, rise, longest } = CHANGE_LABEL_PX;
    const [x, y] = this.labelCanvas.pixel(point).map((px) => px / pixelRatio);
    context.save();
    context.scale(pixelRatio, pixelRatio);
    context.font = `600 ${font}px ${getComputedStyle(document.body).getPropertyValue("--font")}`;
    const width = Math.min(context.measureText(text).width, longest) + 2 * padding;

    // The label of a road that is in view stays in view, and the canvas is larger than the view.
    const inView = map.latLngToContainerPoint(map.unproject(L.point(point.x, point.y), 0));
    let left = inView.x < viewWidth / 2 ? inView.x - width : inView.x; // away from the middle
    if (inView.x > 0 && inView.x < viewWidth) {
      left = Math.max(padding, Math.min(left, viewWidth - width - padding));
    }
    left += x - inView.x;
    const direction = inView.y > 0 && inView.y < rise + height ? 1 : -1;
    let top = y + direction * (rise + height / 2) - height / 2;
    const box = () => L.bounds([left, top], [left + width, top + height]);
    while (taken.some((other) => other.intersects(box()))) top += direction * (height + padding);

    Object.assign(context, { strokeStyle: colour, fillStyle: themeColour("surface") });
    context.lineWidth = 1.5;
    context.beginPath();
    context.moveTo(x, y);
    context.lineTo(x, direction < 0 ? top + height : top);
    context.stroke();
    context.fillRect(left, top, width, height);
    context.strokeRect(left, top, width, height);
    Object.assign(context, { fillStyle: themeColour("ink"), textBaseline: "middle" });
    context.fillText(text, left + padding, top + height / 2 + 1, longest);
    context.restore();
    return box();
  }
}
