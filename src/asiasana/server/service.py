"""What the endpoints share, and the background work that keeps it current."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Annotated

from fastapi import Depends, FastAPI, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from asiasana.errors import AsiasanaError
from asiasana.review.database import Database, NotFoundError
from asiasana.server.batching import Batcher
from asiasana.server.copies import ModelCopy
from asiasana.server.intake import HUGE, SMALL, HandOver
from asiasana.server.links import Rater, Raters
from asiasana.server.projects import Project
from asiasana.server.settings import Settings
from asiasana.server.workers import Workers

_PAUSE = 0.5  # seconds between looks at the model folders and the database
_LEARNING_WAIT = 20  # seconds

log = logging.getLogger(__name__)


class Service:
    """`workers` is None in a worker, which opens a model when it is first asked for.

    `copies` is the folder of the models that the server and its workers have open.
    """

    def __init__(self, settings: Settings, workers: Workers | None, copies: Path) -> None:
        self.settings, self.workers, self._copies = settings, workers, copies
        self.database, self.batcher = Database(settings.database), Batcher()
        self.raters = Raters(settings.blind_tests)
        self.url = (settings.public_url or "").rstrip("/")
        self._told: list[Rater] = []
        self._projects: dict[str, Project] = {}
        self._lessons: dict[str, tuple[object, asyncio.Task[None]]] = {}
        if workers:
            with self.database.reading():  # a bad database or model stops the start
                self.projects()
            self.raters.everyone()

    def project(self, name: str) -> Project:
        if name not in self._projects:
            if name not in self.settings.models:
                raise NotFoundError(f"Project '{name}' not found")
            number = list(self.settings.models).index(name)  # ids may differ in letter case alone
            source = Path(self.settings.models[name]) if self.workers else None
            model = ModelCopy(self._copies / str(number), source)
            self._projects[name] = Project(name, model, self.database, self.settings.learning)
        elif not self.workers:
            self._projects[name].refresh()
        return self._projects[name]

    def projects(self) -> list[Project]:
        return list(map(self.project, self.settings.models))

    def new_links(self) -> list[str]:
        """A line for each rater whose link has not been told yet, such as after a revocation."""
        told, self._told = {each.secret for each in self._told}, self.raters.everyone()
        new = (each for each in self._told if each.secret not in told)
        return [f"  rater {name}  {self.url}/rate#{secret}" for _, name, secret in new]

    def hand_over(self, size: int = HUGE) -> None:
        """Leave the request to a worker if it is as slow as indexing a long text of this size."""
        if self.workers and size > SMALL:
            raise HandOver(size)

    async def catch_up(self, project: Project) -> None:
        """Wait a while for suggestions to heed all that has been stored."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_LEARNING_WAIT):
                while lesson := self._teach(project, await asyncio.to_thread(self._revisions)):
                    await asyncio.shield(lesson)

    @asynccontextmanager
    async def running(self, _: FastAPI) -> AsyncIterator[None]:
        watching = asyncio.create_task(self._watch())
        try:
            yield
        finally:
            for task in (watching, *(task for _, task in self._lessons.values())):
                task.cancel()
            if self.workers:
                self.workers.stop()

    async def _watch(self) -> None:
        while True:
            await asyncio.to_thread(self._refresh)
            revisions = await asyncio.to_thread(self._revisions)
            for project in self.projects():
                self._teach(project, revisions)
            await asyncio.sleep(_PAUSE)

    def _refresh(self) -> None:
        for project in self.projects():
            try:
                project.refresh()
            except Exception:  # a model that fails in a new way must not end the watch
                log.exception("Still serving the old model of %s.", project.id)
        with suppress(AsiasanaError, OSError):  # until it is mended, no link is good
            if lines := self.new_links():
                log.info("\n".join(["New links:", *lines]))

    def _revisions(self) -> dict[str, str]:
        with suppress(AsiasanaError, OSError):  # the requests that need the database say why
            return self.database.revisions()
        return {}

    def _teach(self, project: Project, revisions: dict[str, str]) -> asyncio.Task[None] | None:
        """The learning under way, begun now if there is anything new to learn."""
        state = project.lesson_state(revisions)
        tried, task = self._lessons.get(project.id, (None, None))
        if task and not task.done():
            return task
        if state == project.made_from:
            self._lessons.pop(project.id, None)  # so that it is learned again if it is lost
        if state in (None, tried, project.made_from):
            return None
        self._lessons[project.id] = state, asyncio.create_task(self._learn(project))
        return self._lessons[project.id][1]

    async def _learn(self, project: Project) -> None:
        assert self.workers
        try:
            await self.workers.learn(project.id)
            await asyncio.to_thread(project.refresh)
        except Exception as error:
            cause = error if isinstance(error, AsiasanaError | OSError) else type(error).__name__
            log.warning("Could not learn from the reviews of %s: %s", project.id, cause)


class AfterLearning:
    """Holds back the answer to /learn, from whichever process, until it has had its effect."""

    def __init__(self, app: ASGIApp, service: Service) -> None:
        self.app, self.service = app, service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def sending(message: Message) -> None:
            if message.get("status") == 204:
                await self.service.catch_up(self.service.project(scope["path"].split("/")[-2]))
            await send(message)

        await self.app(
            scope, receive, sending if scope.get("path", "").endswith("/learn") else send
        )


async def _service(request: Request) -> Service:
    return request.app.state.service


async def _project(request: Request, project_id: str) -> Project:
    return request.app.state.service.project(project_id)


TheService = Annotated[Service, Depends(_service)]
TheProject = Annotated[Project, Depends(_project)]
