"""Classes taught from examples: Fisher's discriminant, then the nearest prototype."""
