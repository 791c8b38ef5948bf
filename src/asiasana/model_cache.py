"""Models that can be made again, kept so that the next start is quick."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from xxhash import xxh3_128

from asiasana.errors import ModelError
from asiasana.model import Model
from asiasana.plumbing import storage
from asiasana.plumbing.files import cache_folder

PACKAGE = Path(__file__).parent
_KIND = "cached model"
_KEPT = 8  # the most recently used
_SOURCES = (
    "*.py",
    "text/*.py",
    "signals/**/*.py",
    "ranking/*.py",
    "training/*.py",
    "prior/*/manifest.json",
    "finna/manifest.json",
    "vocabulary/yso.py",
)
_ANALYZERS = "Stemmer", "libvoikko", "pyvoikko", "simplemma", "spacy", "stop_words"


def cached(key: str, make: Callable[[], Model]) -> Model:
    """`key` tells its inputs apart; the code and the libraries that make it are added here."""
    digest = xxh3_128(key.encode())
    for path in sorted(path for pattern in _SOURCES for path in PACKAGE.glob(pattern)):
        digest.update(path.read_bytes())
    for spec in filter(None, map(find_spec, _ANALYZERS)):
        digest.update(f"{spec.name} {Path(spec.origin or PACKAGE).stat().st_mtime_ns}".encode())
    folder = cache_folder() / "models" / digest.hexdigest()
    with suppress(ModelError, OSError):
        model = Model.stored(*storage.read_folder(folder, _KIND, 1))
        with suppress(OSError):
            os.utime(folder)
        return model
    model = make()
    with suppress(OSError, ModelError):  # without a cache it is only slower
        storage.write_folder(folder, _KIND, 1, model.info, model.arrays)
        for stale in sorted(folder.parent.iterdir(), key=os.path.getmtime)[:-_KEPT]:
            shutil.rmtree(stale)
    return model
