"""Whose data a network's roads are, which maps and saved files must say."""

from routing.network.model import Network

OSM_CREDIT = "© OpenStreetMap contributors (ODbL)"


def credit_for(network: Network) -> str | None:
    """OSM's credit if the roads are its data. A graph's are if they have the ids of its ways."""
    about = network.about
    if about.is_from_lines:
        return OSM_CREDIT if about.has_osm_lines else None
    return OSM_CREDIT if about.is_from_osm or (network.ways.ids > 0).any() else None
