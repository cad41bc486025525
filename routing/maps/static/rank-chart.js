// A hierarchy's search from the side: each state by its rank, and by its cost from its own end.
"use strict";

const CHART = { width: 150, height: 62, left: 23, right: 140, top: 4, bottom: 57 };

function svgElement(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

class RankChart {
  /** Pairs of a mark and the step at which it appears. */
  #marks = [];

  constructor(climb) {
    this.climb = climb;
    const { width, height, left, right, top, bottom } = CHART;
    const text = (words, x, y, more) => svgElement("text", { x, y, ...more }, words);
    const label = "The climb: rank against the cost from each end";
    this.root = svgElement(
      "svg",
      { class: "rank-chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label },
      text("rank →", -bottom + 10, 9, { transform: "rotate(-90)" }),
      text("A", left - 10, bottom + 3),
      text("B", right + 3, bottom + 3),
    );
    const coreHeights = climb.all
      .filter((row) => climb.isInCore(row))
      .map((row) => climb.height(row));
    if (coreHeights.length) {
      const floor = this.#y(Math.min(...coreHeights));
      const band = { x: left - 3, y: top - 3, width: right - left + 6, height: floor - top + 4 };
      this.root.append(svgElement("rect", band), text("core", left, top + 6, { class: "core" }));
    }
    this.#addClimbs();
    this.root.append(...this.#marks.map(([mark]) => mark));
  }

  setStep(step) {
    for (const [mark, from] of this.#marks) mark.toggleAttribute("hidden", step < from);
  }

  #addClimbs() {
    const { climb } = this;
    const addLine = (from, to, attributes) => {
      const d = `M${this.#spot(from)}L${this.#spot(to)}`;
      this.#marks.push([svgElement("path", { d, ...attributes }), climb.legEnds[climb.leg[to]]]);
    };
    // A state that costs more than the whole leg has no place between its ends.
    const isBetween = (row) => climb.g[row] * climb.grain <= climb.legCosts[climb.leg[row]];
    for (const row of climb.all.filter(isBetween)) {
      const [cx, cy] = this.#spot(row);
      const dot = svgElement("circle", { cx, cy, r: 1.4, fill: climb.colour(row) });
      this.#marks.push([dot, climb.closed[row]]);
    }
    for (const row of climb.all.filter((row) => climb.onPath[row] && climb.parent[row] >= 0)) {
      addLine(climb.parent[row], row, { stroke: climb.colour(row) });
    }
    for (const [up, down] of climb.jumps) addLine(up, down, { class: "jump" });
  }

  #spot(row) {
    const { climb } = this;
    const sum = (costs) => costs.reduce((total, cost) => total + cost, 0);
    const stopCost = sum(climb.legCosts.slice(0, climb.leg[row] + climb.side[row]));
    const cost = stopCost + (climb.side[row] ? -1 : 1) * climb.g[row] * climb.grain;
    const share = cost / (sum(climb.legCosts) || 1);
    return [CHART.left + share * (CHART.right - CHART.left), this.#y(climb.height(row))];
  }

  #y(height) {
    return CHART.bottom - height * (CHART.bottom - CHART.top);
  }
}
