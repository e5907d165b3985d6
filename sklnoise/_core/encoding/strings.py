"""What a matrix of numbers loses of the text columns: which level a cell is, and its spelling."""

from collections.abc import Sequence
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np

from sklnoise._core.encoding.table import Text


class Strings(NamedTuple):
    """The cells of a table's text columns, categories first and free text last."""

    keys: np.ndarray
    """A hash of each cell's level, which does not depend on what the encoder was fitted on."""
    texts: np.ndarray
    """The string in each cell of free text."""
    origins: np.ndarray
    """For each encoded column, the one of `keys` that it came from, or -1."""

    @classmethod
    def of(cls, columns: Sequence[tuple[Text, slice, bool]], shape: tuple[int, ...]) -> Self:
        """Collect folded columns, each with its place in a matrix and whether it is free text."""
        columns = sorted(columns, key=lambda column: column[2])
        keys, origins = np.empty((shape[0], len(columns)), np.uint32), np.full(shape[1], -1)
        for at, (text, span, _) in enumerate(columns):
            hashes = [crc32(level.encode("utf-8", "surrogatepass")) for level in text.levels]
            keys[:, at], origins[span] = np.array(hashes, np.uint32)[text.codes], at
        free = [
            np.array(text.levels, object)[text.codes] for text, _, is_free in columns if is_free
        ]
        return cls(
            keys, np.column_stack(free) if free else np.empty((shape[0], 0), object), origins
        )

    @property
    def blanks(self) -> np.ndarray:
        """True in the blank cells, whose hash is zero."""
        return self.keys == 0

    def spread(self, marks: np.ndarray) -> np.ndarray:
        """Give each encoded column the marks of the text column that it came from, if any."""
        return marks[..., self.origins] & (self.origins >= 0)

    def without(self, marks: np.ndarray) -> Self:
        """Blank each cell of which an encoded column is marked."""
        sources = self.origins[:, None] == np.arange(self.keys.shape[1])
        gone = marks.astype(np.float32) @ sources > 0
        is_free = np.arange(gone.shape[1]) >= gone.shape[1] - self.texts.shape[1]
        return self._replace(
            keys=self.keys * ~gone, texts=np.where(gone[:, is_free], "", self.texts)
        )

    def categories(self) -> np.ndarray:
        """Return `origins` for the indicators of a category's levels, and -1 for other columns."""
        return np.where(self.origins < self.keys.shape[1] - self.texts.shape[1], self.origins, -1)
