// The roads that were closed, slowed, sped up or added, as changes.py packs them.
"use strict";

function changeStyles() {
  return {
    closed: { caption: "Closed or avoided", colour: themeColour("danger"), dashPx: 3 },
    slower: { caption: "Slower", colour: themed("#b0369f", "#f08be0") },
    faster: { caption: "Faster", colour: themeColour("core") },
    new: { caption: "New road", colour: themed("#1668d9", "#5aa9ff") },
  };
}

class ChangeLayer {
  constructor(map, packed) {
    const styles = changeStyles();
    this.lines = Lines.unpack(packed.lines);
    this.styles = Array.from(unpack(packed.change), (change) => styles[packed.changes[change]]);
    this.legend = [...new Set(this.styles)].map(({ caption, colour, dashPx }) => [
      swatch("change-swatch", { color: colour, borderTopStyle: dashPx ? "dotted" : "solid" }),
      caption,
    ]);
    this.canvas = new MapCanvas(map, "changes", () => this.#paint());
  }

  /** The name and the change of the road at a world point, or null. */
  describe(point, reach) {
    const line = this.lines.nearest(point, reach);
    return line < 0 ? null : [this.lines.names[line], this.styles[line].caption];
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
      if (style.dashPx) canvas.strokePath({ colour: themeColour("casing"), widthPx: 8 });
      canvas.strokePath({
        ...style,
        widthPx: style.dashPx ? 6 : 11,
        opacity: style.dashPx ? 1 : 0.55,
      });
    }
  }
}
