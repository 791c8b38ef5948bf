"""Output formats."""

from asiasana.export.writing import ExportSettings, Result, to_graph, write

__all__ = ["ExportSettings", "Result", "to_graph", "write"]
