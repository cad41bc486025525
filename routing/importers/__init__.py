"""Road data to a network. Every importer delivers the same table of roads.

`osm/` reads OpenStreetMap files, and `networkx_graph.py` NetworkX graphs and GraphML files. The
latter is the shorter, and the one to copy. `dimacs/` and `tntp/` read numbered nodes and the links
between them, of which `straight_links.py` makes roads. `lines/` joins the lines of a GIS.
`format_version_1.py` converts networks that were saved in the first file format.
`gazetteer.py` defines the tables of names and addresses that the geocoder indexes.

To add an importer, write a module here that takes these steps.

1. Deliver a `Roads`, which `network/topology/roads.py` defines. It has four tables:

   - `junctions`, from `make_junctions`: an integer id and a position for each. Positions are rows
     of lat, lon in units of 1e-7 degrees, and zeros if the data has none. Put the junctions in
     `hilbert_order` first, since searches are faster where neighbours lie close in memory.
   - `ways`: the name, road class and tags that edges share. `ways_of_attributes`, in
     `network/topology/attributes.py`, makes a way and its flags from a dictionary for each edge.
   - `edges`, from `make_edges`: the two junctions and the way of each edge. The other columns have
     two rows for each edge, `2 * edge` forward and `2 * edge + 1` backward. Without access rules,
     `plain_directions` gives all but the lengths and durations. Round those with
     `round_for_exact_sums`.
   - `shapes`, from `build_shapes` in `network/shapes.py`: the line of each edge, from its first
     junction to its second.

2. Describe the source with `about`, and pass that and the roads to `build_network`. Both are in
   `network/topology/assemble.py`. The result is the `Network`, on which every query works. If the
   data has no barriers or turn restrictions, pass `TrafficControls.none(junction_count)` and no
   profile.
3. If the data brings its own costs, turn them into `Weights` with `weigh`, in `network/weights.py`.
   Otherwise the lengths and durations serve.
4. For a kind of file, add a `FileFormat` to `io/formats.py`. Any options of its own go into
   `FormatOptions` there, and under the same names into `NetworkOptions` in `cli/options.py`. For an
   object in memory, add a constructor beside `Router.from_networkx`.

Refuse bad data with an `InputError` that names the line or feature at fault. Count what is merely
left out in the `skipped` of `about`.
"""
