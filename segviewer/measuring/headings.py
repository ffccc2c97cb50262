"""What each column of the tables means."""

_MEANINGS = {
    "label": "The number of the segment, or of the object.",
    "pixels": "Its number of pixels.",
    "points": "Its number of points.",
    "kind": "The cluster that the method put it in.",
    "objects": "Its number of blobs.",
    "class": "The name that the settings give its kind.",
    "fraction": "Its share of what fraction_of names.",
    "fraction_of": "What the fractions add up to.",
    "fraction_of_image": "Its share of the whole image.",
    "unit": "The unit of its lengths. Its area is in the square of that.",
    "area": "Its area, in square units.",
    "centroid": "Its mean row (0) and column (1), in units from the top left pixel.",
    "perimeter": "The length of its outlines, holes included.",
    "axis_major_length": "The long axis of the ellipse with its second moments.",
    "axis_minor_length": "The short axis of the ellipse with its second moments.",
    "eccentricity": "That ellipse's: 0 for a circle, and 1 for a line.",
    "solidity": "The share of its convex hull that it fills.",
    "touches_border": "Whether the image's edge may have cut it off.",
    "bbox": "In pixels: its first row (0) and column (1), and those just past it (2, 3).",
    "intensity_mean": "The mean of a channel's stored values.",
    "intensity_std": "The standard deviation of a channel's stored values.",
    "intensity_min": "The least of a channel's stored values.",
    "intensity_max": "The greatest of a channel's stored values.",
}


def meaning(heading: str) -> str:
    """Any heading that is not listed is a feature's."""
    if heading.startswith("mean "):
        return "The mean of its tokens at this step, in the feature's own units."
    otherwise = "Its centre or mode, in the feature's own units."
    return _MEANINGS.get(heading.partition("-")[0], otherwise)
