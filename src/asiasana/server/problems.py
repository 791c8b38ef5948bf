"""Every failure as application/problem+json (RFC 9457)."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field, ValidationError
from starlette.exceptions import HTTPException

from asiasana.errors import AsiasanaError, InputError, LimitError
from asiasana.plumbing.files import DISK_FULL
from asiasana.review.collection import FinishedError, NoDocumentError
from asiasana.review.database import DiskFullError, NotFoundError, StorageError
from asiasana.review.people import NameTakenError
from asiasana.review.reasons import WithheldError

MEDIA_TYPE = "application/problem+json"
_FULL = 507, "disk_full"
_OUTCOMES: dict[type, tuple[int, str | None]] = {
    NoDocumentError: (404, "no_document"),
    NotFoundError: (404, None),
    FinishedError: (409, "finished"),
    NameTakenError: (409, "name_taken"),
    WithheldError: (409, "withheld"),
    LimitError: (413, None),
    InputError: (400, None),
    DiskFullError: _FULL,
    StorageError: (503, "storage"),
    AsiasanaError: (503, None),
}


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str
    code: str | None = Field(None, description="The cause, where the status leaves it open.")


# For the OpenAPI description. With these, FastAPI leaves out its own 422.
RESPONSES: dict[int | str, dict[str, Any]] = {
    status: {
        "description": meaning,
        "content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}},
    }
    for status, meaning in (("4XX", "The request is refused"), ("5XX", "Try again later"))
}


def problem(
    status: int,
    detail: str,
    headers: Mapping[str, str] | None = None,
    code: str | None = None,
    **more: Any,
) -> JSONResponse:
    printable = detail.encode(errors="backslashreplace").decode()
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=printable, code=code)
    return JSONResponse(body.model_dump(exclude_none=True) | more, status, headers, MEDIA_TYPE)


def answer_with_problems(app: FastAPI) -> None:
    for kind in (AsiasanaError, OSError, HTTPException, RequestValidationError, ValidationError):
        app.add_exception_handler(kind, _answer)


async def _answer(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return problem(error.status_code, error.detail, error.headers)
    if isinstance(error, RequestValidationError | ValidationError):
        # Not the offending value, which may be a whole confidential text.
        faults = [
            f"{'.'.join(map(str, fault['loc']))[:100] or 'body'}: {fault['msg']}"
            for fault in error.errors()[:5]
        ]
        return problem(400, "; ".join(faults))
    if is_disk_full(error):
        return problem(_FULL[0], "The server's disk is full. Free some space.", code=_FULL[1])
    if isinstance(error, OSError):
        return problem(503, f"The server cannot use a file: {error.strerror}.", code="storage")
    status, code = next(outcome for kind, outcome in _OUTCOMES.items() if isinstance(error, kind))
    return problem(status, str(error), code=code)


def is_disk_full(error: BaseException) -> bool:
    return any(getattr(each, "errno", None) in DISK_FULL for each in (error, error.__cause__))
