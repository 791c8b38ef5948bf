"""Reads each request's body within the limits, and chooses the process that answers it."""

import asyncio
import re

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from asiasana.plumbing.parallel import WorkerError
from asiasana.server.problems import problem
from asiasana.server.settings import Settings
from asiasana.server.workers import Workers, replaying

SMALL, HUGE = 32_000, 1_000_000  # bytes of body, or characters of work
_UPLOADS = re.compile(r".*/(files|suggest-file)")
_AT_ONCE = 5  # requests of the largest size that may wait in memory
STALL = 30  # seconds in which a body must end, or grow by SMALL


class HandOver(Exception):
    """Raised by an endpoint, before it has changed anything, to be run in a worker instead."""

    def __init__(self, size: int) -> None:
        self.size = size


class Admission:
    def __init__(self, app: ASGIApp, settings: Settings, workers: Workers) -> None:
        self.app, self.settings, self.workers = app, settings, workers
        self.room = _AT_ONCE * max(settings.max_request, settings.max_upload)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        upload = _UPLOADS.fullmatch(scope["path"])
        limit = self.settings.max_upload if upload else self.settings.max_request
        declared = int(Headers(scope=scope).get("content-length", 0))
        chunks: list[bytes] = []
        try:
            whole = declared <= limit and await self._read(receive, limit, chunks)
        except TimeoutError:
            detail = f"The request stalled for {STALL} seconds. Send it again."
            return await problem(408, detail, {"connection": "close"})(scope, receive, send)
        finally:
            self.room += (size := sum(map(len, chunks)))
        if max(size, declared) > limit:
            option = "--max-upload" if upload else "--max-request"
            detail = f"The request is over the limit of {limit:,} bytes. See {option}."
            return await problem(413, detail)(scope, receive, send)
        if not whole:
            detail = "The server is busy with large requests."
            return await problem(503, detail, {"retry-after": "10"})(scope, receive, send)
        body = b"".join(chunks)
        chunks.clear()
        self.room -= size
        try:
            await self._answer(scope, body, send)
        finally:
            self.room += size

    async def _read(self, receive: Receive, limit: int, chunks: list[bytes]) -> bool:
        """Whether all of the body came before the limit, or the room, ran out."""
        size = 0
        async with asyncio.timeout(STALL) as patience:
            while size <= limit and (size <= SMALL or self.room > 0):
                message = await receive()
                if message["type"] == "http.disconnect":
                    break
                chunks.append(chunk := message.get("body", b""))
                if (size + len(chunk)) // SMALL > size // SMALL:
                    patience.reschedule(asyncio.get_running_loop().time() + STALL)
                size, self.room = size + len(chunk), self.room - len(chunk)
                if not message.get("more_body"):
                    return True
        return False

    async def _answer(self, scope: Scope, body: bytes, send: Send) -> None:
        size = len(body)
        if size <= SMALL:
            try:
                return await self.app(dict(scope), replaying(body), send)
            except HandOver as asked:
                size = asked.size
        try:
            messages = await self.workers.answer("huge" if size >= HUGE else "large", scope, body)
        except WorkerError as error:
            return await problem(503, str(error))(scope, replaying(body), send)
        for message in messages:
            await send(message)
