"""The bits of an edge's `flags`. Saved networks hold these numbers.

`way_rules.way_flags` derives them from tags, except where a bit's description says otherwise.
"""

TOLL = 1 << 0
"""It has a toll in at least one direction. `network/tolls.py` tells which directions are free."""
MOTORWAY = 1 << 1
FERRY = 1 << 2
"""A ferry, or a train that carries cars."""
TUNNEL = 1 << 3
ROUNDABOUT = 1 << 4
LINK = 1 << 5
"""A slip road, such as `highway=motorway_link`."""
MINOR = 1 << 6
"""A service road, a track or a path."""
FRAGMENT = 1 << 7
"""Cut off from the main network. This comes from the network's components, not from a tag."""
BRIDGE = 1 << 8
FAST = 1 << 9
"""A motorway or a road with a high speed limit. Without a limit, a trunk road or an expressway."""
FOR_CUSTOMERS = 1 << 10
"""Tagged `access=customers`, or the same under the profile's own key."""
KEEPS_LEFT = 1 << 11
"""Traffic keeps to the left, by the way's `driving_side` or by the rule of its country."""
KEEPS_RIGHT = 1 << 12
"""Tagged `driving_side=right`, which overrides the rule of its country."""
STEPS = 1 << 13
"""Steps or a lift."""
TEMPORARILY_CLOSED = 1 << 14
"""Closed in both directions for now. This comes from the access levels in force, not a tag."""
