"""The forms in which documents are written with their texts, so that they can be read again."""

import json
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile

from asiasana import export
from asiasana.corpus import Document
from asiasana.errors import InputError, LimitError
from asiasana.plumbing import files, tables

Writer = Callable[[Iterable[Document]], None]

_RDF = (".ttl", ".nt", ".rdf", ".jsonld")


def writer_for(path: Path, *, base_uri: str | None, text: bool) -> tuple[Writer, bool]:
    """The writer for this ending, and whether its format has a place for free keywords."""
    ending = ".jsonl" if str(path) == "-" else files.ending(path)
    if ending in _RDF:
        return partial(_write_rdf, path, base_uri, text), True
    corpora = {
        ".jsonl": _write_jsonl,
        ".tsv": _write_tsv,
        ".csv": _write_table,
        ".xlsx": _write_table,
    }
    if ending not in corpora:
        remedy = f"End it in one of {', '.join([*corpora, *_RDF])}."
        raise InputError("the output's ending names no format", path=path, remedy=remedy)
    if not text:
        raise InputError("a training corpus needs its texts", remedy="Leave out --no-text.")
    return partial(corpora[ending], path), False


def _write_rdf(path: Path, base_uri: str | None, text: bool, documents: Iterable[Document]) -> None:
    export.write(((document, []) for document in documents), path, base_uri=base_uri, text=text)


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
        for document in documents:
            if files.ending(path) == ".xlsx" and len(document.text) > tables.MAX_XLSX_CELL:
                problem = f"the text of {document.id} is longer than a cell of xlsx can hold"
                raise LimitError(problem, path=path, remedy="Write .jsonl instead.")
            row = document.metadata | {"document_id": document.id, "text": document.text}
            names |= dict.fromkeys(row)
            print(json.dumps(row | {"subject_uris": _subject_cell(document)}), file=waiting)
        waiting.seek(0)
        rows = ([row.get(name) for name in names] for row in map(json.loads, waiting))
        tables.write_table(path, list(names), rows)


def _subject_cell(document: Document) -> str:
    uris = " ".join(f"<{subject.uri}>" for subject in document.subjects if subject.uri)
    labels = [" ".join(s.label.split()) for s in document.subjects if s.label and not s.uri]
    return "; ".join(filter(None, [uris, *labels]))
