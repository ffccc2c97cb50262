"""Finds a folder's images, and pairs them with their ground truth by name."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from segviewer.core.errors import Error
from segviewer.io.files import FilePath, natural_order, same_file
from segviewer.io.images import IMAGE_SUFFIXES, read_image

LABEL_KINDS = (*IMAGE_SUFFIXES, ".mat")

# Words that say what a file is for, and not which picture it is of.
_TRUTH_WORDS = r"masks?|labels?|gt|(?:ground[-_ ]?)?truth|seg(?:mentation)?|annotations?"
_ROLE_WORDS = rf"{_TRUTH_WORDS}|images?|img|im|raw|input|ome"


class Listing(NamedTuple):
    images: list[Path]
    others: list[Path]


class Pair(NamedTuple):
    image: Path
    truth: Path


class Pairing(NamedTuple):
    pairs: list[Pair]
    unpaired: list[Path]


def listed(path: FilePath, suffixes: tuple[str, ...] = IMAGE_SUFFIXES) -> Listing:
    """Sort a folder's files into images and others. A file that is named is an image.

    A file with one of the `suffixes` is an image even if it is damaged. Any other is one if it can
    be read. Hidden files, such as the "._" twins that macOS leaves, are neither.
    """
    place = Path(path).absolute()
    try:
        if place.is_file():
            return Listing([place], [])
        files = [one for one in place.iterdir() if one.name[0] != "." and not one.is_dir()]
    except OSError as error:
        raise Error(f"Cannot open {path}: {error.strerror}") from error
    listing = Listing([], [])
    for file in sorted(sorted(files), key=natural_order):
        is_image = file.suffix.lower() in suffixes or _is_readable(file)
        (listing.images if is_image else listing.others).append(file)
    if not listing.images:
        raise Error(f"there are no images in {path}")
    return listing


def _is_readable(file: Path) -> bool:
    try:
        read_image(file)
    except Error:
        return False
    return True


def pair_up(
    images: FilePath, truth: FilePath, suffix: str = "", kinds: tuple[str, ...] = IMAGE_SUFFIXES
) -> Pairing:
    """Pair NAME.* with NAME + `suffix` + .* in `truth`. Two single files always pair.

    Failing that, names pair that differ only in words such as "image" and "mask".
    """
    files, masks = listed(images, kinds).images, listed(truth, LABEL_KINDS).images
    if Path(images).is_file() and Path(truth).is_file():
        return Pairing([Pair(files[0], masks[0])], [])
    masks = [mask for mask in masks if _stem(mask).endswith(suffix.casefold())]
    if same_file(files[0].parent, masks[0].parent if masks else truth) and Path(truth).is_dir():
        masks = [mask for mask in masks if suffix or _is_named_as_truth(mask)]
        files = sorted(set(files) - set(masks), key=natural_order) or files
    by_stem, by_subject = defaultdict(list), defaultdict(list)
    for mask in masks:
        stem = _stem(mask).removesuffix(suffix.casefold())
        by_stem[stem].append(mask)
        by_subject[_subject(stem)].append(mask)

    named_exactly = {mask for file in files for mask in by_stem[_stem(file)]}
    pairing = Pairing([], [])
    for file in files:
        alike = [mask for mask in by_subject[_subject(_stem(file))] if mask not in named_exactly]
        found = [mask for mask in by_stem[_stem(file)] or alike if mask != file]
        if len(found) > 1:
            raise Error(f"{found[0].name} and {found[1].name} could both be {file.name}'s truth")
        if found:
            pairing.pairs.append(Pair(file, found[0]))
        else:
            pairing.unpaired.append(file)
    if not pairing.pairs:
        raise Error(
            f"no image has ground truth: {files[0].name}, for one, needs a file named "
            f"{files[0].stem}{suffix or '_mask'} in {truth}. If the masks' names end differently, "
            "give that suffix"
        )
    return pairing


def _stem(file: Path) -> str:
    return file.stem.casefold()


def _whole_word(words: str) -> str:
    return rf"[-_. ]*(?<![^\W\d_])(?:{words})(?![^\W\d_])"


def _subject(stem: str) -> str:
    return re.sub(_whole_word(_ROLE_WORDS), "", stem).strip("-_. ")


def _is_named_as_truth(file: Path) -> bool:
    return file.suffix.lower() == ".mat" or bool(re.search(_whole_word(_TRUTH_WORDS), _stem(file)))
