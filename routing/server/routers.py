"""The networks that a server answers from: one for each profile, and each size of truck."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from routing.errors import InputError, RoutingError, quoted
from routing.osm.profiles import SIZES, TRUCK
from routing.router import Router
from routing.server.lanes import Lane
from routing.server.limits import MAX_TRUCK_SIZES, MAX_TRUCKS_LOADED


class _Key(NamedTuple):
    profile: str
    avoid: tuple[str, ...] = ()
    """Kinds of road."""
    sizes: tuple[tuple[str, float], ...] = ()
    """Those in which a truck differs from the usual one."""


@dataclass(frozen=True)
class Source:
    """Where the networks come from. It is pickled for other worker processes."""

    load: Callable[[], Router]
    """For the profile that the user chose."""
    profiles: tuple[str, ...] = ()
    """Those that its data also serves."""
    example: tuple[str, str] | None = None
    """Two addresses to try."""


class Routers:
    """The chosen profile is ready from the start, and each of the others from its first use."""

    def __init__(self, source: Source, lane: Lane, warm_up: Callable[[Router], None]) -> None:
        self._lane, self._warm_up = lane, warm_up
        self.chosen = self._prepared(source.load())
        self.chosen.suggest("")  # builds the address index, which the first keystroke would await
        if self.chosen.geocodes_online:
            from routing.downloads import nominatim

            nominatim.credit_once()  # now, since a running server gives no notices
        self.profiles = list(dict.fromkeys([self.chosen.profile, *source.profiles]))
        self.example = source.example
        self._ready: dict[_Key, Router] = {_Key(self.chosen.profile): self.chosen}
        self._loading: dict[_Key, asyncio.Task[Router]] = {}
        self._trucks: dict[_Key, None] = {}  # all that were ever asked for, the latest last
        self._truck_settings: dict[str, Any] = {}
        if self.chosen.profile == TRUCK.name:
            self._truck_settings = self.chosen.network.about.settings or {}
        self.truck_sizes: dict[str, float | None] | None = None
        """Of the usual truck. None if the data serves no other."""
        if TRUCK.name in source.profiles:
            usual = TRUCK.replace(**self._truck_settings)
            self.truck_sizes = {name: getattr(usual, name) for name in SIZES}

    async def get(
        self,
        profile: str | None,
        avoid: Sequence[str] = (),
        sizes: Mapping[str, float] | None = None,
    ) -> Router:
        """`avoid` names kinds of road, which are few enough to keep a router for each set.

        `sizes` are a truck's, by their names in `Profile`.
        """
        key = _Key(self.chosen.profile if profile is None else profile, tuple(sorted(set(avoid))))
        if key.profile not in self.profiles:
            raise InputError(
                f"This server has no profile {quoted(profile)}. It has: {', '.join(self.profiles)}."
            )
        if sizes:
            key = self._admitted_truck(key, sizes)
        if key in self._ready:
            return self._ready[key]
        if key not in self._loading:
            self._loading[key] = asyncio.create_task(self._load(key))
        return await asyncio.shield(self._loading[key])

    def _admitted_truck(self, key: _Key, sizes: Mapping[str, float]) -> _Key:
        if key.profile != TRUCK.name or not self.truck_sizes:
            raise InputError(
                f"{', '.join(sizes)}: only the profile truck has a size, and only on a server "
                "that was started with an OSM file."
            )
        key = key._replace(sizes=tuple(sorted(sizes.items() - self.truck_sizes.items())))
        if not key.sizes:
            return key
        if key not in self._trucks and len(self._trucks) >= MAX_TRUCK_SIZES:
            raise InputError(
                f"This server has built networks for {MAX_TRUCK_SIZES} sizes of truck, which is "
                "its limit. Use the usual size or an earlier one, or restart the server."
            )
        self._trucks.pop(key, None)
        self._trucks[key] = None
        return key

    async def _load(self, key: _Key) -> Router:
        profile, avoid, sizes = key
        try:
            if avoid:
                whole = await self.get(profile, sizes=dict(sizes))
                make = partial(whole.with_changes, avoid=avoid)
            else:
                rules = TRUCK.replace(**self._truck_settings | dict(sizes)) if sizes else profile
                make = partial(self.chosen.with_profile, rules)
            router = self._ready[key] = await self._lane.run(lambda: self._prepared(make()))
        except RoutingError:  # its message names files of this machine
            raise InputError(
                f"The profile {profile} cannot be loaded from this server's data. If that "
                "has changed since the server started, restart it. Otherwise "
                f"`routing prepare --profile {profile}` on the same data tells why."
            ) from None
        finally:
            del self._loading[key]
        for old in list(self._trucks)[:-MAX_TRUCKS_LOADED]:
            self._ready.pop(old, None)  # the cache keeps it
        return router

    def _prepared(self, router: Router) -> Router:
        router.prepare("ch")
        self._warm_up(router)
        return router
