"""The networks that a server answers from: one for each profile, and each size of truck."""

import asyncio
import contextvars
import gc
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from routing.errors import InputError, RoutingError, StorageError, quoted
from routing.network.model import IMPORTED_PROFILE
from routing.profiles.profile import CAR, SIZES, TRUCK, Profile
from routing.router import Router
from routing.server.changes import ChangedRouter, with_tables
from routing.server.limits import MAX_TRUCK_SIZES, MAX_TRUCKS_LOADED
from routing.server.processes.editions import Edition, Editions
from routing.server.thread_pools import ThreadPool
from routing.support.progress import logger


class _RouterKey(NamedTuple):
    """What tells one router from another."""

    profile: str
    avoid: tuple[str, ...] = ()
    """The kinds of road that it avoids."""
    sizes: tuple[tuple[str, float], ...] = ()
    """The names and values of the sizes in which a truck differs from the usual one."""
    edition: int = 0
    """The edition of the user's changes, or 0 if there are none."""


@dataclass(frozen=True)
class RouterSource:
    """Where the networks come from. It is pickled for the worker processes."""

    load: Callable[[], Router]
    """Loads the router of the default profile, which is the one that the user named."""
    profiles: tuple[str, ...] = ()
    """The profiles that can also be built from its data."""
    example: tuple[str, str] | None = None
    """Two addresses to try."""
    editions: Editions | None = None
    """The user's changes."""


