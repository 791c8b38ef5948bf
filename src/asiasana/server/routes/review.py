"""The queue of documents, and each person's decisions on them."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Path, Query, UploadFile
from pydantic import Field

from asiasana.corpus.document import Document
from asiasana.errors import AsiasanaError, InputError
from asiasana.review import concepts
from asiasana.review.collection import NoDocumentError, Stage
from asiasana.review.decisions import Decision, Review, Verdict
from asiasana.review.entries import SUGGESTIONS, Entry
from asiasana.review.exports import marc_fields
from asiasana.review.given import given_subjects
from asiasana.review.reasons import explainer
from asiasana.server.intake import SMALL
from asiasana.server.problems import problem
from asiasana.server.projects import Project
from asiasana.server.schemas import TOKEN, Keyword, Language, Name, Strict, TextRequest, Uri
from asiasana.server.service import TheProject, TheService
from asiasana.server.uploads import described, read_uploads

_PROBLEMS_SHOWN = 20

router = APIRouter(prefix="/review", tags=["Review"], dependencies=[TOKEN])

Number = Annotated[int, Path(ge=1, le=2**53, description="The `id` of a document in the queue.")]


class ByReviewer(Strict):
    reviewer: Name
    language: Language = None


class Change(ByReviewer):
    """With the two optional fields, a change is safe to send again, and however late."""

    change: str | None = Field(None, max_length=64, description="Any id: it is made only once.")
    digest: str | None = Field(None, max_length=64, description="That of the document meant.")


class Choice(Strict):
    """On a concept or on a free keyword."""

    uri: Uri | None = None
    keyword: Keyword | None = None
    verdict: Verdict


class Step(Change):
    decisions: list[Choice] = Field(min_length=1, max_length=200)


class Finishing(Change):
    finished: bool = Field(True, description="False reopens the review.")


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
    begun = project.collection.unfinished(reviewer)
    return {"documents": documents, "counts": counts, "begun": begun}


@router.post("/{project_id}/documents")
def add_text(project: TheProject, text: TextRequest) -> dict[str, Any]:
    if not text.text.strip():
        raise InputError("the text is empty")
    numbers, new = project.collection.add([text.document()], project.indexer)
    return {"first": numbers[0], "documents": 1, "new": new, "failures": 0, "problems": []}


@router.post("/{project_id}/files")
def add_files(service: TheService, project: TheProject, file: list[UploadFile]) -> Any:
    """Queue the documents of files in any input format. What cannot be read is reported."""
    service.hand_over(SMALL + 1)
    problems: list[AsiasanaError] = []

    def has_text(document: Document) -> bool:
        if not (found := bool(document.text.strip() or document.metadata)):
            problems.append(InputError("this document has no text", path=document.id))
        return found

    with read_uploads(file, service.settings.max_upload, problems.append) as documents:
        numbers, new = project.collection.add(filter(has_text, documents), project.indexer)
    shown = list(map(str, problems[:_PROBLEMS_SHOWN]))
    unread = list(map(described, problems[:_PROBLEMS_SHOWN]))
    if not numbers:
        detail = "\n".join(shown) or "the files hold no documents"
        return problem(400, detail, code="no_documents", unread=unread)
    counts = {"documents": len(numbers), "new": new, "failures": len(problems)}
    return {"first": numbers[0], **counts, "problems": shown, "unread": unread}


@router.get("/{project_id}/documents/{number}")
def open_document(
    service: TheService, project: TheProject, number: Number, who: Annotated[ByReviewer, Query()]
) -> dict[str, Any]:
    """The text, its suggestions and this reviewer's decisions. Others' decisions are not shown."""
    language, entry = project.label_language(who.language), project.collection.entry(number)
    service.hand_over(len(entry.document.text) // 10)  # a thread will do for a hundred pages
    entry = project.collection.shown(entry, project.indexer, project.stored)
    document, own = entry.document, entry.review_of(who.reviewer)
    return {
        "id": number,
        "digest": entry.digest,
        "name": document.id,
        "title": entry.title,
        "text": document.text,
        "metadata": document.metadata,
        "suggestions": [
            _named(project, each.uri, each.label, language)
            | {"score": each.score, "mentions": [mention[:2] for mention in each.mentions]}
            for each in entry.suggestions
        ],
        "given": given_subjects(document, project.mapper, language),
        "others": [name for name in entry.reviews if name != own.reviewer],
        "review": _shown(project, own, language),
    }


@router.delete("/{project_id}/documents/{number}", status_code=204)
def remove_document(project: TheProject, number: Number) -> None:
    """Erase the document with everyone's decisions on it."""
    project.collection.remove(number)


