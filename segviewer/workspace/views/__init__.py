"""The pictures, each a function of a Sight and a viewport."""
