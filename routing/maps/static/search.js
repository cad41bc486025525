// What the drawings that replay a search share, on roads or in a maze.
"use strict";

// The member of a scene by which routes are compared, and the word for it.
const FIGURE_BY_COST_UNIT = { s: ["duration_s", "time"], m: ["distance_m", "length"] };

/**
 * The rows that `search_columns` in searches.py packs, with a typed array for each column.
 *
 * A row joins the open list at the step `opened`, and leaves it at `closed`. Its `g` and `h` are
 * multiples of `resolution`. Its `side` is 0 in the forward search, and 1 in the backward one.
 */
class SearchRows {
  constructor(packed, costUnit) {
    this.closed = unpack(packed.closed);
    this.count = this.closed.length;
    for (const column of ["opened", "g", "h", "side", "leg", "landmark"]) {
      this[column] = packed[column] ? unpack(packed[column]) : new Float64Array(this.count);
    }
    Object.assign(this, { costUnit, legEnds: packed.leg_ends, resolution: packed.cost_resolution });
    [this.gFactor, this.hFactor] = packed.key_factors;
  }

  /** The open list of a leg is dropped once the next leg is searched. */
  isOpen(row, step) {
    return (
      this.opened[row] <= step && step < this.closed[row] && step <= this.legEnds[this.leg[row]]
    );
  }

  /** How far the search of its leg had come, from 0 to 1, when a row was settled. */
  progress(row) {
    const [start, end] = [this.legEnds[this.leg[row] - 1] ?? 0, this.legEnds[this.leg[row]]];
    return (this.closed[row] - start) / (end - start);
  }

  formatCost(packedCost) {
    const decimals = Math.min(20, Math.max(0, -Math.round(Math.log10(this.resolution))));
    return `${formatNumber(packedCost * this.resolution, decimals)} ${this.costUnit}`.trim();
  }

  /** A row's f, which is what the open list is ordered by. */
  key(row) {
    return this.gFactor * this.g[row] + this.hFactor * this.h[row];
  }

  formatKey(row) {
    const [g, h, f] = [this.g[row], this.h[row], this.key(row)].map(this.formatCost, this);
    if (!this.gFactor) return `h ${h} = f ${f}, whatever g is (${g})`;
    return `g ${g} + ${this.hFactor === 1 ? "" : `${this.hFactor} × `}h ${h} = f ${f}`;
  }

  formatStatus(row, step) {
    return this.closed[row] <= step ? `Settled at step ${formatNumber(this.closed[row])}` : "Open";
  }

  formatState(row, step) {
    const { side, leg, legEnds } = this;
    const stop = stopLetter(leg[row] + side[row], legEnds.length + 1);
    return `${this.formatStatus(row, step)}, ${side[row] ? "backward" : "forward"} from ${stop}`;
  }
}

/** The base of drawings that replay a search. A subclass adds `formatAnswer`. */
class SearchDrawing {
  rows = null;
  stepCount = 0;
  terms = [];
  work = "settled";

  constructor(scene) {
    this.scene = scene;
    if (!scene.search) return;
    this.rows = new SearchRows(scene.search, scene.cost_unit);
    this.stepCount = scene.search.step_count;
    this.terms = ["State", "Cost", "Settled", "Open list", "Relaxed", "g", "h", "f"];
    if (scene.search.has_two_bounds) this.terms.push("Two bounds");
    const { preparation_s: timeS, preparation_bytes: bytes } = scene.search;
    const preparation = bytes
      ? `Preprocessing: ${formatComputeTime(timeS)}, ${formatBytes(bytes)}.`
      : "No preprocessing.";
    this.idea = { how: scene.idea, preparation };
  }

  formatStep(step) {
    return `Step ${formatNumber(step)} of ${formatNumber(this.stepCount)}`;
  }

  figures(step, scenes) {
    const { scene } = this;
    const warning = scene.optimal ? "" : this.#excess(scenes.find((other) => other.optimal));
    if (!this.rows) return { lead: [element("b", "", this.formatAnswer())], warning };
    const isDone = step >= this.stepCount;
    const settled = isDone ? scene.settled : step;
    const progress = {
      lead: [element("b", "", formatNumber(settled)), ` ${this.work}`],
      share: settled / Math.max(1, ...scenes.map((other) => other.settled)),
    };
    if (!isDone) {
      return {
        ...progress,
        warning: "Still searching…",
        aside: `of ${formatNumber(scene.settled)}`,
      };
    }
    const aside = this.terms.includes("Relaxed") ? `${formatNumber(scene.relaxed)} relaxed` : "";
    return { ...progress, warning, detail: this.formatAnswer(), aside };
  }

  /**
   * How much worse the route is than that of the scene `best`. This goes by time or length, since
   * in the cost a restricted road's penalty would drown what a driver notices.
   */
  #excess(best) {
    if (!best) return "may not be the best";
    const [figure, word] = FIGURE_BY_COST_UNIT[this.scene.cost_unit] ?? ["cost", "cost"];
    const [actual, least] = [this.scene[figure], best[figure]];
    const percent = actual > least ? 100 * (actual / least - 1) : 0;
    const remark = this.scene.restricted && !best.restricted ? ", on a restricted road" : "";
    return `+${formatNumber(percent, percent < 1 ? 2 : 1)}% ${word}${remark}`;
  }
}
