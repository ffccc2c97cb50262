"""Finds a folder's images, and pairs them with their ground truth by file stem."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from segviewer.core.errors import Error
from segviewer.evaluation.scores import Scores, score
from segviewer.io.files import FilePath, same_file
from segviewer.io.images import IMAGE_SUFFIXES, images_in
from segviewer.io.labels import read_labels

LABEL_KINDS = (*IMAGE_SUFFIXES, ".mat")


class Pair(NamedTuple):
    image: Path
    truth: Path


class Pairing(NamedTuple):
    pairs: list[Pair]
    unpaired: list[Path]


def listed(path: FilePath, suffixes: tuple[str, ...] = IMAGE_SUFFIXES) -> list[Path]:
    """Return a folder's images, or the one file that is named."""
    place = Path(path).absolute()
    try:
        files = [place] if place.is_file() else images_in(place, suffixes)
    except OSError as error:
        raise Error(f"Cannot open {path}: {error.strerror}") from error
    if not files:
        raise Error(f"there are no images in {path}")
    return files


def pair_up(
    images: FilePath, truth: FilePath, suffix: str = "", kinds: tuple[str, ...] = IMAGE_SUFFIXES
) -> Pairing:
    """Pair NAME.* with NAME + `suffix` + .* in `truth`. Two single files always pair."""
    files, masks = listed(images, kinds), listed(truth, LABEL_KINDS)
    if Path(images).is_file() and Path(truth).is_file():
        return Pairing([Pair(files[0], masks[0])], [])
    by_stem = defaultdict(list)
    for mask in masks:
        by_stem[mask.stem.casefold()].append(mask)
    together = same_file(images, truth)
    pairing = Pairing([], [])
    for file in files:
        if together and suffix and file.stem.casefold().endswith(suffix.casefold()):
            continue
        found = by_stem[(file.stem + suffix).casefold()]
        if together and not suffix:  # Only a .mat can be told from its image.
            found = [mask for mask in found if mask.suffix.lower() == ".mat" and mask != file]
        if len(found) > 1:
            raise Error(f"{found[0].name} and {found[1].name} could both be {file.name}'s truth")
        if found:
            pairing.pairs.append(Pair(file, found[0]))
        else:
            pairing.unpaired.append(file)
    if not pairing.pairs:
        raise Error(
            f"no image has ground truth: {files[0].name}, for one, needs a file named "
            f"{files[0].stem}{suffix} in {truth}. If the masks' names end differently, give that "
            "suffix"
        )
    return pairing


def score_pair(object_label: int | None, pair: Pair) -> Scores | Error:
    """Score a file of labels. A bad file gives its error, so that the others go on."""
    try:
        return score(read_labels(pair.image)[0], read_labels(pair.truth), object_label=object_label)
    except Error as error:
        return Error(f"{pair.image.name}: {error}")
