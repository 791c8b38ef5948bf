"""The words for librarians, from wording.toml."""

import tomllib
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any

from asiasana.errors import InputError
from asiasana.signals.candidates import BACKGROUND, TITLE

LANGUAGES = ("fi", "en")
MENTIONS, SUPPORT, OTHER = "mentions", "support", "other"
_MEASURES = ("_rank", "_ratio")
_PREFIXES = {BACKGROUND: "background", TITLE: "title_alone"}  # and the sentence that tells of each


def group_of(feature: str, signals: Collection[str]) -> str:
    """The signal that a feature comes from, or else the kind of evidence that it is."""
    for name in (feature, *map(feature.removesuffix, _MEASURES)):
        if name in signals:
            return name
    return _groups().get(_bare(feature), OTHER)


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
        own = _bare(group)
        phrases = _phrases()["factors"]
        sides = phrases.get(own, phrases["signal"])
        return self._placed(group, sides[side][self._column].format(name=own))

    def feature(self, name: str, group: str) -> str:
        own, features = _bare(name), _phrases()["features"]
        if own in features.get(group, ()):
            return self._placed(name, features[group][own][self._column])
        if group == OTHER:
            return name.replace("_", " ")
        return self.say("signal" + name.removeprefix(group), signal=self.factor(group, "name"))

    def _placed(self, name: str, phrase: str) -> str:
        sentence = _PREFIXES.get(name.removesuffix(_bare(name)))
        return self.say(sentence, phrase=phrase) if sentence else phrase


def _bare(name: str) -> str:
    return next((name.removeprefix(p) for p in _PREFIXES if name.startswith(p)), name)


@cache
def _phrases() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


@cache
def _groups() -> dict[str, str]:
    return {name: group for group, names in _phrases()["features"].items() for name in names}
