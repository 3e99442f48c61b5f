"""Lower confidence limits on a proportion, k out of n."""

from statistics import NormalDist
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from bidaku.models.phonotactics.sample import Floats

Interval = Literal["mikheev", "wilson", "none"]


def lower_limit(k: ArrayLike, n: float, quantile: float, interval: Interval) -> Floats:
    """Never below 0. With z the normal quantile, and t Student's with n - 1 degrees of freedom:

    mikheev: p = (k + 1/2) / (n + 1); p - t * sqrt(p(1 - p) / n)
    wilson:  p = k / n; (p + z²/2n - z * sqrt(p(1 - p)/n + z²/4n²)) / (1 + z²/n)
    """
    hits = np.minimum(np.asarray(k, np.float64), n)
    if n <= (1 if interval == "mikheev" else 0):
        return np.zeros_like(hits)
    p = hits / n
    if interval == "mikheev":
        from scipy.special import stdtrit

        p = (hits + 0.5) / (n + 1)
        p = p - stdtrit(n - 1, quantile) * np.sqrt(p * (1 - p) / n)
    elif interval == "wilson":
        z = NormalDist().inv_cdf(quantile)
        p = (p + z**2 / (2 * n) - z * np.sqrt(p * (1 - p) / n + (z / (2 * n)) ** 2)) / (
            1 + z**2 / n
        )
    return np.maximum(p, 0)
