"""The ASGI application."""

from fastapi import FastAPI

from asiasana import __version__
from asiasana.server.guard import Guard
from asiasana.server.intake import Admission
from asiasana.server.problems import RESPONSES, answer_with_problems
from asiasana.server.routes import (
    arpa,
    concepts,
    exports,
    pages,
    projects,
    rating,
    reconcile,
    review,
    suggest,
)
from asiasana.server.service import AfterLearning, Service
from asiasana.server.settings import Settings
from asiasana.server.workers import Workers


def create_app(settings: Settings, *, in_worker: bool = False) -> FastAPI:
    """Open the models. Workers are spawned, so a script must guard its `__main__`."""
    workers = None if in_worker else Workers(settings, create_app)
    service = Service(settings, workers)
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
    for module in (suggest, projects, concepts, arpa, reconcile, review, exports, rating, pages):
        app.include_router(module.router)
    if workers:
        app.add_middleware(Admission, settings, workers)
        app.add_middleware(AfterLearning, service)
        app.add_middleware(Guard, settings)
    return app
