"""The web pages. They load nothing from anywhere else."""

from importlib.resources import files
from pathlib import Path

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse, RedirectResponse

_STATIC = Path(__file__).parents[1] / "static"
_SWAGGER = Path(str(files("fastapi_swagger") / "resources"))
_FILES = {path.name: path for path in (*_SWAGGER.glob("swagger-*"), *_STATIC.iterdir())}
# Not from the system's table, which on Windows may call a script plain text.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_HEADERS = {
    "cache-control": "no-cache",
    "content-security-policy": "default-src 'self'; img-src 'self' data:; object-src 'none'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
}

router = APIRouter(include_in_schema=False)


@router.get("/")
async def review_page() -> FileResponse:
    return await static("review.html")


@router.get("/rate")
async def rating_page() -> FileResponse:
    return await static("rate.html")


@router.get("/docs")
async def api_page() -> FileResponse:
    return await static("docs.html")


@router.get("/v1/ui/")
async def annif_api_page() -> RedirectResponse:
    return RedirectResponse("../../docs")


@router.get("/static/{name}")
async def static(name: str) -> FileResponse:
    if name not in _FILES:
        raise HTTPException(404)
    return FileResponse(_FILES[name], headers=_HEADERS, media_type=_TYPES.get(_FILES[name].suffix))
