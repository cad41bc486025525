// How each algorithm saves work, and what the page's words mean.
"use strict";

const GLOSSARY = {
  State:
    "A place that the search can be in: for a vehicle a road in one direction, on foot a " +
    "junction, in a maze a cell.",
  Cost:
    "What a search minimises. For the quickest route it is the time plus penalties, such as those " +
    "for turns and restricted roads, so it may be more than the route's duration.",
  Settled:
    "Taken from the open list, so that the moves from there are tried. One step settles one " +
    "state, and fewer are better.",
  "Open list": "The states that have been reached, and wait their turn.",
  Relaxed: "The moves that were tried.",
  g: "The cost of the best way found to a state, from the end where its search began.",
  h: "A bound on the cost that is left. If it is never too high, A* finds the best route.",
  f:
    "The key: the state with the least f is settled next. It is g + h for A*, g for Dijkstra, " +
    "g + w × h for weighted A*, and h alone for greedy search. Breadth-first and depth-first " +
    "search have no key, and go by age.",
  "Two bounds":
    "From both ends, A* also has a bound h′ on the cost back to where that side began. It goes " +
    "by g + (h − h′) / 2 and not by f, so that both sides agree on which way is best.",
  Landmark:
    "A place whose costs to and from all states are stored. The one that lies most nearly in " +
    "line with the rest of the trip gives h. The dashed ray points to it, from the road just " +
    "settled or the one under the pointer.",
  Rank: "A state's place in an order that is fixed beforehand. Much used roads rank high.",
  Shortcut:
    "A stored link that stands for a whole path through lower ranks. The roads behind it are " +
    "tinted, but were not searched.",
  Core: "The highest ranks. A table has the cost between any two, so the search stops there.",
  Label:
    "A state's stored list of hubs, each with its cost. A state has one for trips that start " +
    "there, and one for those that end there.",
  Hub:
    "A state of high rank that many routes pass. Any two labels share a hub on the best route, " +
    "so a query only adds up the costs of the shared ones. The spokes are not roads.",
};

/** A drawing's `idea`, for a panel or the explanation. */
function ideaText({ how, preparation }) {
  return [`${how} `, element("span", "preparation", preparation)];
}

class Explanation {
  constructor() {
    this.root = Object.assign(element("dl", "explanation"), { hidden: true, tabIndex: 0 });
    this.button = Object.assign(element("button", "explain", "What this shows"), {
      type: "button",
    });
    this.show([]);
  }

  toggle() {
    this.#setOpen(this.root.hidden);
  }

  show(drawings) {
    const searches = drawings.filter((drawing) => drawing.idea);
    const terms = new Set(searches.flatMap((drawing) => drawing.terms));
    const entry = (term, ...meaning) =>
      element("div", "", element("dt", "", term), element("dd", "", ...meaning));
    this.root.replaceChildren(
      ...searches.map(({ scene, idea }) => entry(scene.title, ...ideaText(idea))),
      ...[...terms].map((term) => entry(term, GLOSSARY[term])),
    );
    this.button.hidden = !searches.length;
    this.#setOpen(searches.length > 0 && !this.root.hidden);
  }

  #setOpen(isOpen) {
    this.root.hidden = !isOpen;
    this.button.setAttribute("aria-expanded", isOpen);
  }
}
