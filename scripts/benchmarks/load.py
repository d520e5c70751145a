"""Twenty viewers moving a slider, against one. `python -m scripts.benchmarks.load [SECONDS [REPLICAS]]`.

The viewers speak Streamlit's protocol over plain websockets, since browsers would take the server's cores.
"""

import asyncio
import json
import random
import statistics
import sys
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager
from dataclasses import dataclass, field
from itertools import cycle, islice
from uuid import uuid4

import numpy as np
import psutil
from streamlit.components.v2.bidi_component.main import _make_trigger_id
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException
from websockets.typing import Subprotocol

from scripts.benchmarks.browser import server_process
from scripts.benchmarks.rows import Row

VIEWERS = 20
_PATIENCE_SECONDS = 30
_PAGE_DONE, _FRAGMENT_DONE = ForwardMsg.FINISHED_SUCCESSFULLY, ForwardMsg.FINISHED_FRAGMENT_RUN_SUCCESSFULLY
_SOLO_MOVES = 15
_MEMORY_LIMIT_MB = 1500
_MEMORY_NOISE_MB = 10


class Viewer:
    """Does what a browser does: a press on the slider reruns the cards, and its release writes the link."""

    def __init__(self, socket: ClientConnection) -> None:
        self._socket = socket
        self.query = self._page = self._editor = self._fragment = self._cards = ""
        self._cached: dict[str, ForwardMsg] = {}

    async def rerun(self, request: BackMsg, until: int = _PAGE_DONE) -> None:
        state = request.rerun_script
        state.query_string, state.page_script_hash = self.query, self._page
        state.cached_message_hashes.extend(self._cached)
        cached = {}
        async with asyncio.timeout(_PATIENCE_SECONDS):
            await self._socket.send(request.SerializeToString())
            while True:
                message = ForwardMsg.FromString(await self._socket.recv(decode=False))
                message = self._cached.get(message.ref_hash, message)
                if message.metadata.cacheable:
                    cached[message.hash] = message
                self._read(message)
                if message.HasField("script_finished") and message.script_finished == until:
                    break
        self._cached = cached if until == _PAGE_DONE else self._cached | cached

    def _read(self, message: ForwardMsg) -> None:
        element = message.delta.new_element
        component = element.bidi_component
        if element.HasField("exception"):
            raise RuntimeError("the page raised an exception")
        if message.HasField("page_info_changed"):
            self.query = message.page_info_changed.query_string
        elif message.HasField("navigation"):
            self._page = message.navigation.page_script_hash
        elif component.component_name == "editor":
            self._editor, self._fragment = component.id, message.delta.fragment_id
        elif component.id.endswith("main-cards"):
            self._cards = component.json

    async def _send(self, edit: dict[str, object], whole_page: bool) -> None:
        request = BackMsg()
        request.rerun_script.fragment_id = self._fragment
        request.rerun_script.widget_states.widgets.add(
            id=_make_trigger_id(self._editor, "events"),
            json_trigger_value=json.dumps([{"event": "event", "value": edit | {"id": uuid4().hex}}]),
        )
        await self.rerun(request, _PAGE_DONE if whole_page else _FRAGMENT_DONE)

    async def move(self, amount: float, tables_in_sight: bool = False) -> tuple[float, float]:
        """Seconds until the new numbers, and until the link."""
        start, before = time.perf_counter(), (self._cards, self.query)
        edit = {"action": "set", "component": "Na2O", "amount": amount, "gesture": str(amount)}
        await self._send(edit | {"dragging": True}, whole_page=False)
        numbers, cards = time.perf_counter() - start, self._cards
        await self._send(edit | {"postponed": not tables_in_sight}, whole_page=tables_in_sight)
        if cards == before[0] or self.query == before[1]:
            raise RuntimeError("the cards or the link did not change")
        return numbers, time.perf_counter() - start


@asynccontextmanager
async def opened(address: str) -> AsyncIterator[Viewer]:
    stream = f"ws{address.removeprefix('http')}/_stcore/stream"
    async with connect(stream, subprotocols=[Subprotocol("streamlit")], max_size=None, proxy=None) as socket:
        viewer = Viewer(socket)
        await viewer.rerun(BackMsg())
        yield viewer


