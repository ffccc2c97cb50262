"""The dialogs for comparisons, sweeps, searches and batches."""
