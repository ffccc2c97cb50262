"""The state of the window and what it shows, with no Qt."""
