"""Any result as an answer in words, terminal tables, CSV files, SVG plots and one HTML page."""

from dataclasses import replace
from typing import Any

from asiasana.evaluation.agreement import Consistency
from asiasana.evaluation.blind import BlindAnalysis
from asiasana.evaluation.comparison import Comparison
from asiasana.evaluation.curves import LearningCurve
from asiasana.evaluation.experiments import Experiment
from asiasana.evaluation.provenance import names_of
from asiasana.evaluation.reports.differences import comparison_report
from asiasana.evaluation.reports.learning import curve_report
from asiasana.evaluation.reports.matrices import consistency_report
from asiasana.evaluation.reports.page import Report
from asiasana.evaluation.reports.ratings import blind_report
from asiasana.evaluation.reports.scores import evaluation_report
from asiasana.evaluation.reports.variants import experiment_report
from asiasana.evaluation.reports.wording import Phrasebook
from asiasana.evaluation.results import Evaluation

Result = Evaluation | Comparison | LearningCurve | Experiment | Consistency | BlindAnalysis


def report(result: Result, wording: str = "en", *, corpus: Any = None) -> Report:
    """In English or, with `wording` "fi", in Finnish. `corpus` names the documents' source."""
    say = Phrasebook(wording)
    if corpus:
        result = replace(result, setup=result.setup | {"corpus": names_of(corpus)})
    match result:
        case Evaluation():
            return evaluation_report(result, say)
        case Comparison():
            return comparison_report(result, say)
        case LearningCurve():
            return curve_report(result, say)
        case Experiment():
            return experiment_report(result, say)
        case Consistency():
            return consistency_report(result, say)
        case BlindAnalysis():
            return blind_report(result, say)
