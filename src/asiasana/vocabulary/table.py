"""Vocabularies kept as tables or lists, with URIs or without."""

import logging
import re
from itertools import chain
from pathlib import Path
from urllib.parse import quote

from asiasana.errors import InputError
from asiasana.plumbing import files, tables
from asiasana.vocabulary.columns import Column, columns_of, term_columns
from asiasana.vocabulary.labels import tidy
from asiasana.vocabulary.lists import FORM, URI, Rows, annif_rows, listed_rows
from asiasana.vocabulary.statements import SKOS, LiteralRole, Relation, Statements

_TEXT_ENDINGS = (".csv", ".tsv", ".tab", ".txt")
_NAMESPACE = "urn:asiasana:term:"
_COMMA = r"(?<!\d),(?![^()]*\))|,(?=\s)(?![^()]*\))"  # not in "1,5" or in a qualifier
_LABEL_ROLES = (LiteralRole.PREFERRED, LiteralRole.ALTERNATIVE, LiteralRole.HIDDEN)

log = logging.getLogger(__name__)


def read_concept_table(path: Path, statements: Statements) -> None:
    """Add a concept for each row. A concept on several rows gets what they all say."""
    columns: dict[str, Column] = {}
    terms: dict[str, str] = {}  # the URI of each preferred term
    links: list[tuple[int, str, Relation, bool, str]] = []
    for line, row in _rows(path):
        if not columns:
            columns = columns_of(list(row))
            preferred = term_columns(columns)
            if unread := row.keys() - {"uri", *columns}:
                log.info("%s: these columns are not read: %s.", path, ", ".join(sorted(unread)))
        names = [tidy(row[name]) for name in preferred if row[name]]
        if "uri" in row:
            uri = _uri(row["uri"], path, line)
        elif names:
            uri = _minted(names[0])
        elif any(map(row.get, columns)):
            remedy = "Repeat the term on each of its rows."
            raise InputError("this row has no term", path=path, line=line, remedy=remedy)
        else:
            continue
        statements.link(uri, Relation.TYPE, f"{SKOS}Concept")
        for name in names:
            terms.setdefault(name, uri)
        for name, column in columns.items():
            if not (cell := row[name]):
                continue
            if isinstance(column.meaning, Relation):
                links.append((line, uri, column.meaning, column.inverse, cell))
                continue
            many = column.meaning in (LiteralRole.ALTERNATIVE, LiteralRole.HIDDEN)
            for text in _values(cell, column.typed) if many else [cell]:
                statements.text(uri, column.meaning, text, column.language)
    if links:
        own_uris, language = "uri" in row, columns[preferred[0]].language if preferred else None
        targets = _Targets(path, statements, terms, own_uris, language)
        for line, uri, relation, inverse, cell in links:
            for target in targets.of(cell, line):
                subject, target = (target, uri) if inverse else (uri, target)
                statements.link(subject, relation, target)
        if added := targets.added:
            log.info("%s: added %d terms that have no row, such as %r.", path, len(added), added[0])


class _Targets:
    """The concepts that a link's cell names, by URI or by term."""

    def __init__(
        self,
        path: Path,
        statements: Statements,
        terms: dict[str, str],
        own_uris: bool,
        language: str | None,
    ) -> None:
        self._path, self._statements = path, statements
        self._own_uris, self._language = own_uris, language
        self._terms = {term.casefold(): uri for term, uri in reversed(terms.items())} | terms
        self.added: list[str] = []

    def of(self, cell: str, line: int) -> list[str]:
        if uri := self._known(cell):
            return [uri]
        words = [word.rstrip(",;") for word in cell.replace("|", " ").split()]
        if all(map(URI.fullmatch, words)):
            return [_uri(word, self._path, line) for word in words]
        return [self._known(term) or self._add(tidy(term), line) for term in _values(cell, True)]

    def _known(self, term: str) -> str | None:
        return self._terms.get(tidy(term)) or self._terms.get(tidy(term).casefold())

    def _add(self, term: str, line: int) -> str:
        """A broader term often has no row of its own."""
        if self._own_uris or URI.fullmatch(term):
            return _uri(term, self._path, line)
        uri = self._terms[term.casefold()] = _minted(term)
        self._statements.link(uri, Relation.TYPE, f"{SKOS}Concept")
        self._statements.text(uri, LiteralRole.PREFERRED, term, self._language)
        self.added.append(term)
        return uri


def _values(cell: str, typed: bool) -> list[str]:
    """A person parts values with semicolons, or with commas if the cell has no better mark."""
    marks = "[|\n]" if not typed else "[|;\n]" if re.search("[|;\n]", cell) else _COMMA
    return [value for value in map(str.strip, re.split(marks, cell)) if value]


def _minted(term: str) -> str:
    """It depends on nothing but the term, so sorting, adding and renaming the file keep it."""
    return _NAMESPACE + quote(term, safe="")


def _uri(cell: str, path: Path, line: int) -> str:
    if match := URI.fullmatch(cell):
        return match[1] or match[2]
    raise InputError(
        f"{cell[:100]!r} is not a URI" if cell else "this row has no URI",
        path=path,
        line=line,
        remedy="Give each concept one, such as http://example.org/p1, without spaces.",
    )


def _rows(path: Path) -> Rows:
    is_text = files.ending(path) in _TEXT_ENDINGS

    def is_header(names: list[str]) -> bool:
        columns = columns_of(names)
        if "uri" in names:
            return any(column.meaning in _LABEL_ROLES for column in columns.values())
        # One cell of a text file may as well be a term of a list, and "<URI> TAB term" is Annif's.
        several = sum(map(bool, names)) > 1 and not URI.fullmatch(names[0])
        return bool(term_columns(columns)) and (several or not is_text)

    try:
        yield from tables.read_table(path, is_header, remedy=FORM)
    except tables.NoHeaderError:
        for rows in (annif_rows(path), listed_rows(path)) if is_text else ():
            if first := next(rows, None):
                yield from chain([first], rows)
                return
        raise
