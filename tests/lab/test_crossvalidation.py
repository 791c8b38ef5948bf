import json
import random
from dataclasses import replace
from itertools import compress

import numpy as np
import pytest

from asiasana import AsiasanaError, Document, Indexer, Subject, crossvalidate, evaluate
from asiasana.evaluation.study import Study
from asiasana.keyphrases import KeyphraseExtractor


@pytest.mark.parametrize("method", ["maui", "auto"])
def test_a_fold_is_scored_as_by_a_model_that_never_saw_it(documents, example_vocabulary, method):
    # The same scores and cut mean that no count, IDF or threshold came from the fold itself.
    result = crossvalidate(documents, example_vocabulary, method=method, folds=2, jobs=1)
    held = result.folds == 1
    apart = Indexer.train(compress(documents, ~held), example_vocabulary, method=method, jobs=1)
    expected, got = evaluate(apart, compress(documents, held), jobs=1).rankings, result.rankings
    np.testing.assert_allclose(got.scores[held[got.rows]], expected.scores, atol=1e-5)
    np.testing.assert_array_equal(got.kept[held], expected.kept)


def test_shuffled_subjects_cannot_be_learned_even_from_copies(documents, example_vocabulary):
    subjects = random.Random(0).sample([d.subjects for d in documents], len(documents))
    shuffled = [replace(d, subjects=own) for d, own in zip(documents, subjects, strict=True)]
    copies = [replace(d, text=d.text.upper() + "\n") for d in shuffled]
    result = crossvalidate(shuffled + copies, example_vocabulary, folds=3, jobs=1)
    assert result.metrics["f1@5"] < 0.1
    assert result.folds[: len(copies)].tolist() == result.folds[len(copies) :].tolist()


def test_the_seed_alone_decides_the_folds(documents, example_vocabulary):
    def folds(documents, seed):
        return Study.of(documents, example_vocabulary, seed=seed).folds.tolist()

    assert folds(documents, 1) == folds(documents[::-1], 1)[::-1] != folds(documents, 2)
    assert np.ptp(np.bincount(folds(documents, 1))) <= 1 and max(folds(documents, 1)) == 9


def test_workers_give_the_same_result(documents, example_vocabulary):
    one, two = (
        crossvalidate(documents, example_vocabulary, method="maui", folds=2, jobs=jobs).metrics
        for jobs in (1, 2)
    )
    assert one == two


def test_a_dask_cluster_gives_the_same_result(documents, example_vocabulary):
    distributed = pytest.importorskip("distributed")
    options = {"method": "kea++", "folds": 2}
    with distributed.LocalCluster(
        n_workers=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
    ) as cluster:
        there = crossvalidate(
            documents, example_vocabulary, scheduler=cluster.scheduler_address, **options
        )
    assert there.metrics == crossvalidate(documents, example_vocabulary, jobs=1, **options).metrics


def test_leave_one_out_keeps_copies_together(documents, example_vocabulary):
    few = [*documents[:6], documents[0]]
    result = crossvalidate(few, example_vocabulary, method="kea++", leave_one_out=True, jobs=1)
    assert sorted(fold["documents"] for fold in result.per_fold()) == [1, 1, 1, 1, 1, 2]


def test_a_background_does_not_give_away_the_corpus(documents, example_vocabulary):
    own, others = documents[:20], documents[20:]
    plain, with_copies = (
        crossvalidate(own, example_vocabulary, folds=2, background=background, jobs=1).metrics
        for background in (others, own + others)
    )
    assert plain == with_copies


def test_the_filters_count_subjects_and_bytes(documents, example_vocabulary):
    rich = [d for d in documents if len(d.subjects) >= 3][:4]
    texts = ["ä" * 50, "ö" * 50, "a" * 99, "b" * 100]
    few = [replace(d, text=text) for d, text in zip(rich, texts, strict=True)]
    few[3] = replace(few[3], subjects=few[3].subjects[:2])
    study = Study.of(few, example_vocabulary, folds=2, min_subjects=3, min_bytes=100)
    assert study.documents == few[:2]
    with pytest.raises(AsiasanaError, match="2 different texts cannot be split into 10 folds"):
        Study.of(few, example_vocabulary, min_subjects=3, min_bytes=100)


def test_the_command_has_a_finnish_name(run, corpus_file, vocabulary_file):
    options = ["--vocabulary", vocabulary_file, "--method", "kea++", "--folds", 3, "--jobs", 1]
    got = json.loads(run("ristiinvalidointi", corpus_file, *options, "--limit", 1, "--json").stdout)
    assert len(got["folds"]) == 3
    assert got["metrics"]["precision"] == got["metrics"]["precision@1"] > 0.5


def test_free_keyphrases_need_no_vocabulary():

    topics = ["solar panel", "wind turbine", "heat pump", "river dam", "coal mine", "oil field"]
    text = "{0}s\n\nThe {0} was built last year. People in the town now talk about the {0}."
    documents = [Document(text.format(t), t, (Subject(None, t.title() + "s"),)) for t in topics]
    result = crossvalidate(documents, language="en", folds=2, jobs=1)
    assert result.metrics["recall_ceiling"] == 1
    held = result.folds == 0
    apart = KeyphraseExtractor.train(list(compress(documents, ~held)), language="en", jobs=1)
    expected = evaluate(apart, compress(documents, held), jobs=1)
    assert result.scores["ndcg@5"][held].tolist() == expected.scores["ndcg@5"].tolist()
    with pytest.raises(AsiasanaError, match="without a vocabulary"):
        crossvalidate(documents, language="en", folds=2, method="maui")
