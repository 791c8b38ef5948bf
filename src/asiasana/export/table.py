"""Spreadsheets, with a row for each suggestion."""

import json
import logging
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from asiasana.corpus.document import Document
from asiasana.corpus.ids import fingerprint_in
from asiasana.export.format import Format, Result, Reviewed
from asiasana.plumbing import files, tables

HEADER = ("document_id", "title", "uri", "label", "notation", "score")
_OPENING = 200  # characters

log = logging.getLogger(__name__)


class Csv(Format):
    needs_subjects = False

    def header(self) -> bytes:
        return BOM_UTF8 + tables.csv_lines([_header(self)])

    def render(self, results: Sequence[Result]) -> bytes:
        return tables.csv_lines(_rows(results))


class Xlsx(Format):
    """A workbook cannot be appended to, so the draft is a line of JSON for each rendering."""

    appends = False
    needs_subjects = False

    def render(self, results: Sequence[Result]) -> bytes:
        return json.dumps(list(_rows(results))).encode() + b"\n"

    def publish(self, draft: Path, path: Path) -> None:
        with draft.open("rb") as lines, files.replacing(path) as file:
            rows = chain([_header(self)], chain.from_iterable(map(json.loads, lines)))
            sheets = tables.write_xlsx(file, rows, go_on=True)
        if sheets > 1:
            log.warning("%s: one sheet cannot hold all the rows, so there are %d.", path, sheets)


def _header(form: Format) -> tuple[str, ...]:
    return (*HEADER, "status") if form.settings.reviewed else HEADER


def _rows(results: Sequence[Result]) -> Iterator[tuple[Any, ...]]:
    for document, suggestions in results:
        about = document.id, _title(document)
        standings = suggestions.standings if isinstance(suggestions, Reviewed) else None
        for each in suggestions:
            row = *about, each.uri, each.label, each.notation, round(float(each.score), 4)
            yield (*row, standings[each].status) if standings else row
        if not suggestions:
            yield *about, None, None, None, None


def _title(document: Document) -> str | None:
    """A row whose id is a hash is known to a reader only by its text."""
    if (title := document.metadata.get("title")) or not fingerprint_in(document.id):
        return title
    return " ".join(document.text[:_OPENING].split())
