"""An indexer's answer about a document."""

from typing import Any, NamedTuple


class Mention(NamedTuple):
    """A place in the text as given, in code points."""

    start: int
    end: int
    text: str


class Suggestion(NamedTuple):
    """A concept and the probability that it is a subject. A free keyphrase has no URI."""

    uri: str | None
    label: str
    notation: str | None
    score: float
    mentions: tuple[Mention, ...] = ()

    def as_json(self, *, mentions: bool = False) -> dict[str, Any]:
        fields: dict[str, Any] = {
            "uri": self.uri,
            "label": self.label,
            "notation": self.notation,
            "score": self.score,
        }
        if mentions:
            fields["mentions"] = [mention._asdict() for mention in self.mentions]
        return fields
