"""Which files of a folder are documents, and the subject files that stand beside them."""

import logging
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from asiasana.corpus.document import Subject
from asiasana.corpus.fields import as_subject, parse_subjects
from asiasana.corpus.readers.source import DOCUMENTS, READERS
from asiasana.errors import AsiasanaError, InputError
from asiasana.plumbing import files
from asiasana.plumbing.files import SUBJECT_ENDINGS

log = logging.getLogger(__name__)


def walk(folder: Path, on_error: Callable[[AsiasanaError], None]) -> Iterator[Path]:
    """The readable files at any depth, in the order of their names."""
    skipped: Counter[str] = Counter()
    visited = set()
    for top, folders, names in os.walk(
        folder, onerror=lambda e: on_error(files.unreadable(e.filename, e)), followlinks=True
    ):
        if (real := Path(top).resolve()) in visited:  # a link back to where we have been
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(filter(_is_visible, folders))
        paths = [Path(top, name) for name in sorted(filter(_is_visible, names))]
        for path in without_subject_files(paths):
            if files.ending(path) in READERS:
                yield path
            else:
                skipped[files.ending(path) or "no ending"] += 1
    if skipped:
        counts = ", ".join(f"{count} ({kind})" for kind, count in skipped.most_common(10))
        log.warning("%s: passed over files that are not documents: %s.", folder, counts)


def without_subject_files(paths: list[Path]) -> list[Path]:
    documents = {_stem(path) for path in paths if files.ending(path) in DOCUMENTS}
    return [p for p in paths if files.ending(p) not in SUBJECT_ENDINGS or _stem(p) not in documents]


def subjects_beside(document: Path) -> tuple[Subject, ...]:
    stem = _stem(document)
    for ending in (*SUBJECT_ENDINGS, *map(str.upper, SUBJECT_ENDINGS)):
        if os.access(stem + ending, os.F_OK):
            return read_subjects(stem + ending)
    return ()


def read_subjects(path: files.AnyPath) -> tuple[Subject, ...]:
    """A .key or .tsv file. A line is `<uri>`, `<uri> TAB label`, a bare URI or a label."""
    subjects: list[Subject] = []
    above_gap = 0  # how many stand above the first empty row that follows some
    for number, line in enumerate(files.read_lines(path), 1):
        cells = [
            cell for cell in (c.strip().strip('"') for c in line.split("\t")) if cell.strip(";, ")
        ]
        if not cells:
            above_gap = above_gap or len(subjects)
            continue
        if line.startswith(("# ", "```")):
            continue
        is_header = cells[0].casefold() in ("uri", "label") and "://" not in line
        if is_header and (cells[1:] or not subjects):
            subjects, above_gap = subjects if any(s.uri for s in subjects) else [], 0
            continue
        if "://" not in line and not re.match("<?urn:", cells[0], re.IGNORECASE):
            subjects.append(as_subject(cells[0]))
            continue
        found = parse_subjects(";".join(cells))
        uris, labels = [s.uri for s in found if s.uri], [s.label for s in found if s.label]
        if not uris:
            remedy = "Write '<uri> TAB label', a URI or a label."
            raise InputError("this is not a subject", path=path, line=number, remedy=remedy)
        label = labels[0].strip(' ,"') if labels and len(uris) == 1 else None
        subjects += [Subject(uri, label) for uri in uris]
    title, rest = subjects[:above_gap], subjects[above_gap:]
    if rest and all(s.uri for s in rest) and not any(s.uri for s in title):
        subjects = rest
    return tuple(dict.fromkeys(subjects))


def _stem(path: Path) -> str:
    return re.sub(r"\.[^./\\]*$", "", str(path).removesuffix(".gz"))


def _is_visible(name: str) -> bool:
    return not name.startswith((".", "~$", "__MACOSX"))