@dataclass
class _Load:
    delays: list[tuple[float, float]] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    megabytes: list[float] = field(default_factory=list)
    cpu_seconds: float = 0.0


async def _keep_moving(viewer: Viewer, seed: int, seconds: int, load: _Load) -> None:
    """One move at a random moment of every second. Waiting behind the last move counts as delay.

    The cards fill the window, so the tables are out of sight; every tenth move, the viewer looks at them.
    """
    chance, start = random.Random(seed), time.perf_counter()
    for second in range(seconds):
        due = start + second + chance.random()
        await asyncio.sleep(due - time.perf_counter())
        late = time.perf_counter() - due
        try:
            # Every glass is new, so that no cache answers, and far from the last, so that the cards change.
            cards, page = await viewer.move(
                chance.uniform(2, 12) + 15 * (1 - second % 2), (second + seed) % 10 == 0
            )
        except (RuntimeError, TimeoutError, WebSocketException) as error:
            load.errors.append(repr(error))
            return
        load.delays.append((late + cards, late + page))
        if time.perf_counter() > start + seconds + _PATIENCE_SECONDS:
            load.errors.append("the server fell behind")
            return


async def _measure(servers: dict[str, psutil.Process], count: int, seconds: int) -> _Load:
    def cpu_seconds() -> float:
        return sum(sum(server.cpu_times()[:2]) for server in servers.values())

    load = _Load()
    async with AsyncExitStack() as stack:
        viewers = [
            await stack.enter_async_context(opened(address)) for address in islice(cycle(servers), count)
        ]
        cpu_before = cpu_seconds()
        moving = asyncio.gather(*(_keep_moving(v, count + n, seconds, load) for n, v in enumerate(viewers)))
        while not moving.done():
            load.megabytes.append(sum(server.memory_info().rss for server in servers.values()) / 1e6)
            await asyncio.wait([moving], timeout=0.25)
        await moving
        load.cpu_seconds = cpu_seconds() - cpu_before
    return load


def _delay_row(job: str, column: int, solo: _Load, crowd: _Load) -> Row:
    median = statistics.median(delays[column] for delays in solo.delays) * 1000
    slow = np.percentile([delays[column] for delays in crowd.delays], 95) * 1000
    measured = (
        f"95th percentile {slow:.0f} ms; one viewer's median {median:.0f} ms ({slow / median:.1f} times)"
    )
    return Row(job, measured, "within 5 times", bool(slow <= 5 * median))


def run(seconds: int = 600, replicas: int = 1) -> list[Row]:
    with ExitStack() as stack:
        started = [stack.enter_context(server_process()) for _ in range(replicas)]
        servers = {address: psutil.Process(process_id) for address, process_id in started}
        solo = asyncio.run(_measure(servers, 1, _SOLO_MOVES))
        crowd = asyncio.run(_measure(servers, VIEWERS, seconds))
    errors, moves, peak = solo.errors + crowd.errors, len(crowd.delays), max(crowd.megabytes)
    # The first fifth is left out: allocators and bounded caches fill then.
    _, early, _, _, late = map(np.median, np.array_split(crowd.megabytes, 5))
    job = f"{VIEWERS} viewers" + (f" on {replicas} replicas" if replicas > 1 else "")
    return [
        Row(
            f"{job}: errors in {seconds} s",
            "; ".join([f"{len(errors)} in {moves:,} moves", *sorted(set(errors))]),
            "none",
            not errors,
        ),
        _delay_row(f"{job}: slider to new numbers", 0, solo, crowd),
        _delay_row(f"{job}: slider to the new link", 1, solo, crowd),
        Row(f"{job}: server CPU a move", f"{crowd.cpu_seconds / moves * 1000:.0f} ms", "", None),
        Row(f"{job}: peak memory", f"{peak:.0f} MB", "under 1.5 GB", peak < _MEMORY_LIMIT_MB),
        Row(
            f"{job}: memory growth, second fifth of the run to the last",
            f"{late - early:+.0f} MB",
            f"none, to within {_MEMORY_NOISE_MB} MB",
            bool(late - early <= _MEMORY_NOISE_MB),
        ),
    ]


if __name__ == "__main__":
    print(*run(*map(int, sys.argv[1:])), sep="\n")
