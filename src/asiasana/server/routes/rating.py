"""A blind test's sheet, for the rater whose link's secret is the bearer token."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Request
from fastapi.security import HTTPBearer
from xxhash import xxh3_64_hexdigest

from asiasana.server.guard import bearer
from asiasana.server.links import Rater
from asiasana.server.schemas import Strict
from asiasana.server.service import TheService

_LINK = HTTPBearer(scheme_name="Rater", auto_error=False, description="The end of a rater's link.")

router = APIRouter(prefix="/rating", tags=["Blind tests"], dependencies=[Depends(_LINK)])


class Rating(Strict):
    """From 1, the worst; null takes a rating back."""

    item: int
    rating: int | None


def _rater(service: TheService, request: Request) -> Rater:
    if not (rater := service.raters.find(bearer(request.headers))):
        raise HTTPException(401, "This is no rater's link.", {"www-authenticate": "Bearer"})
    return rater


@router.get("")
def sheet(rater: Annotated[Rater, Depends(_rater)]) -> dict[str, Any]:
    """Nothing in it tells where a subject came from."""
    from asiasana.evaluation.blind.scale import LIKERT

    test = rater.test
    pages = [
        {"title": page.title, "text": page.text, "items": [item._asdict() for item in page.items]}
        for page in test.sheet(rater.name)
    ]
    about = {"language": test.language, "statement": test.statement, "scale": test.scale.labels}
    # The page can word the usual scale in any of its languages, and keeps unsent answers by `id`.
    usual = tuple(test.scale.labels) in LIKERT.values()
    digest = xxh3_64_hexdigest(repr([rater.name, pages[0]["text"], test.orders]).encode())
    return {"id": digest, "rater": rater.name, **about, "likert": usual, "pages": pages}


@router.post("", status_code=204)
def rate(rater: Annotated[Rater, Depends(_rater)], given: Rating) -> None:
    rater.test.rate(rater.name, given.item, given.rating)
