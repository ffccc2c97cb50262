"""A vector of features for each token."""
