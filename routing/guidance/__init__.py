"""Turn-by-turn directions: from the edges of a route to what the traveller is told.

The words are those of OSRM and Valhalla. An *intersection* is where one edge of the route meets the
next. A *turn* is the change of direction there. A *manoeuvre* is what the traveller does as one
act, which may span several intersections, as at a roundabout. A *step* is a manoeuvre and the way
from there to the next one. A *sidepath* is a pavement or cycle track beside a street.

Each leg of a route passes through these stages. Start with `manoeuvres.find_manoeuvres`, which runs
the first six. They are compiled, and share one array with a record for each edge of the leg.

1. `leg_edges` fills that array with each edge's road, bearings and distance from the start.
2. `sidepaths` names each sidepath after its street. This is skipped for motor vehicles.
3. `intersections` decides what there is to do at each intersection, looking at that one alone.
4. `squares` makes one manoeuvre of the way over a square. This too is skipped for motor vehicles.
5. `collapsing` joins nearby intersections into one manoeuvre, and drops needless changes of name.
6. `manoeuvres` writes a record for each manoeuvre that is left, and notes where its signs are.
7. `legs` makes a `steps.Step` of each record, and adds the ways to and from the road. It gets names
   and signs from `road_cache`, which reads OSM's tags with `signs` and `lanes`.
8. `instructions` puts a step into words, when those are asked for. It chooses one of the English
   `sentences`, which `routing.languages` translates. `directions` lists them with their lengths.

The compiled stages share `turns` (the kinds of action and turn), `roads` (names, classes and tags)
and `bearings`. `roundabouts` finds where a step leaves its roundabout, for OSRM's API.
"""
