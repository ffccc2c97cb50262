"""How anyone's method is drawn."""
