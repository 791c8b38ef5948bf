"""The words for librarians, from wording.toml."""

import tomllib
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any

from asiasana.errors import InputError
from asiasana.signals.candidates import BACKGROUND

LANGUAGES = ("fi", "en")
MENTIONS, SUPPORT, OTHER = "mentions", "support", "other"
_MEASURES = ("_rank", "_ratio")


def group_of(feature: str, signals: Collection[str]) -> str:
    """The signal that a feature comes from, or else the kind of evidence that it is."""
    for name in (feature, *map(feature.removesuffix, _MEASURES)):
        if name in signals:
            return name
    return _groups().get(feature.removeprefix(BACKGROUND), OTHER)


class Wording:
    def __init__(self, language: str) -> None:
        if language not in LANGUAGES:
            raise InputError(
                f"explanations are not worded in '{language}'",
                remedy=f"Use {' or '.join(LANGUAGES)}.",
            )
        self.language, self._column = language, LANGUAGES.index(language)

    def say(self, sentence: str, **fields: Any) -> str:
        shown = {k: self.number(v) if isinstance(v, float) else v for k, v in fields.items()}
        return _phrases()["sentences"][sentence][self._column].format(**shown)

    def number(self, value: float, form: str = "z.2f") -> str:
        return format(value, form).replace(".", "," if self.language == "fi" else ".")

    def factor(self, group: str, side: str) -> str:
        """`side` is "for" or "against"; for a signal also "name", and for some "absent"."""
        own = group.removeprefix(BACKGROUND)
        phrases = _phrases()["factors"]
        sides = phrases.get(own, phrases["signal"])
        return self._placed(group, sides[side][self._column].format(name=own))

    def feature(self, name: str, group: str) -> str:
        own, features = name.removeprefix(BACKGROUND), _phrases()["features"]
        if own in features.get(group, ()):
            return self._placed(name, features[group][own][self._column])
        if group == OTHER:
            return name.replace("_", " ")
        return self.say("signal" + name.removeprefix(group), signal=self.factor(group, "name"))

    def _placed(self, name: str, phrase: str) -> str:
        return self.say("background", phrase=phrase) if name.startswith(BACKGROUND) else phrase


@cache
def _phrases() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


@cache
def _groups() -> dict[str, str]:
    return {name: group for group, names in _phrases()["features"].items() for name in names}
