"""Random orders that stay the same from release to release."""

from collections.abc import Sequence

import numpy as np

from .source import Integers


def permutation(count: int, seeds: Sequence[int], purpose: Sequence[int]) -> Integers:
    """NumPy never changes RandomState's numbers, so an epoch resumes, and a split holds, after an upgrade."""
    bits = np.random.MT19937(np.random.SeedSequence(seeds, spawn_key=purpose))
    return np.random.RandomState(bits).permutation(count).astype(np.int64, copy=False)
