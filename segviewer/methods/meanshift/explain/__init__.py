"""How mean shift is drawn."""
