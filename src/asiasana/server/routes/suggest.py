"""Annif's suggest, suggest-batch and learn, and their kin."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal, NoReturn

from fastapi import APIRouter, Body, HTTPException, Query, Request, Response, UploadFile
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from pydantic import Field

from asiasana.corpus.document import Document, Subject
from asiasana.corpus.suggestion import Suggestion
from asiasana.errors import AsiasanaError, InputError, LimitError
from asiasana.server.forms import form_body, read_form
from asiasana.server.intake import SMALL
from asiasana.server.projects import Project
from asiasana.server.schemas import (
    TOKEN,
    Choices,
    DocumentResults,
    Language,
    Results,
    Strict,
    TextRequest,
    Uri,
)
from asiasana.server.service import Service, TheProject, TheService
from asiasana.server.uploads import read_uploads

MAX_BATCH = 10_000
MAX_PERTURBED = 50_000  # characters; occlusion and LIME index hundreds of copies
_DOCUMENT_COST = 500  # in characters
_METADATA = "metadata_"

router = APIRouter(prefix="/v1/projects/{project_id}", tags=["Subject indexing"])


class SuggestForm(Choices):
    """A field named metadata_title, and so on, gives the document's metadata."""

    text: str


class Batch(Strict):
    documents: list[TextRequest] = Field(max_length=MAX_BATCH)


class GivenSubject(Strict):
    uri: str
    label: str | None = None


class IndexedText(TextRequest):
    text: str = ""
    subjects: list[GivenSubject] = Field([])


class ExplainRequest(TextRequest):
    uri: Uri | None = Field(None, description="A URI or a label; by default the best suggestion.")
    method: Literal["instant", "occlusion", "lime"] = "instant"
    wording: Literal["fi", "sv", "en"] | None = Field(
        None, description="The language of the sentences."
    )
    language: Language = None


@router.post("/suggest", response_model=Results, openapi_extra=form_body(SuggestForm))
async def suggest(project_id: str, request: Request) -> Response:
    """Suggest subjects for a text."""
    service: Service = request.app.state.service
    indexer, fields = service.project(project_id).indexer, await read_form(request)
    values: dict[str, Any] = {"include": [], "exclude": []}
    metadata = {}
    for name, value in fields:
        if name in ("include", "exclude"):
            values[name] += value.split()
        elif name.startswith(_METADATA):
            metadata[name.removeprefix(_METADATA).lower()] = value
        elif value or name == "text":  # a field left empty has its default
            values[name] = value
    form = SuggestForm.model_validate(values)
    document = Document(form.text, metadata=metadata)
    found = await service.batcher.suggest(indexer, document, **form.options(indexer.languages))
    return JSONResponse({"results": _results(found, form)})


@router.post("/suggest-batch", response_model=list[DocumentResults])
async def suggest_batch(
    service: TheService, project: TheProject, batch: Batch, choices: Annotated[Choices, Query()]
) -> Response:
    """Suggest subjects for up to 10,000 documents."""
    service.hand_over(sum(len(each.text) + _DOCUMENT_COST for each in batch.documents))
    documents = [each.document() for each in batch.documents]
    return _answers(project, documents, [each.document_id for each in batch.documents], choices)


@router.post("/suggest-file", response_model=list[DocumentResults])
async def suggest_file(
    service: TheService,
    project: TheProject,
    file: list[UploadFile],
    choices: Annotated[Choices, Query()],
) -> Response:
    """Suggest subjects for the documents of files in any input format, such as PDF or MARC."""
    service.hand_over(SMALL + 1)
    documents = []
    with read_uploads(file, service.settings.max_upload, _raise) as found:
        for document in found:
            documents.append(document)
            if len(documents) > MAX_BATCH:
                remedy = "Split them, or use 'asiasana annotate'."
                raise LimitError(f"the files hold over {MAX_BATCH:,} documents", remedy=remedy)
    return _answers(project, documents, [each.id for each in documents], choices)


@router.post("/explain", name="explain")
def explain_text(
    service: TheService, project: TheProject, question: ExplainRequest
) -> dict[str, Any]:
    """Say why a concept is suggested for a text, or why it is not."""
    from asiasana.explain import explain

    if question.method != "instant":
        if len(question.text) > MAX_PERTURBED:
            problem = f"{question.method} takes up to {MAX_PERTURBED:,} characters here"
            raise LimitError(problem, remedy="Use the method 'instant', or 'asiasana explain'.")
        service.hand_over(SMALL + 300 * len(question.text) + 1)
    how: dict[str, Any] = {"method": question.method, "wording": question.wording}
    how["label_language"] = question.language or None
    return explain(project.indexer, question.document(), question.uri, **how).as_json()


@router.post("/learn", status_code=204, tags=["Learning"], dependencies=[TOKEN])
async def learn(
    service: TheService,
    project: TheProject,
    documents: Annotated[list[IndexedText], Body(max_length=MAX_BATCH)],
) -> None:
    """Learn from documents and their right subjects. The server must have --allow-learn."""
    if not service.settings.allow_learn:
        detail = f"Project '{project.id}' is not configured to allow learning. See --allow-learn."
        raise HTTPException(403, detail)
    vocabulary, language = project.stored.vocabulary, project.stored.languages[0]
    lessons = []
    for each in documents:
        known = [c for subject in each.subjects for c in vocabulary.successors(subject.uri)]
        subjects = tuple(Subject(vocabulary.uris[c], vocabulary.label(c, language)) for c in known)
        if subjects and (each.text.strip() or each.metadata):
            lessons.append(replace(each.document(), subjects=subjects))
    if lessons:
        await run_in_threadpool(project.collection.teach, lessons, project.stored)


def _answers(
    project: Project, documents: list[Document], ids: Sequence[str | None], choices: Choices
) -> Response:
    answers = project.indexer.suggest_batch(documents, **choices.options(project.indexer.languages))
    return JSONResponse(
        [
            {"results": _results(found, choices), "document_id": name}
            for name, found in zip(ids, answers, strict=True)
        ]
    )


def _results(found: list[Suggestion], choices: Choices) -> list[dict[str, Any]]:
    return [each.as_json(mentions=choices.mentions) for each in found[: choices.limit]]


def _raise(error: AsiasanaError) -> NoReturn:
    raise error if isinstance(error, InputError) else InputError(str(error))
