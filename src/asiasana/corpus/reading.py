"""From paths to a stream of documents."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from asiasana import files
from asiasana.corpus import folders
from asiasana.corpus.document import Document
from asiasana.corpus.fields import NAMES
from asiasana.corpus.readers import DOCUMENTS, READERS, Source, read_source
from asiasana.errors import AsiasanaError, InputError
from asiasana.files import AnyPath
from asiasana.tables import column_name

ROLES = (*NAMES, "ignore")

log = logging.getLogger(__name__)


def read_corpus(
    *paths: AnyPath | Iterable[AnyPath],
    on_error: Callable[[AsiasanaError], None] | None = None,
    columns: Mapping[str, str | Iterable[str]] | None = None,
    mapping: AnyPath | None = None,
    input_format: str | None = None,
) -> Iterator[Document]:
    """The documents of files and folders, one at a time. '-' is standard input.

    A file's ending names its format, unless `input_format` does. `columns` gives a table's own
    column names by role, as in `{"title": "Nimi", "subjects": ["YSO", "Muut"]}`, and `mapping`
    is a file of XPath expressions for XML. A document that cannot be read raises an error, or
    is handed to `on_error` while the rest go on.
    """
    given = [Path(p) for group in paths for p in _listed(group)]
    for path in given:
        if str(path) != "-" and not path.exists():
            missing = InputError(
                "there is no such file or folder", path=path, remedy="Check the path."
            )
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
    return _with_distinct_ids(_sources(present, template))


def _sources(paths: list[Path], template: Source) -> Iterator[Source]:
    names: dict[str, int] = {}

    def source(path: Path, name: str, ending: str) -> Source:
        name = _unused(_printable(path.as_posix() if name in names else name), names)
        return replace(template, path=path, name=name, ending=ending)

    for path in folders.without_subject_files(paths):
        if str(path) == "-" or not path.is_dir():
            yield source(path, path.name, template.ending or files.ending(path))
            continue
        count = len(names)
        for file in folders.walk(path, template.on_error):
            ending = files.ending(file)
            # Under a mapping or a format, other files are attachments or bystanders.
            if ending == (template.ending or (".xml" if template.mapping else ending)):
                yield source(file, file.relative_to(path).as_posix(), ending)
        if len(names) == count:
            remedy = f"Documents end in {_endings()}."
            template.on_error(InputError("this folder has no documents", path=path, remedy=remedy))


def _with_distinct_ids(sources: Iterable[Source]) -> Iterator[Document]:
    ids: dict[str, int] = {}
    for source in sources:
        by_place, repeated = f"{source.name}:", 0  # ids by place differ anyway, and are not kept
        try:
            for document in read_source(source):
                if source.ending in DOCUMENTS:
                    subjects = folders.subjects_beside(source.path)
                    document = replace(document, subjects=subjects or document.subjects)
                name = document.id
                if not name.startswith(by_place) and (distinct := _unused(name, ids)) != name:
                    document, repeated = replace(document, id=distinct), repeated + 1
                yield document
        except AsiasanaError as error:
            source.on_error(error)
        if repeated:
            log.warning("%s: %d repeated ids were given ~2, ~3 and so on.", source.path, repeated)


def _unused(name: str, used: dict[str, int]) -> str:
    distinct = name
    while distinct in used:
        used[name] += 1
        distinct = f"{name}~{used[name]}"
    used[distinct] = 1
    return distinct


def _columns(columns: Mapping[str, str | Iterable[str]]) -> dict[str, list[str]]:
    if unknown := sorted(set(columns) - set(ROLES)):
        raise InputError(
            f"'{unknown[0]}' is not a role of a column", remedy=f"Use {', '.join(ROLES)}."
        )
    return {role: [column_name(n) for n in _listed(names)] for role, names in columns.items()}


def _listed(one_or_many: Any) -> list[Any]:
    return [one_or_many] if isinstance(one_or_many, str | os.PathLike) else list(one_or_many)


def _printable(name: str) -> str:
    return os.fsencode(name).decode(errors="backslashreplace")


def _endings() -> str:
    return " ".join(sorted(READERS))


def _raise(error: AsiasanaError) -> None:
    raise error
