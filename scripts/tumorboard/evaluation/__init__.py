"""The one evaluator, and the metrics."""
