"""Finished reviews as files: subjects in any output format, a corpus, or the log."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any, Literal

from asiasana import export as formats
from asiasana.conversion.corpora import writer_for
from asiasana.corpus.document import Document, Subject
from asiasana.corpus.marc import BY_MACHINE, SUBFIELD, MarcRecord, subfields
from asiasana.corpus.suggestion import Suggestion
from asiasana.errors import InputError
from asiasana.export.format import ExportSettings, Format, Result
from asiasana.export.marc import MarcFormat
from asiasana.export.output import FORMATS, Output
from asiasana.export.statements import RdfFormat
from asiasana.indexer import Indexer
from asiasana.plumbing import files, tables
from asiasana.review.collection import Collection
from asiasana.review.decisions import Review, agreed
from asiasana.review.entries import Entry

Content = Literal["subjects", "corpus", "decisions"]

ENDINGS: dict[Content, list[str]] = {
    "subjects": list(FORMATS),
    "corpus": [".jsonl", ".tsv", ".csv", ".xlsx"],
    "decisions": [".csv", ".xlsx"],
}
_LOG = ("document_id", "reviewer", "time", "verdict", "uri", "label", "undone")


def export(
    collection: Collection,
    indexer: Indexer,
    path: files.AnyPath,
    content: Content = "subjects",
    *,
    reviewer: str | None = None,
    language: str | None = None,
) -> None:
    """Write what one reviewer, or all together, decided. The path's ending names the format."""
    path = Path(path)
    files.refuse_overwrite(path, [collection.database.path, indexer.folder])
    if files.ending(path) not in ENDINGS[content]:
        remedy = f"End it in one of {', '.join(ENDINGS[content])}."
        raise InputError(f"the ending names no format for {content}", path=path.name, remedy=remedy)
    if content == "decisions":
        tables.write_table(path, _LOG, collection.log(reviewer))
    elif content == "corpus":
        writer_for(path, base_uri=None, text=True)[0](collection.corpus(reviewer))
    else:
        settings = ExportSettings(language or indexer.languages[0], indexer.info)
        form = Output(path, settings).format
        results = (_result(entry, indexer, form) for entry in collection.finished(reviewer))
        formats.write(results, path, language=settings.language, model=settings.model)


def marc_fields(entry: Entry, review: Review, indexer: Indexer, language: str | None) -> list[str]:
    """A line for each accepted subject, to paste into a cataloguing editor."""
    settings = ExportSettings(language or indexer.languages[0])
    empty = Document("", marc=MarcRecord("", []))
    accepted = _accepted(entry, [review], indexer, settings.language)
    return [
        " ".join(
            [tag, content[:2].replace(" ", "#"), *(f"${c} {v}" for c, v in subfields(content))]
        )
        for tag, content in _verified(MarcFormat(settings), empty, accepted).fields
    ]


def consistency(collection: Collection, indexer: Indexer) -> list[dict[str, Any]]:
    """Rolling's consistency of every two people who gave subjects to the same documents."""
    from asiasana import evaluation

    indexings = {
        name: {d.id: replace(d, text="") for d in collection.corpus(name) if d.subjects}
        for name in collection.reviewers()
    }
    pairs = []
    for pair in combinations(indexings, 2):
        if shared := sorted(indexings[pair[0]].keys() & indexings[pair[1]].keys()):
            theirs = {name: [indexings[name][each] for each in shared] for name in pair}
            language = indexer.languages[0]
            result = evaluation.consistency(theirs, indexer.vocabulary, language=language)
            pairs.append({"reviewers": pair, "documents": len(shared), "rolling": result.rolling})
    return pairs


def _result(entry: Entry, indexer: Indexer, form: Format) -> Result:
    document = entry.document
    accepted = _accepted(entry, entry.reviews.values(), indexer, form.settings.language)
    if isinstance(form, MarcFormat):
        own = replace(document, subjects=())  # a brief new record gets only what was accepted
        return replace(own, marc=_verified(form, own, accepted)), []
    if isinstance(form, RdfFormat):
        # A person stands behind all of them, and the software behind those that it suggested.
        suggested = {each.uri for each in entry.suggestions}
        subjects = tuple(Subject(each.uri, each.label) for each in accepted)
        return replace(document, subjects=subjects), [s for s in accepted if s.uri in suggested]
    return document, accepted


def _accepted(
    entry: Entry, reviews: Iterable[Review], indexer: Indexer, language: str
) -> list[Suggestion]:
    """Best first. What a person added unprompted has the score 1."""
    vocabulary, scores = indexer.vocabulary, {each.uri: each.score for each in entry.suggestions}
    found = {}
    for decision in agreed(reviews)[0]:
        uri, label, notation = decision.uri, decision.label, None
        if uri and len(now := vocabulary.successors(uri)) == 1:
            uri, label = vocabulary.uris[now[0]], vocabulary.label(now[0], language)
            notation = vocabulary.notation(now[0])
        found[uri or decision.key] = Suggestion(uri, label, notation, scores.get(decision.uri, 1.0))
    return sorted(found.values(), key=lambda each: -each.score)


def _verified(form: MarcFormat, document: Document, accepted: list[Suggestion]) -> MarcRecord:
    """The record with new fields that a person has checked, and so no machine's mark on them."""
    old = set(document.marc.fields if document.marc else ())
    leader, fields = form.enriched(document, accepted)
    mark = f"{SUBFIELD}7{BY_MACHINE}"
    return MarcRecord(leader, [f if f in old else (f[0], f[1].removesuffix(mark)) for f in fields])
