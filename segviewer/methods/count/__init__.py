"""Counting: no grouping at all, so that each object keeps a label of its own."""
