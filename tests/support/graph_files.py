"""Writing DIMACS and TNTP files, and what NetworkX makes of the same links."""

import networkx as nx
import numpy as np

from routing import Node

PLAIN_HEADER = "init_node term_node capacity length free_flow_time b power speed toll link_type"


def write_dimacs(path, node_count, arcs, positions=None):
    """`arcs` are rows of tail, head and weight, and `positions` rows of x and y."""
    lines = ["c A graph for tests", f"p sp {node_count} {len(arcs)}", "c"]
    path.write_text("\n".join(lines + [f"a {u} {v} {weight}" for u, v, weight in arcs]) + "\n")
    if positions is not None:
        lines = [f"v {node} {x} {y}" for node, (x, y) in enumerate(positions, 1)]
        path.with_suffix(".co").write_text("\n".join([f"p aux sp co {node_count}", *lines]) + "\n")
    return path


def write_tntp(path, node_count, links, zone_count=0, header=PLAIN_HEADER):
    """`links` are rows of tail, head and time, or whole rows. No path passes through a zone."""
    rows = [
        link if len(link) > 3 else (*link[:2], 900, 2, link[2], 0.15, 4, 0, 0, 1) for link in links
    ]
    lines = [
        f"<NUMBER OF ZONES> {zone_count}",
        f"<NUMBER OF NODES> {node_count}",
        f"<FIRST THRU NODE> {zone_count + 1}",
        f"<NUMBER OF LINKS> {len(links)}",
        "<END OF METADATA>",
        f"~ {header} ;",
        *("\t" + "\t".join(map(str, row)) + "\t;" for row in rows),
    ]
    path.write_text("\n".join(lines) + "\n")
    return path


def networkx_costs(nodes, links, zone_count=0):
    """The matrix of least costs between the nodes, with infinity where there is no path."""
    costs = []
    for origin in nodes:
        graph = nx.MultiDiGraph()
        graph.add_nodes_from(nodes)
        graph.add_weighted_edges_from(
            link for link in links if link[0] == origin or link[0] > zone_count
        )
        by_target = nx.single_source_dijkstra_path_length(graph, origin)
        costs.append([by_target.get(target, np.inf) for target in nodes])
    return np.array(costs, float)


def matrix_costs(router, nodes):
    """As `networkx_costs`, by the router."""
    costs = router.matrix([Node(node) for node in nodes]).cost
    return np.where(np.isnan(costs), np.inf, costs)
