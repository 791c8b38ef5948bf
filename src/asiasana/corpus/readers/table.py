"""A table with a record on each row, be it anyone's or DSpace's batch CSV."""

import logging
from collections.abc import Iterator

from asiasana.corpus import dspace
from asiasana.corpus.document import Document
from asiasana.corpus.fields import TEXT_ROLES, Record, role_of, unescaped
from asiasana.corpus.readers.source import Source
from asiasana.plumbing import tables

log = logging.getLogger(__name__)


def read(source: Source, lines: Iterator[str] | None = None) -> Iterator[Document]:
    chosen = [name for names in source.columns.values() for name in names]
    names_text = any(role in source.columns for role in TEXT_ROLES)

    def is_header(names: list[str]) -> bool:
        return set(chosen) <= set(names) and (names_text or has_text_column(names))

    remedy = (
        f"It needs the columns {', '.join(map(repr, chosen))}, and one that holds text."
        if chosen
        else "Call one 'text', 'title' or 'abstract', or give yours as --column text=NAME."
    )
    rows = tables.read_rows(
        source.path,
        is_header,
        remedy=remedy,
        on_error=source.on_error,
        lines=lines,
        ending=source.ending,
        encoding=source.encoding,
    )
    header = next(rows)[1]
    columns = [(name, source.role_for(name)) for name in tables.column_names(header)]
    fields = _dspace_fields(header)
    textless: list[int] = []
    for line, cells in rows:
        record = Record()
        if fields:
            _add_item(record, columns, fields, cells)
        else:
            for (name, role), cell in zip(columns, cells, strict=True):
                if cell and role != "ignore":
                    record.add(name, cell, role)
        document = record.document()
        textless += [] if document.text else [line]
        yield document
    if textless:
        log.warning(
            "%s: %d rows have no text, from line %d.", source.path, len(textless), textless[0]
        )


def has_text_column(names: list[str]) -> bool:
    return any(role_of(name) in TEXT_ROLES for name in names)


def _dspace_fields(header: list[str]) -> list[str | None]:
    """For each column, the field that it is; nothing if the table is not DSpace's."""
    fields = [name if dspace.FIELD.fullmatch(name) else None for name in header]
    return fields if any(name.lower().startswith(("dc.", "dcterms.")) for name in header) else []


def _add_item(
    record: Record,
    columns: list[tuple[str, str | None]],
    fields: list[str | None],
    cells: list[str],
) -> None:
    item_id = ""
    shown: dict[str, tuple[str, ...]] = {}
    for (name, role), field, cell in zip(columns, fields, cells, strict=True):
        if name == "id" and not item_id:
            item_id = cell = "" if cell == "+" else cell  # "+" is any new item
        raws = [raw for raw in cell.split(dspace.SEPARATOR) if raw.strip()]
        if field and ".provenance" not in name:
            shown[field] = (*shown.get(field, ()), *raws)
        for value, authority in map(dspace.parted, raws if role != "ignore" else ()):
            if role == "subjects":
                record.add_subject(value, authority)
            else:
                record.add(name, unescaped(value), role)
    record.dspace = dspace.DspaceItem(item_id, shown, exact=True)
