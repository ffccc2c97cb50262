"""Minimum cut."""
