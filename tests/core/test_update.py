"""A model is never lost or exposed by being updated or saved."""

import os
import re
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from rdflib import SKOS, Graph

from asiasana import AsiasanaError, Indexer

ROOT = Path(__file__).parents[2]
VOCABULARY = ROOT / "vocabularies/example.ttl"
TEXT = "Koira ja kissa tarvitsevat ruokaa."


@pytest.fixture
def model(example_model, tmp_path):
    return shutil.copytree(example_model, tmp_path / "model")


def content(folder):
    return {p.name: p.read_bytes() for p in folder.iterdir() if p.suffix in (".bin", ".json")}


def damaged(tmp_path, how):
    graph, path = Graph().parse(VOCABULARY), tmp_path / "damaged.ttl"
    for s, p, o in list(graph):
        if {
            "concepts": str(s).rpartition("/")[2] > "f",
            "labels in 'fi'": getattr(o, "language", None) == "fi",
            "hierarchy": p in (SKOS.broader, SKOS.narrower),
        }[how]:
            graph.remove((s, p, o))
    graph.serialize(path)
    return path


@pytest.mark.parametrize("how", ["concepts", "labels in 'fi'", "hierarchy"])
def test_a_damaging_update_is_refused_unless_asked_for(run, model, tmp_path, how):
    before, command = (
        content(model),
        ("update", "--model", model, "--vocabulary", damaged(tmp_path, how)),
    )
    refused = run(*command)
    assert re.search(rf"lacks \d+ of \d+ .*{how}.*--allow-loss", refused.stderr)
    assert content(model) == before
    assert "earlier-1" in run(*command, "--allow-loss").stderr
    assert "earlier-2" in run(*command, "--allow-loss").stderr
    assert content(model / "earlier-1") == before != content(model)


def test_a_slow_update_leaves_a_newer_model_alone(model):
    updated = Indexer.load(model).update(VOCABULARY)
    Indexer.untrained(VOCABULARY).save(model)
    newer = content(model)
    with pytest.raises(AsiasanaError, match="in the meantime"):
        updated.save(model)
    assert content(model) == newer


@pytest.mark.skipif(os.name != "posix", reason="file modes")
def test_private_files_stay_private(model):
    for path in model.iterdir():
        path.chmod(0o600)
    Indexer.load(model).update(VOCABULARY).save(model)
    Indexer.untrained(VOCABULARY).save(model)
    files = [path for path in model.rglob("*") if path.suffix in (".bin", ".json")]
    assert [stat.S_IMODE(path.stat().st_mode) for path in files] == [0o600] * 4


def test_a_mapped_array_file_is_not_replaced_by_its_twin(model):
    indexer, [before] = Indexer.load(model), [p.stat().st_ino for p in model.glob("*.bin")]
    indexer.save(model)
    assert [path.stat().st_ino for path in model.glob("*.bin")] == [before]


def test_training_needs_no_place_to_cache_its_compiled_loops(tmp_path):
    (tmp_path / "file").touch()
    script = "from asiasana.signals.associative import descent; print(descent._dropout_draw(1, 1))"
    nowhere = {
        "ASIASANA_CACHE": str(tmp_path / "file/cache"),
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
    }
    subprocess.run([sys.executable, "-c", script], env=os.environ | nowhere, check=True)
