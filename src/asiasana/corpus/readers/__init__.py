"""A module for each format, imported when the format is met.

Each has `read(source) -> Iterator[Document]`. It hands a fault of one record to
`source.on_error` and goes on, and raises when the rest of the file cannot be read.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from asiasana.errors import AsiasanaError, InputError

# A file that is one document, and may have its subjects in a file beside it.
DOCUMENTS = {
    ".txt": "plain",
}
# A file of records.
RECORDS = {
    ".tsv": "tsv",
    ".csv": "table",
    ".xlsx": "table",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
}
READERS = DOCUMENTS | RECORDS


@dataclass(frozen=True)
class Source:
    """A file to read, and how."""

    path: Path
    name: str  # the id of a document file; the stem of the ids of records that have none
    ending: str
    on_error: Callable[[AsiasanaError], None]
    columns: Mapping[str, list[str]]
    mapping: Path | None = None

    def id_at(self, place: int) -> str:
        return f"{self.name}:{place}"

    def error(self, problem: str, remedy: str, line: int | None = None) -> InputError:
        return InputError(problem, path=self.path, line=line, remedy=remedy)
