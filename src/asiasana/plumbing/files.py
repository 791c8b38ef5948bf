"""Opening and writing files: gzip, encodings, limits, and output that is whole or absent."""

import errno
import gzip
import io
import math
import os
import re
import shutil
import stat
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, BinaryIO, cast

from asiasana.errors import InputError, LimitError

if TYPE_CHECKING:
    from zipfile import ZipFile

AnyPath = str | os.PathLike[str]

SUBJECT_ENDINGS = (".tsv", ".key")  # of the file beside a document; of two, the first is used
MAX_BYTES = 500_000_000  # of what must be held whole: a document, an archive's member
MAX_LINE = 100_000_000
MAX_EXPANSION = 100  # of a gzipped stream, once it has given MAX_BYTES
DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
FREE_SPACE = "Free some space, or write to another disk."
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # in order of preference
_SAMPLE = 1 << 20
_SAVE_AS_UTF8 = "Save it as UTF-8."
_SIGNATURES = {
    b"%PDF-": "a PDF file (.pdf)",
    b"PK\x03\x04": "a ZIP archive (such as .docx, .xlsx or .odt)",
    b"\xd0\xcf\x11\xe0": "an old Office file (.doc, .xls) or one locked with a password",
    b"{\\rtf": "an RTF file",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
}


def ending(path: AnyPath) -> str:
    """What names the format: '.tsv' of 'Titles.TSV.gz'."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


@contextmanager
def open_bytes(path: AnyPath) -> Iterator[BinaryIO]:
    """The content, gunzipped if it is gzip. '-' is standard input."""
    with ExitStack() as stack:
        try:
            file = sys.stdin.buffer if str(path) == "-" else stack.enter_context(_open(path))
            head = file.read(2)
        except OSError as error:
            raise unreadable(path, error) from error
        stream: IO[bytes] = io.BufferedReader(_Rejoined(head, file), 1 << 16)
        if head == b"\x1f\x8b":
            stream = io.BufferedReader(_Gunzipped(stream, path), 1 << 16)
        yield cast(BinaryIO, stream)


def read_bytes(path: AnyPath) -> bytes:
    data = io.BytesIO()
    with open_bytes(path) as file:
        while block := file.read(_SAMPLE):
            data.write(block)
            if data.tell() > MAX_BYTES:
                raise _too_large(path)
    return data.getvalue()


def check_unpacked(path: AnyPath) -> None:
    """Meet the limit on unpacking now, and not after parsing all that comes before it."""
    with open_bytes(path) as file:
        while file.read(_SAMPLE):
            pass


def read_text(path: AnyPath) -> str:
    return decode(read_bytes(path), path)


def decode(data: bytes, path: AnyPath | None = None) -> str:
    """Text from UTF-8, UTF-16 or Windows-1252, less its byte order mark. Line ends are kept."""
    return data.decode(_encoding(data, path))


@contextmanager
def open_text(path: AnyPath) -> Iterator[IO[str]]:
    """A stream of text, in the encoding of its first megabyte. Every line ends in LF."""
    with open_bytes(path) as file:
        sample = head = file.read(_SAMPLE)
        if len(head) == _SAMPLE:  # end the sample on a whole character
            sample = head.rstrip(bytes(range(128, 256)))
            sample += b" " * (len(sample) % 2)
        rejoined = io.BufferedReader(_Rejoined(head, file), 1 << 16)
        try:
            yield io.TextIOWrapper(rejoined, _encoding(sample, path))
        except UnicodeDecodeError as error:
            near = error.object[max(error.start - 30, 0) : error.end].decode("ascii", "replace")
            raise InputError(
                f"the text stops being {error.encoding} at {near!r}",
                path=path,
                remedy=_SAVE_AS_UTF8,
            ) from error


def read_lines(path: AnyPath) -> Iterator[str]:
    """The lines as a text file gives them, with their LF."""
    with open_text(path) as file:
        for number, line in enumerate(iter(partial(file.readline, MAX_LINE), ""), 1):
            if len(line) == MAX_LINE:
                problem = f"a line may have up to {MAX_LINE:,} characters"
                raise LimitError(problem, path=path, line=number, remedy="Split it.")
            yield line


def open_zip(data: bytes, path: AnyPath, kind: str) -> "ZipFile":
    """An office document's archive, once it is known not to unpack beyond the limit."""
    from zipfile import BadZipFile, ZipFile

    try:
        archive = ZipFile(io.BytesIO(data))
    except (BadZipFile, NotImplementedError, ValueError) as error:
        raise not_a(kind, data, path, b"PK") from error
    if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
        raise _too_large(path)
    return archive


def not_a(kind: str, data: bytes, path: AnyPath | None, signature: bytes = b"") -> InputError:
    """Why data that should be of this kind, and begin with this signature, could not be read."""
    if not data:
        return InputError("the file is empty", path=path, remedy="Copy it again.")
    if signature and data.startswith(signature):
        problem = f"this is not {kind}, or it is damaged or cut short"
        return InputError(problem, path=path, remedy="Check its ending, or copy it again.")
    real = next((f" but {name}" for s, name in _SIGNATURES.items() if data.startswith(s)), "")
    return InputError(
        f"this is not {kind}{real}",
        path=path,
        remedy=f"Give it the ending of its real format, or save it as {kind} with no password.",
    )


def unreadable(path: AnyPath, error: OSError) -> InputError:
    return InputError(error.strerror or str(error), path=path, remedy="Check the path.")


