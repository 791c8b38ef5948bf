"""The queue of documents, and each person's decisions on them."""

import getpass
from contextlib import suppress
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Path, Query, UploadFile
from fastapi.security import HTTPBearer
from pydantic import AfterValidator, Field

from asiasana.errors import AsiasanaError, InputError
from asiasana.plumbing.files import printable
from asiasana.review import concepts
from asiasana.review.collection import Stage
from asiasana.review.decisions import Decision, Review, Verdict
from asiasana.review.entries import Entry
from asiasana.review.exports import ENDINGS, marc_fields
from asiasana.server.forms import read_uploads
from asiasana.server.intake import SMALL
from asiasana.server.projects import Project
from asiasana.server.routes.suggest import explained
from asiasana.server.schemas import Language, Strict, TextRequest, Uri
from asiasana.server.service import TheProject, TheService
from asiasana.vocabulary.labels import tidy

_PROBLEMS_SHOWN = 20

# The guard checks the token; this tells the API's description of it.
TOKEN = Depends(HTTPBearer(auto_error=False, description="Needed if the server has a token."))
router = APIRouter(prefix="/review", tags=["Review"], dependencies=[TOKEN])


def _words(text: str) -> str:
    if not (words := tidy(printable(text))):
        raise ValueError("this is empty")
    return words


Name = Annotated[str, Field(max_length=100), AfterValidator(_words)]
Number = Annotated[int, Path(ge=1, le=2**53)]


class ByReviewer(Strict):
    reviewer: Name
    language: Language = None


class Choice(Strict):
    """On a concept or on a free keyword."""

    uri: Uri | None = None
    keyword: Annotated[str, Field(max_length=300), AfterValidator(_words)] | None = None
    verdict: Verdict


class Step(ByReviewer):
    decisions: list[Choice] = Field(min_length=1, max_length=200)


class Finishing(ByReviewer):
    finished: bool = True


@router.get("/session")
async def session(service: TheService) -> dict[str, Any]:
    """What the page needs to begin. Without a token, the reviewer is the user of this machine."""
    user = None
    with suppress(KeyError, OSError):
        user = None if service.settings.token else getpass.getuser()
    return {"reviewer": user, "formats": ENDINGS}


@router.get("/{project_id}/documents")
def queue(
    project: TheProject,
    reviewer: Name,
    stage: Stage = "open",
    order: Literal["added", "uncertain"] = "added",
    offset: Annotated[int, Query(ge=0, le=2**53)] = 0,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 100,
) -> dict[str, Any]:
    """Documents finished by nobody (open), by other people only (others), or by this one (done)."""
    documents, counts = project.collection.queue(
        reviewer, stage, uncertain_first=order == "uncertain", offset=offset, limit=limit
    )
    return {"documents": documents, "counts": counts}


@router.post("/{project_id}/documents")
def add_text(project: TheProject, text: TextRequest) -> dict[str, Any]:
    if not text.text.strip():
        raise InputError("the text is empty")
    numbers, new = project.collection.add([text.document()], project.indexer)
    return {"first": numbers[0], "documents": 1, "new": new, "failures": 0, "problems": []}


@router.post("/{project_id}/files")
def add_files(service: TheService, project: TheProject, file: list[UploadFile]) -> dict[str, Any]:
    """Queue the documents of files in any input format. What cannot be read is reported."""
    service.hand_over(SMALL + 1)
    problems: list[AsiasanaError] = []
    with read_uploads(file, problems.append) as documents:
        numbers, new = project.collection.add(documents, project.indexer)
    shown = list(map(str, problems[:_PROBLEMS_SHOWN]))
    if not numbers:
        raise InputError("\n".join(shown) or "the files hold no documents")
    counts = {"documents": len(numbers), "new": new, "failures": len(problems)}
    return {"first": numbers[0], **counts, "problems": shown}