@router.post("/{project_id}/documents/{number}/decisions")
def decide(project: TheProject, number: Number, step: Step) -> dict[str, Any]:
    """Store decisions as one step. They are on the disk before the answer is sent."""
    language, entry = project.label_language(step.language), _meant(project, number, step)
    own = entry.review_of(step.reviewer)
    decisions = [_decision(project, entry, own, choice) for choice in step.decisions]
    review = project.collection.decide(number, step.reviewer, decisions, change=step.change)
    return _shown(project, review, language)


@router.post("/{project_id}/documents/{number}/undo")
def undo(project: TheProject, number: Number, who: Change) -> dict[str, Any]:
    """Take back this reviewer's latest step."""
    language, entry = project.label_language(who.language), _meant(project, number, who)
    review = project.collection.undo(entry.number, who.reviewer, change=who.change)
    return _shown(project, review, language)


@router.post("/{project_id}/documents/{number}/finish")
def finish(project: TheProject, number: Number, who: Finishing) -> dict[str, Any]:
    """Only finished reviews are exported and learned from, and only open ones can be changed."""
    language, entry = project.label_language(who.language), _meant(project, number, who)
    review = project.collection.finish(entry.number, who.reviewer, who.finished, change=who.change)
    return _shown(project, review, language)


@router.get("/{project_id}/documents/{number}/marc")
def marc(project: TheProject, number: Number, who: Annotated[ByReviewer, Query()]) -> list[str]:
    """A MARC field for each subject that this reviewer has accepted."""
    entry = project.collection.entry(number)
    own = entry.review_of(who.reviewer)
    return marc_fields(entry, own, project.stored, project.label_language(who.language))


@router.get("/{project_id}/documents/{number}/explanation")
def explanation(
    service: TheService,
    project: TheProject,
    number: Number,
    uri: Uri,
    wording: Literal["fi", "sv", "en"] = "fi",
    language: Language = None,
    reviewer: Name | None = None,
) -> dict[str, Any]:
    """Why the list has this concept, or has not. `outdated` if the list's model is gone."""
    from asiasana.explain import explain

    entry, language = project.collection.entry(number), project.label_language(language)
    service.hand_over(len(entry.document.text))
    indexer = explainer(project.collection, entry, project.stored, reviewer)
    how: dict[str, Any] = {"wording": wording, "label_language": language, "limit": SUGGESTIONS}
    why = explain(indexer, entry.document, uri, **how)
    listed = next((each.score for each in entry.suggestions if each.uri == uri), None)
    agrees = why.status != "suggested" if listed is None else abs(why.score - listed) < 1e-4
    return why.as_json() | {"outdated": not agrees}


def _decision(project: Project, entry: Entry, own: Review, choice: Choice) -> Decision:
    if choice.keyword and not choice.uri:
        return Decision(None, choice.keyword, choice.verdict)
    if choice.keyword or not choice.uri:
        raise InputError("a decision is on either a uri or a keyword")
    vocabulary = project.stored.vocabulary
    # A concept that was suggested or chosen may since have left the vocabulary.
    labels = {each.uri: each.label for each in entry.suggestions}
    labels |= {each.uri: each.label for each in own.decisions}
    if choice.uri in labels:
        return Decision(choice.uri, labels[choice.uri], choice.verdict)
    concept = concepts.look_up(vocabulary, choice.uri)
    label = vocabulary.label(concept, project.stored.languages[0])
    return Decision(vocabulary.uris[concept], label, choice.verdict)


def _meant(project: Project, number: int, change: Change) -> Entry:
    entry = project.collection.entry(number)
    if change.digest not in (None, entry.digest):  # the database has been replaced
        raise NoDocumentError(number)
    return entry


def _shown(project: Project, review: Review, language: str) -> dict[str, Any]:
    def named(decisions: list[Decision]) -> list[dict[str, Any]]:
        return [
            _named(project, uri, label, language) | {"verdict": verdict}
            for uri, label, verdict in decisions
        ]

    return {
        "decisions": named(review.decisions),
        "finished_at": review.finished_at,
        "steps": review.steps,
        "history": list(map(named, review.history)),
    }


def _named(project: Project, uri: str | None, label: str, language: str) -> dict[str, Any]:
    vocabulary = project.stored.vocabulary
    if not uri or (concept := vocabulary.index(uri)) is None:
        return {"uri": uri, "label": label, "notation": None}
    return concepts.name(vocabulary, concept, language) | {"uri": uri}
