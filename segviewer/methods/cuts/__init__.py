"""Graph cuts: normalized and minimum."""
