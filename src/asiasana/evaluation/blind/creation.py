"""Making a blind test: sample, pool, shuffle, and write the sheets and the key."""

import heapq
import logging
import random
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from asiasana.corpus.document import Document
from asiasana.errors import InputError
from asiasana.evaluation.blind.folder import HUMAN, BlindTest, KeyLine, RatedText
from asiasana.evaluation.blind.scale import LIKERT, Scale
from asiasana.evaluation.blind.sheets import FORMATS, write_sheets
from asiasana.evaluation.indexings import model_names
from asiasana.evaluation.scoring import with_gold
from asiasana.evaluation.terms import Terms

if TYPE_CHECKING:
    from asiasana.indexer import Indexer

log = logging.getLogger(__name__)

T = TypeVar("T")
_TITLE_LENGTH = 100
Pool = dict[int, dict[str, float | None]]  # each term's sources, with their scores


def create(
    documents: Iterable[Document],
    models: "Iterable[Indexer] | Mapping[str, Indexer]",
    folder: str | Path,
    *,
    raters: Sequence[str] = ("A", "B"),
    sample: int = 30,
    sheet_language: str = "fi",
    sheet_format: str = "xlsx",
    scale: Sequence[str] | None = None,
    limit: int | None = None,
    threshold: float | None = None,
    seed: int = 0,
) -> BlindTest:
    """Write a sheet for each rater under `folder`/sheets, and the key beside that folder."""
    named = dict(models if isinstance(models, Mapping) else model_names(models))
    _check(Path(folder), named, raters, sample, sheet_language, sheet_format)
    rating_scale = Scale(scale or LIKERT[sheet_language])
    first = next(iter(named.values()))
    terms = Terms(first.vocabulary, first.languages, analyzer=first.analyzer)
    chance = random.Random(seed)
    chosen = _sample(with_gold(documents, terms), sample, chance)
    pools: list[Pool] = [{term: {HUMAN: None} for term in gold} for _, gold in chosen]
    for name, model in named.items():
        answers = model.suggest_batch([d for d, _ in chosen], limit=limit, threshold=threshold)
        for pool, suggestions in zip(pools, answers, strict=True):
            ranking = terms.ranking("", (), suggestions, (None, None))
            for term, score in zip(ranking.terms, ranking.scores, strict=True):
                pool.setdefault(term, {})[name] = float(score)

    texts: dict[int, RatedText] = {}
    entries: dict[int, KeyLine] = {}
    for number, ((document, _), pool) in enumerate(zip(chosen, pools, strict=True), 1):
        texts[number] = RatedText(number, document.id, _title(document), document.text)
        # Sorted first, so that knowing the seed does not tell which came from a person.
        for term in _shuffled(sorted(pool, key=lambda term: _wording(terms, term)), chance):
            item = len(entries) + 1
            entries[item] = KeyLine(
                item, number, _wording(terms, term), terms.uri(term), pool[term]
            )
    groups: dict[int, list[int]] = {number: [] for number in texts}
    for entry in entries.values():
        groups[entry.document].append(entry.number)
    # Each rater has an order of their own, so that tiredness does not fall on the same items.
    orders = {
        rater: [n for group in _shuffled(groups.values(), chance) for n in _shuffled(group, chance)]
        for rater in raters
    }
    test = BlindTest(
        Path(folder), sheet_language, rating_scale, [*named, HUMAN], texts, entries, orders
    )
    test.save()
    write_sheets(test, sheet_format)
    return test


def _check(
    folder: Path,
    models: "dict[str, Indexer]",
    raters: Sequence[str],
    sample: int,
    language: str,
    form: str,
) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        problem = "this exists, and may hold ratings, so it was left as it is"
        raise InputError(problem, path=folder, remedy="Name a new or empty folder.")
    if not models or HUMAN in models:
        raise InputError(
            f"a blind test needs a model not named '{HUMAN}'", remedy="Give --model DIR."
        )
    if len({model.vocabulary and model.vocabulary.fingerprint for model in models.values()}) > 1:
        raise InputError(
            "the models have different vocabularies, so a label could betray its source",
            remedy="Train them with the same vocabulary.",
        )
    plain = all(re.fullmatch(r"\w([\w .-]{0,58}\w)?", rater) for rater in raters)
    if not plain or not 0 < len(raters) == len({rater.casefold() for rater in raters}):
        raise InputError(
            f"the raters {list(raters)} cannot each name a file",
            remedy="Give different names, of letters, digits, spaces and hyphens.",
        )
    if sample < 1 or language not in LIKERT or form not in FORMATS:
        raise InputError(
            f"there can be no sample of {sample} in the language '{language}' as '{form}'",
            remedy=f"Ask for 1 or more, in {' or '.join(LIKERT)}, as {' or '.join(FORMATS)}.",
        )


def _sample(items: Iterable[T], size: int, chance: random.Random) -> list[T]:
    """A uniform sample in random order, holding no more than the sample in memory."""
    chosen = heapq.nsmallest(size, items, key=lambda _: chance.random())
    if len(chosen) < size:
        log.warning("The corpus has only %d documents with subjects; all are used.", len(chosen))
    return chosen


def _shuffled(items: Iterable[T], chance: random.Random) -> list[T]:
    return sorted(items, key=lambda _: chance.random())


def _wording(terms: Terms, term: int) -> str:
    """The same for a person and a model: the preferred label, or a phrase in lower case."""
    label = " ".join(terms.label(term).split())
    return label.lower() if terms.vocabulary is None else label


def _title(document: Document) -> str:
    title = " ".join(
        (document.metadata.get("title") or document.text[: 10 * _TITLE_LENGTH]).split()
    )
    return title if len(title) <= _TITLE_LENGTH else title[:_TITLE_LENGTH].rsplit(" ", 1)[0] + " …"
