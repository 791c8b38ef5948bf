"""Version 0.2 of the Reconciliation Service API, which OpenRefine speaks."""

from html import escape
from typing import Annotated, Any
from urllib.parse import unquote

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, RedirectResponse
from pydantic import Field, TypeAdapter

from asiasana import __version__
from asiasana.review import concepts
from asiasana.review.search import Hit, Search, is_certain
from asiasana.server.forms import form_body, read_form
from asiasana.server.projects import Project
from asiasana.server.routes.projects import namespace
from asiasana.server.schemas import Language, Strict, Uri
from asiasana.server.service import Service, TheProject, TheService

MAX_QUERIES = 500
_SKOS = "http://www.w3.org/2004/02/skos/core#"
_TYPES = [{"id": f"{_SKOS}Concept", "name": "Concept"}]
_PAGE = 10
_QUERY_COST = 1500  # as characters to index

router = APIRouter(prefix="/reconcile/{project_id}", tags=["Reconciliation"])


class Queries(Strict):
    queries: str


class ReconciliationQuery(Strict):
    """Every concept has the one type, and no properties to match, so those are ignored."""

    query: str | int | float = ""
    limit: int = Field(5, ge=0)


_BATCH = TypeAdapter(Annotated[dict[str, ReconciliationQuery], Field(max_length=MAX_QUERIES)])


@router.get("")
def manifest(
    service: TheService,
    project: TheProject,
    request: Request,
    queries: str | None = None,
    language: Language = None,
) -> dict[str, Any]:
    """The service manifest, or with `queries` their candidates."""
    if queries is not None:
        return _reconcile(service, project, queries, language)
    base = service.settings.public_url or str(request.base_url)
    # OpenRefine escapes a preview's address whole, so an id such as "äly" must stay as it is.
    url, language = f"{base.rstrip('/')}/reconcile/{project.id}", project.label_language(language)
    return {
        "versions": ["0.2"],
        "name": f"{project.id} ({language}), Asiasana",
        "serviceVersion": __version__,
        "identifierSpace": namespace(project) or f"{url}/",
        "schemaSpace": _SKOS,
        "defaultTypes": _TYPES,
        "view": {"url": f"{url}/{language}/view?id={{{{id}}}}"},
        "preview": {"url": f"{url}/{language}/preview?id={{{{id}}}}", "width": 400, "height": 160},
        "suggest": {"entity": {"service_url": url, "service_path": f"/{language}/suggest"}},
    }


@router.post("", openapi_extra=form_body(Queries))
async def reconcile(
    service: TheService, project: TheProject, request: Request, language: Language = None
) -> dict[str, Any]:
    """Candidates for each query. `match` is true when one can be taken unseen."""
    queries = Queries.model_validate(dict(await read_form(request))).queries
    return await run_in_threadpool(_reconcile, service, project, queries, language)


@router.get("/{language}/suggest")
def suggest_entities(
    project: TheProject,
    language: str,
    prefix: str = "",
    cursor: Annotated[int, Query(ge=0, le=1000)] = 0,
) -> dict[str, Any]:
    search, language = project.search, project.label_language(language)
    hits = search.find(prefix, language, cursor + _PAGE)[cursor:]
    return {"result": [_entity(search, hit, language) | {"notable": _TYPES} for hit in hits]}


@router.get("/{language}/view", response_class=HTMLResponse, responses={303: {}})
def view(project: TheProject, request: Request, language: str, id: Uri) -> Response:
    """Go to the concept's own web page, or show its preview if its URI is no web address."""
    vocabulary, uri = project.stored.vocabulary, _identifier(project, request, id)
    # Where the client did not encode the id, the browser has kept its #part, and will add it.
    known = vocabulary.successors(uri) or any(u.startswith(f"{uri}#") for u in vocabulary.uris)
    if known and uri.lower().startswith(("http://", "https://")):
        return RedirectResponse(uri, 303)
    return preview(project, request, language, id)


@router.get("/{language}/preview", response_class=HTMLResponse)
def preview(project: TheProject, request: Request, language: str, id: Uri) -> HTMLResponse:
    vocabulary, language = project.stored.vocabulary, project.label_language(language)
    concept = concepts.look_up(vocabulary, _identifier(project, request, id))
    about = concepts.describe(vocabulary, concept, language)
    lines = [
        " › ".join(each["label"] for each in about["path"][-4:]),
        ", ".join(dict.fromkeys([*about["alternative_labels"], *about["labels"].values()])),
        about["uri"],
    ]
    page = (
        f'<!doctype html><html lang="{language}"><meta charset="utf-8">'
        f'<body style="font: 13px/1.4 sans-serif"><b>{escape(about["label"])}</b>'
        + "".join(f"<p>{escape(line)}</p>" for line in lines if line)
    )
    policy = "default-src 'none'; style-src 'unsafe-inline'"
    return HTMLResponse(page, headers={"content-security-policy": policy})


def _identifier(project: Project, request: Request, decoded: str) -> str:
    """Some clients percent-encode the id that they put in an address, and some do not."""
    written = request.url.query.removeprefix("id=")
    readings = decoded, written, unquote(written)
    return next(filter(project.stored.vocabulary.successors, readings), decoded)


def _reconcile(
    service: Service, project: Project, queries: str, language: str | None
) -> dict[str, Any]:
    batch = _BATCH.validate_json(queries)
    service.hand_over(len(batch) * _QUERY_COST)
    search, language = project.search, project.label_language(language)
    answers = {}
    for key, question in batch.items():
        # Enough to see a rival, also when only one is asked for.
        hits = search.find(str(question.query), language, min(max(question.limit, 5), 100))
        answers[key] = {
            "result": [
                _entity(search, hit, language)
                | {"type": _TYPES, "score": hit.score, "match": not place and is_certain(hits)}
                for place, hit in enumerate(hits[: question.limit])
            ]
        }
    return answers


def _entity(search: Search, hit: Hit, language: str) -> dict[str, Any]:
    vocabulary = search.vocabulary
    return {
        "id": vocabulary.uris[hit.concept],
        "name": vocabulary.label(hit.concept, language),
        "description": concepts.context(vocabulary, hit.concept, language),
    }
