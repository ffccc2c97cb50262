"""Brings settings of version 1 up to version 2, so that they give the labels that they gave."""

from typing import Any


def from_version_1(saved: dict[str, Any]) -> dict[str, Any]:
    """Return version 2's JSON for version 1's, both without "format" and "version".

    A file may leave out any value, or hold nonsense, which is passed on for `Settings` to refuse.
    """
    return dict(saved)
