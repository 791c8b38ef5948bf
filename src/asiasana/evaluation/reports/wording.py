"""The words and number forms of reports, in English and Finnish."""

import math
import tomllib
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any

from asiasana.errors import InputError
from asiasana.plumbing.files import printable

LANGUAGES = ("en", "fi")
_FIXED_SPACE = "\N{NO-BREAK SPACE}"


class PValue(float):
    """A number that is shown as papers show a p-value."""


class Phrasebook(Formatter):
    """Called with a key of wording.toml, whose head tells the forms that a field can take."""

    def __init__(self, language: str = "en") -> None:
        if language not in LANGUAGES:
            remedy = f"Use {' or '.join(LANGUAGES)}."
            raise InputError(f"reports are not worded in '{language}'", remedy=remedy)
        self.language = language

    def __call__(self, key: str, **fields: Any) -> str:
        return self.format(_phrases()[key][LANGUAGES.index(self.language)], **fields)

    def each(self, keys: str) -> list[str]:
        return list(map(self, keys.split()))

    def measure(self, name: str) -> str:
        """The title of one of the metrics."""
        kind, at, depth = name.partition("@")
        return self(kind) + at + depth

    def shown(self, cell: Any, digits: int = 3) -> str:
        match cell:
            case None:
                return "–"
            case bool():
                return self("yes" if cell else "no")
            case int():
                return self.digits(f"{cell:,}")
            case float() if math.isnan(cell):
                return "–"
            case PValue():
                return self.digits("<0.001" if cell < 0.001 else f"{cell:.3f}")
            case float():
                return self.digits(f"{cell * (1 + 1e-12):z,.{digits}f}")  # 38/80 is 0.48, by hand
            case tuple():
                return self(
                    "bounds", low=self.shown(cell[0], digits), high=self.shown(cell[1], digits)
                )
            case list():
                return ", ".join(self.shown(part, digits) for part in cell)
        return _FIXED_SPACE.join(map(printable, str(cell).split(_FIXED_SPACE)))

    def digits(self, number: str) -> str:
        """A number that is written in English, with this language's separators."""
        finnish = self.language == "fi"
        return number.replace(",", _FIXED_SPACE).replace(".", ",") if finnish else number

    def format_field(self, value: Any, format_spec: str) -> str:
        if "|" in format_spec:
            return f"{self.shown(value)} {format_spec.split('|')[value != 1]}"
        if format_spec == "%":
            return self("percent", number=self.shown(100.0 * value, 0))
        if format_spec == "g":
            return self.digits(f"{value:.3g}")
        if format_spec == "p":
            return (
                f"p < {self.shown(0.001)}" if value < 0.001 else f"p = {self.shown(PValue(value))}"
            )
        digits = int(format_spec or 3)
        if isinstance(value, tuple):
            return self(
                "range", low=self.shown(value[0], digits), high=self.shown(value[1], digits)
            )
        return self.shown(value, digits)


ENGLISH = Phrasebook()


@cache
def _phrases() -> dict[str, list[str]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
