"""How counting is shown."""
