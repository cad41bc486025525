"""The networks that a server answers from: one for each profile."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from routing.errors import InputError, RoutingError, quoted
from routing.router import Router
from routing.server.lanes import Lane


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
        self._ready = {self.chosen.profile: self.chosen}
        self._loading: dict[str, asyncio.Task[Router]] = {}

    async def get(self, profile: str | None) -> Router:
        if profile is None:
            return self.chosen
        if profile in self._ready:
            return self._ready[profile]
        if profile not in self.profiles:
            raise InputError(
                f"This server has no profile {quoted(profile)}. It has: {', '.join(self.profiles)}."
            )
        if profile not in self._loading:
            self._loading[profile] = asyncio.create_task(self._load(profile))
        return await asyncio.shield(self._loading[profile])

    async def _load(self, profile: str) -> Router:
        try:
            self._ready[profile] = await self._lane.run(
                lambda: self._prepared(self.chosen.with_profile(profile))
            )
        except RoutingError:  # its message names files of this machine
            raise InputError(
                f"The profile {profile} cannot be loaded from this server's data. If that "
                "has changed since the server started, restart it. Otherwise "
                f"`routing prepare --profile {profile}` on the same data tells why."
            ) from None
        finally:
            del self._loading[profile]
        return self._ready[profile]

    def _prepared(self, router: Router) -> Router:
        router.prepare("ch")
        self._warm_up(router)
        return router
