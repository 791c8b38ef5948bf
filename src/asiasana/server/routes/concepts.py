"""Concept search and look-up."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import Field

from asiasana.review import concepts
from asiasana.review.search import LONGEST_QUERY, How, is_certain
from asiasana.server.schemas import Concept, Language, Uri
from asiasana.server.service import TheProject

router = APIRouter(prefix="/v1/projects/{project_id}", tags=["Concepts"])


class Found(Concept):
    score: float = Field(description="Up to 100, for the preferred label.")
    match: How
    matched_label: str | None = Field(description="The label that matched, unless it is hidden.")
    context: str = Field(description="The labels of the broader concepts.")
    certain: bool = Field(description="It is the first, no guess, and has no rival.")


class Described(Concept):
    labels: dict[str, str]
    alternative_labels: list[str]
    path: list[Concept] = Field(description="From the top of the hierarchy to a broader concept.")
    broader: list[Concept]
    narrower: list[Concept]
    related: list[Concept]


@router.get("/search", response_model=dict[str, list[Found]])
def search(
    project: TheProject,
    query: Annotated[str, Query(max_length=LONGEST_QUERY)],
    language: Language = None,
    limit: Annotated[int, Query(ge=1, le=100)] = 10,
) -> Any:
    """Find concepts by a label that is begun, inflected or misspelled, or by notation or URI."""
    finder, language = project.search, project.label_language(language)
    hits = finder.find(query, language, max(limit, 5))  # enough to see a rival
    return {
        "results": [
            concepts.name(finder.vocabulary, hit.concept, language)
            | {"score": hit.score, "match": hit.how, "matched_label": hit.name}
            | {"context": concepts.context(finder.vocabulary, hit.concept, language)}
            | {"certain": hit is hits[0] and is_certain(hits)}
            for hit in hits[:limit]
        ]
    }


@router.get("/concept", response_model=Described)
def look_up(project: TheProject, uri: Uri, language: Language = None) -> Any:
    """A concept's labels and neighbours. A retired URI gives the concept that replaced it."""
    vocabulary, language = project.stored.vocabulary, project.label_language(language)
    return concepts.describe(vocabulary, concepts.look_up(vocabulary, uri), language)
