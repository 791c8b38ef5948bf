"""People's decisions on suggestions: keeping them, exporting them and learning from them."""

from asiasana.review.collection import Collection
from asiasana.review.database import Database
from asiasana.review.decisions import Decision, Review
from asiasana.review.exports import export
from asiasana.review.learning import Lesson, learn

__all__ = ["Collection", "Database", "Decision", "Lesson", "Review", "export", "learn"]