class Routers:
    """The routers of one worker. The default is ready at once, and each other from its first use.

    Args:
        source: Where the networks come from.
        pool: The thread in which further routers are loaded.
        warm_up: Is called on each new router, to load the kernels that requests will need.

    Attributes:
        profiles: The names of the profiles that are served, with the default first.
        truck_sizes: The sizes of the usual truck, or None if no other truck can be built.
    """

    def __init__(
        self, source: RouterSource, pool: ThreadPool, warm_up: Callable[[Router], None]
    ) -> None:
        self._pool, self._warm_up = pool, warm_up
        self._base, self._editions = source.load(), source.editions
        self._edition = Edition(ChangedRouter(self._base))
        self._notices: WeakKeyDictionary[Router, Sequence[str]] = WeakKeyDictionary()
        self._changing_edition = threading.Lock()
        self._prepared(self.default)
        # This builds the address index, which the first keystroke would otherwise wait for.
        self.default.suggest("")
        self.profiles = list(dict.fromkeys([self.default.profile, *source.profiles]))
        self.example = source.example
        self._ready: dict[_RouterKey, Router] = {}
        self._loading: dict[_RouterKey, asyncio.Task[Router]] = {}
        # An ordered set of all trucks that were ever asked for, with the latest last.
        self._trucks: dict[_RouterKey, None] = {}
        self._truck_settings: dict[str, Any] = {}
        if self.default.profile == TRUCK.name:
            settings = self.default.network.about.settings
            self._truck_settings = Profile.from_settings(settings).settings() if settings else {}
        self.truck_sizes: dict[str, float | None] | None = None
        if TRUCK.name in source.profiles:
            usual = TRUCK.replace(**self._truck_settings)
            self.truck_sizes = {name: getattr(usual, name) for name in SIZES}

    @property
    def default(self) -> Router:
        """The default profile's router, with the latest changes."""
        return self._latest().changed.router

    @property
    def changes(self) -> dict[str, Any] | None:
        """The `edition` of the changes in use, with its `loaded_at`, `sha256` and `notices`."""
        return self._latest().about

    def notices_of(self, router: Router) -> Sequence[str]:
        """What a router from `get` lacks of the user's changes. Its replies must say so."""
        return self._notices.get(router, ())

    def reopen_changes(self) -> None:
        """Read the latest edition again, into new objects."""
        self._edition = Edition(ChangedRouter(self._base))
        self._latest()

    async def get(
        self,
        profile: str | None,
        avoid: Sequence[str] = (),
        sizes: Mapping[str, float] | None = None,
    ) -> Router:
        """The router for a request, which is loaded if need be.

        Args:
            profile: Its name, or None for the default.
            avoid: Kinds of road. They are few enough to keep a router for each set.
            sizes: A truck's sizes, by their names in `Profile`.
        """
        if profile is None:
            profile = self.profiles[0]
        if profile == self.profiles[0] and not avoid and not sizes:  # Most requests are like this.
            return self._latest().changed.router
        key = self._key(profile, avoid, sizes)
        if key.profile == self.profiles[0] and not key.avoid and not key.sizes:
            return self.default  # The sizes are those of the usual truck.
        return await self._loaded(key)

    def is_sized_truck(self, router: Router) -> bool:
        """Whether a router is for a truck, and those of other sizes can be built."""
        return router.profile == TRUCK.name and bool(self.truck_sizes)

    async def small_truck(self) -> Router:
        """The router of a truck as small as a car, whose routes show what a truck's size costs.

        It is not counted among the sizes that users ask for.
        """
        sizes = tuple((name, getattr(CAR, name)) for name in SIZES)
        return await self._loaded(self._key(TRUCK.name, (), None)._replace(sizes=sizes))

    async def _loaded(self, key: _RouterKey) -> Router:
        if key in self._ready:
            return self._ready[key]
        if key not in self._loading:
            # The task gets an empty context, so that it goes on for others if this client hangs up.
            self._loading[key] = asyncio.create_task(self._load(key), context=contextvars.Context())
        return await asyncio.shield(self._loading[key])

    def _key(
        self, profile: str, avoid: Sequence[str], sizes: Mapping[str, float] | None
    ) -> _RouterKey:
        if profile == "car" and IMPORTED_PROFILE in self.profiles:
            profile = IMPORTED_PROFILE  # OSRM's clients ask for driving by default.
        if profile not in self.profiles:
            raise InputError(
                f"This server has no profile {quoted(profile)}.",
                f"It has: {', '.join(self.profiles)}.",
            )
        key = _RouterKey(profile, tuple(sorted(set(avoid))))
        if sizes:
            key = self._truck_key(key, sizes)
        return key._replace(edition=self._latest().number) if self._editions else key

    def _latest(self) -> Edition:
        """Move on to any new edition. That only maps a file, so the event loop can do it."""
        if self._editions and self._editions.latest != self._edition.number:
            with self._changing_edition:
                if self._editions.latest != self._edition.number:
                    edition = self._editions.read(self._base)
                    self._notices[edition.changed.router] = edition.changed.notices
                    self._edition = edition
                    gc.collect()  # The old weights are in a cycle with those made from them.
        return self._edition

    def _truck_key(self, key: _RouterKey, sizes: Mapping[str, float]) -> _RouterKey:
        """The key with a truck's sizes, which are counted against the limit on their number."""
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
                "its limit.",
                "Use the usual size or an earlier one, or restart the server.",
            )
        self._trucks.pop(key, None)
        self._trucks[key] = None
        return key

    async def _load(self, key: _RouterKey) -> Router:
        profile, avoid, sizes, edition = key
        for outdated in [other for other in self._ready if other.edition < edition]:
            del self._ready[outdated]
        try:
            if avoid:
                unrestricted = await self.get(profile, sizes=dict(sizes))
                make = partial(self._avoiding, unrestricted, avoid)
            else:
                rules = TRUCK.replace(**self._truck_settings | dict(sizes)) if sizes else profile
                make = partial(self._of_profile, rules)
            router = self._ready[key] = await self._pool.run(lambda: self._prepared(make()))
        except RoutingError as error:  # Its message names files, so only the log gets it.
            logger.error("The profile %s cannot be loaded: %s", profile, error)
            self._trucks.pop(key._replace(edition=0), None)
            error_type = StorageError if isinstance(error, StorageError) else InputError
            raise error_type(
                f"The profile {profile} cannot be loaded from this server's data.",
                "Its log says why.",
            ) from None
        finally:
            del self._loading[key]
        for truck in list(self._trucks)[:-MAX_TRUCKS_LOADED]:
            self._ready.pop(truck._replace(edition=edition), None)  # The cache on disk has it.
        return router

    def _avoiding(self, unrestricted: Router, avoid: Sequence[str]) -> Router:
        router = unrestricted.with_changes(avoid=avoid)
        self._notices[router] = self.notices_of(unrestricted)
        return router

    def _of_profile(self, profile: str | Profile) -> Router:
        """The router of another profile or size, with the latest changes that concern it."""
        tables = self._latest().tables()
        router, notices = with_tables(self._base.with_profile(profile), tables, self._base)
        self._notices[router] = notices
        return router

    def _prepared(self, router: Router) -> Router:
        router.prepare("ch")
        self._warm_up(router)
        return router
