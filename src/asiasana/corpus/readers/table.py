"""CSV and xlsx with a record on each row."""

import logging
from collections.abc import Iterator

from asiasana.corpus.document import Document
from asiasana.corpus.fields import Record, role_of
from asiasana.corpus.readers.source import Source
from asiasana.plumbing import tables

_TEXT_ROLES = ("text", "title", "abstract")

log = logging.getLogger(__name__)


def read(source: Source, lines: Iterator[str] | None = None) -> Iterator[Document]:
    chosen = {name: role for role, names in source.columns.items() for name in names}
    names_text = any(role in source.columns for role in _TEXT_ROLES)

    def is_header(names: list[str]) -> bool:
        return chosen.keys() <= set(names) and (names_text or has_text_column(names))

    remedy = (
        f"It needs the columns {', '.join(map(repr, chosen))}, and one that holds text."
        if chosen
        else "Call one 'text', 'title' or 'abstract', or give yours as --column text=NAME."
    )
    textless: list[int] = []
    roles: dict[str, str | None] = {}
    rows = tables.read_table(
        source.path,
        is_header,
        remedy=remedy,
        on_error=source.on_error,
        lines=lines,
        ending=source.ending,
    )
    for number, (line, row) in enumerate(rows, 1):
        roles = roles or {name: chosen.get(name) or _usual_role(name, source) for name in row}
        record = Record()
        for name, cell in row.items():
            if roles[name] != "ignore":
                record.add(name, cell, roles[name])
        document = record.document(source.id_at(number))
        textless += [] if document.text else [line]
        yield document
    if textless:
        log.warning(
            "%s: %d rows have no text, from line %d.", source.path, len(textless), textless[0]
        )


def has_text_column(names: list[str]) -> bool:
    return any(role_of(name) in _TEXT_ROLES for name in names)


def _usual_role(name: str, source: Source) -> str | None:
    """A role that the user gave to another column is taken, but subjects are never metadata."""
    role = role_of(name)
    if role in source.columns:
        return "ignore" if role in ("subjects", name) else None
    return role
