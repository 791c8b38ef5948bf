"""Form fields and uploaded files."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import parse_qsl

from fastapi import HTTPException, Request, UploadFile
from pydantic import BaseModel

from asiasana.corpus import Document, read_corpus
from asiasana.errors import AsiasanaError, InputError
from asiasana.plumbing import files

URLENCODED, MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"
_MOST_FIELDS = 1000
_LONGEST_NAME = 200  # bytes


async def read_form(request: Request) -> list[tuple[str, str]]:
    """Several times faster than the framework's parser, and with no limit on one field."""
    kind, _, parameters = request.headers.get("content-type", URLENCODED).lower().partition(";")
    if kind.strip() == MULTIPART:
        async with request.form(max_part_size=len(await request.body())) as form:
            return [
                (name, value if isinstance(value, str) else files.decode(await value.read()))
                for name, value in form.multi_items()
            ]
    if kind.strip() != URLENCODED:
        raise HTTPException(415, f"Send the fields as {URLENCODED} or {MULTIPART}.")
    charset = parameters.partition("charset=")[2].strip('" ') or "utf-8"
    try:
        query = (await request.body()).decode(charset)
        return parse_qsl(query, True, False, charset, "strict", _MOST_FIELDS)
    except (LookupError, UnicodeError):
        remedy = "Send UTF-8, or name the charset in Content-Type."
        raise InputError(f"the form is not in {charset}", remedy=remedy) from None
    except ValueError:
        raise InputError(f"the form has over {_MOST_FIELDS} fields") from None


def form_body(model: type[BaseModel]) -> dict[str, Any]:
    """The OpenAPI description of a body that `read_form` reads."""
    content = {URLENCODED: {"schema": model.model_json_schema()}}
    return {"requestBody": {"required": True, "content": content}}


@contextmanager
def read_uploads(
    uploads: Sequence[UploadFile], on_error: Callable[[AsiasanaError], None]
) -> Iterator[Iterator[Document]]:
    """The documents of files in any format. They lie in a private folder until the block ends."""

    def report(error: AsiasanaError) -> None:
        error.path = error.path and Path(error.path).name
        on_error(error)

    with TemporaryDirectory(prefix="asiasana-") as folder:
        paths: list[Path] = []
        for upload in uploads:
            name = _safe_name(upload.filename or "")
            path = Path(folder, "files", name)
            if path.exists():
                path = Path(folder, str(len(paths)), name)
            path.parent.mkdir(exist_ok=True)
            with path.open("wb") as file:
                shutil.copyfileobj(upload.file, file)
            paths.append(path)
        yield read_corpus(paths, on_error=report)


def _safe_name(given: str) -> str:
    name = "".join(filter(str.isprintable, PureWindowsPath(given).name)).replace(":", "_")
    return name.encode()[-_LONGEST_NAME:].decode(errors="ignore").lstrip(". ") or "document.txt"
