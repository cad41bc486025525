"""Running the blocks of a query on a Dask cluster. Only this module imports Dask."""

import asyncio
import functools
import logging
import pickle
import threading
import time
import uuid
import weakref
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from distributed import Client, KilledWorker, SchedulerPlugin, WorkerPlugin, get_worker

from routing.engine.context import QueryContext
from routing.engine.engine import Engine
from routing.engine.executors import Result, ThreadExecutor
from routing.engine.scenario import Scenario
from routing.engine.stored_scenarios import restored_scenario, scenario_artifacts
from routing.errors import InputError, RoutingError, ServiceError, quoted
from routing.storage.artifacts import Artifact
from routing.storage.cache import ArtifactCache
from routing.support.digests import code_digest

CONNECT_WITHIN_S = 5
WAIT_FOR_WORKERS_S = 60.0
"""How long a job outlives its last worker, since Dask may be starting another."""

_POLL_S = 1.0
_CODE_ON_WORKERS = (
    "support",
    "storage",
    "search",
    "profiles",
    "network",
    "engine",
    "snapping",
    "trips",
    "services",
)


class _Handle(NamedTuple):
    """Stands for a value that every worker holds."""

    name: str


class _Sent(NamedTuple):
    """An engine or a scenario that the workers hold already."""

    original: "weakref.ref[Engine | Scenario]"
    artifact_names: list[str]
    handle: _Handle


_sent: "weakref.WeakKeyDictionary[Client, list[_Sent]]" = weakref.WeakKeyDictionary()
_sending, _opening = threading.Lock(), threading.Lock()


class _SharedValue(WorkerPlugin):  # type: ignore[misc]
    """A value that stays on each worker, and that the scheduler hands to any that joins later.

    Scattered data would not do: Dask drops copies that are idle, and the last dies with its worker.
    """

    def __init__(self, value: Any) -> None:
        self.value = value
        self.opened: Any = None
        """The engine or scenario that a worker has made of the value."""


class _CleanUpPlugin(SchedulerPlugin):  # type: ignore[misc]
    """Frees what a client sent once it has left, even if it crashed."""

    name, idempotent = "osm-routing-clean-up", True

    def __init__(self) -> None:
        self._running: set[asyncio.Task[Any]] = set()  # The event loop keeps no task alive.

    def remove_client(self, scheduler: Any, client: str) -> None:
        for name in [name for name in scheduler.worker_plugins if name.startswith(_prefix(client))]:
            task = asyncio.create_task(scheduler.unregister_worker_plugin(None, name))
            self._running.add(task)
            task.add_done_callback(self._running.discard)


