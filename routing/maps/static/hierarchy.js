// A search of a hierarchy: its shortcuts as arcs, its states by rank, and its jump across the core.
"use strict";

const ARC_RISE = 0.22; // how far an arc's control point lies aside, as a share of its span
const ARC_SAMPLES = 24; // for finding the arc under the pointer

/** The states of the upward searches, as `hierarchy_columns` in searches.py packs them. */
class HierarchyRows extends SearchRows {
  constructor(packed, costUnit) {
    super(packed, costUnit);
    for (const column of ["rank", "parent"]) this[column] = unpack(packed[column]);
    this.edgeCount = unpack(packed.edge_count);
    this.onPath = unpack(packed.on_path);
    this.places = unpackPoints(packed.points);
    this.legCosts = packed.leg_costs;
    this.stateCount = packed.state_count;
    this.coreSize = packed.core_size;
    this.all = Array.from(this.rank, (_, row) => row);
    const ranks = [...new Set(this.rank.toSorted())];
    this.heights = new Map(ranks.map((rank, at) => [rank, at / Math.max(1, ranks.length - 1)]));
    this.spans = new Map(); // the first and last step of each upward search
    this.closed.forEach((step, row) => {
      const { first = step, last = step } = this.spans.get(this.#searchOf(row)) ?? {};
      this.spans.set(this.#searchOf(row), {
        first: Math.min(first, step),
        last: Math.max(last, step),
      });
    });
    // Where the two sides of a leg end at different states, the core's table joins them.
    this.jumps = this.highestRows().filter(
      ([fromRow, toRow]) => this.rank[fromRow] !== this.rank[toRow],
    );
  }

  /** A row's place among this search's ranks, from 0 to 1. Ranks themselves crowd at the top. */
  height(row) {
    return this.heights.get(this.rank[row]);
  }

  isInCore(row) {
    return this.rank[row] >= this.stateCount - this.coreSize;
  }

  isLegOver(row, step) {
    return step >= this.legEnds[this.leg[row]];
  }

  colour(row) {
    const { first, last } = this.spans.get(this.#searchOf(row));
    return shadeOf(ramps()[this.side[row]], (this.closed[row] - first) / (last - first || 1));
  }

  /** The number of a row's upward search. Each side of each leg has one. */
  #searchOf(row) {
    return 2 * this.leg[row] + this.side[row];
  }

  /** For each leg, the highest row of its path on either side. */
  highestRows() {
    const highest = this.legEnds.map(() => []);
    for (const row of this.all.filter((row) => this.onPath[row])) {
      const [pair, side] = [highest[this.leg[row]], this.side[row]];
      if (!(this.rank[pair[side]] > this.rank[row])) pair[side] = row;
    }
    return highest.filter(([fromRow, toRow]) => fromRow >= 0 && toRow >= 0);
  }
}

/** The control point of an arc between two world points, which bends toward the top of the map. */
function arcControl(start, end) {
  const span = start.x < end.x ? end.subtract(start) : start.subtract(end);
  return start
    .add(end)
    .divideBy(2)
    .add([ARC_RISE * span.y, -ARC_RISE * span.x]);
}

/** Whether a world point is within reach of the arc between two others. */
function isOnArc(point, reach, start, end) {
  const control = arcControl(start, end);
  const at = (share) =>
    start
      .multiplyBy((1 - share) ** 2)
      .add(control.multiplyBy(2 * share * (1 - share)))
      .add(end.multiplyBy(share ** 2));
  for (let piece = 0; piece < ARC_SAMPLES; piece++) {
    const ends = [at(piece / ARC_SAMPLES), at((piece + 1) / ARC_SAMPLES)];
    if (L.LineUtil.pointToSegmentDistance(point, ...ends) < reach) return true;
  }
  return false;
}

/** Paints the states as dots, and the links that led to them as arcs. */
class HierarchyLayer {
  #step = 0;

