"""The annotation call of SeCo's ARPA: the concepts that a text names."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field

from asiasana.corpus.document import Document
from asiasana.errors import InputError
from asiasana.server.forms import form_body, read_form
from asiasana.server.projects import Project
from asiasana.server.schemas import Language, Strict
from asiasana.server.service import Service, TheProject, TheService

router = APIRouter(prefix="/arpa", tags=["ARPA"])


class Call(Strict):
    text: str
    locale: Language = None
    threshold: float = Field(0, ge=0, le=1)


class Entity(BaseModel):
    id: str
    label: str
    matches: list[str]
    properties: dict[str, list[str]] = {}
    score: float


class Entities(BaseModel):
    locale: str
    results: list[Entity]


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
    fields = dict(request.query_params) | dict(await read_form(request))
    return await _annotate(service, project, Call.model_validate(fields))


async def _annotate(service: Service, project: Project, call: Call) -> dict[str, Any]:
    if not call.text.strip():
        raise InputError("the text is empty")
    language = project.label_language(call.locale)
    options = {"threshold": call.threshold, "label_language": language, "mentions": True}
    found = await service.batcher.suggest(project.indexer, Document(call.text), **options)
    results = [
        {"id": uri, "label": label, "score": score}
        | {"matches": list(dict.fromkeys(mention.text for mention in mentions))}
        for uri, label, _, score, mentions in found
        if mentions
    ]
    return {"locale": language, "results": results}
