"""Suggestions that a tool has written down, and the documents that they belong to."""

import json
import logging
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from asiasana.corpus.ids import fingerprint, fingerprint_in
from asiasana.corpus.readers.source import DOCUMENTS
from asiasana.corpus.suggestion import Suggestion
from asiasana.errors import InputError
from asiasana.plumbing import files

log = logging.getLogger(__name__)


class Answer(NamedTuple):
    """A line of suggestions, with the id and the text's fingerprint as far as it tells them."""

    id: str | None
    fingerprint: str | None
    suggestions: list[Suggestion]


_FORM = 'Write a line for each document: {"document_id": …, "results": [{"uri": …, "score": …}]}'


def holds_suggestions(path: Path) -> bool:
    """Whether this is a tool's output rather than a corpus."""
    if not path.is_file() or files.ending(path) not in (".jsonl", ".ndjson"):
        return False
    try:
        return "results" in json.loads(next(filter(str.strip, files.read_lines(path)), ""))
    except (RecursionError, TypeError, ValueError):
        return False


def read_suggestions(path: files.AnyPath) -> Iterator[Answer]:
    """Each document's id and its suggestions, best first, from JSON Lines."""
    for number, line in enumerate(files.read_lines(path), 1):
        try:
            if line.strip():
                yield _answer(json.loads(line))
        except (RecursionError, ValueError) as error:
            problem = (
                "this is not valid JSON" if isinstance(error, json.JSONDecodeError) else str(error)
            )
            raise InputError(problem, path=path, line=number, remedy=_FORM) from error


def in_order_of(ids: Sequence[str], path: files.AnyPath) -> list[list[Suggestion]]:
    """The suggestions for these documents: found by id or text, or in order if there is neither."""
    records = list(read_suggestions(path))
    marks = list(map(fingerprint_in, ids))
    by_text = {each.fingerprint: each.suggestions for each in reversed(records) if each.fingerprint}
    if not any(each.id for each in records) and not by_text.keys() & marks:
        if len(records) != len(ids):
            raise InputError(
                f"this has suggestions for {len(records)} documents and no ids, "
                f"and the corpus has {len(ids)} documents",
                path=path,
                remedy="Give each line its document_id, or a line for every document in order.",
            )
        return [each.suggestions for each in records]
    exact = {each.id for each in records} & set(ids)
    name_of = (lambda name: name) if exact else bare_id
    found: dict[str, list[Suggestion]] = {}
    for name, mark, suggestions in records:
        if not name and mark:
            continue
        if found.setdefault(name_of(name or ""), suggestions) is not suggestions:
            problem = (
                f"the document_id '{name}' is on several lines"
                if name
                else "some lines have no document_id"
            )
            raise InputError(problem, path=path, remedy="Give each document one line, with its id.")
    answers = [
        found.get(name_of(name), by_text.get(mark or ""))
        for name, mark in zip(ids, marks, strict=True)
    ]
    missing = [name for name, answer in zip(ids, answers, strict=True) if answer is None]
    if missing and len(missing) == len(ids):
        raise InputError(
            f"no id here, such as '{records[0][0]}', is in the corpus, "
            f"which has ids like '{ids[0]}'",
            path=path,
            remedy="Give the corpus that these suggestions were made for.",
        )
    if missing:
        log.warning(
            "%s: %d documents, such as '%s', have no line and count as having no suggestions.",
            *(path, len(missing), missing[0]),
        )
    return [answer or [] for answer in answers]


def bare_id(name: str) -> str:
    """'report' of 'report.txt': tools differ on whether a file's ending is part of its id."""
    ending = files.ending(name)
    return name.removesuffix(".gz")[: -len(ending)] if ending in DOCUMENTS else name


def _answer(entry: Any) -> Answer:
    if not isinstance(entry, dict) or not isinstance(entry.get("results"), list):
        raise ValueError("this has no list of 'results'")
    suggestions = list(map(_suggestion, entry["results"]))
    if not any(math.isnan(suggestion.score) for suggestion in suggestions):
        suggestions.sort(key=lambda suggestion: -suggestion.score)
    name, text = entry.get("document_id"), entry.get("text")
    name = None if name is None else str(name)
    mark = fingerprint_in(name or "") or (fingerprint(text) if isinstance(text, str) else None)
    return Answer(name, mark, suggestions)


def _suggestion(result: Any) -> Suggestion:
    uri, label, score = (
        result.get(key) if isinstance(result, dict) else None for key in ("uri", "label", "score")
    )
    if not (uri or label) or not isinstance(uri, str | None) or not isinstance(label, str | None):
        raise ValueError("a result needs a 'uri' or a 'label' that is a string")
    try:
        score = math.nan if score is None else float(score)
    except (OverflowError, TypeError, ValueError):
        raise ValueError("a 'score' must be a number") from None
    return Suggestion(uri.strip("<> ") if uri else None, label or "", None, score)
