"""Segmenting every image of a folder with one set of settings."""