  constructor(map, states) {
    this.states = states;
    this.points = states.places.map((place) => map.project(place, 0));
    this.colours = { casing: themeColour("casing"), core: themeColour("core") };
    this.canvas = new MapCanvas(map, "marks", () => this.setStep(this.#step));
    this.legend = [
      [swatch("rank-swatch"), "Rank"],
      [swatch("arc-swatch"), "Shortcut"],
    ];
    if (states.coreSize) this.legend.push([swatch("jump-swatch"), "Core jump"]);
  }

  setStep(step) {
    this.#step = step;
    const { states, canvas, colours } = this;
    if (!canvas.bounds) return;
    canvas.clear();
    const reached = states.all.filter((row) => states.opened[row] <= step);
    const isChosen = (row) => states.onPath[row] && states.isLegOver(row, step);
    for (const row of reached.filter((row) => states.parent[row] >= 0 && !isChosen(row))) {
      const opacity = states.closed[row] <= step ? 0.8 : 0.3;
      this.#arc(states.parent[row], row, { colour: states.colour(row), widthPx: 1.6, opacity });
    }
    for (const row of reached.filter((row) => states.parent[row] >= 0 && isChosen(row))) {
      this.#arc(states.parent[row], row, { colour: colours.casing, widthPx: 6.5 });
      canvas.strokePath({ colour: states.colour(row), widthPx: 4 });
    }
    for (const [fromRow, toRow] of states.jumps.filter(([fromRow]) => isChosen(fromRow))) {
      this.#arc(fromRow, toRow, { colour: colours.casing, widthPx: 6.5 });
      canvas.strokePath({ colour: colours.core, widthPx: 4, dashPx: 7 });
    }
    for (const row of reached) if (states.closed[row] <= step) this.#dot(row, isChosen(row));
  }

  describe(point, reach, step) {
    const { states, points } = this;
    const jump = states.jumps.find(
      ([fromRow, toRow]) =>
        states.isLegOver(fromRow, step) && isOnArc(point, reach, points[fromRow], points[toRow]),
    );
    // A junction may have several states, of which one on the path tells most.
    const settled = states.all
      .filter((row) => states.closed[row] <= step)
      .sort(
        (a, b) => states.onPath[b] - states.onPath[a] || states.edgeCount[b] - states.edgeCount[a],
      );
    const isOnLink = (row) =>
      states.parent[row] >= 0 && isOnArc(point, reach / 2, points[states.parent[row]], points[row]);
    const atDot = settled.find((row) => points[row].distanceTo(point) < reach);
    if (atDot === undefined && jump) return this.#describeJump(...jump);
    const row = atDot ?? settled.find(isOnLink);
    return row === undefined ? null : this.#describeState(row, step);
  }

  #describeState(row, step) {
    const { states } = this;
    const rank = `Rank ${formatNumber(states.rank[row] + 1)} of ${formatNumber(states.stateCount)}`;
    const count = states.edgeCount[row];
    const link = count > 1 ? `, by a shortcut for ${formatNumber(count)} edges` : "";
    return [
      states.isInCore(row) ? `${rank}, in the core` : rank,
      `g ${states.formatCost(states.g[row])}${link}`,
      states.formatState(row, step),
    ];
  }

  #describeJump(fromRow, toRow) {
    const { states } = this;
    const packedCost =
      states.legCosts[states.leg[fromRow]] / states.resolution -
      states.g[fromRow] -
      states.g[toRow];
    return [
      "Jump across the core",
      `${states.formatCost(packedCost)}, with no search`,
      `Read from a table of the ${formatNumber(states.coreSize)} highest states`,
    ];
  }

  #arc(fromRow, toRow, style) {
    const { canvas, points } = this;
    const [start, end] = [points[fromRow], points[toRow]];
    canvas.context.beginPath();
    canvas.context.moveTo(...canvas.pixel(start));
    canvas.context.quadraticCurveTo(...canvas.pixel(arcControl(start, end)), ...canvas.pixel(end));
    canvas.strokePath(style);
  }

  #dot(row, isChosen) {
    const { states, canvas, colours } = this;
    const radiusPx = 1.5 + 3 * states.height(row) + (isChosen ? 2 : 0);
    canvas.context.beginPath();
    canvas.context.arc(
      ...canvas.pixel(this.points[row]),
      radiusPx * canvas.pixelRatio,
      0,
      2 * Math.PI,
    );
    canvas.context.fillStyle = states.colour(row);
    canvas.context.fill();
    const isInCore = states.isInCore(row);
    canvas.strokePath({
      colour: isInCore ? colours.core : colours.casing,
      widthPx: isInCore ? 1.5 : 1,
    });
  }
}
