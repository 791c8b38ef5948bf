"""The object that users hold for free keyphrases. It is used as an Indexer is."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from asiasana import __version__
from asiasana.corpus.document import Document
from asiasana.corpus.suggestion import Suggestion
from asiasana.errors import InputError, LimitError
from asiasana.indexer import batched, checked_cut
from asiasana.keyphrases.features import Clues, Tallies, describe, untrained_scores
from asiasana.keyphrases.phrases import Phrases, TaggedText, grammar_for
from asiasana.model import DIGITS, Ranking
from asiasana.plumbing import storage
from asiasana.ranking.forest import Forest
from asiasana.ranking.ranker import Calibration, estimate
from asiasana.signals.pairs import best_first
from asiasana.text.language import detect, parse_languages

KIND, FORMAT_VERSION = "keyphrase model", 1
METHODS = ("keyphrases", "kea")
MAX_CHARACTERS = 10_000_000
_UNTRAINED_LIMIT = 10


class KeyphraseExtractor:
    """Says which of a text's own phrases tell what it is about. Its suggestions have no URI."""

    vocabulary = None
    language = None

    def __init__(
        self, info: dict[str, Any], arrays: storage.Arrays, folder: Path | None = None
    ) -> None:
        self.info, self.arrays, self.folder = info, arrays, folder
        self.languages: tuple[str, ...] = tuple(info["languages"])
        self.cut: tuple[int, float] = info["cut"]["limit"], info["cut"]["threshold"]
        self._grammars = list(map(grammar_for, self.languages, info["analyzers"]))
        if arrays:
            self._tallies = Tallies(storage.unnest("tallies", arrays))
            self._forest = Forest(storage.unnest("forest", arrays))
            self._calibration = Calibration(**info["calibration"])

    @classmethod
    def untrained(
        cls, language: str | Sequence[str] = "fi", analyzer: str | None = None
    ) -> "KeyphraseExtractor":
        """Noun phrases, ranked by how frequent, early and long they are."""
        codes = parse_languages(language)
        info = {
            "method": "untrained",
            "made_by": f"asiasana {__version__}",
            "trained": None,
            "languages": list(codes),
            "analyzers": [grammar_for(code, analyzer).morphology.analyzer for code in codes],
            "features": [],
            "cut": {"limit": _UNTRAINED_LIMIT, "threshold": 0},
        }
        return cls(info, {})

    @classmethod
    def train(
        cls,
        documents: Iterable[Document],
        *,
        language: str | Sequence[str] = "fi",
        method: str = "keyphrases",
        analyzer: str | None = None,
        seed: int = 0,
        jobs: int | None = None,
    ) -> "KeyphraseExtractor":
        """Learn from documents whose subjects have labels."""
        from asiasana.keyphrases.training import learn

        if method not in METHODS:
            raise InputError(
                f"'{method}' is no method for free keyphrases",
                remedy=f"Use {' or '.join(METHODS)}, or give a vocabulary.",
            )
        blank = cls.untrained(language, analyzer)
        if blank.languages[1:]:
            raise InputError(
                "a keyphrase model is for one language", remedy="Train one for each language."
            )
        tallies, forest, learned = learn(documents, blank._grammars[0], method, seed, jobs)
        now = datetime.now(UTC).isoformat(timespec="seconds")
        info = blank.info | {"method": method, "trained": now, "settings": {"seed": seed}} | learned
        arrays = storage.nest("tallies", tallies.arrays) | storage.nest("forest", forest.arrays)
        return cls(info, arrays)

    @classmethod
    def load(cls, folder: str | PathLike[str], language: str | None = None) -> "KeyphraseExtractor":
        folder = Path(folder)
        info, arrays = storage.read_folder(folder, KIND, FORMAT_VERSION)
        try:
            extractor = cls(info, arrays, folder)
        except (KeyError, TypeError, ValueError) as error:
            raise storage.damaged(folder, KIND, error) from error
        if language and not set(parse_languages(language)) <= set(extractor.languages):
            raise InputError(
                f"this model is for {','.join(extractor.languages)}, not {language}",
                path=folder,
                remedy="Leave out --language, or train a model for that language.",
            )
        return extractor

    @staticmethod
    def is_saved_in(folder: Path) -> bool:
        with suppress(OSError), (folder / storage.MANIFEST).open("rb") as manifest:
            return f'"asiasana {KIND}"'.encode() in manifest.read(100)
        return False

    def save(self, folder: str | PathLike[str]) -> None:
        """Write the model, replacing an earlier one there whole or not at all."""
        storage.write_folder(Path(folder), KIND, FORMAT_VERSION, self.info, self.arrays)

    def __reduce__(self) -> tuple[Any, ...]:
        return KeyphraseExtractor, (self.info, self.arrays, self.folder)

    def suggest(
        self, text: str | Document, *, mentions: bool = True, **options: Any
    ) -> list[Suggestion]:
        """The text's keyphrases, best first. The options are those of `suggest_batch`."""
        return self.suggest_batch([text], mentions=mentions, **options)[0]

    def suggest_batch(
        self,
        texts: Iterable[str | Document],
        *,
        limit: int | None = None,
        threshold: float | None = None,
        label_language: str | None = None,
        include: Iterable[str] = (),
        exclude: Iterable[str] = (),
        mentions: bool = False,
    ) -> list[list[Suggestion]]:
        """With no limit and no threshold, the learned cut, or without training the ten best."""
        if include or exclude or label_language not in (None, *self.languages):
            raise InputError(
                "free keyphrases have no concepts to choose among and no translations",
                remedy="Leave out --include, --exclude and --label-language.",
            )
        cut = checked_cut(limit, threshold, self.cut)
        results: list[list[Suggestion]] = []
        for documents in batched(texts):
            answers: list[list[Suggestion]] = [[] for _ in documents]
            for rows, phrases, ranking in self.rank(documents):
                columns = (column.tolist() for column in ranking.cut(*cut))
                for row, candidate, score in zip(*columns, strict=True):
                    places = phrases.mentions(candidate) if mentions else ()
                    found = Suggestion(None, phrases.label(candidate), None, score, places)
                    answers[rows[row]].append(found)
            results += answers
        return results

    def rank(self, documents: Sequence[Document]) -> Iterable[tuple[list[int], Phrases, Ranking]]:
        """For each language: which documents are in it, their candidates, and those in order."""
        for document in documents:
            if len(document.text) > MAX_CHARACTERS:
                raise LimitError(
                    f"the text has {len(document.text):,} characters, "
                    f"and keyphrases are limited to {MAX_CHARACTERS:,}",
                    path=document.id or None,
                    remedy="Give it in parts.",
                )
        languages = [detect(document.text, self.languages) for document in documents]
        for language, grammar in enumerate(self._grammars):
            rows = [row for row, own in enumerate(languages) if own == language]
            text = TaggedText.of([documents[row].text for row in rows], grammar)
            phrases = Phrases.of(text, self.info["method"])
            if len(phrases):
                scores = self._scores(phrases).astype(float).round(DIGITS)
                order = best_first(phrases.documents, scores)
                yield rows, phrases, Ranking(phrases.documents[order], order, scores[order])

    def _scores(self, phrases: Phrases) -> np.ndarray:
        if not self.arrays:
            return untrained_scores(phrases)
        candidates = describe(phrases, Clues.of(phrases, self.info["method"]), self._tallies)
        return self._calibration(estimate(self._forest, candidates))
