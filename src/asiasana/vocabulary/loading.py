"""From sources to a vocabulary, by way of a cache that is keyed by their content."""

import logging
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import xxhash

from asiasana.errors import InputError, ModelError
from asiasana.plumbing import files, storage, tables
from asiasana.vocabulary import download
from asiasana.vocabulary.compiled import CompiledVocabulary
from asiasana.vocabulary.statements import Statements

_KIND, _VERSION = "vocabulary", 1
_TABLES = {*tables.ENDINGS, ".tab", ".txt"}

_Source = str | PathLike[str] | CompiledVocabulary

log = logging.getLogger(__name__)


def load_arrays(sources: Sequence[_Source], refresh: bool = False) -> storage.Arrays:
    parts = [part for source in sources for part in _locate(source, refresh)]
    if not parts:
        raise InputError("no vocabulary was named", remedy=f"Give {download.CHOICES}.")
    folder = files.cache_folder() / "vocabularies" / _key(parts)
    try:
        return storage.read_folder(folder, _KIND, _VERSION)[1]
    except (ModelError, OSError):
        arrays = _compile(parts)
    try:
        storage.write_folder(folder, _KIND, _VERSION, {}, arrays)
    except (ModelError, OSError) as error:
        log.warning("The vocabulary was not cached (%s). ASIASANA_CACHE sets the folder.", error)
    return arrays


def _locate(source: _Source, refresh: bool) -> Sequence[Path | CompiledVocabulary]:
    if isinstance(source, CompiledVocabulary):
        return [source]
    if isinstance(source, str) and (urls := download.urls_of(source)):
        return [download.fetch(url, lambda path: load_arrays([path]), refresh) for url in urls]
    path = Path(source)
    if not path.is_file():
        raise InputError(
            "this is not a regular file" if path.exists() else "there is no such vocabulary file",
            path=path,
            remedy=f"Give {download.CHOICES}.",
        )
    return [path]


def _is_table(path: Path) -> bool:
    return files.ending(path) in _TABLES


def _key(parts: Sequence[Path | CompiledVocabulary]) -> str:
    # The readers' own code is part of the key, so an upgrade never meets an old compilation.
    folders = Path(__file__).parent, Path(files.__file__).parent
    code = [file for folder in folders for file in sorted(folder.glob("*.py"))]
    digest = xxhash.xxh3_128()
    for part in [*code, *parts]:
        if isinstance(part, CompiledVocabulary):
            digest.update(part.fingerprint.encode())
            continue
        digest.update(f"{files.ending(part)} {part.stat().st_size}".encode())
        with part.open("rb") as file:
            while block := file.read(1 << 18):
                digest.update(block)
    return digest.hexdigest()


def _read(parts: Sequence[Path | CompiledVocabulary]) -> Statements:
    statements = Statements()
    for part in parts:
        size = statements.size()
        if isinstance(part, CompiledVocabulary):
            statements.add_vocabulary(part)
        elif _is_table(part):
            from asiasana.vocabulary.table import read_concept_table

            files.check_unpacked(part)
            read_concept_table(part, statements)
        else:
            from asiasana.vocabulary.rdf import read_rdf

            read_rdf(part, statements)
        if statements.size() == size:
            raise InputError(
                "found no concepts",
                path=str(part),
                remedy="Check that the file is whole, and that it is SKOS, OWL or a table.",
            )
        statements.end_source()
    return statements


def _compile(parts: Sequence[Path | CompiledVocabulary]) -> storage.Arrays:
    from asiasana.vocabulary.compiler import compile_arrays

    try:
        return compile_arrays(_read(parts))
    except InputError as error:
        error.path = error.path or ", ".join(map(str, parts))
        raise
