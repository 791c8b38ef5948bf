"""Which files of a folder are documents, and the subject files that stand beside them."""

import logging
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from asiasana.corpus.document import Subject
from asiasana.corpus.fields import TEXT_ROLES, as_subject, parse_subjects, role_of
from asiasana.corpus.readers.source import DOCUMENTS, ITEM, READERS
from asiasana.errors import AsiasanaError, InputError
from asiasana.plumbing import files
from asiasana.plumbing.files import SUBJECT_ENDINGS

_URI_FIRST = re.compile(r"\W*(https?://|urn:)\S+$", re.IGNORECASE)
_HEADING_WORD = re.compile(
    r"\b(asiasan|avainsan|aihe(et|\b)|key ?(word|phrase)|subject|topics|ämnesord|nyckelord)",
    re.IGNORECASE,
)

log = logging.getLogger(__name__)


def walk(
    folder: Path, on_error: Callable[[AsiasanaError], None], *, items: bool = True
) -> Iterator[Path]:
    """The readable files at any depth, in the order of their names.

    With `items`, a folder in Simple Archive Format gives only its dublin_core.xml.
    """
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
        if items and ITEM in names:
            paths = without_parts_of_items(paths)
            if "contents" in names:
                folders[:] = [name for name in folders if Path(top, name, ITEM).exists()]
        for path in without_subject_files(paths):
            if files.ending(path) in READERS:
                yield path
            else:
                skipped[files.ending(path) or "no ending"] += 1
    if skipped:
        counts = ", ".join(f"{count} ({kind})" for kind, count in skipped.most_common(10))
        log.warning("%s: passed over files that are not documents: %s.", folder, counts)


def without_parts_of_items(paths: list[Path]) -> list[Path]:
    """An item's files are read with its dublin_core.xml. If it lists none, only its metadata is."""
    items = {p.parent: (p.parent / "contents").is_file() for p in paths if p.name == ITEM}

    def is_part(path: Path) -> bool:
        return items[path.parent] or path.match("metadata_*.xml") or path.name == "handle"

    return [p for p in paths if p.name == ITEM or p.parent not in items or not is_part(p)]


def without_subject_files(paths: list[Path]) -> list[Path]:
    documents = {_stem(path) for path in paths if files.ending(path) in DOCUMENTS}
    kept = [p for p in paths if _stem(p) not in documents or not is_subject_file(p)]
    if corpora := [p for p in kept if p.suffix.lower() == ".tsv" and _stem(p) in documents]:
        log.warning(
            "%s%s: read as a corpus. As the subjects of the document beside it, "
            "its lines would be '<uri> TAB label'.",
            corpora[0],
            f" and {len(corpora) - 1:,} more" * (len(corpora) > 1),
        )
    return kept


def is_subject_file(path: files.AnyPath) -> bool:
    """Whether this is a list of subjects, and not a corpus that has a document's name."""
    if (ending := files.ending(path)) != ".tsv":
        return ending in SUBJECT_ENDINGS
    try:
        with files.open_bytes(path) as file:
            head = file.read(1 << 16).replace(b"\0", b"")  # only tabs and ASCII matter here
    except InputError:
        return True  # reading it tells why
    is_corpus = False
    for line in head.lstrip(b"\xef\xbb\xbf\xff\xfe").splitlines()[:50]:
        cells = [c.strip(' "').lower() for c in line.decode(errors="replace").split("\t")]
        if not (cells := list(filter(None, cells))):
            continue
        if _URI_FIRST.match(cells[0]):
            return True
        if cells[1:] and any(role_of(cell) in TEXT_ROLES for cell in cells):
            return False
        if cells[0] in ("uri", "label"):
            return True
        # A label may have a count or a score beside it; a text has words or URIs.
        is_corpus |= any(letter.isalpha() for cell in cells[1:] for letter in cell)
    return not is_corpus


def subject_file_of(document: Path) -> Path | None:
    stem = _stem(document)
    names = (stem + ending for ending in (*SUBJECT_ENDINGS, *map(str.upper, SUBJECT_ENDINGS)))
    present = (Path(name) for name in names if os.access(name, os.F_OK))
    return next(filter(is_subject_file, present), None)


def read_subjects(path: files.AnyPath, encoding: str | None = None) -> tuple[Subject, ...]:
    """A .key or .tsv file. A line is `<uri>`, `<uri> TAB label`, a bare URI or a label."""
    subjects: list[Subject] = []
    gaps: set[int] = set()  # how many subjects stand above each empty row
    for number, line in enumerate(files.read_lines(path, encoding), 1):
        cells = [
            cell for cell in (c.strip().strip('"') for c in line.split("\t")) if cell.strip(";, ")
        ]
        if not cells:
            gaps.add(len(subjects))
            continue
        if line.startswith(("# ", "```")):
            continue
        is_header = cells[0].casefold() in ("uri", "label") and "://" not in line
        if is_header and (cells[1:] or not subjects):
            subjects, gaps = subjects if any(s.uri for s in subjects) else [], set()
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
    inner_gaps = sorted(gaps - {0, len(subjects)})
    length = _title_length(subjects, inner_gaps)
    if not length and _is_label_above_uris(subjects):
        log.warning("%s: %r was taken for a title, as it has no URI.", path, subjects[0].label)
        length = 1
    return tuple(dict.fromkeys(subjects[length:]))


def _is_label_above_uris(lines: list[Subject]) -> bool:
    if len(lines) < 3 or lines[0].uri or (lines[0].label or "")[:1].islower():
        return False
    return all(line.uri for line in lines[1:])


def _title_length(lines: list[Subject], gaps: list[int]) -> int:
    """How many of the first lines are a title, which is set apart or written unlike the rest."""
    length = gaps[0] if gaps else 1
    title, rest = lines[:length], lines[length:]
    if not rest or any(line.uri for line in title):
        return 0
    first = title[0].label or ""
    if first.endswith(":") and length == 1:
        return 1
    if gaps and all(line.uri for line in rest):
        return length
    is_unlike = not first[:1].islower() and any(s.uri or (s.label or "").islower() for s in rest)
    if len(gaps) == 1 and length <= 3 and not first[:1].islower():
        return length if is_unlike or length < len(rest) or _HEADING_WORD.search(first) else 0
    return 1 if _HEADING_WORD.search(first) and (is_unlike or _is_one_word(first)) else 0


def _is_one_word(label: str) -> bool:
    return label.isalpha() and not label.islower()


def _stem(path: Path) -> str:
    return re.sub(r"\.[^./\\]*$", "", str(path).removesuffix(".gz"))


def _is_visible(name: str) -> bool:
    return not name.startswith((".", "~$", "__MACOSX"))
