"""Graphs over tokens: edges, affinities and the eigensolver."""
