"""Scores of a result, with ground truth and without."""
