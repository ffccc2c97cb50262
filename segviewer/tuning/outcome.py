"""What a search tells its caller, on the way and at the end."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from segviewer.evaluation.scores import Scores
from segviewer.settings.whole import Settings


class ObjectArea(NamedTuple):
    """The area that a mask marks in one image, and the area that was measured for it.

    Attributes
    ----------
    image : Path
    true, measured : float
        Shares of the whole image, as `fraction_of_image` is in a batch's tables.
    dice : float

    Examples
    --------
    >>> import pathlib, segviewer as sv
    >>> area = sv.ObjectArea(pathlib.Path("a.png"), true=0.5, measured=0.25, dice=0.67)
    >>> area.measured - area.true
    -0.25
    """

    image: Path
    true: float
    measured: float
    dice: float


class SearchProgress(NamedTuple):
    """How far a search has come.

    Attributes
    ----------
    score_name : str
    history : tuple
        The score of each trial so far; None for settings that could not run.
    trials : int
        How many there will be.
    best : float or None

    Examples
    --------
    >>> import segviewer as sv
    >>> state = sv.SearchProgress("dice", (0.5, None, 0.8), trials=40, best=0.8)
    >>> f"{len(state.history)} of {state.trials}"
    '3 of 40'
    """

    score_name: str
    history: tuple[float | None, ...]
    trials: int
    best: float | None


@dataclass(frozen=True)
class Tuned:
    """The outcome of a search.

    Attributes
    ----------
    settings : Settings
        The best found. With shared centres, they are frozen in it.
    values : dict
        What the varied parameters came to.
    score_name : str
    start, best : float
        The scores of the first and the best settings, on all the images.
    cross_validated : float or None
        The score when each image gets settings from a search that never saw its truth. This is
        what to expect on new images. None without at least two folds.
    folds, images : int
    scores : dict
        Each image's `Scores` by its path; held out, where there are folds.
    areas : tuple of ObjectArea
        For masks, each image's true and measured area, held out likewise.
    unpaired : tuple of Path
        The images with no ground truth.
    problems, failed_trials, notes : tuple of str
        A line for each image that could not be used, each trial that could not run, and anything
        else that might surprise.

    Examples
    --------
    >>> import tempfile, numpy as np, segviewer as sv
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     np.save(f"{folder}/a.npy", np.eye(4))
    ...     tuned = sv.tune(f"{folder}/a.npy", f"{folder}/a.npy", vary=["k=2,3"], trials=1)
    >>> tuned.images, tuned.cross_validated, tuned.areas[0].measured
    (1, None, 0.25)
    """

    settings: Settings
    values: dict[str, Any]
    score_name: str
    start: float | None
    best: float
    cross_validated: float | None
    folds: int
    images: int
    scores: dict[Path, Scores] = field(repr=False)
    areas: tuple[ObjectArea, ...]
    unpaired: tuple[Path, ...]
    problems: tuple[str, ...]
    failed_trials: tuple[str, ...]
    notes: tuple[str, ...]
