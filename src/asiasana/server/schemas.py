"""The shapes that several endpoints share."""

from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import Depends
from fastapi.security import HTTPBearer
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from asiasana.corpus.document import MAX_CHARACTERS, Document
from asiasana.plumbing.files import printable
from asiasana.vocabulary.labels import tidy

# The guard checks the token; this tells the API's description of it.
TOKEN = Depends(
    HTTPBearer(scheme_name="Token", auto_error=False, description="The server prints it at start.")
)


def _words(text: str) -> str:
    if not (words := tidy(printable(text))):
        raise ValueError("this is empty")
    return words


Name = Annotated[str, Field(max_length=100), AfterValidator(_words)]
Keyword = Annotated[str, Field(max_length=300), AfterValidator(_words)]
Language = Annotated[str | None, Field(max_length=35, description="The language of the labels.")]
Uri = Annotated[str, Field(min_length=1, max_length=2000)]


class Strict(BaseModel):
    """Checking each string's length also refuses half a surrogate pair, which is no text."""

    model_config = ConfigDict(str_max_length=MAX_CHARACTERS, allow_inf_nan=False)


class TextRequest(Strict):
    text: str
    document_id: str | None = Field(None, max_length=2000)
    metadata: dict[str, str] = Field({}, description="A title and an abstract count as text.")

    def document(self) -> Document:
        fields = {name.lower(): value for name, value in self.metadata.items()}
        return Document(self.text, self.document_id or "", metadata=fields)


class Choices(Strict):
    limit: int = Field(10, ge=0, le=2**31 - 1)
    threshold: float = Field(0, ge=0, le=1, description="The lowest score to return.")
    language: Language = None
    mentions: bool = Field(False, description="Add the places where the text names the concept.")
    include: list[Uri] = Field(
        [], max_length=500, description="Concepts, schemes, collections or 'branch:URI'."
    )
    exclude: list[Uri] = Field([], max_length=500)

    def options(self, languages: Sequence[str]) -> dict[str, Any]:
        """For `Indexer.suggest_batch`, which takes no limit of 0."""
        # As in Annif, a project of one language labels in it, whatever language a text is in.
        usual = None if languages[1:] else languages[0]
        return {
            "limit": self.limit or 1,
            "threshold": self.threshold,
            "label_language": self.language or usual,
            "mentions": self.mentions,
            "include": tuple(self.include),
            "exclude": tuple(self.exclude),
        }


class Concept(BaseModel):
    uri: str
    label: str
    notation: str | None


class MentionReply(BaseModel):
    """In code points of the text."""

    start: int
    end: int
    text: str


class Result(Concept):
    score: float
    mentions: list[MentionReply] = []


class Results(BaseModel):
    results: list[Result]


class DocumentResults(Results):
    document_id: str | None
