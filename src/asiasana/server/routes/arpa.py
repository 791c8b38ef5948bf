"""The annotation call of SeCo's ARPA: the concepts that a text names."""

import json
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field

from asiasana.corpus.document import Document
from asiasana.errors import InputError, LimitError
from asiasana.review import concepts
from asiasana.server.forms import form_body, read_form
from asiasana.server.ngrams import ngrams
from asiasana.server.projects import Project
from asiasana.server.schemas import Language, Strict
from asiasana.server.service import Service, TheProject, TheService

MAX_CGEN = 1_000_000  # characters
_CGEN_COST = 10  # times that of indexing
_CONCEPT = "http://www.w3.org/2004/02/skos/core#Concept"

router = APIRouter(prefix="/arpa", tags=["ARPA"])


class Call(Strict):
    text: str
    locale: Language = None
    threshold: float = Field(0, ge=0, le=1)
    cgen: str | None = Field(None, description="If given, the reply is the text's n-grams.")


class Entity(BaseModel):
    id: str
    label: str
    matches: list[str]
    properties: dict[str, list[str]] = Field(description="RDF terms: id, label, ngram and type.")
    score: float


class Entities(BaseModel):
    locale: str
    results: list[Entity] | dict[str, list[str]]


@router.get("", include_in_schema=False)
@router.get("/")
async def list_services(service: TheService) -> dict[str, str]:
    return {name: name for name in service.settings.models}


@router.get("/{project_id}", response_model=Entities)
async def annotate(service: TheService, project: TheProject, call: Annotated[Call, Query()]) -> Any:
    """The concepts that the text names, likeliest subject first."""
    return await _annotate(service, project, call)


@router.post("/{project_id}", response_model=Entities, openapi_extra=form_body(Call))
async def annotate_form(service: TheService, project: TheProject, request: Request) -> Any:
    """The same, with the fields in a form."""
    fields = dict(request.query_params) | {
        k: v for k, v in await read_form(request) if v or k == "text"
    }
    return await _annotate(service, project, Call.model_validate(fields))


async def _annotate(service: Service, project: Project, call: Call) -> dict[str, Any]:
    if not call.text.strip():
        raise InputError("the text is empty")
    language = project.label_language(call.locale)
    if call.cgen is not None:
        if len(call.text) > MAX_CGEN:
            raise LimitError(f"cgen takes up to {MAX_CGEN:,} characters", remedy="Split the text.")
        service.hand_over(_CGEN_COST * len(call.text))
        own = project.stored.languages
        phrases = ngrams(call.text, language if language in own else own[0])
        return {"locale": language, "results": phrases}
    options = {"threshold": call.threshold, "label_language": language, "mentions": True}
    indexer, results = project.indexer, []
    found = await service.batcher.suggest(indexer, Document(call.text), **options)
    for uri, label, _, score, mentions in found:
        if matches := list(dict.fromkeys(mention.text for mention in mentions)):
            # The usual client takes the length of the first n-gram for that of the match.
            longest = sorted((each.split() for each in matches), key=len, reverse=True)
            types = [_CONCEPT, *concepts.groups(indexer.vocabulary, uri or "")]
            properties = {
                "id": [f"<{uri}>"],
                "label": [_literal(label)],
                "ngram": [_literal(" ".join(words)) for words in longest],
                "type": [f"<{each}>" for each in dict.fromkeys(types)],
            }
            entity = {"id": uri, "label": label, "score": score, "matches": matches}
            results.append(entity | {"properties": properties})
    return {"locale": language, "results": results}


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)  # JSON's escapes are all Turtle's too
