"""Statistics, as functions over arrays of scores."""

from tumorboard.stats.borda import borda
from tumorboard.stats.clustering import scott_knott

__all__ = ["borda", "scott_knott"]
