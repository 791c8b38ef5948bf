"""Reports of results."""

from asiasana.evaluation.reports.reporting import Report, Result, report

__all__ = ["Report", "Result", "report"]
