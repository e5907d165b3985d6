"""Millions of short strings in the space of their text. Python needs 57 bytes more for each."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, Self

BLOCK = 128
_END = "\0"


class Packed(Sequence[str]):
    """Strings joined in blocks, and split again when they are read."""

    def __init__(self) -> None:
        self._blocks: list[bytes | list[str]] = []
        self._length = 0

    @classmethod
    def of(cls, cells: Iterable[str]) -> Self:
        """Pack these strings."""
        packed, cells = cls(), iter(cells)
        while block := list(islice(cells, BLOCK)):
            packed.add_block(block)
        return packed

    def add_block(self, cells: Sequence[str]) -> None:
        """Append `BLOCK` strings; or fewer, as the last."""
        joined = _END.join(cells)
        splits_back = joined.count(_END) == len(cells) - 1
        self._blocks.append(joined.encode(errors="surrogatepass") if splits_back else list(cells))
        self._length += len(cells)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(map(_unpack, self._blocks))

    def __getitem__(self, at: Any) -> Any:
        places = range(self._length)[at]
        if isinstance(places, int):
            return _unpack(self._blocks[places // BLOCK])[places % BLOCK]
        return self.take(places)

    def take(self, places: Sequence[int]) -> list[str]:
        """Return the strings at these places, from 0 up. No block is split twice."""
        blocks = {n: _unpack(self._blocks[n]) for n in {place // BLOCK for place in places}}
        return [blocks[place // BLOCK][place % BLOCK] for place in places]


def _unpack(block: bytes | list[str]) -> list[str]:
    return block.decode(errors="surrogatepass").split(_END) if isinstance(block, bytes) else block
