// The layer that drawing.py adds to a route's page. Folium runs this text through Jinja.

/** Draw the other routes, and each fix with a line to its place on the road. */
function showMatch(map, match) {
  const [matchedColour, unmatchedColour] = ["#38bdf8", "#ff5c5c"];
  map.createPane("fixes").style.zIndex = 450; // above the page's own route, and below its pins
  const renderer = L.canvas({ pane: "fixes", tolerance: 4 });
  const draw = (lines, style) =>
    L.polyline(lines, { renderer, interactive: false, smoothFactor: 0.4, ...style }).addTo(map);
  const [fixes, places] = [unpackPoints(match.fixes), unpackPoints(match.places)];
  const [trace, reason] = [unpack(match.trace), unpack(match.reason)];

  draw(match.lines.map(unpackPoints), { color: themeColour("route"), weight: 3.5 });
  draw(
    fixes.map((fix, row) => [fix, places[row]]),
    { color: matchedColour, weight: 1 },
  );
  const dots = fixes.map((fix, row) => {
    const why = match.reasons[reason[row]];
    const facts = () => [
      match.traces[trace[row]],
      match.times[row],
      why || `${Math.round(fix.distanceTo(places[row]))} m from the road`,
    ];
    const fillColor = why ? unmatchedColour : matchedColour;
    return L.circleMarker(fix, { renderer, stroke: false, fillColor, fillOpacity: 1 })
      .bindTooltip(() => element("div", "", ...facts().map((text) => element("div", "", text))))
      .addTo(map);
  });
  // From afar, dots of full size would hide the routes.
  const resize = () => {
    const radiusPx = Math.min(4, Math.max(1.5, map.getZoom() - 10.5));
    for (const dot of dots) dot.setRadius(radiusPx);
  };
  map.on("zoomend", resize);
  resize();

  for (const [colour, caption] of [
    [matchedColour, "Fix"],
    [unmatchedColour, "Fix that is not matched"],
  ]) {
    const swatch = element("i");
    swatch.style.cssText = `width: 8px; height: 8px; border-radius: 50%; background: ${colour}`;
    document.querySelector(".legend").append(element("li", "", swatch, caption));
  }
}
