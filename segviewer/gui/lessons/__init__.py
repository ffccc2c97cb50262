"""Lessons in the window: playing, writing and presenting them."""
