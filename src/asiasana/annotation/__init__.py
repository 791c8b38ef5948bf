"""Batch annotation."""

from asiasana.annotation.annotating import Summary, annotate, suggest_all

__all__ = ["Summary", "annotate", "suggest_all"]
