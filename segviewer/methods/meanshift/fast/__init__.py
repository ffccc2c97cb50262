"""Mean shift tuned for speed. `reference.py`, one folder up, says what all this computes."""
