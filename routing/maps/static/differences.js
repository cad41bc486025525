// The third panel of a page of before and after, as differences.py makes it.
"use strict";

// Blue against orange, each from a slight to a great difference, so that nothing rests on red and
// green. What has lost or gained all its routes is set apart by being darkest, or lightest.
function differenceColours() {
  return themed(
    {
      better: ["#a6cee8", "#4f9bd0", "#1a55a3"],
      worse: ["#fbc283", "#ee8330", "#b53f08"],
      unchanged: ["#d5d5d2"],
      "cut off": ["#1f0d06"],
      connected: ["#00c2c7"],
      "no answer": ["#6b7280"],
    },
    {
      better: ["#2f5f94", "#4a97dc", "#a5d8ff"],
      worse: ["#8a4a1c", "#d9701f", "#ffb23e"],
      unchanged: ["#3a404c"],
      "cut off": ["#ffffff"],
      connected: ["#2ef2e0"],
      "no answer": ["#8b93a3"],
    },
  );
}

/** The colour of each class of a scene. Its `shades` name a ramp and a step along it. */
function classColours(scene) {
  const colours = differenceColours();
  return scene.shades.map(([ramp, step]) => colours[ramp][step]);
}

/** All classes as one entry of the legend, so that they stay apart from those of the two sides. */
function differenceLegend(scene) {
  const entries = classColours(scene).map((background, index) =>
    element("span", "", swatch("class-swatch", { background }), scene.captions[index]),
  );
  return [[element("span", "scale differences", ...entries), `${scene.unit}:`]];
}

class CellDifferenceDrawing extends ChoroplethDrawing {
  constructor(map, scene) {
    super(map, scene, {}, classColours(scene));
    this.legend = differenceLegend(scene);
  }
}

/** Each direction of a road is as wide as its flow has changed. */
class FlowDifferenceDrawing extends FlowsDrawing {
  constructor(map, scene) {
    super(map, scene);
    this.classes = unpack(scene.class);
    this.colours = classColours(scene);
    this.tipOf = unpackTexts(scene.tips);
    this.legend = differenceLegend(scene);
  }

  styleOfLine(line) {
    const share = Math.abs(this.amounts[line]) / (this.maxAmount || 1);
    const widthPx = Math.max(1.2, WIDEST_FLOW_PX * share);
    return { colour: this.colours[this.classes[line]], widthPx };
  }

  figureOfLine(line) {
    return this.tipOf(line);
  }
}

DRAWINGS["cell differences"] = CellDifferenceDrawing;
DRAWINGS["flow differences"] = FlowDifferenceDrawing;
