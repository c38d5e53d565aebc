"""Packages that only some methods need."""

from importlib.util import find_spec


def require(method: str, *packages: str) -> None:
    if missing := " ".join(package for package in packages if find_spec(package) is None):
        raise ImportError(f"{method} needs more packages: pip install {missing}")
