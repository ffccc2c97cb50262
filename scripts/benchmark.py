"""Times each method beside its peers, from an RGB array to labels, and checks both answers.

python scripts/benchmark.py BSDS_FOLDER [JOB ...] [--earlier CHECKOUT]

With no job it runs the quick ones, which takes two or three minutes. With a checkout of an earlier
release, that is the peer for the rows of benchmark_release.py, each of which is a job too.
"""

import os
import platform
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any, NamedTuple, TypeVar

import cv2
import numpy as np
from benchmark_photos import slic_and_cut
from benchmark_release import ROWS
from bsds import mosaic, parser_with_folder, photograph_paths, read_photograph
from scipy.sparse import diags_array
from skimage.color import rgb2lab
from sklearn import cluster, manifold
from sklearn.metrics.cluster import contingency_matrix

import segviewer as sv
from segviewer.core.arrays import Array

T = TypeVar("T")


class Photo(NamedTuple):
    pixels: Array
    truths: list[Array]
    path: Path


class Race(NamedTuple):
    job: str
    peer: str
    ours: list[float]
    theirs: list[float]
    quality: str


def timed(
    work: Callable[..., T], *arguments: Any, repeats: int = 1, **named: Any
) -> tuple[T, float]:
    """Return the answer, and the least time of some repeats."""
    time.sleep(0.2)  # Lets the threads of the library that ran last stop spinning.
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        answer = work(*arguments, **named)
        seconds.append(time.perf_counter() - start)
    return answer, min(seconds)


def quick_lab(pixels: Array) -> Array:
    """The quickest conversion that a peer's user has."""
    return cv2.cvtColor(pixels.astype(np.float32) / 255, cv2.COLOR_RGB2Lab).reshape(-1, 3)


def kmeans_races(job: str, images: list[Array], peers: list[str]) -> Iterator[Race]:
    def with_scikit_learn(pixels: Array) -> Any:
        return cluster.KMeans(8, n_init=3, random_state=0).fit_predict(quick_lab(pixels))

    def with_opencv(pixels: Array) -> Any:
        rule = cv2.TERM_CRITERIA_EPS + cv2.TERM_CRITERIA_MAX_ITER, 300, 0.1
        return cv2.kmeans(quick_lab(pixels), 8, None, rule, 3, cv2.KMEANS_PP_CENTERS)[1]

    def with_the_faiss_defaults(pixels: Array) -> Any:
        from faiss import Kmeans

        points, model = quick_lab(pixels), Kmeans(3, 8, nredo=3)
        model.train(points)
        return model.index.search(points, 1)[1]

    def cost(points: Array, labels: Array) -> float:
        groups = (points[labels.ravel() == label] for label in np.unique(labels))
        return float(sum(len(group) * group.var(axis=0).sum() for group in groups))

    known = {
        "scikit-learn": with_scikit_learn,
        "OpenCV": with_opencv,
        "faiss": with_the_faiss_defaults,
    }
    methods = {"ours": lambda pixels: sv.segment(pixels, sv.KMeans(k=8, restarts=3)).labels}
    methods |= {name: known[name] for name in peers}
    seconds: dict[str, list[float]] = {name: [] for name in methods}
    costs: dict[str, list[float]] = {name: [] for name in methods}
    for pixels in images:
        points = rgb2lab(pixels).reshape(-1, 3)
        for name, method in methods.items():
            labels, took = timed(method, pixels, repeats=3 if name in ("ours", "faiss") else 1)
            seconds[name].append(took)
            costs[name].append(cost(points, labels))
    for name in peers:
        excess = np.divide(costs["ours"], costs[name]) - 1
        quality = f"our cost {excess.mean():+.2%} on its, worst {excess.max():+.2%}"
        yield Race(job, name, seconds["ours"], seconds[name], quality)


def kmeans(
    photos: list[Photo], peers: tuple[str, ...] = ("scikit-learn", "OpenCV")
) -> Iterator[Race]:
    paths = photograph_paths(photos[0].path.parents[2], "val")
    mosaics = [mosaic(paths[first::4], 3) for first in range(4)]
    yield from kmeans_races("k-means, 0.15 MP", [photo.pixels for photo in photos], [*peers])
    yield from kmeans_races("k-means, 3 MP", mosaics, [*peers])


def faiss(photos: list[Photo]) -> Iterator[Race]:
    return kmeans(photos, ("faiss",))


def plain_path_end(points: Array, start: Array, windows: list[tuple[slice, float]]) -> Array:
    """Flat-kernel mean shift in float64, over (axes, points), until the path stops."""
    for _ in range(1000):
        squares = (points - start[:, None]) ** 2
        inside = np.logical_and.reduce([squares[axes].sum(axis=0) <= h * h for axes, h in windows])
        start, before = points[:, inside].mean(axis=1), start
        if np.abs(start - before).max() < 1e-6:
            break
    return start


