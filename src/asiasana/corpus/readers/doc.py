"""Word 97–2003."""

import re
from collections.abc import Iterator

import unword

from asiasana.corpus.document import Document
from asiasana.corpus.markup import PARAGRAPH, tidy
from asiasana.corpus.readers.source import Source
from asiasana.plumbing import files

_SIGNATURE = b"\xd0\xcf\x11\xe0"
# Word's marks for a cell's end, a hyphen that does not break, and an optional one.
_MARKS = str.maketrans({"\x07": "\n", "\x1e": "-", "\x1f": ""})


def read(source: Source) -> Iterator[Document]:
    data = files.read_bytes(source.path)
    if _is_locked(data):
        raise source.locked()
    try:
        parsed = unword.parse_doc(data)
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic of the library is no Exception
        raise files.not_a("a Word 97–2003 file", data, source.path, _SIGNATURE) from error
    text = PARAGRAPH.join([parsed.body_text, *parsed.textboxes]).translate(_MARKS)
    if not (text := tidy(re.sub("[\x00-\x08\x0e-\x1b]", "", text))):
        raise source.no_text()
    yield Document(text, source.name)


def _is_locked(data: bytes) -> bool:
    """The document's header starts a sector, and has a flag for encryption."""
    for start in range(512, len(data) - 12, 512):
        if data[start : start + 2] == b"\xec\xa5":
            return data.startswith(_SIGNATURE) and bool(data[start + 11] & 1)
    return False
