"""The networks that a server answers from: one for each profile, and each size of truck."""

import asyncio
import contextvars
import gc
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from routing.errors import InputError, RoutingError, StorageError, quoted
from routing.profiles.profile import SIZES, TRUCK
from routing.router import Router
from routing.server.handover import Editions
from routing.server.limits import MAX_TRUCK_SIZES, MAX_TRUCKS_LOADED
from routing.server.thread_pools import Lane
from routing.support.progress import logger


class _Key(NamedTuple):
    profile: str
    avoid: tuple[str, ...] = ()
    """Kinds of road."""
    sizes: tuple[tuple[str, float], ...] = ()
    """Those in which a truck differs from the usual one."""
    edition: int = 0
    """Of the user's changes, for a router that is made from the chosen one."""


@dataclass(frozen=True)
class Source:
    """Where the networks come from. It is pickled for other worker processes."""

    load: Callable[[], Router]
    """For the profile that the user chose."""
    profiles: tuple[str, ...] = ()
    """Those that its data also serves."""
    example: tuple[str, str] | None = None
    """Two addresses to try."""
    editions: Editions | None = None
    """The user's changes to that router."""


class _Chosen(NamedTuple):
    router: Router
    changes: dict[str, Any] | None = None

    @property
    def edition(self) -> int:
        return self.changes["edition"] if self.changes else 0


class Routers:
    """The chosen profile is ready from the start, and each of the others from its first use."""

    def __init__(self, source: Source, lane: Lane, warm_up: Callable[[Router], None]) -> None:
        self._lane, self._warm_up = lane, warm_up
        self._base, self._editions = source.load(), source.editions
        self._chosen, self._adopting = _Chosen(self._base), threading.Lock()
        self._prepared(self.chosen)
        self.chosen.suggest("")  # builds the address index, which the first keystroke would await
        self.profiles = list(dict.fromkeys([self.chosen.profile, *source.profiles]))
        self.example = source.example
        self._ready: dict[_Key, Router] = {}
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

    @property
    def chosen(self) -> Router:
        """With the latest changes."""
        return self._latest().router

    @property
    def changes(self) -> dict[str, Any] | None:
        """Which those are: their `edition`, `loaded_at`, and the `sha256` of each file."""
        return self._latest().changes

    def reopen_changes(self) -> None:
        self._chosen = _Chosen(self._base)
        self._latest()

    async def get(
        self,
        profile: str | None,
        avoid: Sequence[str] = (),
        sizes: Mapping[str, float] | None = None,
    ) -> Router:
        """`avoid` names kinds of road, which are few enough to keep a router for each set.

        `sizes` are a truck's, by their names in `Profile`.
        """
        key = self._key(self.profiles[0] if profile is None else profile, avoid, sizes)
        if router := self._found(key):
            return router
        if key not in self._loading:
            # Outside this request's context, since others may wait for it after this client left.
            self._loading[key] = asyncio.create_task(self._load(key), context=contextvars.Context())
        return await asyncio.shield(self._loading[key])

    def at_hand(self, profile: str, avoid: Sequence[str]) -> Router | None:
        """As `get`, but None if it has yet to be loaded."""
        if profile == self.profiles[0] and not avoid:
            return self.chosen
        return self._found(self._key(profile, avoid, None))

    def _key(self, profile: str, avoid: Sequence[str], sizes: Mapping[str, float] | None) -> _Key:
        if profile not in self.profiles:
            raise InputError(
                f"This server has no profile {quoted(profile)}. It has: {', '.join(self.profiles)}."
            )
        key = _Key(profile, tuple(sorted(set(avoid))))
        if sizes:
            key = self._admitted_truck(key, sizes)
        if profile == self.profiles[0] and avoid and not key.sizes:
            key = key._replace(edition=self._latest().edition)
        return key

    def _found(self, key: _Key) -> Router | None:
        return self.chosen if key == _Key(self.profiles[0]) else self._ready.get(key)

    def _latest(self) -> _Chosen:
        """Taking on an edition only maps a file, so the event loop can do it."""
        if self._editions and self._editions.latest != self._chosen.edition:
            with self._adopting:
                if self._editions.latest != self._chosen.edition:
                    self._chosen = _Chosen(*self._editions.read(self._base))
                    gc.collect()  # old weights are in a cycle with those that were made from them
        return self._chosen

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
        profile, avoid, sizes, edition = key
        for old in [own for own in self._ready if 0 < own.edition < edition]:
            del self._ready[old]
        try:
            if avoid:
                whole = await self.get(profile, sizes=dict(sizes))
                make = partial(whole.with_changes, avoid=avoid)
            else:
                rules = TRUCK.replace(**self._truck_settings | dict(sizes)) if sizes else profile
                make = partial(self._base.with_profile, rules)
            router = self._ready[key] = await self._lane.run(lambda: self._prepared(make()))
        except RoutingError as error:  # its message names files of this machine
            logger.error("The profile %s cannot be loaded: %s", profile, error)
            self._trucks.pop(key, None)
            refusal = StorageError if isinstance(error, StorageError) else InputError
            raise refusal(
                f"The profile {profile} cannot be loaded from this server's data. Its log says why."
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
