"""The words for librarians. Signals and stages declare English, which wording.toml translates."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from asiasana.errors import InputError
from asiasana.signals.features import Feature, Group, Origin

LANGUAGES = ("fi", "sv", "en")


class Wording:
    def __init__(self, language: str) -> None:
        if language not in LANGUAGES:
            raise InputError(
                f"explanations are not worded in '{language}'",
                remedy=f"Use one of {', '.join(LANGUAGES)}.",
            )
        self.language, self._column = language, LANGUAGES.index(language)

    def say(self, sentence: str, **fields: Any) -> str:
        shown = {k: self.number(v) if isinstance(v, float) else v for k, v in fields.items()}
        return _phrases()["sentences"][sentence][self._column].format(**shown)

    def number(self, value: float, form: str = "z.2f") -> str:
        return format(value, form).replace(".", "." if self.language == "en" else ",")

    def phrase(self, english: str, origin: Origin = Origin.OWN) -> str:
        """One that has no translation stays in English."""
        return self._translated(origin.wording).format(self._translated(english))

    def title(self, group: Group) -> str:
        return self.phrase(group.title, group.origin)

    def feature(self, feature: Feature) -> str:
        if "{}" in feature.wording:
            return self.phrase(feature.wording).format(self.title(feature.group))
        return self.phrase(feature.wording, feature.origin)

    def _translated(self, english: str) -> str:
        return [*_phrases()["phrases"].get(english, [english] * 2), english][self._column]


@cache
def _phrases() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
