"""The networks that a server answers from: one for each profile."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from routing.errors import InputError, RoutingError, quoted
from routing.router import Router
from routing.server.lanes import Lane

_Key = tuple[str, tuple[str, ...]]
"""A profile, and the kinds of road that are avoided."""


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
        self._ready: dict[_Key, Router] = {(self.chosen.profile, ()): self.chosen}
        self._loading: dict[_Key, asyncio.Task[Router]] = {}

    async def get(self, profile: str | None, avoid: Sequence[str] = ()) -> Router:
        """`avoid` names kinds of road, which are few enough to keep a router for each set."""
        key = self.chosen.profile if profile is None else profile, tuple(sorted(set(avoid)))
        if key in self._ready:
            return self._ready[key]
        if key[0] not in self.profiles:
            raise InputError(
                f"This server has no profile {quoted(profile)}. It has: {', '.join(self.profiles)}."
            )
        if key not in self._loading:
            self._loading[key] = asyncio.create_task(self._load(key))
        return await asyncio.shield(self._loading[key])

    async def _load(self, key: _Key) -> Router:
        profile, avoid = key
        try:
            whole = await self.get(profile) if avoid else self.chosen
            make = (
                partial(whole.with_changes, avoid=avoid)
                if avoid
                else partial(whole.with_profile, profile)
            )
            self._ready[key] = await self._lane.run(lambda: self._prepared(make()))
        except RoutingError:  # its message names files of this machine
            raise InputError(
                f"The profile {profile} cannot be loaded from this server's data. If that "
                "has changed since the server started, restart it. Otherwise "
                f"`routing prepare --profile {profile}` on the same data tells why."
            ) from None
        finally:
            del self._loading[key]
        return self._ready[key]

    def _prepared(self, router: Router) -> Router:
        router.prepare("ch")
        self._warm_up(router)
        return router
