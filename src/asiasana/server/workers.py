"""Processes for long work, so that short requests never wait for it.

Threads would not do: analysis holds the interpreter's lock for long stretches. Each worker
runs the same application, so an endpoint is written once and served in either place.
"""

import asyncio
import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, Literal

from fastapi import FastAPI
from starlette.types import Message, Receive, Scope

from asiasana.plumbing.parallel import WorkerError, worker_count
from asiasana.server.settings import Settings

# Each lane has its own processes, so a page of text does not queue behind a book.
Lane = Literal["large", "huge", "learning"]

_MOST_JOBS = 4  # by default, in a lane

_app: FastAPI  # in a worker


class Workers:
    """Processes start when first needed, and again after a crash."""

    def __init__(self, settings: Settings, make_app: Callable[[], FastAPI]) -> None:
        self._make_app = make_app
        self._jobs = settings.jobs or min(worker_count(None), _MOST_JOBS)
        self._pools: dict[Lane, ProcessPoolExecutor] = {}
        self._context = multiprocessing.get_context("spawn")
        # Workers end when this pipe does: at `stop`, and also if the server is killed.
        self._lifeline, self._held = self._context.Pipe(duplex=False)

    async def answer(self, lane: Lane, scope: Scope, body: bytes) -> list[Message]:
        plain = {k: v for k, v in scope.items() if isinstance(v, str | bytes | tuple | list)}
        return await self._run(lane, _answer, plain, body)

    async def learn(self, project: str) -> None:
        await self._run("learning", _learn, project)

    def stop(self) -> None:
        self._held.close()
        for pool in self._pools.values():
            pool.shutdown(cancel_futures=True)

    async def _run(self, lane: Lane, work: Callable[..., Any], *arguments: Any) -> Any:
        if lane not in self._pools:
            size = 1 if lane == "learning" else self._jobs
            start = self._make_app, self._lifeline
            self._pools[lane] = ProcessPoolExecutor(size, self._context, _begin, start)
        pool = self._pools[lane]
        try:
            return await asyncio.wrap_future(pool.submit(work, *arguments))
        except BrokenProcessPool:
            if self._pools.get(lane) is pool:
                del self._pools[lane]
            # A pool that is garbage-collected while it still cleans up can deadlock at exit.
            await asyncio.to_thread(pool.shutdown)
            remedy = "Try again. If memory ran out, send less at a time."
            raise WorkerError("a worker process ended unexpectedly", remedy=remedy) from None


def _begin(make_app: Callable[[], FastAPI], lifeline: Any) -> None:
    global _app

    def follow() -> None:
        lifeline.poll(None)
        os._exit(0)

    threading.Thread(target=follow, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the server answers Ctrl-C
    logging.getLogger("asiasana").setLevel(logging.ERROR)  # readers' warnings name documents
    _app = make_app()


def _answer(scope: Scope, body: bytes) -> list[Message]:
    messages: list[Message] = []

    async def send(message: Message) -> None:
        messages.append(message)

    asyncio.run(_app(scope, replaying(body), send))
    return messages


def _learn(project: str) -> None:
    _app.state.service.project(project).learn()


def replaying(body: bytes) -> Receive:
    """Gives a body that has been read, and then waits as a patient client's connection does."""
    given = False

    async def receive() -> Message:
        nonlocal given
        if given:
            await asyncio.Event().wait()
        given = True
        return {"type": "http.request", "body": body}

    return receive
