"""How the cuts are drawn."""
