"""Form fields."""

from typing import Any
from urllib.parse import parse_qsl

from fastapi import HTTPException, Request
from pydantic import BaseModel

from asiasana.errors import InputError
from asiasana.plumbing import files

URLENCODED, MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"
_MOST_FIELDS = 1000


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
