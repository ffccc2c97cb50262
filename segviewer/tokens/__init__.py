"""Tokens: pixels, superpixels, blobs and dots."""
