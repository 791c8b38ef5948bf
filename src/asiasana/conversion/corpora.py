"""The forms in which documents are written with their texts, so that they can be read again."""

import json
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from asiasana import export
from asiasana.corpus import Document
from asiasana.errors import InputError, LimitError
from asiasana.export.metadata import published
from asiasana.export.output import Output
from asiasana.export.settings import ExportSettings
from asiasana.plumbing import files, tables

Writer = Callable[[Iterable[Document]], None]

_RDF = (".ttl", ".nt", ".nq", ".trig", ".rdf", ".jsonld")


def writer_for(path: Path, **settings: Any) -> tuple[Writer, bool]:
    """The writer for this ending, and whether its format is RDF, with a place for free keywords.

    `settings` are the fields of `ExportSettings`.
    """
    ending = ".jsonl" if str(path) == "-" else files.ending(path)
    chosen = ExportSettings(**settings)
    if ending in _RDF:
        Output(path, chosen)  # a wrong setting fails before any reading
        return lambda documents: export.write(((d, []) for d in documents), path, **settings), True
    corpora = {
        ".jsonl": _write_jsonl,
        ".tsv": _write_tsv,
        ".csv": _write_table,
        ".xlsx": _write_table,
    }
    if ending not in corpora:
        remedy = f"End it in one of {', '.join([*corpora, *_RDF])}."
        raise InputError("the output's ending names no format", path=path, remedy=remedy)
    if chosen.text is False:
        raise InputError("a training corpus needs its texts", remedy="Leave out --no-text.")
    if ending == ".tsv" and chosen.metadata:
        raise InputError(".tsv has no place for --metadata", remedy="Write .jsonl or .csv.")
    chosen.refuse_others(("text", "metadata"), ending)

    def write(documents: Iterable[Document]) -> None:
        corpora[ending](
            path, (replace(d, metadata=published(d, chosen.asked_fields)) for d in documents)
        )

    return write, False


def _write_jsonl(path: Path, documents: Iterable[Document]) -> None:
    with files.replacing(path) as file:
        for document in documents:
            subjects = [{k: v for k, v in s._asdict().items() if v} for s in document.subjects]
            entry = {"document_id": document.id, "text": document.text}
            line = json.dumps(
                entry | {"metadata": document.metadata, "subjects": subjects}, ensure_ascii=False
            )
            file.write(f"{line}\n".encode())


def _write_tsv(path: Path, documents: Iterable[Document]) -> None:
    with files.replacing(path) as file:
        for document in documents:
            file.write(f"{' '.join(document.text.split())}\t{_subject_cell(document)}\n".encode())


def _write_table(path: Path, documents: Iterable[Document]) -> None:
    """The header names the metadata of all documents, so the rows wait in a temporary file."""
    names = dict.fromkeys(["document_id", "text", "subject_uris"])
    with TemporaryFile("w+") as waiting:
        for count, document in enumerate(documents, 1):
            if files.ending(path) == ".xlsx":
                _check_fit(path, count, document)
            row = document.metadata | {"document_id": document.id, "text": document.text}
            names |= dict.fromkeys(row)
            print(json.dumps(row | {"subject_uris": _subject_cell(document)}), file=waiting)
        waiting.seek(0)
        rows = ([row.get(name) for name in names] for row in map(json.loads, waiting))
        tables.write_table(path, list(names), rows)


def _check_fit(path: Path, count: int, document: Document) -> None:
    """A corpus is one sheet, since that is what is read back."""
    if len(document.text) > tables.MAX_XLSX_CELL:
        problem = f"the text of {document.id} is longer than a cell of xlsx can hold"
    elif count >= tables.MAX_XLSX_ROWS:
        problem = f"an xlsx sheet holds up to {tables.MAX_XLSX_ROWS:,} rows"
    else:
        return
    raise LimitError(problem, path=path, remedy="Write .jsonl or .csv instead.")


def _subject_cell(document: Document) -> str:
    uris = " ".join(f"<{subject.uri}>" for subject in document.subjects if subject.uri)
    labels = [" ".join(s.label.split()) for s in document.subjects if s.label and not s.uri]
    return "; ".join(filter(None, [uris, *labels]))
