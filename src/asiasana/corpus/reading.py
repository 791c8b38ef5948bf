"""From paths to a stream of documents."""

import logging
import os
import sqlite3
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from itertools import tee
from pathlib import Path
from typing import Any

from asiasana.corpus import folders
from asiasana.corpus.document import Document
from asiasana.corpus.fields import NAMES
from asiasana.corpus.readers.source import DOCUMENTS, READERS, Source, read_source
from asiasana.errors import AsiasanaError, InputError
from asiasana.plumbing import files
from asiasana.plumbing.files import AnyPath
from asiasana.plumbing.parallel import ordered_map
from asiasana.plumbing.tables import column_name

ROLES = (*NAMES, "ignore")

log = logging.getLogger(__name__)


def read_corpus(
    *paths: AnyPath | Iterable[AnyPath],
    on_error: Callable[[AsiasanaError], None] | None = None,
    columns: Mapping[str, str | Iterable[str]] | None = None,
    mapping: AnyPath | None = None,
    input_format: str | None = None,
    jobs: int | None = 1,
) -> Iterator[Document]:
    """The documents of files and folders, one at a time. '-' is standard input.

    A file's ending names its format, unless `input_format` does. `columns` gives a table's own
    column names by role, as in `{"title": "Nimi", "subjects": ["YSO", "Muut"]}`, and `mapping`
    is a file of XPath expressions for XML. A document that cannot be read raises an error, or
    is handed to `on_error` while the rest go on. `jobs` processes, or with None all cores,
    parse PDF, office and HTML files.
    """
    given = [Path(p) for group in paths for p in listed(group)]
    for path in given:
        if str(path) != "-" and not path.exists():
            is_text = " " in path.name and files.ending(path) not in READERS
            remedy = "Check the path." + " A text goes in a file or on standard input." * is_text
            missing = InputError("there is no such file or folder", path=path, remedy=remedy)
            (on_error or _raise)(missing)
    forced = f".{input_format.lower().lstrip('.')}" if input_format else None
    if forced and forced not in READERS:
        raise InputError(f"'{input_format}' is not a format", remedy=f"Use one of {_endings()}.")
    template = Source(
        Path(),
        "",
        forced or "",
        on_error or _raise,
        _columns(columns or {}),
        Path(mapping) if mapping else None,
    )
    present = [path for path in given if str(path) == "-" or path.exists()]
    return _documents(_sources(present, template), jobs)


def _sources(paths: list[Path], template: Source) -> Iterator[Source]:
    names = _TakenIds()

    def source(path: Path, origin: Path, ending: str) -> Source:
        name = path.relative_to(origin).as_posix()
        name = names.take(_printable(name), _printable(f"{origin.resolve().name}/{name}"))
        return replace(template, path=path, name=name, ending=ending)

    for path in folders.without_subject_files(paths):
        if str(path) == "-" or not path.is_dir():
            yield source(path, path.parent, template.ending or _ending_of(path, template))
            continue
        found = False
        for file in folders.walk(path, template.on_error):
            ending = files.ending(file)
            # Under a mapping or a format, other files are attachments or bystanders.
            if ending == (template.ending or (".xml" if template.mapping else ending)):
                found = True
                yield source(file, path, ending)
        if not found:
            remedy = f"Documents end in {_endings()}."
            template.on_error(InputError("this folder has no documents", path=path, remedy=remedy))


def _ending_of(path: Path, template: Source) -> str:
    ending = files.ending(path)
    return ".xml" if template.mapping and ending in ("", ".rdf") else ending


def _documents(sources: Iterable[Source], jobs: int | None) -> Iterator[Document]:
    ids = _TakenIds()
    for source, documents in _opened(sources, jobs):
        by_place, repeated = f"{source.name}:", 0  # ids by place differ anyway
        try:
            for document in documents:
                if source.ending in DOCUMENTS:
                    document = replace(document, subjects=folders.subjects_beside(source.path))
                name = document.id
                if not name.startswith(by_place) and (distinct := ids.take(name)) != name:
                    document, repeated = replace(document, id=distinct), repeated + 1
                yield document
        except AsiasanaError as error:
            source.on_error(error)
        if repeated:
            log.warning("%s: %d repeated ids were given ~2, ~3 and so on.", source.path, repeated)


def _opened(
    sources: Iterable[Source], jobs: int | None
) -> Iterator[tuple[Source, Iterable[Document]]]:
    """Each source with its documents. Workers read the files that take real parsing."""

    def is_slow(source: Source) -> bool:
        return source.ending in DOCUMENTS and source.ending != ".txt" and source.path.is_file()

    sources, ahead = tee(sources)
    slow = (replace(source, on_error=_raise) for source in ahead if is_slow(source))
    with closing(ordered_map(_read_whole, None, slow, jobs=jobs)) as parsed:
        for source in sources:
            if not is_slow(source):
                yield source, read_source(source)
            elif isinstance(outcome := next(parsed), AsiasanaError):
                source.on_error(outcome)
            else:
                yield source, outcome


def _read_whole(_: None, source: Source) -> list[Document] | AsiasanaError:
    try:
        return list(read_source(source))
    except AsiasanaError as error:
        return error


class _TakenIds:
    """The names taken so far, in a temporary database so that memory does not grow with them."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.execute("CREATE TABLE names (name TEXT PRIMARY KEY, uses) WITHOUT ROWID")
        weakref.finalize(self, self._database.close)

    def take(self, name: str, second_choice: str | None = None) -> str:
        if self._database.execute("INSERT OR IGNORE INTO names VALUES (?, 1)", [name]).rowcount:
            return name
        if second_choice:
            return self.take(second_choice)
        self._database.execute("UPDATE names SET uses = uses + 1 WHERE name = ?", [name])
        [[uses]] = self._database.execute("SELECT uses FROM names WHERE name = ?", [name])
        return self.take(f"{name}~{uses}")


def _columns(columns: Mapping[str, str | Iterable[str]]) -> dict[str, list[str]]:
    if unknown := sorted(set(columns) - set(ROLES)):
        raise InputError(
            f"'{unknown[0]}' is not a role of a column", remedy=f"Use {', '.join(ROLES)}."
        )
    return {role: [column_name(n) for n in listed(names)] for role, names in columns.items()}


def listed(one_or_many: Any) -> list[Any]:
    return [one_or_many] if isinstance(one_or_many, str | os.PathLike) else list(one_or_many)


def _printable(name: str) -> str:
    return os.fsencode(name).decode(errors="backslashreplace")


def _endings() -> str:
    return " ".join(sorted(READERS))


def _raise(error: AsiasanaError) -> None:
    raise error
