"""A blind test's sheet, for the rater whose link's secret is the bearer token."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Request

from asiasana.server.guard import bearer
from asiasana.server.links import Rater
from asiasana.server.routes.review import TOKEN
from asiasana.server.schemas import Strict
from asiasana.server.service import TheService

router = APIRouter(prefix="/rating", tags=["Blind tests"], dependencies=[TOKEN])


class Rating(Strict):
    """From 1, the worst; null takes a rating back."""

    item: int
    rating: int | None


async def _rater(service: TheService, request: Request) -> Rater:
    if not (rater := service.raters.find(bearer(request.headers))):
        raise HTTPException(401, "This is no rater's link.", {"www-authenticate": "Bearer"})
    return rater


@router.get("")
def sheet(rater: Annotated[Rater, Depends(_rater)]) -> dict[str, Any]:
    """Nothing in it tells where a subject came from."""
    test = rater.test
    pages = [
        {"title": page.title, "text": page.text, "items": [item._asdict() for item in page.items]}
        for page in test.sheet(rater.name)
    ]
    about = {"language": test.language, "statement": test.statement, "scale": test.scale.labels}
    return {"rater": rater.name, **about, "pages": pages}


@router.post("", status_code=204)
def rate(rater: Annotated[Rater, Depends(_rater)], given: Rating) -> None:
    rater.test.rate(rater.name, given.item, given.rating)