@router.get("/{project_id}/documents/{number}")
def open_document(
    service: TheService, project: TheProject, number: Number, who: Annotated[ByReviewer, Query()]
) -> dict[str, Any]:
    """The text, its suggestions and this reviewer's decisions. Others' decisions are not shown."""
    language, entry = project.label_language(who.language), project.collection.entry(number)
    service.hand_over(len(entry.document.text) // 10)  # a thread will do for a hundred pages
    entry = project.collection.refreshed(entry, project.indexer)
    document, own = entry.document, entry.reviews.get(who.reviewer, Review(who.reviewer))
    return {
        "id": number,
        "name": document.id,
        "title": entry.title,
        "text": document.text,
        "metadata": document.metadata,
        "suggestions": [
            _named(project, each.uri, each.label, language)
            | {"score": each.score, "mentions": [mention[:2] for mention in each.mentions]}
            for each in entry.suggestions
        ],
        "given": _given(project, entry, language),
        "others": [name for name in entry.reviews if name != who.reviewer],
        "review": _shown(project, own, language),
    }


@router.delete("/{project_id}/documents/{number}", status_code=204)
def remove_document(project: TheProject, number: Number) -> None:
    """Erase the document with everyone's decisions on it."""
    project.collection.remove(number)


@router.post("/{project_id}/documents/{number}/decisions")
def decide(project: TheProject, number: Number, step: Step) -> dict[str, Any]:
    """Store decisions as one step. They are on the disk before the answer is sent."""
    language = project.label_language(step.language)
    known = project.collection.entry(number)
    decisions = [_decision(project, known, choice) for choice in step.decisions]
    return _shown(project, project.collection.decide(number, step.reviewer, decisions), language)


@router.post("/{project_id}/documents/{number}/undo")
def undo(project: TheProject, number: Number, who: ByReviewer) -> dict[str, Any]:
    language = project.label_language(who.language)
    return _shown(project, project.collection.undo(number, who.reviewer), language)


@router.post("/{project_id}/documents/{number}/finish")
def finish(project: TheProject, number: Number, who: Finishing) -> dict[str, Any]:
    """Only finished reviews are exported and learned from."""
    language = project.label_language(who.language)
    return _shown(project, project.collection.finish(number, who.reviewer, who.finished), language)


@router.get("/{project_id}/documents/{number}/marc")
def marc(project: TheProject, number: Number, who: Annotated[ByReviewer, Query()]) -> list[str]:
    """A MARC field for each subject that this reviewer has accepted."""
    entry = project.collection.entry(number)
    own = entry.reviews.get(who.reviewer, Review(who.reviewer))
    return marc_fields(entry, own, project.stored, project.label_language(who.language))


@router.get("/{project_id}/documents/{number}/explanation")
def explanation(
    service: TheService,
    project: TheProject,
    number: Number,
    uri: Uri,
    wording: Literal["fi", "en"] = "fi",
    language: Language = None,
) -> dict[str, Any]:
    document = project.collection.entry(number).document
    service.hand_over(len(document.text))
    return explained(project, document, uri, language, wording=wording)


def _decision(project: Project, entry: Entry, choice: Choice) -> Decision:
    if choice.keyword and not choice.uri:
        return Decision(None, choice.keyword, choice.verdict)
    if choice.keyword or not choice.uri:
        raise InputError("a decision is on either a uri or a keyword")
    vocabulary = project.stored.vocabulary
    # A concept that was suggested or chosen may since have left the vocabulary.
    chosen = [each for review in entry.reviews.values() for each in review.decisions]
    labels = {each.uri: each.label for each in entry.suggestions}
    labels |= {each.uri: each.label for each in chosen}
    if choice.uri in labels:
        return Decision(choice.uri, labels[choice.uri], choice.verdict)
    concept = concepts.look_up(vocabulary, choice.uri)
    label = vocabulary.label(concept, project.stored.languages[0])
    return Decision(vocabulary.uris[concept], label, choice.verdict)


def _shown(project: Project, review: Review, language: str) -> dict[str, Any]:
    decisions = [
        _named(project, uri, label, language) | {"verdict": verdict}
        for uri, label, verdict in review.decisions
    ]
    return {"decisions": decisions, "finished_at": review.finished_at, "steps": review.steps}


def _named(project: Project, uri: str | None, label: str, language: str) -> dict[str, Any]:
    vocabulary = project.stored.vocabulary
    if not uri or (concept := vocabulary.index(uri)) is None:
        return {"uri": uri, "label": label, "notation": None}
    return concepts.name(vocabulary, concept, language) | {"uri": uri}


def _given(project: Project, entry: Entry, language: str) -> list[dict[str, Any]]:
    """The subjects that came with the document, as concepts where they are such."""
    mapper, given = project.mapper, []
    for subject, outcome, found, _ in mapper.match(entry.document):
        if outcome == "matched":
            given += [concepts.name(mapper.vocabulary, concept, language) for concept in found]
        elif subject.label:
            given.append({"uri": None, "label": tidy(subject.label), "notation": None})
    return given
