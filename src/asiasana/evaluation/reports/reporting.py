"""Any result as terminal tables, CSV files, SVG plots and one HTML page."""

from asiasana.evaluation.agreement import Consistency
from asiasana.evaluation.blind import BlindAnalysis
from asiasana.evaluation.experiments import Experiment
from asiasana.evaluation.reports.matrices import consistency_report
from asiasana.evaluation.reports.page import Report
from asiasana.evaluation.reports.ratings import blind_report
from asiasana.evaluation.reports.scores import evaluation_report
from asiasana.evaluation.reports.variants import experiment_report
from asiasana.evaluation.results import Evaluation

Result = Evaluation | Experiment | Consistency | BlindAnalysis


def report(result: Result) -> Report:
    match result:
        case Evaluation():
            return evaluation_report(result)
        case Experiment():
            return experiment_report(result)
        case Consistency():
            return consistency_report(result)
        case BlindAnalysis():
            return blind_report(result)
