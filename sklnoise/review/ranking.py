"""Rank the labels by doubt, and write each as a `Suspect`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sklnoise._core.data import Result, Target
from sklnoise._core.data.target import Cells
from sklnoise._core.reasons import Explainer, cells_in_question
from sklnoise.review.findings import Suspect


class Ranking:
    """A result's flags and scores, less those of the labels that a person has settled."""

    def __init__(
        self, explainer: Explainer, target: Target, result: Result, index: Sequence[Any]
    ) -> None:
        assert result.answered is not None
        self._explainer, self._target, self._result, self._index = explainer, target, result, index
        self._in_doubt = ~result.answered
        self.flagged, self.score = explainer.flagged, result.score * self._in_doubt

    def suggested_codes(self) -> np.ndarray:
        """Return the labels as they stand, with each flagged one replaced."""
        codes = self._explainer.codes.copy()
        codes[self.flagged] = self._explainer.suggest(np.nonzero(self.flagged))
        return codes

    def top(self, n: int, *, with_similar: bool = True) -> list[Suspect]:
        """Return the `n` most suspect labels, the flagged first."""
        candidates = np.flatnonzero(self._in_doubt)
        doubt = self.flagged.ravel()[candidates] + self.score.ravel()[candidates] / 2
        chosen = candidates[np.argsort(-doubt, kind="stable")[:n]]
        return self.suspects(np.unravel_index(chosen, self.score.shape), with_similar=with_similar)

    def in_question(self, positions: np.ndarray) -> list[Suspect]:
        """Return what a reviewer should be asked about these rows of the table."""
        rows = self._target.rows.searchsorted(positions)
        return self.suspects(cells_in_question(self._result, rows))

    def cells_of(self, suspects: Sequence[Suspect]) -> Cells:
        """Return where these suspects are in the target's codes."""
        target, part_at = self._target, {name: at for at, name in enumerate(self._target.titles)}
        parts = [np.array([part_at[s.tag] for s in suspects], np.intp)] if target.has_parts else []
        return target.rows.searchsorted([s.position for s in suspects]), *parts

    def suspects(self, cells: Cells, *, with_similar: bool = True) -> list[Suspect]:
        """Describe these cells of the target's codes."""
        target, suggested = self._target, self._explainer.suggest(cells)
        near = self._explainer.similar(cells, suggested) if with_similar else [()] * len(suggested)
        return [
            Suspect(
                row=name_rows(self._index, [target.rows[cell[0]]])[0],
                tag=target.part_of(cell),
                given=target.title(target.codes[cell]),
                suggested=target.title(new),
                probability=float(self.score[cell]),
                flagged=bool(self.flagged[cell]),
                similar=name_rows(self._index, similar),
                position=int(target.rows[cell[0]]),
                similar_positions=similar,
                remark=target.remark(cell, self._result),
            )
            for cell, new, similar in zip(zip(*cells, strict=True), suggested, near, strict=True)
        ]


def name_rows(index: Sequence[Any], positions: Any) -> tuple[Any, ...]:
    """Return the entries of `index` at these positions, as plain Python values."""
    names = (index[position] for position in positions)
    return tuple(name.item() if isinstance(name, np.generic) else name for name in names)
