"""JSON Lines, and JSON with one document or a list of them."""

import json
import re
from collections.abc import Iterator
from typing import Any

from asiasana.corpus.document import Document, Subject
from asiasana.corpus.fields import Record, as_subject, parse_subjects, role_of
from asiasana.corpus.readers.source import Source
from asiasana.plumbing import files
from asiasana.plumbing.tables import column_name

_FORM = 'Write each document as {"text": "…", "subjects": [{"uri": "…"}]}'
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def read(source: Source) -> Iterator[Document]:
    if source.ending == ".json":
        yield from _read_whole(source)
        return
    for line, text in enumerate(files.read_lines(source.path, source.encoding), 1):
        if text.isspace():
            continue
        try:
            document = _document(_parse(text), source)
        except ValueError as error:
            source.on_error(
                source.error(
                    _problem(error), f"{_FORM} on one line. A list of them ends in .json.", line
                )
            )
        else:
            yield document


def _read_whole(source: Source) -> Iterator[Document]:
    try:
        value = _parse(files.read_text(source.path, source.encoding))
    except ValueError as error:
        remedy = f"{_FORM}. A file with one on each line ends in .jsonl."
        raise source.error(_problem(error), remedy, getattr(error, "lineno", None)) from error
    if isinstance(value, dict) and isinstance(value.get("documents"), list):
        value = value["documents"]
    for number, entry in enumerate(value if isinstance(value, list) else [value], 1):
        try:
            document = _document(entry, source, source.name if entry is value else "")
        except ValueError as error:
            source.on_error(source.error(f"document {number}: {error}", f"{_FORM}."))
        else:
            yield document


def _parse(text: str) -> Any:
    try:
        value = json.loads(text.lstrip("\ufeff"), strict=False)
        if _SURROGATE.search(text):  # half a pair could never be written out again
            value = json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    except RecursionError:
        raise ValueError("this JSON is nested too deeply") from None
    return value


def _problem(error: ValueError) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"this is not valid JSON ({error.msg}: column {error.colno})"
    return str(error)


def _document(entry: Any, source: Source, default_id: str = "") -> Document:
    if not isinstance(entry, dict):
        raise ValueError("this is not a JSON object")
    entry = {column_name(key): value for key, value in entry.items() if value is not None}
    if source.columns:
        entry = _as_chosen(entry, source)
    text, metadata = entry.pop("text", None), entry.pop("metadata", {})
    if not isinstance(text, str | None) or not isinstance(metadata, dict):
        raise ValueError("'text' must be a string and 'metadata' an object")
    record = Record(id=_flat(entry.pop("document_id", "")))
    for key, value in (*entry.items(), *metadata.items()):
        name = column_name(key)
        role = role_of(name)
        if role == "subjects":
            # Keywords among the metadata would give the gold away, but are not the gold.
            if key in entry or "subjects" not in entry:
                record.subjects += _subjects(value)
        elif text is not None and (key not in entry or role != "id"):
            record.add(name, _flat(value))
        else:
            record.add(name, _flat(value), role)
    document = record.document(default_id)
    if text is not None:
        return Document(text, document.id, document.subjects, document.metadata)
    if not document.text:
        raise ValueError("this has no 'text'")
    return document


def _as_chosen(entry: dict[str, Any], source: Source) -> dict[str, Any]:
    """The entry with the user's own keys, at its top or in its metadata, under the usual names."""
    chosen: dict[str, list[Any]] = {}

    def others(fields: dict[str, Any]) -> dict[str, Any]:
        kept = {}
        for key, value in fields.items():
            name = column_name(key)
            if role := source.chosen_role(name):
                chosen.setdefault(role, []).append(value)
            elif role_of(name) not in source.columns:
                kept[key] = value
        return kept

    entry = others(entry)
    if isinstance(entry.get("metadata"), dict):
        entry["metadata"] = others(entry["metadata"])
    for role, values in chosen.items():
        if role == "subjects":
            entry[role] = [s._asdict() for value in values for s in _subjects(value)]
        elif role != "ignore":
            parts = list(filter(None, map(_flat, values)))
            entry[role] = "".join(parts[:1]) if role == "id" else "\n\n".join(parts)
    if "text" in entry and chosen.keys() & {"title", "abstract"}:
        entry["fulltext"] = entry.pop("text")  # it is no longer all of the text
    return entry


def _subjects(value: Any) -> Iterator[Subject]:
    if isinstance(value, str):
        yield from parse_subjects(value)
        return
    for entry in value if isinstance(value, list) else [value]:
        if isinstance(entry, dict):
            entry = {key.lower(): part for key, part in entry.items()}
            uri, label = entry.get("uri") or "", entry.get("label") or ""
            if isinstance(uri, str) and isinstance(label, str) and (uri or label):
                yield Subject(uri.strip("<> ") or None, label.strip() or None)
                continue
        elif isinstance(entry, str | None):
            if entry and entry.strip():
                yield as_subject(entry)
            continue
        raise ValueError("a subject needs a 'uri' or a 'label' that is a string")


def _flat(value: Any) -> str:
    parts = value if isinstance(value, list) else [value]
    return "; ".join(str(part) for part in parts if isinstance(part, str | int | float))
