"""k-means: Lloyd's algorithm."""
