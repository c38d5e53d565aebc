"""Compares every cell of a tsv2h5 output with a peer's: compare.py OURS THEIRS"""

import os
import sys
from concurrent.futures import ProcessPoolExecutor

import h5py
import numpy as np

BLOCK_CELLS = 65_536


def first_difference(name: str, share: int, shares: int) -> str | None:
    with h5py.File(sys.argv[1]) as our_file, h5py.File(sys.argv[2]) as their_file:
        ours, theirs = our_file[name], their_file[name]
        if (ours.shape, ours.dtype) != (theirs.shape, theirs.dtype):
            return f"{name} is {ours.dtype} {ours.shape} against {theirs.dtype} {theirs.shape}"
        step = max(1, BLOCK_CELLS // int(np.prod(ours.shape[1:])))
        for start in range(share * step, len(ours), shares * step):
            a, b = ours[start : start + step], theirs[start : start + step]
            same = a == b
            if not same.all() and a.dtype.kind == "f":
                same |= np.isnan(a) & np.isnan(b)
            if not same.all():
                at = tuple(np.argwhere(~same)[0])
                return f"row {start + at[0]} of {name} is {a[at]!r} against {b[at]!r}"
    return None


def main() -> str | None:
    with h5py.File(sys.argv[1]) as ours, h5py.File(sys.argv[2]) as theirs:
        names = list(ours.attrs["column-order"])
        if set(names) != set(theirs):
            return f"the datasets are {names} against {list(theirs)}"
    shares = os.cpu_count() or 1
    with ProcessPoolExecutor(shares) as pool:
        checks = [pool.submit(first_difference, name, share, shares) for name in names for share in range(shares)]
        return next(filter(None, (check.result() for check in checks)), None)


if __name__ == "__main__":
    sys.exit(main())