@contextmanager
def replacing(path: AnyPath) -> Iterator[BinaryIO]:
    """A file that takes the path's place only once it is whole. '-' is standard output.

    A name that ends in .gz is gzipped.
    """
    if str(path) == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    target = Path(path)
    if target.exists() and not target.is_file():  # a pipe or device cannot be swapped
        with target.open("wb") as file:
            yield file
        return
    gzipped, target = target.suffix.lower() == ".gz", target.resolve()
    draft = target.with_name(f".{target.name[:50]}.{os.urandom(4).hex()}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(0o600 if target.exists() else 0o666)
    except OSError as error:
        raise unreadable(path, error) from error
    try:
        with naming(path), draft.open("wb") as file:
            if gzipped:
                with gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
                    yield cast(BinaryIO, packed)
            else:
                yield file
        put_in_place(draft, target)
    finally:
        draft.unlink(missing_ok=True)


def put_in_place(draft: Path, target: Path) -> None:
    """Make a finished file the target in one step, with the mode of the file that it replaces."""
    with draft.open("rb+") as file:
        os.fsync(file.fileno())  # or a power cut could leave an empty file in place of a whole one
    if target.exists():
        shutil.copymode(target, draft)
    draft.replace(target)


@contextmanager
def naming(path: AnyPath) -> Iterator[None]:
    """Have a full disk name what was being written, which the system does not."""
    try:
        yield
    except OSError as error:
        if error.errno in DISK_FULL:
            error.filename = os.fspath(path)
        raise


def printable(text: str) -> str:
    """Users' text must not steer a terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def refuse_overwrite(output: AnyPath, inputs: Iterable[Any]) -> None:
    """Stop if the output is an input, under any name, or a file that is read with one."""
    target = Path(output)
    if str(output) != "-" and not target.is_file():
        return
    written = _file_behind(output, sys.stdout)
    for given in inputs:
        if written and isinstance(given, str | os.PathLike):
            read = _file_behind(given, sys.stdin)
            if read and os.path.samestat(read, written):
                what = "standard input" if str(given) == "-" else given
                problem = f"the output would overwrite the input {what}"
                raise InputError(problem, path=output, remedy="Write it somewhere else.")
        if str(output) == "-" or str(given) == "-":
            continue
        if not isinstance(given, str | os.PathLike) or not os.access(given, os.F_OK):
            continue
        source = Path(given)
        if any(map(source.samefile, target.resolve().parents)):
            what = "a file in the input folder"
        elif target.suffix in SUBJECT_ENDINGS and source.resolve() == target.resolve().with_suffix(
            source.suffix
        ):
            what = "what may be the subjects of"
        else:
            continue
        problem = f"the output would overwrite {what} {source}"
        raise InputError(problem, path=output, remedy="Write it somewhere else.")


def cache_folder() -> Path:
    if chosen := os.environ.get("ASIASANA_CACHE"):
        return Path(chosen)
    from platformdirs import user_cache_path

    return user_cache_path("asiasana")


def _file_behind(path: AnyPath, stream: IO[str]) -> os.stat_result | None:
    """The regular file at a path, or for '-' the one that the shell has tied the stream to."""
    try:
        status = os.fstat(stream.fileno()) if str(path) == "-" else Path(path).stat()
    except (OSError, ValueError, AttributeError):
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def _open(path: AnyPath) -> BinaryIO:
    return Path(path).open("rb")


def _too_large(path: AnyPath) -> LimitError:
    problem = f"the content is larger than the limit of {MAX_BYTES // 10**6} MB"
    return LimitError(problem, path=path, remedy="Split it.")


def _encoding(data: bytes, path: AnyPath | None) -> str:
    from charset_normalizer import from_bytes

    # The library's judgement of what looks like language refuses short Finnish, so it is off.
    fits = from_bytes(
        data, 1, 8, threshold=math.inf, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    )
    fit = min(fits, key=lambda fit: _ENCODINGS.index(fit.encoding), default=None)
    text = str(fit) if fit is not None else ""
    if data.startswith(tuple(_SIGNATURES)):
        raise not_a("text", data, path)
    if "\0" in text:
        problem = "this has NUL characters, so it is not text, or it is UTF-16 without a BOM"
        raise InputError(problem, path=path, remedy=f"Check its ending. {_SAVE_AS_UTF8}")
    # 'Ã¤' is what Windows-1252 makes of UTF-8 that was cut short or joined to something else.
    if fit is None or (fit.encoding == "cp1252" and re.search("Ã[¤¥¶©]", text)):
        raise InputError(
            "this is not text in one encoding: UTF-8, UTF-16 or Windows-1252",
            path=path,
            remedy=f"Check that it is whole and has the right ending. {_SAVE_AS_UTF8}",
        )
    return fit.encoding.replace("utf_8", "utf_8_sig")


class _Rejoined(io.RawIOBase):
    """A stream with the bytes that were taken to look at put back, for pipes cannot seek."""

    def __init__(self, head: bytes, rest: IO[bytes]) -> None:
        self._head, self._rest = io.BytesIO(head), cast(io.BufferedIOBase, rest)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._head.readinto(buffer) or self._rest.readinto(buffer)


class _Gunzipped(io.RawIOBase):
    def __init__(self, packed: IO[bytes], path: AnyPath) -> None:
        self._file, self._path = gzip.GzipFile(fileobj=packed), path
        size = 0 if str(path) == "-" else Path(path).stat().st_size
        self._limit = max(MAX_BYTES, MAX_EXPANSION * size)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count = self._file.readinto(buffer)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            problem = "this gzip file is damaged or cut short"
            raise InputError(problem, path=self._path, remedy="Copy it again.") from error
        if self._file.tell() > self._limit:
            problem = f"this unpacks to more than the limit of {self._limit // 10**6} MB"
            raise LimitError(problem, path=self._path, remedy="Unpack it first.")
        return count
