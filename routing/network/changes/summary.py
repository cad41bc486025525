"""A short record of how a user has changed the roads, which results and their files show."""

from collections.abc import Iterable
from contextvars import ContextVar
from typing import Any, NamedTuple

import numpy as np

from routing.network.road_labels import RoadSizes, road_label
from routing.support.arrays import Array
from routing.support.progress import notice

_MAX_ROADS = 4  # A caption has room for this many names of each kind of change.
_MAX_EDGES_READ = 200  # Names are sought only among the first edges, so that a query stays quick.
_MAX_NOTICES = 20  # A loop of changes would otherwise pile up notices without end.

_recorded: ContextVar[list[str] | None] = ContextVar("recorded_notices", default=None)


class Change(NamedTuple):
    """All changes of one kind."""

    kind: str
    """One of "close", "avoid", "slow", "speeds", "hours", "costs", "add" and "congestion"."""
    roads: tuple[str, ...] = ()
    """The first few roads that are closed, avoided or slowed, or kinds of road like "tolls"."""
    has_more: bool = False
    """Whether it may concern roads other than those."""
    roads_in_part: tuple[str, ...] = ()
    """Those of the `roads` whose name also stands on an unchanged stretch."""

    @classmethod
    def of_edges(
        cls, kind: str, roads: RoadSizes, edges: Array, *, is_whole: bool = True
    ) -> "Change":
        """A change to these directed edges, or with `is_whole=False` to a stretch of each."""
        network = roads.network
        ways = network.edges.way[edges >> 1]
        read_ways, unread_ways = ways[:_MAX_EDGES_READ], ways[_MAX_EDGES_READ:]
        edge_by_way = dict(zip(read_ways.tolist(), edges[:_MAX_EDGES_READ].tolist(), strict=True))
        edge_by_name = {road_label(network, edge): edge for edge in edge_by_way.values()}
        names = tuple(edge_by_name)[:_MAX_ROADS]
        in_part = tuple(
            name
            for name in names
            if not is_whole or roads.is_changed_in_part(edge_by_name[name], edges)
        )
        has_unread_names = len(unread_ways) > 0 and not (
            np.isin(network.ways.name[unread_ways], network.ways.name[read_ways]).all()
        )
        return cls(kind, names, len(edge_by_name) > _MAX_ROADS or has_unread_names, in_part)

    def joined_with(self, later: "Change") -> "Change":
        roads = tuple(dict.fromkeys(self.roads + later.roads))
        has_more = self.has_more or later.has_more or len(roads) > _MAX_ROADS
        whole = {
            road for each in (self, later) for road in each.roads if road not in each.roads_in_part
        }
        in_part = tuple(road for road in roads[:_MAX_ROADS] if road not in whole)
        return Change(self.kind, roads[:_MAX_ROADS], has_more, in_part)


class ChangeSummary(NamedTuple):
    """The changes that lead from the roads as they were loaded to those of a scenario."""

    changes: tuple[Change, ...] = ()
    notices: tuple[str, ...] = ()
    """Where the changes depart from what was asked."""

    @classmethod
    def from_json(cls, saved: Any) -> "ChangeSummary":
        """A summary from the nested lists that JSON has made of it."""
        changes, notices = saved
        return cls(
            tuple(
                Change(kind, tuple(roads), has_more, tuple(roads_in_part))
                for kind, roads, has_more, roads_in_part in changes
            ),
            tuple(notices),
        )

    def followed_by(
        self, changes: Iterable[Change], notices: Iterable[str] = ()
    ) -> "ChangeSummary":
        """The summary once further changes have been made, which gave these notices."""
        by_kind = {change.kind: change for change in self.changes}
        for change in changes:
            earlier = by_kind.get(change.kind)
            by_kind[change.kind] = earlier.joined_with(change) if earlier else change
        distinct_notices = tuple(dict.fromkeys([*self.notices, *notices]))
        return ChangeSummary(tuple(by_kind.values()), distinct_notices[-_MAX_NOTICES:])


NO_CHANGES = ChangeSummary()


def change_notice(message: str) -> None:
    """Tell the user how a change departs from what was asked: now, and with every result."""
    notice(message)
    if (recorded := _recorded.get()) is not None:
        recorded.append(message)


class NoticeRecorder:
    """A context that gives a list, which gains each `change_notice` of this thread.

    It is a class because `contextmanager` would add a tenth to the time of a route.
    """

    def __enter__(self) -> list[str]:
        notices: list[str] = []
        self._token = _recorded.set(notices)
        return notices

    def __exit__(self, *_: object) -> None:
        _recorded.reset(self._token)
