"""Brings settings of version 1 up to version 2, so that they give the labels that they gave."""

from typing import Any, TypeAlias

from segviewer.settings.levels import BIT_DEPTHS

Json: TypeAlias = dict[str, Any]

_STORAGE_BY_WHITE = {2**bits - 1: "counts" for bits in BIT_DEPTHS} | {255: "bytes", 1: "fractions"}


def from_version_1(saved: Json) -> Json:
    """Return version 2's JSON for version 1's, both without "format" and "version".

    A file may leave out any value, or hold nonsense, which is passed on for `Settings` to refuse.
    """
    migrated = dict(saved)
    if isinstance(levels := saved.get("levels", {}), dict):
        kept = {"outliers": 0, "grey_as_rgb": not _was_fitted_to_grey(saved)}
        migrated["levels"] = kept | _past_black_and_white(levels) | levels
    if isinstance(tokens := saved.get("tokens"), dict) and tokens.get("name") == "blobs":
        migrated["tokens"] = {"background": "surface"} | tokens
    if isinstance(method := saved.get("method"), dict) and method.get("name") == "mincut":
        migrated["method"] = {"learn_sides": False} | method
    return migrated


def _past_black_and_white(levels: Json) -> Json:
    """Version 1 clipped. That stays for levels that were typed, but not for those that it found."""
    black, white = levels.get("black", "auto"), levels.get("white", "auto")
    if black == 0 and isinstance(white, int | float) and white in _STORAGE_BY_WHITE:
        return {"made_for": [_STORAGE_BY_WHITE[int(white)], white, None]}
    numbers = [level for level in (black, white) if isinstance(level, int | float)]
    were_found = len(numbers) == 2 and any(float(f"{one:.7g}") != one for one in numbers)
    return {"clip": bool(numbers) and not were_found}


def _was_fitted_to_grey(saved: Json) -> bool:
    """Whether its centres have too few coordinates for three of colour."""
    match saved:
        case {"features": {"color_space": "ab"} | {"only": list()}}:
            return False
        case {"method": {"centers": [[_] | [_, _], *_]}}:
            return True
    return False
