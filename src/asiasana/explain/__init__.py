"""Why an indexer suggests what it does, and what that tells of the model and the vocabulary."""

from asiasana.explain.explaining import METHODS, explain
from asiasana.explain.explanation import Explanation
from asiasana.explain.perturbation import UNITS
from asiasana.explain.wording import LANGUAGES

__all__ = ["LANGUAGES", "METHODS", "UNITS", "Explanation", "explain"]
