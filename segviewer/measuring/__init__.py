"""The size, shape and stored values of segments and objects, as tables."""
