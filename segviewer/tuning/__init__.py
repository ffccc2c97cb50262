"""Sweeps and parameter searches."""
