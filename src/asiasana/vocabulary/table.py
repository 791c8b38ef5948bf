"""Vocabularies kept as tables: with named columns, or Annif's headless TSV."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path

from asiasana.errors import InputError
from asiasana.plumbing import files, tables
from asiasana.vocabulary.statements import SKOS, LiteralRole, Relation, Statements

_URI = re.compile(r"<([^\s<>]+)>|([A-Za-z][\w+.-]*:[^\s<>]+)")
_LABEL_COLUMN = re.compile(
    r"(?:skos:)?(pref|alt|hidden)?[ _]?labels?(?:[ _@-]\(?([a-z]{2,3}(?:[-_]\w{2,4})?)\)?)?"
)
_LABELS = {
    None: LiteralRole.PREFERRED,
    "pref": LiteralRole.PREFERRED,
    "alt": LiteralRole.ALTERNATIVE,
    "hidden": LiteralRole.HIDDEN,
}
_VALUES = {"notation": LiteralRole.NOTATION, "deprecated": LiteralRole.DEPRECATED}
_LINKS = {
    "broader": Relation.BROADER,
    "related": Relation.RELATED,
    "replaced_by": Relation.REPLACED_BY,
}
_FORM = (
    "Name the columns in the first row (uri, label_fi, label_sv, …), "
    "or write each line as <URI> TAB label."
)

log = logging.getLogger(__name__)


def read_concept_table(path: Path, statements: Statements) -> None:
    """Add a concept for each row. A URI on several rows gets what they all say."""
    labels: dict[str, tuple[LiteralRole, str | None]] = {}
    for line, row in _rows(path):
        if not labels:
            labels = _label_columns(list(row))
            if unread := row.keys() - {"uri", *labels, *_VALUES, *_LINKS}:
                log.info("%s: these columns are not read: %s.", path, ", ".join(sorted(unread)))
        uri = _uri(row["uri"], path, line)
        statements.link(uri, Relation.TYPE, f"{SKOS}Concept")
        for column, cell in row.items():
            if not cell:
                continue
            if column in labels:
                role, tag = labels[column]
                for text in [cell] if role == LiteralRole.PREFERRED else re.split("[|\n]", cell):
                    statements.text(uri, role, text, tag)
            elif column in _VALUES:
                statements.text(uri, _VALUES[column], cell)
            elif column in _LINKS:
                for target in cell.replace("|", " ").split():
                    statements.link(uri, _LINKS[column], _uri(target.rstrip(",;"), path, line))


def _label_columns(columns: list[str]) -> dict[str, tuple[LiteralRole, str | None]]:
    matches = filter(None, map(_LABEL_COLUMN.fullmatch, columns))
    return {match[0]: (_LABELS[match[1]], match[2]) for match in matches}


def _uri(cell: str, path: Path, line: int) -> str:
    if match := _URI.fullmatch(cell):
        return match[1] or match[2]
    raise InputError(
        f"{cell[:100]!r} is not a URI" if cell else "this row has no URI",
        path=path,
        line=line,
        remedy="Give each concept one, such as http://example.org/p1, without spaces.",
    )


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    try:
        yield from tables.read_table(
            path, lambda names: "uri" in names and bool(_label_columns(names)), remedy=_FORM
        )
    except tables.NoHeaderError:
        rows = iter(()) if files.ending(path) == ".xlsx" else _headless_rows(path)
        if (first := next(rows, None)) is None:
            raise
        yield first
        yield from rows


def _headless_rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    begun = False
    for number, line in enumerate(files.read_lines(path), 1):
        uri, label, notation, *rest = map(_unquoted, [*line.split("\t"), "", ""])
        if not (uri or label) or uri.startswith("#"):
            continue
        if not begun and not _URI.fullmatch(uri):
            if uri.startswith(("<", "http")) or (label and number > tables.HEADER_WITHIN):
                return
            continue  # a title
        if not label or any(rest):
            if not begun:
                return
            problem = "this line has over three cells" if label else "this line has no label"
            raise InputError(problem, path=path, line=number, remedy=_FORM)
        begun = True
        yield number, {"uri": uri, "label": label, "notation": notation}


def _unquoted(cell: str) -> str:
    """The format has no quoting, but a spreadsheet adds it when it saves."""
    cell = cell.strip()
    return cell[1:-1].replace('""', '"') if re.fullmatch(r'"([^"]|"")*"', cell) else cell
