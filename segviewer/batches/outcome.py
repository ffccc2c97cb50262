"""What a batch tells its caller, on the way and at the end."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from segviewer.batches.classes import ClassCount
from segviewer.settings.whole import Settings


class BatchProgress(NamedTuple):
    """How far a batch has come in one pass over the images.

    Attributes
    ----------
    activity : str
        The pass, such as "Segmenting".
    done, total : int
        Its images.

    Examples
    --------
    >>> import segviewer as sv
    >>> "{}: {} of {}".format(*sv.BatchProgress("Segmenting", 2, 6))
    'Segmenting: 2 of 6'
    """

    activity: str
    done: int
    total: int


class Overlay(NamedTuple):
    """One image of a batch, to look over.

    Attributes
    ----------
    image, file : Path
        The image, and the picture of its result.
    unsure : float or None
        As in its `Result`.

    Examples
    --------
    >>> import pathlib, segviewer as sv
    >>> sv.Overlay(pathlib.Path("a.tif"), pathlib.Path("overlays/a.jpg"), 0.2).image.name
    'a.tif'
    """

    image: Path
    file: Path
    unsure: float | None


@dataclass(frozen=True)
class Batch:
    """What a batch did.

    Attributes
    ----------
    out : Path
        The folder of results.
    settings : Settings
        As saved, with the shared levels and centres. They give any image's labels again.
    segmented, reused : int
        How many images were done now, and how many were kept from an earlier run.
    objects : int
        The rows of objects.csv: the blobs, or else the segments, of all the images.
    problems : tuple of str
        A line for each image that failed.
    skipped : tuple of Path
        The files that are not images.
    notes : tuple of str
        Anything else that might surprise.
    class_totals : tuple of ClassCount
        With shared centres or taught classes, the counts over all the images, from label 1.
    overlays : tuple of Overlay
        One for each image. With taught classes, the least sure come first.

    Examples
    --------
    >>> import tempfile, numpy as np, segviewer as sv
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     np.save(f"{folder}/a.npy", np.eye(4))
    ...     first, again = (sv.batch(folder, f"{folder}/out", sv.KMeans(k=2)) for _ in range(2))
    >>> first.segmented, again.segmented, again.reused
    (1, 0, 1)
    """

    out: Path
    settings: Settings
    segmented: int
    reused: int
    objects: int
    problems: tuple[str, ...]
    skipped: tuple[Path, ...]
    notes: tuple[str, ...]
    class_totals: tuple[ClassCount, ...]
    overlays: tuple[Overlay, ...]
