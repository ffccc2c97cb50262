"""The stages after a method, which work on any method's segments."""
