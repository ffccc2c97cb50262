"""Tidying the segments of any method."""
