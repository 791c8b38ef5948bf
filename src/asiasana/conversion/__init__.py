"""Conversion of records to RDF and to training corpora."""

from asiasana.conversion.converting import ConversionReport, convert

__all__ = ["ConversionReport", "convert"]
