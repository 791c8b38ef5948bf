"""Subject indexing with SKOS vocabularies."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Each name is imported on first use, so that a command pays only for what it needs.
_HOMES = {
    "AsiasanaError": "errors",
    "Document": "corpus.document",
    "Subject": "corpus.document",
    "Mention": "corpus.suggestion",
    "Suggestion": "corpus.suggestion",
    "read_corpus": "corpus",
    "Vocabulary": "vocabulary",
    "Indexer": "indexer",
    "annotate": "annotation",
    "suggest_all": "annotation",
    "to_graph": "export",
    "convert": "conversion",
    "evaluate": "evaluation",
    "crossvalidate": "evaluation",
    "experiment": "evaluation",
    "consistency": "evaluation",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'asiasana' has no attribute {name!r}")
    return getattr(import_module(f"asiasana.{_HOMES[name]}"), name)
