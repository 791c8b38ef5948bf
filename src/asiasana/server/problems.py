"""Every failure as application/problem+json (RFC 9457)."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException

from asiasana.errors import AsiasanaError, InputError, LimitError
from asiasana.review.database import NotFoundError

MEDIA_TYPE = "application/problem+json"
_STATUSES = ((NotFoundError, 404), (LimitError, 413), (InputError, 400), (AsiasanaError, 503))


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str


# For the OpenAPI description. With these, FastAPI leaves out its own 422.
RESPONSES: dict[int | str, dict[str, Any]] = {
    status: {
        "description": meaning,
        "content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}},
    }
    for status, meaning in (("4XX", "The request is refused"), (503, "Try again later"))
}


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    printable = detail.encode(errors="backslashreplace").decode()
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=printable)
    return JSONResponse(body.model_dump(), status, headers, MEDIA_TYPE)


def answer_with_problems(app: FastAPI) -> None:
    for kind in (AsiasanaError, HTTPException, RequestValidationError, ValidationError):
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
    return problem(next(code for kind, code in _STATUSES if isinstance(error, kind)), str(error))
