"""The rating scale, and the ways in which people write a rating down."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property

from asiasana.errors import InputError

LIKERT = {
    "fi": (
        "täysin eri mieltä",
        "jokseenkin eri mieltä",
        "jokseenkin samaa mieltä",
        "täysin samaa mieltä",
    ),
    "en": ("strongly disagree", "somewhat disagree", "somewhat agree", "strongly agree"),
}
MAX_POINTS = 10
_NUMBER_WORDS = (
    "yksi kaksi kolme neljä viisi kuusi seitsemän kahdeksan yhdeksän kymmenen",
    "ykkönen kakkonen kolmonen nelonen viitonen kuutonen",
    "ett två tre fyra fem sex sju åtta nio tio",
    "one two three four five six seven eight nine ten",
)
_NO_ANSWER = {"", "eos", "en osaa sanoa", "en tiedä", "n a", "na", "don t know", "no answer"}


class Scale:
    """Labels from the worst rating, 1, to the best."""

    def __init__(self, labels: Sequence[str]) -> None:
        self.labels = tuple(label.strip() for label in labels)
        plain = {_plain(label) for label in labels}
        if not 2 <= len(plain) == len(labels) <= MAX_POINTS or not all(map(_has_letter, plain)):
            raise InputError(
                f"a scale needs 2 to {MAX_POINTS} different labels in words, not {list(labels)}",
                remedy="List them from worst to best, as in 'poor,fair,good'.",
            )

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def choices(self) -> list[str]:
        return [f"{number} {label}" for number, label in enumerate(self.labels, 1)]

    def parse(self, cell: str) -> int | None:
        """The rating that a cell means, or None for no answer. Anything unclear is a ValueError."""
        text = _plain(re.sub(r"(?<=\d)[.,]0+\b", "", cell))
        if text in self._spellings and not re.match(r"\s*[-−]\d|\s*\d+\s*[-+?]+\s*$", cell):
            return self._spellings[text]
        if text in _NO_ANSWER:
            return None
        raise ValueError(cell)

    @cached_property
    def _spellings(self) -> dict[str, int]:
        wordings = [self.labels]
        if self.labels in LIKERT.values():
            wordings = [*LIKERT.values(), ("tem", "jem", "jsm", "tsm")]
        spellings = {str(number): number for number in range(1, len(self) + 1)}
        for words in _NUMBER_WORDS:
            spellings |= {word: n for n, word in enumerate(words.split()[: len(self)], 1)}
        for wording in wordings:
            for n, label in enumerate(map(_plain, wording), 1):
                spellings |= {label: n, f"{n} {label}": n, f"{label} {n}": n}
        return spellings


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", unicodedata.normalize("NFC", text).casefold()))


def _has_letter(text: str) -> bool:
    return any(map(str.isalpha, text))