def joint(photos: list[Photo]) -> Iterator[Race]:
    ours, theirs, errors = [], [], []
    for pixels, *_ in photos:
        result, took = timed(
            sv.segment, pixels, sv.MeanShift(bandwidth=7, spatial_bandwidth=8), repeats=3
        )
        ours.append(took)
        theirs.append(timed(cv2.pyrMeanShiftFiltering, pixels, 8, 16, repeats=3)[1])
        both = np.concatenate([np.moveaxis(rgb2lab(pixels), 2, 0), np.indices(pixels.shape[:2])])
        for row, column in np.random.default_rng(0).integers(0, pixels.shape[:2], (200, 2)):
            near = both[:, max(0, row - 60) : row + 60, max(0, column - 60) : column + 60].reshape(
                5, -1
            )
            end = plain_path_end(near, both[:, row, column], [(slice(3), 7), (slice(3, 5), 8)])
            errors.append(np.linalg.norm(end[:3] - result.filtered[row, column]))
    yield Race(
        "Joint mean shift, with labels",
        "OpenCV, without",
        ours,
        theirs,
        f"mean ΔE {np.mean(errors):.2f} from a plain reference",
    )


def meanshift(photos: list[Photo]) -> Iterator[Race]:
    ours, theirs, agreed = [], [], []
    for pixels, *_ in photos:
        result, took = timed(sv.segment, pixels, sv.MeanShift(bandwidth=8), repeats=3)
        ours.append(took)
        peer = cluster.MeanShift(bandwidth=8, bin_seeding=True)
        theirs.append(timed(peer.fit_predict, quick_lab(pixels))[1])
        points = np.ascontiguousarray(rgb2lab(pixels).reshape(-1, 3).T)
        for pixel in np.random.default_rng(0).integers(0, points.shape[1], 60):
            end = plain_path_end(points, points[:, pixel], [(slice(3), 8)])
            agreed.append(np.linalg.norm(end - result.centers[result.labels.flat[pixel] - 1]) < 8)
    yield Race(
        "Mean shift, h = 8",
        "scikit-learn",
        ours,
        theirs,
        f"{np.mean(agreed):.1%} of {len(agreed)} pixels in their true basin",
    )


def ncut(photos: list[Photo]) -> Iterator[Race]:
    seconds: dict[str, list[float]] = {"ours": [], "arpack": [], "amg": []}
    sums: dict[str, list[float]] = {name: [] for name in seconds}
    method = sv.NormalizedCut(regions=8, mode="k-way", radius=3)
    for pixels, *_ in photos[:3]:
        result, took = timed(sv.segment, pixels, method, tokens=sv.Pixels(), repeats=2)
        assert result.affinity is not None and result.eigenvalues is not None
        seconds["ours"].append(took)
        sums["ours"].append(result.eigenvalues.sum())
        weights = result.affinity.astype(float)
        degrees = diags_array(weights.sum(axis=1))
        for solver in ("arpack", "amg"):
            options: dict[str, Any] = {
                "n_components": 9,
                "eigen_solver": solver,
                "drop_first": False,
                "random_state": 0,
            }
            vectors, took = timed(manifold.spectral_embedding, weights, **options)
            seconds[solver].append(took)
            sums[solver].append(
                np.trace(
                    np.linalg.solve(
                        vectors.T @ (degrees @ vectors), vectors.T @ ((degrees - weights) @ vectors)
                    )
                )
            )
    for solver, whose in ("arpack", "ours"), ("amg", "amg"):
        worst = np.abs(np.divide(sums[whose], sums["arpack"]) - 1).max()
        yield Race(
            "Pixel Ncut, k-way",
            f"scikit-learn, {solver}",
            seconds["ours"],
            seconds[solver],
            f"{whose}: eigenvalue sum within {worst:.2%} of ARPACK's",
        )


def superpixel_ncut(photos: list[Photo]) -> Iterator[Race]:
    races: dict[str, Callable[[Array], Array]] = {
        "ours": lambda pixels: sv.segment(pixels, sv.NormalizedCut()).labels,
        "peer": partial(slic_and_cut, compactness=10, sigma=255, thresh=0.001),
    }
    runs = {
        name: [timed(method, pixels) for pixels, *_ in photos] for name, method in races.items()
    }
    ours, theirs = (
        np.mean(
            [
                sv.score(labels, photo.truths).covering
                for (labels, _), photo in zip(done, photos, strict=True)
            ]
        )
        for done in runs.values()
    )
    times = ([took for _, took in done] for done in runs.values())
    yield Race(
        "Recursive Ncut, 400 superpixels",
        "scikit-image",
        next(times),
        next(times),
        f"covering {ours:.2f} against {theirs:.2f}",
    )