class ClusterExecutor(ThreadExecutor):
    """Sends the network to each worker once. Blocks on a worker that dies are run again."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._shared: list[_Handle] = []
        with _failures_explained():
            self.thread_count = _thread_count(client)
            if client not in _sent:
                _require_same_code(client)

    def share(self, value: Any) -> Any:
        """Send a value to every worker, which keeps it until the next `map` ends."""
        with _failures_explained():
            self._shared.append(self._send(value))
        return self._shared[-1]

    def map(
        self, task: Callable[..., Result], context: QueryContext, blocks: Iterable[tuple[Any, ...]]
    ) -> Iterator[Result]:
        # Another `map` may run while this one waits, and must not free what this one needs.
        engine, shared, self._shared = context.scenario.engine, self._shared, []
        try:
            with _failures_explained():
                with _sending:
                    network = self._send_once(
                        engine, {"network": engine.cache.artifacts["network"]}
                    )
                    weights = self._send_once(
                        context.scenario, scenario_artifacts(context.scenario)
                    )
                # As plain bytes, because Dask would rebuild tuples and make arrays read-only.
                calls = (
                    pickle.dumps((task, network, weights, context[1:], *block)) for block in blocks
                )
                yield from self._in_order(
                    self._client.submit(_run, call, pure=False) for call in calls
                )
        finally:
            for handle in shared:
                self._release(handle)

    def _result(self, future: Any) -> Any:
        last_worker_s = time.monotonic()
        while time.monotonic() - last_worker_s <= WAIT_FOR_WORKERS_S:
            with suppress(TimeoutError):
                future.exception(_POLL_S)  # This only waits, so no transfer is cut short.
                return future.result(WAIT_FOR_WORKERS_S)
            if self._client.nthreads():
                last_worker_s = time.monotonic()
        raise ConnectionError(f"it has had no workers for {WAIT_FOR_WORKERS_S:g} s")

    def _send_once(self, original: Engine | Scenario, artifacts: dict[str, Artifact]) -> _Handle:
        all_sent = _sent.setdefault(self._client, [])
        for sent in list(all_sent):
            if sent.original() is original and sent.artifact_names == list(artifacts):
                return sent.handle
            if sent.original() is None:
                all_sent.remove(sent)
                self._release(sent.handle)
        _require_same_code(self._client)
        self._client.register_plugin(_CleanUpPlugin())
        all_sent.append(_Sent(weakref.ref(original), list(artifacts), self._send(artifacts)))
        return all_sent[-1].handle

    def _send(self, value: Any) -> _Handle:
        name = _prefix(self._client.id) + uuid.uuid4().hex
        self._client.register_plugin(_SharedValue(value), name=name)
        return _Handle(name)

    def _release(self, handle: _Handle) -> None:
        if self._client.status == "running":
            with suppress(OSError, ValueError, KeyError):  # Then it has gone already.
                self._client.unregister_worker_plugin(handle.name)


def connect(address: str) -> Client:
    """A client of a cluster that is fit for a job, so that a bad one is known before any work."""
    # It would log a traceback for a lost scheduler, which `_failures_explained` puts in words.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=CONNECT_WITHIN_S, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise (ServiceError if isinstance(error, OSError) else InputError)(
            f"Cannot reach a Dask scheduler at {quoted(address)}: {error}.",
            "Give the address that `dask scheduler` printed, such as tcp://127.0.0.1:8786.",
        ) from None
    try:
        with _failures_explained():
            _thread_count(client)
            _require_same_code(client)
    except RoutingError:
        client.close()
        raise
    return client


def _run(call: bytes) -> Any:
    """Run one block on a worker."""
    task, network, weights, settings, *block = pickle.loads(call)
    plugins = get_worker().plugins
    engine, scenario = plugins[network.name], plugins[weights.name]
    with _opening:
        engine.opened = engine.opened or Engine(ArtifactCache(engine.value))
        scenario.opened = scenario.opened or restored_scenario(
            engine.opened, ArtifactCache(scenario.value)
        )
    block = [plugins[item.name].value if isinstance(item, _Handle) else item for item in block]
    return task(QueryContext(scenario.opened, *settings), *block)


def _prefix(client_id: str) -> str:
    return f"osm-routing/{client_id}/"


def _thread_count(client: Client) -> int:
    if client.status != "running":
        raise ConnectionError("its client is closed, or has lost the scheduler")
    if count := sum(client.nthreads().values()):
        return int(count)
    raise ServiceError("The Dask cluster has no workers.", "Start one with `dask worker ADDRESS`.")


def _require_same_code(client: Client) -> None:
    """Kernels check no index, so they must only meet arrays that were laid out for them."""

    # A local function travels as code, so it runs even where the package is missing.
    def digest(folders: tuple[str, ...]) -> str | None:
        try:
            from routing.support.digests import code_digest
        except ImportError:
            return None
        return code_digest(*folders)

    ask = functools.partial(digest, _CODE_ON_WORKERS)
    digests = {f"worker {address}": answer for address, answer in client.run(ask).items()}
    for machine, remote_digest in (digests | {"scheduler": client.run_on_scheduler(ask)}).items():
        if remote_digest != code_digest(*_CODE_ON_WORKERS):
            fault = "another version of" if remote_digest else "no"
            raise InputError(
                f"The Dask {machine} has {fault} osm-routing.",
                "Install this version of 'osm-routing[cluster]' there, and start it again.",
            )


@contextmanager
def _failures_explained() -> Iterator[None]:
    try:
        yield
    except (CancelledError, KilledWorker, OSError) as error:
        raise ServiceError(
            f"The Dask cluster could not finish the job: {str(error).rstrip('.')}.",
            "Check its scheduler and workers, and run the job again.",
        ) from error
