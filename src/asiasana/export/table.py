"""Spreadsheets, with a row for each suggestion."""

import json
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from asiasana.export.format import Format, Result
from asiasana.plumbing import files, tables

HEADER = ("document_id", "title", "uri", "label", "notation", "score")


class Csv(Format):
    needs_subjects = False

    def header(self) -> bytes:
        return BOM_UTF8 + tables.csv_lines([HEADER])

    def render(self, results: Sequence[Result]) -> bytes:
        return tables.csv_lines(_rows(results))


class Xlsx(Format):
    """A workbook cannot be appended to, so the draft is a line of JSON for each batch."""

    gzips = False
    needs_subjects = False

    def render(self, results: Sequence[Result]) -> bytes:
        return json.dumps(list(_rows(results))).encode() + b"\n"

    def publish(self, draft: Path, path: Path) -> None:
        with draft.open("rb") as lines, files.replacing(path) as file:
            tables.write_xlsx(file, chain([HEADER], chain.from_iterable(map(json.loads, lines))))


def _rows(results: Sequence[Result]) -> Iterator[tuple[Any, ...]]:
    for document, suggestions in results:
        about = document.id, document.metadata.get("title")
        for each in suggestions:
            yield *about, each.uri, each.label, each.notation, round(float(each.score), 4)
        if not suggestions:
            yield *about, None, None, None, None
