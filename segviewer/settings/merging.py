"""The optional last stage, which tidies any method's segments."""

from typing import Annotated, Literal

from segviewer.settings.declaration import About, Parameters


class Merging(Parameters):
    """Split segments into connected pieces, absorb small ones, then join similar neighbours.

    Examples
    --------
    >>> stripes = [[0, 0, 255, 255, 0, 0]]
    >>> len(sv.segment(stripes, sv.KMeans(k=2), merging=sv.Merging(connected=True)).centers)
    3
    """

    title = "Merging"
    connected: Annotated[
        bool, About("Split into pieces", "Make each connected piece of a segment its own segment.")
    ] = False
    min_size: Annotated[
        int | None,
        About(
            "Absorb below",
            "A segment with fewer pixels joins its most similar neighbour.",
            limits=(1, 120_000_000),
            slider=(2, 5000),
            when_on=50,
            unit="px",
        ),
    ] = None
    join_below: Annotated[
        float | None,
        About(
            "Join closer than",
            "Touching segments join while their mean features are closer than this.",
            limits=(0, 1e6),
            slider=(1, 60),
            when_on=8,
            unit="ΔE",
        ),
    ] = None
    detail: Annotated[
        float | None,
        About(
            "Detail",
            "Remove borders between pieces, the least likely first, judged by edge strength, "
            "colour, texture and size. 0 removes them all, and 100 keeps them all.",
            limits=(0, 100),
            when_on=50,
        ),
    ] = None
    evidence: Annotated[
        Literal["classical", "learned"],
        About(
            "Evidence",
            "What detail judges a border by. Learned adds what a network sees along it and on its "
            "two sides, and needs the download of learned features.",
            choice_labels=("Classical", "Learned"),
            advanced=True,
            searched=False,
        ),
    ] = "classical"

    @property
    def makes_pieces(self) -> bool:
        """Whether each segment is one connected piece."""
        return self.connected or self.detail is not None

    def unused(self) -> dict[str, str]:
        if self.detail is None:
            return {"evidence": "Detail is off."}
        return {"connected": "Detail always starts from pieces."}
