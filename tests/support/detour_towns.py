"""Small maps on which a closure, a truck's size or a time changes the route from 0,0 eastward."""


def two_ways(short_tags="", node_tags="", long_tags=""):
    """A straight road from 0,0 to 0,0.01 with a node in its middle, and a longer way round."""
    return f"""<osm version="0.6">
<node id="1" lat="0" lon="0"/><node id="2" lat="0" lon="0.01"/>
<node id="3" lat="0.005" lon="0.005"/><node id="4" lat="0" lon="0.005">{node_tags}</node>
<node id="5" lat="0" lon="-0.001"/><node id="6" lat="0" lon="0.011"/>
<way id="1"><nd ref="1"/><nd ref="4"/><nd ref="2"/>{tags(highway="primary")}{short_tags}</way>
<way id="2"><nd ref="1"/><nd ref="3"/><nd ref="2"/>{tags(highway="primary")}{long_tags}</way>
<way id="3"><nd ref="5"/><nd ref="1"/>{tags(highway="primary")}</way>
<way id="4"><nd ref="2"/><nd ref="6"/>{tags(highway="primary")}</way>
</osm>"""


def tags(**values):
    """OSM tags as XML. Two underscores in a key stand for a colon."""
    return "".join(
        f'<tag k="{key.replace("__", ":")}" v="{value}"/>' for key, value in values.items()
    )


LOW_TOWN = two_ways(
    tags(name="&lt;i>Low", maxheight=3.5, motor_vehicle__conditional="no @ (07:00-09:00)")
)
"""The straight road is low, and closed in the morning."""

MOTORWAY_TOWN = f"""<osm version="0.6">
<node id="1" lat="0" lon="0"/><node id="2" lat="0" lon="0.03"/>
<node id="3" lat="0.008" lon="0.015"/>
<node id="10" lat="-0.0001" lon="0.002"/><node id="11" lat="-0.0001" lon="0.028"/>
<node id="12" lat="0.0001" lon="0.028"/><node id="13" lat="0.0001" lon="0.002"/>
<node id="20" lat="-0.0004" lon="0.002"/><node id="21" lat="-0.0004" lon="0.028"/>
<way id="1"><nd ref="1"/><nd ref="10"/><nd ref="11"/><nd ref="2"/>
  {tags(highway="motorway", ref="A 1")}</way>
<way id="2"><nd ref="2"/><nd ref="12"/><nd ref="13"/><nd ref="1"/>
  {tags(highway="motorway", ref="A 1")}</way>
<way id="3"><nd ref="1"/><nd ref="3"/><nd ref="2"/>
  {tags(highway="primary", name="Höhenstrasse")}</way>
<way id="4"><nd ref="1"/><nd ref="20"/><nd ref="21"/><nd ref="2"/>
  {tags(highway="footway", name="Path")}</way>
</osm>"""
"""From 0,0 to 0,0.03 lead a motorway without a name, a path 33 m south of it, and a way round.

The motorway's eastbound carriageway is way 1. The westbound one lies 22 m further north.
"""
