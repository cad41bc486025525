// A search of a hierarchy: its shortcuts as arcs, its states by rank, and its jump across the core.
"use strict";

const ARC_RISE = 0.22; // of an arc's span: how far its control point lies to the side
const ARC_SAMPLES = 24; // for finding the arc under the pointer

/** The states that `climb_columns` in searches.py packs. */
class Climb extends SearchRows {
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
    this.spans = new Map(); // of steps, by climb
    this.closed.forEach((step, row) => {
      const { first = step, last = step } = this.spans.get(this.#climbOf(row)) ?? {};
      this.spans.set(this.#climbOf(row), {
        first: Math.min(first, step),
        last: Math.max(last, step),
      });
    });
    this.jumps = this.#summits().filter(([up, down]) => this.rank[up] !== this.rank[down]);
  }

  /** From 0 to 1, by its place among the ranks of this search, most of which are near the top. */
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
    const { first, last } = this.spans.get(this.#climbOf(row));
    return shadeOf(ramps()[this.side[row]], (this.closed[row] - first) / (last - first || 1));
  }

  /** Each side of each leg is one climb. */
  #climbOf(row) {
    return 2 * this.leg[row] + this.side[row];
  }

  /** For each leg, the highest row of its path on either side. */
  #summits() {
    const summits = this.legEnds.map(() => []);
    for (const row of this.all.filter((row) => this.onPath[row])) {
      const [pair, side] = [summits[this.leg[row]], this.side[row]];
      if (!(this.rank[pair[side]] > this.rank[row])) pair[side] = row;
    }
    return summits.filter(([up, down]) => up >= 0 && down >= 0);
  }
}

/** The control point of an arc between two world points, which bends toward the top of the map. */
function arcControl(start, end) {
  const way = start.x < end.x ? end.subtract(start) : start.subtract(end);
  return start
    .add(end)
    .divideBy(2)
    .add([ARC_RISE * way.y, -ARC_RISE * way.x]);
}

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

class ClimbLayer {
  #step = 0;

  constructor(map, climb) {
    this.climb = climb;
    this.points = climb.places.map((place) => map.project(place, 0));
    this.colours = { casing: themeColour("casing"), core: themeColour("core") };
    this.sheet = new Sheet(map, "marks", () => this.setStep(this.#step));
    this.legend = [
      [swatch("rank-swatch"), "Rank"],
      [swatch("arc-swatch"), "Shortcut"],
    ];
    if (climb.coreSize) this.legend.push([swatch("jump-swatch"), "Core jump"]);
  }

  setStep(step) {
    this.#step = step;
    const { climb, sheet, colours } = this;
    if (!sheet.bounds) return;
    sheet.clear();
    const reached = climb.all.filter((row) => climb.opened[row] <= step);
    const isChosen = (row) => climb.onPath[row] && climb.isLegOver(row, step);
    for (const row of reached.filter((row) => climb.parent[row] >= 0 && !isChosen(row))) {
      const opacity = climb.closed[row] <= step ? 0.8 : 0.3;
      this.#arc(climb.parent[row], row, { colour: climb.colour(row), widthPx: 1.6, opacity });
    }
    for (const row of reached.filter((row) => climb.parent[row] >= 0 && isChosen(row))) {
      this.#arc(climb.parent[row], row, { colour: colours.casing, widthPx: 6.5 });
      sheet.strokePath({ colour: climb.colour(row), widthPx: 4 });
    }
    for (const [up, down] of climb.jumps.filter(([up]) => isChosen(up))) {
      this.#arc(up, down, { colour: colours.casing, widthPx: 6.5 });
      sheet.strokePath({ colour: colours.core, widthPx: 4, dashPx: 7 });
    }
    for (const row of reached) if (climb.closed[row] <= step) this.#dot(row, isChosen(row));
  }

  describe(point, reach, step) {
    const { climb, points } = this;
    const jump = climb.jumps.find(
      ([up, down]) => climb.isLegOver(up, step) && isOnArc(point, reach, points[up], points[down]),
    );
    // A junction may have several states, of which one on the path tells most.
    const settled = climb.all
      .filter((row) => climb.closed[row] <= step)
      .sort((a, b) => climb.onPath[b] - climb.onPath[a] || climb.edgeCount[b] - climb.edgeCount[a]);
    const isOnLink = (row) =>
      climb.parent[row] >= 0 && isOnArc(point, reach / 2, points[climb.parent[row]], points[row]);
    const atDot = settled.find((row) => points[row].distanceTo(point) < reach);
    if (atDot === undefined && jump) return this.#describeJump(...jump);
    const row = atDot ?? settled.find(isOnLink);
    return row === undefined ? null : this.#describeState(row, step);
  }

  #describeState(row, step) {
    const { climb } = this;
    const rank = `Rank ${formatNumber(climb.rank[row] + 1)} of ${formatNumber(climb.stateCount)}`;
    const count = climb.edgeCount[row];
    const link = count > 1 ? `, by a shortcut for ${formatNumber(count)} edges` : "";
    return [
      climb.isInCore(row) ? `${rank}, in the core` : rank,
      `g ${climb.formatCost(climb.g[row])}${link}`,
      climb.formatState(row, step),
    ];
  }

  #describeJump(up, down) {
    const { climb } = this;
    const grains = climb.legCosts[climb.leg[up]] / climb.grain - climb.g[up] - climb.g[down];
    return [
      "Jump across the core",
      `${climb.formatCost(grains)}, with no search`,
      `Read from a table of the ${formatNumber(climb.coreSize)} highest states`,
    ];
  }

  #arc(fromRow, toRow, style) {
    const { sheet, points } = this;
    const [start, end] = [points[fromRow], points[toRow]];
    sheet.context.beginPath();
    sheet.context.moveTo(...sheet.pixel(start));
    sheet.context.quadraticCurveTo(...sheet.pixel(arcControl(start, end)), ...sheet.pixel(end));
    sheet.strokePath(style);
  }

  #dot(row, isChosen) {
    const { climb, sheet, colours } = this;
    const radiusPx = 1.5 + 3 * climb.height(row) + 2 * isChosen;
    sheet.context.beginPath();
    sheet.context.arc(
      ...sheet.pixel(this.points[row]),
      radiusPx * sheet.pixelRatio,
      0,
      2 * Math.PI,
    );
    sheet.context.fillStyle = climb.colour(row);
    sheet.context.fill();
    const isInCore = climb.isInCore(row);
    sheet.strokePath({
      colour: isInCore ? colours.core : colours.casing,
      widthPx: isInCore ? 1.5 : 1,
    });
  }
}
