// The two hub labels of a route: a spoke from each end to its hubs, and the hub where they meet.
"use strict";

const HUB_SHADE = 0.7; // where the colour of a label lies on its side's ramp
const STAR_PX = 30;

class HubLayer {
  #step = 0;

  /** `hubs` are HierarchyRows, in which each side of each leg is a label. */
  constructor(map, hubs, waypoints) {
    this.hubs = hubs;
    this.points = hubs.places.map((place) => map.project(place, 0));
    this.stops = waypoints.map(({ lat, lon }) => map.project([lat, lon], 0));
    this.colours = {
      sides: ramps().map((ramp) => shadeOf(ramp, HUB_SHADE)),
      casing: themeColour("casing"),
      shared: themeColour("core"),
    };
    // By row, that of the same hub in the leg's other label, or -1.
    const keyOf = (row, side) => `${hubs.leg[row]} ${hubs.rank[row]} ${side}`;
    const rowByKey = new Map(hubs.all.map((row) => [keyOf(row, hubs.side[row]), row]));
    this.partners = hubs.all.map((row) => rowByKey.get(keyOf(row, 1 - hubs.side[row])) ?? -1);
    this.meetings = new Set(hubs.highestRows().flat());
    // The stars are markers, since the route's line would hide them on the canvas.
    const icon = L.divIcon({ className: "meeting-icon", iconSize: [STAR_PX, STAR_PX] });
    const star = (row) => L.marker(hubs.places[row], { icon, interactive: false, keyboard: false });
    this.stars = new Map(hubs.highestRows().map(([row]) => [row, star(row)]));
    this.canvas = new MapCanvas(map, "marks", () => this.setStep(this.#step));

    const ends = waypoints.length > 2 ? ["a leg's start", "its end"] : ["A", "B"];
    this.legend = [
      ...ends.map((end, side) => [
        swatch("hub-swatch", { background: this.colours.sides[side] }),
        `Hub of ${end}`,
      ]),
      [swatch("hub-swatch shared"), "In both"],
      [swatch("meeting-icon", { width: "15px", height: "15px" }), "Cheapest in both"],
    ];
  }

  setStep(step) {
    this.#step = step;
    const { hubs, canvas, colours } = this;
    for (const [row, star] of this.stars) star.setOpacity(hubs.isLegOver(row, step) ? 1 : 0);
    if (!canvas.bounds) return;
    canvas.clear();
    const shown = hubs.all.filter((row) => hubs.closed[row] <= step);
    for (const row of shown) this.#spoke(row, { widthPx: 1, opacity: 0.55 });
    for (const row of shown) if (this.#isMeeting(row, step)) this.#spoke(row, { widthPx: 3.5 });
    for (const row of shown) {
      this.#circle(row, 3.5);
      canvas.context.fillStyle = colours.sides[hubs.side[row]];
      canvas.context.fill();
      canvas.strokePath({ colour: colours.casing, widthPx: 1 });
    }
    for (const row of shown.filter((row) => this.#isShared(row, step))) {
      this.#circle(row, 6.5);
      canvas.strokePath({ colour: colours.shared, widthPx: 2 });
    }
  }

  describe(point, reach, step) {
    const { hubs, points, partners } = this;
    // A junction may have several hubs, of which the one where the labels meet tells most.
    const interest = (row) => this.#isMeeting(row, step) + this.#isShared(row, step);
    const [row] = hubs.all
      .filter((row) => hubs.closed[row] <= step && points[row].distanceTo(point) < reach)
      .sort((a, b) => interest(b) - interest(a) || hubs.side[a] - hubs.side[b]);
    if (row === undefined) return null;
    const cost = (row) => {
      const stop = stopLetter(hubs.leg[row] + hubs.side[row], this.stops.length);
      return `${hubs.formatCost(hubs.g[row])} ${hubs.side[row] ? "to" : "from"} ${stop}`;
    };
    const rank = formatNumber(hubs.rank[row] + 1);
    const title = `Hub of rank ${rank} of ${formatNumber(hubs.stateCount)}`;
    if (!this.#isShared(row, step)) return [title, `Cost: ${cost(row)}`, "In one label only"];
    const total = hubs.formatCost(hubs.g[row] + hubs.g[partners[row]]);
    return [
      title,
      `Cost: ${cost(row)} + ${cost(partners[row])} = ${total}`,
      this.#isMeeting(row, step) ? "The cheapest in both labels" : "In both labels",
    ];
  }

  #isShared(row, step) {
    return this.partners[row] >= 0 && this.hubs.closed[this.partners[row]] <= step;
  }

  #isMeeting(row, step) {
    return this.meetings.has(row) && this.hubs.isLegOver(row, step);
  }

  #spoke(row, style) {
    const { hubs, canvas } = this;
    canvas.context.beginPath();
    canvas.context.moveTo(...canvas.pixel(this.stops[hubs.leg[row] + hubs.side[row]]));
    canvas.context.lineTo(...canvas.pixel(this.points[row]));
    canvas.strokePath({ colour: this.colours.sides[hubs.side[row]], ...style });
  }

  #circle(row, radiusPx) {
    const { context, pixelRatio } = this.canvas;
    context.beginPath();
    context.arc(...this.canvas.pixel(this.points[row]), radiusPx * pixelRatio, 0, 2 * Math.PI);
  }
}
