"""Renders many files on a Dask cluster. Requires the `kerf[cluster]` extra."""

from kerf.datasets._client import Report, draw_files

__all__ = ["Report", "draw_files"]
