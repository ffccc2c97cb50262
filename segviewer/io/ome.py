"""The XML that describes an OME-TIFF file."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from segviewer.core.calibration import PixelSize, stated_pixel_size


def own_planes_only(description: str | None, file_name: str) -> str | None:
    """Rewrite the description of a series of files, so that it lists this file's planes alone.

    Return None if it names no other file.
    """
    root = _parsed(description)
    if root is None:
        return None
    names = root.findall(".//{*}TiffData/{*}UUID")
    own = {name.text for name in names if name.text == root.get("UUID")} or {
        name.text for name in names if name.get("FileName", "").lower() == file_name.lower()
    }
    if all(name.text in own for name in names):
        return None
    for image in root.findall("{*}Image"):
        pixels = image.find("{*}Pixels")
        if pixels is None or not _keep_planes(pixels, own):
            root.remove(image)
    return ElementTree.tostring(root, encoding="unicode")


def _keep_planes(pixels: Element, own: set[str | None]) -> bool:
    """Shrink an image to the planes that the files in `own` hold. Return whether there are any."""
    axes = pixels.attrib["DimensionOrder"][:1:-1]
    channels = pixels.findall("{*}Channel")
    samples = int(channels[0].get("SamplesPerPixel", 1)) if channels else 1
    sizes = [int(pixels.attrib[f"Size{axis}"]) // (samples if axis == "C" else 1) for axis in axes]
    pages: dict[int, tuple[int, ...]] = {}
    for run in pixels.findall("{*}TiffData"):
        pixels.remove(run)
        name = run.find("{*}UUID")
        if name is None or name.text in own:
            first = np.ravel_multi_index([int(run.get(f"First{axis}", 0)) for axis in axes], sizes)
            for step in range(int(run.get("PlaneCount", 1))):
                place = np.unravel_index(first + step, sizes)
                pages[int(run.get("IFD", 0)) + step] = tuple(map(int, place))
    if not pages:
        return False
    kept = [sorted(set(indices)) for indices in zip(*pages.values(), strict=True)]
    for axis, indices in zip(axes, kept, strict=True):
        pixels.set(f"Size{axis}", str(len(indices) * (samples if axis == "C" else 1)))
    for index, channel in enumerate(channels):
        if index not in kept[axes.index("C")]:
            pixels.remove(channel)
    for page, indices_of_page in pages.items():
        firsts = zip(axes, kept, indices_of_page, strict=True)
        attributes = {f"First{axis}": str(indices.index(at)) for axis, indices, at in firsts}
        ElementTree.SubElement(pixels, "TiffData", attributes, IFD=str(page), PlaneCount="1")
    return True


def ome_calibration(description: str | None, index: int) -> tuple[PixelSize | None, list[str]]:
    """Return the pixel size and the channels' names of one of the description's images."""
    root = _parsed(description)
    images = [] if root is None else root.findall("{*}Image/{*}Pixels")
    if index >= len(images):
        return None, []
    pixels = images[index]
    names = [channel.get("Name", "") for channel in pixels.findall("{*}Channel")]
    width, unit = pixels.get("PhysicalSizeX", 0), pixels.get("PhysicalSizeXUnit", "µm")
    if pixels.get("PhysicalSizeYUnit", unit) != unit:
        return None, names
    return stated_pixel_size(float(pixels.get("PhysicalSizeY", width)), float(width), unit), names


def _parsed(description: str | None) -> Element | None:
    try:
        return ElementTree.fromstring(description or "")
    except ElementTree.ParseError:
        return None  # tifffile then reads the plain pages.
