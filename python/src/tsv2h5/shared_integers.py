"""A few integers that a DataLoader's workers see change, even if they persist from epoch to epoch."""

from collections.abc import Sequence
from multiprocessing.context import get_spawning_popen
from multiprocessing.sharedctypes import RawArray
from typing import Any, SupportsIndex


class SharedIntegers:
    def __init__(self, values: Sequence[int]) -> None:
        self._memory = RawArray("q", values)

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        """Memory can be shared only with a process that is being started. Any other pickle is a copy."""
        return super().__reduce_ex__(protocol) if get_spawning_popen() else (SharedIntegers, (self.get(),))

    def get(self) -> list[int]:
        return list(self._memory)

    def set(self, values: Sequence[int]) -> None:
        self._memory[:] = values
