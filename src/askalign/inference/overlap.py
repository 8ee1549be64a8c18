"""How much of this job matches, as against what the prior expected.

On an unfamiliar job the prior is too high or too low throughout, while its ranking holds up. One
shift of all log-odds captures that: it moves each element's odds of having a partner, and leaves
alone which partner that would be. Answers update the shift, so a few surprising yeses lift the job.
"""

import numpy as np
from scipy.special import expit

from askalign.support.arrays import Floats

# The prior's standard deviation of the shift: a job's odds are often off by a factor of three.
SHIFT_SPREAD = 1.0
_MAX_STEPS = 30


def overlap_shift(prior: Floats, truth: Floats) -> float:
    """The likeliest shift, given answered pairs' prior log-odds and how true they proved.

    >>> round(overlap_shift(np.array([-3.0, -3.0]), np.array([1.0, 1.0])), 1)
    1.6
    """
    shift = 0.0
    for _ in range(_MAX_STEPS):
        expected = expit(prior + shift)
        gradient = (truth - expected).sum() - shift / SHIFT_SPREAD**2
        step = gradient / ((expected * (1 - expected)).sum() + SHIFT_SPREAD**-2)
        # Newton's method overshoots from the logistic curve's flat tails.
        shift += float(np.clip(step, -1, 1))
        if abs(step) < 1e-6:
            break
    return shift
