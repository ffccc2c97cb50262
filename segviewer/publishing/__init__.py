"""Runs as HTML, for lessons' web pages and for notebooks. Nothing here needs Qt or a display."""
