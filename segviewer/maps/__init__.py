"""Values for each pixel: colour, texture, shape and motion."""
