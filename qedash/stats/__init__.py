"""Metrics, intervals, significance tests and least sample sizes. It knows nothing of the rest of qedash."""
