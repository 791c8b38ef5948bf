"""A corpus split into folds, on which any number of variants can be cross-validated."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from asiasana.corpus.document import Document, Subject
from asiasana.errors import InputError
from asiasana.evaluation.learners import ConceptLearner, PhraseLearner, Trial, checked
from asiasana.evaluation.rankings import RankedTerms, Rankings, passing
from asiasana.evaluation.results import Evaluation
from asiasana.evaluation.scoring import describe, with_gold
from asiasana.evaluation.terms import Cut, Terms
from asiasana.evaluation.variants import Variant
from asiasana.plumbing.parallel import ordered_map
from asiasana.plumbing.progress import progress
from asiasana.signals.batch import Reader
from asiasana.text.language import parse_languages
from asiasana.text.morphology import morphology_for
from asiasana.training.examples import Examples, text_hash
from asiasana.training.folds import folds_of
from asiasana.training.settings import TrainingSettings
from asiasana.vocabulary import Vocabulary

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Study:
    """`folds` has each document's fold; `order` is the order in which training sets grow."""

    documents: list[Document]
    gold: list[list[int]]
    terms: Terms
    languages: tuple[str, ...]
    folds: np.ndarray
    order: np.ndarray
    seed: int
    setup: dict[str, Any]

    @classmethod
    def of(
        cls,
        documents: Iterable[Document],
        vocabulary: Any,
        language: str | Sequence[str] = "fi",
        folds: int | None = 10,
        min_subjects: int = 1,
        min_bytes: int = 0,
        seed: int = 0,
        analyzer: str | None = None,
    ) -> "Study":
        """With `folds` None, each distinct text is a fold of its own."""
        languages = parse_languages(language)
        terms = Terms(
            Vocabulary.load(vocabulary) if vocabulary else None, languages, analyzer=analyzer
        )
        indexed = list(with_gold(documents, terms))
        kept = [
            (document, gold)
            for document, gold in indexed
            if len(gold) >= min_subjects
            and len(document.text.encode(errors="replace")) >= min_bytes
        ]
        least = {"subjects": min_subjects if min_subjects > 1 else 0, "bytes": min_bytes}
        rules = " and ".join(f"{count:,} {unit}" for unit, count in least.items() if count)
        if len(kept) < len(indexed):
            log.info("%d of %d documents have at least %s.", len(kept), len(indexed), rules)
        texts = np.array([text_hash(document) for document, _ in kept], np.uint64)
        distinct = len(np.unique(texts))
        count = distinct if folds is None else folds
        if not 2 <= count <= distinct:
            raise InputError(
                f"{distinct} different texts cannot be split into {count} folds",
                remedy="Ask for 2 or more folds, and no more than there are texts.",
            )
        places = folds_of(texts, distinct, seed)
        setup = {
            "language": ",".join(languages),
            "folds": count,
            "seed": seed,
            "documents_have_at_least": rules or None,
        }
        chosen, gold = map(list, zip(*kept, strict=True))
        return cls(
            chosen,
            gold,
            terms,
            languages,
            places % count,
            np.argsort(places, kind="stable"),
            seed,
            setup,
        )

    def run(
        self,
        variants: Sequence[Variant],
        cut: Cut = (None, None),
        background: Iterable[Document] | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> list[Evaluation]:
        """Each variant's results. Without a cut, each fold uses the one that it learned."""
        # Fail now, and not after the variants that can run.
        variants = [checked(variant, self.terms.vocabulary is not None) for variant in variants]
        for variant, language in product(variants, self.languages):
            morphology_for(language, variant.analyzer)
        results = {}
        for analyzer in dict.fromkeys(variant.analyzer for variant in variants):
            alike = list(dict.fromkeys(v for v in variants if v.analyzer == analyzer))
            learner = self._learner(alike[0], background, jobs)
            trials = (trial for variant in alike for trial in self._trials(variant))
            done = ordered_map(type(learner).run, learner, trials, jobs=jobs, scheduler=scheduler)
            count = self.setup["folds"]
            steps = progress(done, "Cross-validating", total=len(alike) * count, unit="fold")
            outcomes = list(steps)
            for number, variant in enumerate(alike):
                own = outcomes[number * count : (number + 1) * count]
                results[variant] = self._evaluation(variant, own, cut)
        return [results[variant] for variant in variants]

    def _learner(
        self, variant: Variant, background: Iterable[Document] | None, jobs: int | None
    ) -> Any:
        if background is not None and variant.method != "auto":
            remedy = "Use the method auto, with a vocabulary."
            raise InputError(f"{variant.method} uses no background", remedy=remedy)
        if self.terms.vocabulary is None:
            return PhraseLearner(self.documents, ",".join(self.languages))
        # Labels have been looked up, and unknown subjects reported, once already.
        resolved = [
            replace(document, subjects=tuple(Subject(self.terms.uri(term)) for term in gold))
            for document, gold in zip(self.documents, self.gold, strict=True)
        ]
        reader = Reader.of(self.terms.vocabulary, self.languages, variant.analyzer)
        settings = TrainingSettings(seed=self.seed)  # each variant takes what it wants of this
        signals = settings.signals(reader)
        learner = ConceptLearner(Examples.prepare(resolved, reader, signals, jobs=jobs))
        return learner if background is None else learner.informed(background, settings, jobs)

    def _trials(self, variant: Variant) -> Iterator[Trial]:
        for fold in range(self.setup["folds"]):
            train = np.sort(self.order[self.folds[self.order] != fold][: variant.size])
            yield Trial(variant, self.seed, train, np.flatnonzero(self.folds == fold))

    def _evaluation(self, variant: Variant, outcomes: list[Any], cut: Cut) -> Evaluation:
        rankings: dict[Any, RankedTerms] = {}
        for fold, (learned, answers) in enumerate(outcomes):
            used = learned if cut == (None, None) else cut
            for row, answer in zip(np.flatnonzero(self.folds == fold), answers, strict=True):
                name, gold = self.documents[row].id, self.gold[row]
                if self.terms.vocabulary is None:
                    rankings[row] = self.terms.ranking(name, gold, answer, used)
                else:
                    terms, scores = answer
                    rankings[row] = RankedTerms(name, gold, terms, scores, passing(scores, *used))
        sizes = [len(trial.train) for trial in self._trials(variant)]
        defaults = Variant(method="").settings()
        setup = {key: value for key, value in variant.settings().items() if value != defaults[key]}
        setup |= {"without": list(variant.without)} if variant.without else {}
        setup |= self.setup | {"training_documents": round(np.mean(sizes))}
        setup |= {"cut": "learned in each fold"} if cut == (None, None) else describe(cut)
        ordered = Rankings.of(rankings[row] for row in range(len(self.documents)))
        return Evaluation(ordered, self.terms, setup, self.folds, self.seed)
