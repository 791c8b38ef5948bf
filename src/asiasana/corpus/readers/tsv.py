"""A text, a tab and its subjects on each line, with no quoting; or else a table with a header."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from asiasana.corpus.document import Document
from asiasana.corpus.fields import parse_subjects, role_of
from asiasana.corpus.readers import table
from asiasana.corpus.readers.source import Source
from asiasana.plumbing import files, tables

_URI_AT_END = re.compile(r"<https?://[^\s<>]+>[\s\",;]*$|[;,]\"?https?://")
_REMEDY = "Write 'text TAB <uri> <uri>' on every line, or name the columns in a header."


def read(source: Source) -> Iterator[Document]:
    lines = files.read_lines(source.path)
    top = list(islice(lines, tables.HEADER_WITHIN))
    skip, names = _header(top)
    has_uris = any("://" in line.partition("\t")[2] for line in top)
    if source.columns or (names and not _is_two_plain_columns(names, top[skip - 1], has_uris)):
        yield from table.read(source, chain(top, lines))
        return
    # Lines without a tab are texts without subjects, but above the rest they may be a heading.
    first_tabbed = next((n for n, line in enumerate(top, 1) if "\t" in line.strip()), 0)
    count = 0
    for number, line in islice(enumerate(chain(top, lines), 1), skip, None):
        text, tab, cell = line.partition("\t")
        text, cell = text.strip(), cell.strip()
        if not text and not cell:
            continue
        count += 1
        subjects = parse_subjects(cell)
        if not tab and (number < first_tabbed or _URI_AT_END.search(text[-500:])):
            problem = "this line has no tab between the text and its subjects"
        elif number < first_tabbed and top[number].isspace():
            problem = "this line looks like a heading, not like a text and its subjects"
        elif "\t" in cell and not all(subject.uri for subject in subjects):
            problem = "this line has more than two columns"
        elif text.startswith(("<http", "http")) and " " not in text and "://" not in cell:
            problem = "this line begins with a URI, as in a vocabulary or a subject file"
        else:
            text = _unquoted(text, cell) if text.startswith('"') else text
            yield Document(text, source.id_at(count), subjects)
            continue
        source.on_error(source.error(problem, _REMEDY, number))


def _header(top: list[str]) -> tuple[int, list[str]]:
    """The header's line number and column names, if the file has one."""
    for number, line in enumerate(top, 1):
        if "://" in line.partition("\t")[2]:
            break
        names = [tables.column_name(cell.strip('" \n')) for cell in re.split("[\t;,]", line)]
        known = sum(role_of(name) is not None for name in names)
        if table.has_text_column(names) and (number == 1 or known > 1):
            return number, names
    return 0, []


def _is_two_plain_columns(names: list[str], header: str, has_uris: bool) -> bool:
    if len(names) != 2 or "\t" not in header or '"' in header:
        return False
    roles = [role_of(name) for name in names]
    return roles == ["text", "subjects"] or (has_uris and roles[1] is None)


def _unquoted(text: str, subjects: str) -> str:
    """Undo the quoting that a spreadsheet gives to every cell, or to one with quotes in it."""
    inner = text[1:-1]
    possible = text.endswith('"') and '"' not in inner.replace('""', "")
    evident = '""' in inner or subjects.startswith('"')
    return inner.replace('""', '"') if possible and evident else text
