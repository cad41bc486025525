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

  constructor(states) {
    this.states = states;
    const { width, height, left, right, top, bottom } = CHART;
    const text = (words, x, y, more) => svgElement("text", { x, y, ...more }, words);
    const label = "The upward searches: rank against the cost from each end";
    this.root = svgElement(
      "svg",
      { class: "rank-chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label },
      text("rank →", -bottom + 10, 9, { transform: "rotate(-90)" }),
      text("A", left - 10, bottom + 3),
      text("B", right + 3, bottom + 3),
    );
    const coreHeights = states.all
      .filter((row) => states.isInCore(row))
      .map((row) => states.height(row));
    if (coreHeights.length) {
      const floor = this.#y(Math.min(...coreHeights));
      const band = { x: left - 3, y: top - 3, width: right - left + 6, height: floor - top + 4 };
      this.root.append(svgElement("rect", band), text("core", left, top + 6, { class: "core" }));
    }
    this.#addStates();
    this.root.append(...this.#marks.map(([mark]) => mark));
  }

  setStep(step) {
    for (const [mark, from] of this.#marks) mark.toggleAttribute("hidden", step < from);
  }

  #addStates() {
    const { states } = this;
    const addLine = (from, to, attributes) => {
      const d = `M${this.#position(from)}L${this.#position(to)}`;
      this.#marks.push([svgElement("path", { d, ...attributes }), states.legEnds[states.leg[to]]]);
    };
    // A state that costs more than the whole leg has no place between its ends.
    const isBetween = (row) =>
      states.g[row] * states.resolution <= states.legCosts[states.leg[row]];
    for (const row of states.all.filter(isBetween)) {
      const [cx, cy] = this.#position(row);
      const dot = svgElement("circle", { cx, cy, r: 1.4, fill: states.colour(row) });
      this.#marks.push([dot, states.closed[row]]);
    }
    for (const row of states.all.filter((row) => states.onPath[row] && states.parent[row] >= 0)) {
      addLine(states.parent[row], row, { stroke: states.colour(row) });
    }
    for (const [from, to] of states.jumps) addLine(from, to, { class: "jump" });
  }

  /** The x and y of a row in the chart. */
  #position(row) {
    const { states } = this;
    const sum = (costs) => costs.reduce((total, cost) => total + cost, 0);
    const stopCost = sum(states.legCosts.slice(0, states.leg[row] + states.side[row]));
    const cost = stopCost + (states.side[row] ? -1 : 1) * states.g[row] * states.resolution;
    const share = cost / (sum(states.legCosts) || 1);
    return [CHART.left + share * (CHART.right - CHART.left), this.#y(states.height(row))];
  }

  #y(height) {
    return CHART.bottom - height * (CHART.bottom - CHART.top);
  }
}
