"""An example plug-in: a Gaussian mixture, and local contrast as a feature.

NumPy and the rest are imported where they are used, so that `segviewer --help` stays quick.
"""

from typing import Annotated

import segviewer as sv


class GaussianMixture(sv.Method):
    """Fit Gaussians by expectation-maximisation. Each point joins its likeliest one."""

    name: str = "gmm"
    title = "Gaussian mixture"

    components: Annotated[int, sv.About("Components", "How many.", (1, 100), slider=(1, 12))] = 3
    rounds: Annotated[int, sv.About("Rounds", "How often to refine them.", (1, 200))] = 15

    def fit(self, points):
        import numpy as np
        from scipy.special import logsumexp
        from scipy.stats import multivariate_normal

        start = sv.cluster(points, sv.KMeans(k=self.components)).labels - 1
        shares = np.eye(start.max() + 1)[start].T  # Each Gaussian's share of each point.
        floor = np.eye(points.shape[1]) * (1e-6 * points.var(axis=0).sum() or 1)
        for _ in range(self.rounds):
            means = [np.average(points, axis=0, weights=share) for share in shares]
            spreads = [np.cov(points.T, aweights=share, ddof=0) + floor for share in shares]
            logs = np.array(
                [
                    np.log(share.mean()) + multivariate_normal.logpdf(points, mean, spread)
                    for share, mean, spread in zip(shares, means, spreads, strict=True)
                ]
            ).reshape(shares.shape)
            totals = logsumexp(logs, axis=0)
            shares = np.exp(logs - totals) + 1e-300
            text = "Fit each Gaussian to its share of the points, then share them out again."
            yield sv.Clustering(logs.argmax(axis=0), means, spreads, text, cost=-totals.sum())


class Contrast(sv.Feature):
    name, title, meaning = "contrast", "Contrast", "the spread of lightness around a pixel"
    axis_names, noise = ("contrast",), 1.0

    contrast_radius: Annotated[
        float, sv.About("Contrast radius", "How far to look.", (1, 100), unit="px")
    ] = 4

    def planes(self, maps):
        from scipy.ndimage import gaussian_filter

        lightness, sigma = maps.lightness(), (0, self.contrast_radius, self.contrast_radius)
        detail = lightness - gaussian_filter(lightness, sigma)
        return gaussian_filter(detail**2, sigma) ** 0.5
