"""Signing in to the review page."""

from typing import Any

from fastapi import APIRouter
from xxhash import xxh3_64_hexdigest

from asiasana.review import people
from asiasana.review.exports import ENDINGS
from asiasana.server.schemas import TOKEN, Name, Strict
from asiasana.server.service import TheService

router = APIRouter(prefix="/review", tags=["Review"], dependencies=[TOKEN])


class Arrival(Strict):
    reviewer: Name


class Renaming(Arrival):
    name: Name


@router.get("/session")
async def session(service: TheService) -> dict[str, Any]:
    """What the page needs to begin. `store` tells this database from others."""
    return {"formats": ENDINGS, "store": xxh3_64_hexdigest(bytes(service.database.path))}


@router.post("/sign-in")
def sign_in(service: TheService, who: Arrival) -> dict[str, Any]:
    """The name as it is stored, whether it was in use before, and on how many documents."""
    return people.sign_in(service.database, who.reviewer)._asdict()


@router.post("/rename", status_code=204)
def rename(service: TheService, who: Renaming) -> None:
    """Give a reviewer a new name, in every project. Their work goes with them."""
    people.rename(service.database, who.reviewer, who.name)
