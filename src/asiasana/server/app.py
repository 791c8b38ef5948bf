"""The ASGI application."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from fastapi import FastAPI

from asiasana import __version__
from asiasana.server.examples import add_examples
from asiasana.server.guard import Guard
from asiasana.server.intake import Admission
from asiasana.server.keys import kept_token
from asiasana.server.problems import RESPONSES, answer_with_problems
from asiasana.server.routes import (
    arpa,
    concepts,
    exports,
    pages,
    people,
    projects,
    rating,
    reconcile,
    review,
    suggest,
)
from asiasana.server.scratch import scratch_folder
from asiasana.server.service import AfterLearning, Service
from asiasana.server.settings import Settings
from asiasana.server.workers import Workers


def create_app(settings: Settings) -> FastAPI:
    """Open the models. Workers are spawned, so a script must guard its `__main__`."""
    if not settings.token:
        settings = replace(settings, token=kept_token(settings.database))
    scratch = scratch_folder()
    copies = Path(scratch.name)
    workers = Workers(settings, partial(_worker_app, settings, copies))
    service = Service(settings, workers, copies)
    app = _app(service)
    app.state.scratch = scratch  # which is removed when the application is
    app.add_middleware(Admission, settings, workers)
    app.add_middleware(AfterLearning, service)
    app.add_middleware(Guard, settings)
    return app


def _worker_app(settings: Settings, copies: Path) -> FastAPI:
    return _app(Service(settings, None, copies))


def _app(service: Service) -> FastAPI:
    settings = service.settings
    app = FastAPI(
        title="Asiasana",
        version=__version__,
        summary="Subject indexing. The calls under /v1 include all of Annif's.",
        lifespan=service.running,
        responses=RESPONSES,
        servers=[{"url": settings.public_url.rstrip("/")}] if settings.public_url else None,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        # Where OpenTelemetry is set up, traces and logs would carry users' text away.
        telemetry={"tracing": False, "logs": False, "auto_configure": False},
    )
    app.state.service = service
    answer_with_problems(app)
    # Routes are tried in order, and `suggest` is the one in a hurry.
    public = suggest, projects, concepts, arpa, reconcile
    for module in (*public, people, review, exports, rating, pages):
        app.include_router(module.router)
    describe = app.openapi

    def with_examples() -> dict[str, Any]:
        description = describe()
        for project in service.projects()[:1]:
            add_examples(description, project)
        return description

    app.openapi = with_examples  # type: ignore[method-assign]
    return app
