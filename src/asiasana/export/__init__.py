"""Output formats."""

from asiasana.export.format import Result
from asiasana.export.settings import ExportSettings
from asiasana.export.writing import to_graph, write

__all__ = ["ExportSettings", "Result", "to_graph", "write"]
