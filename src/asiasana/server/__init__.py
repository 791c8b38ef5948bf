"""The HTTP API and the review page."""

from asiasana.server.app import create_app
from asiasana.server.running import serve
from asiasana.server.settings import Settings

__all__ = ["Settings", "create_app", "serve"]
