"""A class on one server: twenty clients press Start together, beside one huge sweep. Then a soak, if asked for.

`python -m benchmarks.classroom 10` soaks for ten minutes. The clients speak Streamlit's protocol as a browser does.
"""

import asyncio
import itertools
import json
import re
import sys
import time
import urllib.request
from contextlib import suppress
from tempfile import TemporaryDirectory
from typing import Any

import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from benchmarks.serving import server

CLASS, WATCH = 20, 12  # visitors, seconds
SWEEP = "problem=rosenbrock&runs=15000"  # 240,000 runs
HOARD = "problem=sphere&dimension=1000&a.swarm-size=2&b.swarm-size=2&budget=2&runs=9000"  # 145 MB


class Visitor:
    def __init__(self, url: str, page: str, link: str) -> None:
        self.url, self.page, self.link = url, page, link
        self.buttons: dict[str, str] = {}  # those that can be pressed
        self.runs: list[tuple[float, int]] = []  # each new count, with when it was seen
        self._timer: tuple[float, str] | None = None
        self._feed, self._idle = "", asyncio.Event()

    async def open(self) -> None:
        self._socket = await connect(self.url.replace("http", "ws") + "/_stcore/stream", max_size=None, proxy=None)
        self._tasks = [asyncio.create_task(work) for work in (self._listen(), self._keep_time(), self._follow())]
        await self._rerun()
        await self._idle.wait()

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await self._socket.close()

    async def press(self, label: str, until: str) -> tuple[float, float]:
        """Seconds until a button called `until` can be pressed, and until the whole page is redrawn."""
        began, button = time.monotonic(), self.buttons[label]
        self.buttons.pop(until, None)
        await self._rerun(button=button)
        await self.wait_for(until)
        answered = time.monotonic()
        await self._idle.wait()
        return answered - began, time.monotonic() - began

    async def wait_for(self, label: str) -> None:
        while label not in self.buttons:
            await asyncio.sleep(0.02)

    async def _rerun(self, button: str = "", fragment: str = "") -> None:
        message = BackMsg()
        if not fragment:
            self._timer, self._feed = None, ""
        rerun = message.rerun_script
        rerun.query_string, rerun.page_name, rerun.fragment_id, rerun.is_auto_rerun = (
            self.link,
            self.page,
            fragment,
            bool(fragment),
        )
        if button:
            rerun.widget_states.widgets.add(id=button, trigger_value=True)
        await self._socket.send(message.SerializeToString())

    async def _listen(self) -> None:
        async for frame in self._socket:
            message: Any = ForwardMsg.FromString(bytes(frame))  # type: ignore[arg-type]
            kind, element = message.WhichOneof("type"), message.delta.new_element
            if kind == "new_session" and not message.metadata.run.fragment_ids:
                self._timer = None
                self._idle.clear()
            elif kind == "stop_auto_rerun":
                self._timer = None
            elif kind == "auto_rerun":
                self._timer = message.auto_rerun.interval, message.auto_rerun.fragment_id
            elif kind == "script_finished":
                self._idle.set()
            elif element.HasField("button") and not element.button.disabled:
                self.buttons[element.button.label] = element.button.id
            elif element.HasField("bidi_component"):
                self._feed = json.loads(element.bidi_component.json).get("feed") or self._feed
                self._see(element.bidi_component.json)

    def _see(self, text: str) -> None:
        if (found := re.search(r"After ([\d,]+) run", text)) and (runs := int(found[1].replace(",", ""))) > max(
            (n for _, n in self.runs), default=0
        ):
            self.runs.append((time.monotonic(), runs))

    async def _keep_time(self) -> None:
        while True:
            await asyncio.sleep(self._timer[0] if self._timer else 0.05)
            if self._timer:
                await self._rerun(fragment=self._timer[1])

    async def _follow(self) -> None:
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        while True:
            pause = 0.05
            with suppress(OSError):
                if self._feed:
                    reply = await asyncio.to_thread(opener.open, f"{self.url}/{self._feed}")
                    text = (await asyncio.to_thread(reply.read)).decode()
                    self._see(text)
                    pause = json.loads(text)["pause"]
            await asyncio.sleep(pause)


async def lecture(url: str, first_seed: int) -> str:
    links = (
        f"problem=rosenbrock&runs=5000&a.seed={first_seed + 2 * n}&b.seed={first_seed + 2 * n + 1}"
        for n in range(CLASS)
    )
    visitors, researcher = [Visitor(url, "", link) for link in links], Visitor(url, "sweep", SWEEP)
    for visitor in visitors:  # a link starts by itself. New seed is Start on runs that the server has not made yet
        await visitor.open()
        await visitor.press("Stop", "Start")
    await researcher.open()
    await researcher.press("Start", "Stop")
    await asyncio.sleep(1)
    for visitor in visitors:
        visitor.runs.clear()
    began = time.monotonic()
    await asyncio.gather(*(visitor.press("New seed", "Stop") for visitor in visitors))
    await asyncio.sleep(WATCH)
    times = [[began, *(when for when, _ in visitor.runs), time.monotonic()] for visitor in visitors]
    counts = [visitor.runs[-1][1] for visitor in visitors]
    stops = await asyncio.gather(*(visitor.press("Stop", "Start") for visitor in visitors))
    await researcher.press("Stop", "Resume")
    await asyncio.gather(*(visitor.close() for visitor in (*visitors, researcher)))
    gap = max(later - earlier for each in times for earlier, later in itertools.pairwise(each[1:]))
    return (
        f"slowest first result {max(each[1] - began for each in times):.1f} s, longest wait for more {gap:.1f} s, "
        f"{min(counts)} to {max(counts)} runs a side, slowest Stop {max(stops)[0]:.1f} s "
        f"(the whole page {max(whole for _, whole in stops):.1f} s)"
    )


async def hoard(url: str) -> list[Visitor]:
    """Visitors who fill their share of memory, and stay."""
    visitors = [Visitor(url, "", f"{HOARD}&a.seed={n}") for n in range(3)]
    for visitor in visitors:
        await visitor.open()
    for visitor in visitors:
        await visitor.wait_for("Open in Compare")
    return visitors


async def main(minutes: float = 0) -> None:
    with TemporaryDirectory() as folder, server(folder) as (url, pid):
        process, began, number = psutil.Process(pid), time.monotonic(), 0

        def say(what: str) -> None:
            print(
                f"{time.monotonic() - began:4.0f} s: {what}; {process.memory_info().rss >> 20} MB, "
                f"{process.num_threads()} threads",
                flush=True,
            )

        await asyncio.sleep(12)
        say("idle")
        while number == 0 or time.monotonic() < began + 60 * minutes:
            number += 1
            say(await lecture(url, 100 * number))
        await asyncio.sleep(75)
        say("after the class has left")
        visitors = await hoard(url)
        say(f"with {len(visitors)} visitors at their limit")
        await asyncio.gather(*(visitor.close() for visitor in visitors))
        await asyncio.sleep(75)
        say("after they have left")


if __name__ == "__main__":
    asyncio.run(main(*map(float, sys.argv[1:])))
