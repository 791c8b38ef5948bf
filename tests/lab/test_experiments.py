import json
from pathlib import Path

import numpy as np
import pytest

from asiasana import AsiasanaError, crossvalidate, experiment
from asiasana.evaluation import Experiment, report
from asiasana.evaluation.plan import Plan
from asiasana.evaluation.variants import Variant

GRID = {"analyzer": ["none", "voikko"], "size": [10, "all"]}


@pytest.fixture(scope="module")
def result(documents, example_vocabulary):
    plan = {"method": "kea++", "folds": 3, "metrics": ["f1@5", "recall_ceiling"], "grid": GRID}
    return experiment(plan, documents, example_vocabulary, jobs=1)


def test_a_variant_scores_as_its_own_cross_validation(result, documents, example_vocabulary):
    alone = crossvalidate(documents, example_vocabulary, method="kea++", folds=3, jobs=1)
    assert result.results["voikko, all documents"].metrics == alone.metrics
    assert all(np.array_equal(own.folds, alone.folds) for own in result.results.values())


def test_an_effect_is_the_mean_difference_of_the_pairs(result):
    values = [own.metrics["recall_ceiling"] for own in result.results.values()]
    effects = {row["setting"]: row for row in result.effects if row["metric"] == "recall_ceiling"}
    analyzer, size = effects["analyzer"], effects["size"]
    assert analyzer["difference"] == pytest.approx((sum(values[2:]) - sum(values[:2])) / 2)
    assert analyzer["interval"][0] > 0 and analyzer["p_holm"] < 0.001
    assert (size["difference"], size["p"]) == (0, 1)  # the same labels occur in the same texts


def test_the_report_has_the_sweep_and_the_learning_curve(result):
    thresholds = [row["threshold"] for row in result.as_json()["variants"][0]["thresholds"]]
    assert thresholds == pytest.approx(np.arange(0, 1.01, 0.025))
    curves = result.learning_curves()
    assert list(curves) == ["no analyzer", "voikko"] and curves["voikko"][0]["documents"] == 10
    assert 'id="plot-learning-curve"' in report(result).html()


def test_of_many_variants_the_plots_show_the_first_and_each_analyzers_best(result):
    plan = Plan.of({"grid": GRID | {"pruning": [False, True]}})
    results = dict(zip(plan.variants, np.repeat(list(result.results.values()), 2), strict=True))
    [plot] = [
        p for p in report(Experiment(plan, result.setup, results)).plots if p.name == "threshold-f1"
    ]
    assert (
        plot.svg().count("voikko, ") == 1 and "no analyzer, 10 documents, no pruning" in plot.svg()
    )


def test_paths_in_the_file_start_from_its_folder(run, tmp_path, corpus_file, vocabulary_file):
    for path in (corpus_file, vocabulary_file):
        (tmp_path / path.name).write_bytes(path.read_bytes())
    (tmp_path / "plan.toml").write_text("""corpus = "example.jsonl"
        vocabulary = "example.ttl"
        folds = 2
        [[variant]]
        method = "KEA++"
        [[variant]]
        name = "trees"
        method = "maui"
        without = "degree"
    """)
    got = json.loads(run("experiment", tmp_path / "plan.toml", "--jobs", 1, "--json").stdout)
    assert [(row["from"], row["to"]) for row in got["comparisons"]] == [("kea++", "trees")] * 2
    assert got["variants"][1]["settings"]["without"] == ["degree"]


def test_the_thesis_grid():
    variants = Plan.read(Path(__file__).parents[2] / "docs" / "thesis-grid.toml").variants
    assert len(set(variants.values())) == 16
    assert variants["spacy, pruning, no hierarchy"] == Variant("maui", "spacy", True, False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("method = maui", "not TOML.*line 1"),
        ("analyser = 'none'", "Did you mean 'analyzer'"),
        ("[grid]\npruning = ['no']", "true or false"),
        ("[grid]\nsize = []", "whole number"),
        ("[grid]\nfolds = 5", "Move it above"),
        ("[grid]\npruning = [true, true]", "two variants are named"),
        ("[grid]\nsize = [5]\n[[variant]]\nsize = 6", "Keep one"),
        ("metrics = ['map']", "f1@5"),
        (f"[grid]\nsize = {list(range(2, 300))}", "limit is 256"),
    ],
)
def test_a_faulty_file_is_explained(tmp_path, text, message):
    (tmp_path / "plan.toml").write_text(text)
    with pytest.raises(AsiasanaError, match=f"plan.toml: .*{message}"):
        experiment(tmp_path / "plan.toml")
