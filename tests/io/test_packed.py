import numpy as np
import pytest

from sklnoise._core.encoding import Text
from sklnoise.io.packed import Packed


@pytest.mark.parametrize("n_cells", [0, 1, 128, 129, 700])
@pytest.mark.parametrize("letters", ["ab", "a\0é\n\ud800😀"], ids=["plain", "awkward"])
def test_packed_strings_behave_as_their_list(n_cells, letters):
    rng = np.random.default_rng(n_cells)
    cells = [
        "".join(letters[at] for at in rng.integers(len(letters), size=rng.integers(3)))
        for _ in range(n_cells)
    ]
    packed = Packed.of(cells)
    assert (len(packed), list(packed)) == (n_cells, cells)
    assert [packed[at] for at in np.arange(-n_cells, n_cells)] == cells * 2
    for part in (slice(100), slice(120, 300), slice(None, None, -7)):
        assert packed[part] == cells[part]
    rows = rng.integers(n_cells, size=n_cells // 2)
    column = Text(np.arange(n_cells), packed)
    assert (column.cells(), column.take(rows).cells()) == (cells, [cells[row] for row in rows])
    with pytest.raises(IndexError):
        packed[n_cells]
