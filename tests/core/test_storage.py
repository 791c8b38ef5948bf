import json
import multiprocessing
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from asiasana import Indexer
from asiasana.cli.options import open_indexer
from asiasana.errors import ModelError
from asiasana.plumbing import storage

ROOT = Path(__file__).parents[2]
VOCABULARY, CORPUS = ROOT / "vocabularies/example.ttl", ROOT / "corpora/example.jsonl"
STORED = Path(__file__).parent / "stored"


@given(st.lists(st.text()))
def test_strings_come_back(texts):
    packed = storage.Strings.of(texts)
    assert list(packed) == [packed[at] for at in range(len(packed))] == texts


def save(folder, value):
    storage.write_folder(folder, "model", 1, {"value": value}, {"a": np.full((300, 100), value)})


def test_a_failed_save_leaves_the_old_content(tmp_path, monkeypatch):
    save(tmp_path, 1)
    before = sorted(tmp_path.iterdir())

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(storage.os, "fsync", full)
    with pytest.raises(OSError) as caught:
        save(tmp_path, 2)
    assert caught.value.filename == str(tmp_path)
    assert storage.read_folder(tmp_path, "model", 1)[1]["a"].max() == 1
    assert sorted(tmp_path.iterdir()) == before


def keep_saving(folder, first):
    for value in range(first, first + 30):
        save(folder, value)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_reader_among_two_writers_never_sees_a_mixture(tmp_path):
    save(tmp_path, 0)
    forking = multiprocessing.get_context("fork")
    writers = [forking.Process(target=keep_saving, args=(tmp_path, n)) for n in (100, 200)]
    for writer in writers:
        writer.start()
    while any(writer.is_alive() for writer in writers):
        manifest, arrays = storage.read_folder(tmp_path, "model", 1)
        assert (arrays["a"] == manifest["value"]).all()
    assert [writer.exitcode for writer in writers] == [0, 0]
    assert len(list(tmp_path.glob("arrays-*"))) == 1


@pytest.mark.parametrize("name", ["thesis.txt", "manifest.json"])
def test_train_leaves_a_folder_that_is_no_model(run, tmp_path, name):
    (tmp_path / name).write_text("{}")
    result = run("train", CORPUS, "--vocabulary", VOCABULARY, "--model", tmp_path)
    assert result.exit_code == 1 and "not an Asiasana model" in result.stderr
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "{}")]


@pytest.mark.parametrize(
    ("pattern", "change", "message"),
    [
        ("arrays-*", lambda data: data[:-100], "damaged"),
        ("arrays-*", lambda data: data[:5000] + b"xx" + data[5002:], "damaged"),
        ("manifest.json", lambda data: data[:200], "damaged"),
        ("manifest.json", lambda data: data.replace(b'"threshold"', b'"other"'), "damaged"),
        ("manifest.json", lambda data: data.replace(b'"allowed"', b'"other"'), "damaged"),
        ("manifest.json", lambda data: data.replace(b'"<f4 ', b'"<i4 '), "damaged"),
        ("manifest.json", lambda data: data.replace(b'_version": 2', b'_version": 99'), "Upgrade"),
    ],
)
def test_a_damaged_or_later_model_is_refused(example_model, tmp_path, pattern, change, message):
    copy = shutil.copytree(example_model, tmp_path / "model")
    [path] = copy.glob(pattern)
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(ModelError, match=message):
        Indexer.load(copy)


@pytest.mark.parametrize("folder", sorted(STORED.glob("model-*")), ids=lambda path: path.name)
def test_a_model_of_each_released_format_gives_the_answers_that_it_gave(folder):
    indexer = open_indexer(folder, ())
    for text, expected in json.loads((STORED / f"answers-{folder.name}.json").read_bytes()).items():
        found = {s.uri or s.label: s.score for s in indexer.suggest(text, limit=len(expected) or 1)}
        assert found == pytest.approx(expected, abs=1e-3)


def test_a_place_that_cannot_be_written_is_refused_before_training(run, tmp_path):
    (tmp_path / "file").touch()
    model = tmp_path / "file/model"
    result = run("train", tmp_path / "file", "--vocabulary", VOCABULARY, "--model", model)
    assert "is not a writable folder" in result.stderr


def test_a_model_with_a_damaged_manifest_can_be_made_again(tmp_path):
    save(tmp_path, 1)
    (tmp_path / "manifest.json").write_text('{"for')
    save(tmp_path, 2)
    assert storage.read_folder(tmp_path, "model", 1)[0]["value"] == 2
