"""How good subject indexing is: metrics, cross-validation, consistency and blind tests."""

from asiasana.evaluation.agreement import Consistency, consistency
from asiasana.evaluation.comparison import Comparison, compare
from asiasana.evaluation.crossvalidation import crossvalidate
from asiasana.evaluation.curves import LearningCurve
from asiasana.evaluation.experiments import Experiment, experiment
from asiasana.evaluation.listing import write_listing
from asiasana.evaluation.reports import Report, report
from asiasana.evaluation.results import Evaluation
from asiasana.evaluation.scoring import evaluate, evaluate_suggestions

__all__ = [
    "Comparison",
    "Consistency",
    "Evaluation",
    "Experiment",
    "LearningCurve",
    "Report",
    "compare",
    "consistency",
    "crossvalidate",
    "evaluate",
    "evaluate_suggestions",
    "experiment",
    "report",
    "write_listing",
]