def scatter(photos: list[Photo]) -> Iterator[Race]:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    import pyqtgraph as pg

    app = pg.mkQApp()
    window = sv.view(mosaic([photo.path for photo in photos], 1), sv.KMeans(k=8))
    window.wait()
    canvas = window.space_pane.canvas

    def recolour(colors: str) -> None:
        window.workspace.viewer.set_view(point_colors=colors)
        window.wait()
        canvas.grab()

    ours = [timed(recolour, colors)[1] for colors in ("segment", "own", "segment")]
    drawing = canvas.drawing
    assert drawing is not None and drawing.projection is not None and drawing.pile is not None
    plot, item = (
        pg.PlotWidget(),
        pg.ScatterPlotItem(drawing.projection.x, drawing.projection.y, size=2, pen=None),
    )
    plot.addItem(item)
    brushes = np.array([pg.mkBrush(color.tolist()) for color in drawing.sight.snapshot.colors])

    def recolour_peer() -> None:
        item.setBrush(brushes[drawing.sight.snapshot.token_labels])
        app.processEvents()
        plot.grab()

    theirs = [timed(recolour_peer)[1] for _ in ours]
    window.close()
    yield Race(
        "Recolouring a million points",
        "ScatterPlotItem",
        ours,
        theirs,
        f"{drawing.pile.counts.sum():,} of {drawing.projection.x.size:,} drawn",
    )


def against_release(checkout: Path, folder: Path, row: str) -> Iterator[Race]:
    def measured(root: Path) -> dict[str, Array]:
        with tempfile.TemporaryDirectory() as scratch:
            out, script = Path(scratch, "out.npz"), Path(__file__).with_name("benchmark_release.py")
            command = [sys.executable, str(script), str(folder), str(out), row]
            subprocess.run(command, env=os.environ | {"PYTHONPATH": str(root)}, check=True)
            with np.load(out) as saved:
                return dict(saved)

    ours, theirs = measured(Path(sv.__file__).parents[1]), measured(checkout)
    images = [name for name in ours if not name.endswith("seconds")]
    tables = [contingency_matrix(ours[name].ravel(), theirs[name].ravel()) for name in images]
    alike = [min(t.max(axis=0).sum(), t.max(axis=1).sum()) / t.sum() for t in tables]
    times = ([float(run[f"{name} seconds"]) for name in images] for run in (ours, theirs))
    quality = f"{np.mean(alike):.2%} of pixels in the same segments"
    yield Race(row, "The earlier release", next(times), next(times), quality)


JOBS: dict[str, Callable[[list[Photo]], Iterator[Race]]] = {
    job.__name__: job for job in (faiss, joint, kmeans, meanshift, ncut, superpixel_ncut, scatter)
}
QUICK_JOBS = ["faiss", "joint"]


def main() -> None:
    parser = parser_with_folder(__doc__)
    parser.add_argument("jobs", nargs="*", help=f"some of {', '.join([*JOBS, *ROWS])}")
    parser.add_argument("--earlier", type=Path, help="a checkout of the release to compare with")
    arguments = parser.parse_intermixed_args()
    rows = list(ROWS) if arguments.earlier else []
    if unknown := set(arguments.jobs) - {*JOBS, *rows}:
        parser.error(f"{min(unknown)} is no job, or needs --earlier")
    photos = []
    for path in photograph_paths(arguments.folder, "val")[::10]:
        image, truths = read_photograph(path)
        photos.append(Photo(image.pixels.copy(), truths, path))
    warnings.simplefilter("ignore")  # The peers' solvers complain a good deal.
    for method in (sv.KMeans(), sv.NormalizedCut()):
        sv.segment(photos[0].pixels, method)

    print(f"{platform.machine()}, {os.cpu_count()} cores. Geometric means over the images.\n")
    print("| Job | Ours | Peer | Its time | Ratio | Quality |\n|---|---|---|---|---|---|")
    for name in arguments.jobs or QUICK_JOBS + rows:
        earlier = arguments.earlier, arguments.folder, name
        for race in JOBS[name](photos) if name in JOBS else against_release(*earlier):
            ours, theirs = (1000 * geometric_mean(times) for times in (race.ours, race.theirs))
            cells = (
                race.job,
                f"{ours:,.0f} ms",
                race.peer,
                f"{theirs:,.0f} ms",
                f"{theirs / ours:.1f}×",
                race.quality,
            )
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
