"""Ground truth, comparisons, sweeps, searches and batches in the window."""
