"""What a border is judged from: the edge along it, and the regions on its two sides."""

import numpy as np

from segviewer.core.arrays import Doubles
from segviewer.core.jit import jit
from segviewer.maps.cues import BINS, CUE_NAMES
from segviewer.postprocess.adjacency import (
    AREA,
    FRAME,
    HISTOGRAMS,
    LENGTH,
    OUTLINE,
    REGION_COLUMNS,
    STEP,
    STRENGTH,
)
from segviewer.postprocess.learned_evidence import (
    CHANCE,
    CHANCE_AROUND,
    LEARNED_EVIDENCE,
    write_learned_evidence,
)

# Each name, with the reason that it is part of. `LEARNED_EVIDENCE` follows, where it is measured.
EVIDENCE = {
    "edge strength": "edge strength",
    "step in colour": "colour",
    "smaller area": "size and shape",
    "larger area": "size and shape",
    "smaller area, squared": "size and shape",
    "edge strength by smaller area": "edge strength",
    "share of the smaller outline": "size and shape",
    "both on the frame": "size and shape",
    "clutter": "edge strength",
    "greyness": "colour",
    "lightness histograms by greyness": "colour",
    **{f"{cue} histograms": "colour" for cue in CUE_NAMES[:3]},
    **{f"{cue} histograms": "texture" for cue in CUE_NAMES[3:]},
}
_EVIDENCE, _LEARNED_EVIDENCE = len(EVIDENCE), len(LEARNED_EVIDENCE)
_CUES = len(CUE_NAMES)
_LEAST_AREA = 1e-4  # Smaller regions count as this large, so that the square does not take over.
_USUAL_AREA = 0.01


@jit
def border_evidence(one: Doubles, other: Doubles, border: Doubles, context: Doubles) -> Doubles:
    """Return the values of `EVIDENCE` for rows of an Adjacency."""
    small, large = (one, other) if one[AREA] <= other[AREA] else (other, one)
    strength = border[STRENGTH] / border[LENGTH]
    size = np.log(max(small[AREA], _LEAST_AREA) / _USUAL_AREA)
    if len(one) > REGION_COLUMNS:
        evidence = np.empty(_EVIDENCE + _LEARNED_EVIDENCE)
        write_learned_evidence(small, large, border, context, evidence[_EVIDENCE:])
    else:
        evidence = np.empty(_EVIDENCE)
    evidence[0] = strength
    evidence[1] = np.log(border[STEP] / border[LENGTH] + 0.1)
    evidence[2] = size
    evidence[3] = np.log(max(large[AREA], _LEAST_AREA) / _USUAL_AREA)
    evidence[4] = size * size
    evidence[5] = strength * size
    evidence[6] = border[LENGTH] / small[OUTLINE]
    evidence[7] = min(small[FRAME] / small[OUTLINE], large[FRAME] / large[OUTLINE])
    evidence[8:10] = context[:2]
    for cue in range(_CUES):
        overlap = 0.0
        for column in range(HISTOGRAMS + cue * BINS, HISTOGRAMS + (cue + 1) * BINS):
            overlap += np.sqrt(small[column] * large[column])
        squared_hellinger = 1 - overlap / np.sqrt(small[AREA] * large[AREA])
        evidence[_EVIDENCE - _CUES + cue] = np.log(squared_hellinger + 0.005)
    evidence[10] = evidence[9] * evidence[_EVIDENCE - _CUES]
    return evidence


@jit
def join_regions(kept: Doubles, gone: Doubles, border: Doubles) -> None:
    """Add one region's sums to another's. The border between them leaves their outline."""
    kept += gone
    kept[OUTLINE] -= 2 * border[LENGTH]
    if len(kept) > REGION_COLUMNS:
        kept[CHANCE_AROUND] -= 2 * border[CHANCE]
