"""Scores, sweeps, parameter searches and batches. Imports no Qt."""
