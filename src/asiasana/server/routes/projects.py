"""What the server offers, in Annif's terms."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter
from pydantic import BaseModel, Field

from asiasana import __version__
from asiasana.server.projects import Project
from asiasana.server.schemas import Strict
from asiasana.server.service import Service, TheProject, TheService
from asiasana.text.language import language_scores, parse_languages

router = APIRouter(tags=["Information"])


class Vocab(BaseModel):
    vocab_id: str
    languages: list[str]
    size: int
    loaded: bool = True


class About(BaseModel):
    project_id: str
    name: str
    language: str
    backend: dict[str, str]
    vocab: Vocab
    vocab_language: str
    is_trained: bool = True
    modification_time: datetime
    metadata_fields: list[str] = ["title", "subtitle", "abstract", "description", "summary"]
    languages: Sequence[str] = Field(description="All the languages of text that it takes.")
    cut: dict[str, float] = Field(description="The limit and threshold that gave the best F1.")
    learned_documents: int = Field(description="How many reviews its suggestions heed.")


class Sample(Strict):
    text: str
    languages: list[Annotated[str, Field(min_length=2, max_length=3)]] = Field(
        min_length=1, max_length=20
    )


class Guess(BaseModel):
    language: str | None
    score: float


@router.get("/health")
async def health() -> dict[str, str]:
    """Answers once the models are loaded."""
    return {"status": "ok"}


@router.get("/v1", include_in_schema=False)
@router.get("/v1/")
async def show_info() -> dict[str, str]:
    return {"title": "Asiasana REST API", "version": __version__}


@router.get("/v1/vocabs")
async def list_vocabs(service: TheService) -> dict[str, list[Vocab]]:
    return {"vocabs": list(_vocabs(service).values())}


@router.get("/v1/projects")
async def list_projects(service: TheService) -> dict[str, list[About]]:
    return {"projects": [_about(service, project) for project in service.projects()]}


@router.get("/v1/projects/{project_id}")
async def show_project(service: TheService, project: TheProject) -> About:
    return _about(service, project)


@router.post("/v1/detect-language")
def detect_language(sample: Sample) -> dict[str, list[Guess]]:
    """The probability of each language. A text with no letters is in the language null."""
    codes = tuple(sorted(parse_languages(sample.languages)))
    scores = language_scores(sample.text, codes)
    written = any(map(str.isalpha, sample.text))
    guesses = [Guess(language=code, score=round(score, 6) * written) for code, score in scores]
    guesses.append(Guess(language=None, score=not written))
    return {"results": sorted(guesses, key=lambda guess: -guess.score)}


def namespace(project: Project) -> str:
    """What the concepts' URIs have in common, up to a slash, hash or colon."""
    uris = project.stored.vocabulary.uris
    shared = re.match(r"(.*[/#:]).*\n\1", f"{uris[0]}\n{uris[len(uris) - 1]}")
    return shared[1] if shared else ""


def _about(service: Service, project: Project) -> About:
    indexer = project.stored
    return About(
        project_id=project.id,
        name=project.id,
        language=indexer.languages[0],
        backend={"backend_id": indexer.info["method"]},
        vocab=_vocabs(service)[indexer.vocabulary.fingerprint],
        vocab_language=indexer.languages[0],
        modification_time=project.modified,
        languages=indexer.languages,
        cut=indexer.info["cut"],
        learned_documents=project.learned,
    )


def _vocabs(service: Service) -> dict[str, Vocab]:
    """By fingerprint. A model knows no name for its vocabulary, so the URIs give one."""
    found: dict[str, Vocab] = {}
    for project in service.projects():
        vocabulary = project.stored.vocabulary
        name = ["vocabulary", *re.findall(r"(?<![\w.])(?!https?:)[\w.-]+", namespace(project))][-1]
        if name in (vocab.vocab_id for vocab in found.values()):
            name += f"-{vocabulary.fingerprint[:6]}"
        languages = sorted(vocabulary.languages or project.stored.languages)
        vocab = Vocab(vocab_id=name, languages=languages, size=len(vocabulary))
        found.setdefault(vocabulary.fingerprint, vocab)
    return found
