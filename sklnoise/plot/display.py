"""What the displays share."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from sklnoise._core.errors import require

KEPT, FLAGGED = "#7d9cc0", "#cc3344"

_MAX_ANNOTATED = 12


class Display:
    """A plot. After `plot`, `ax_` and `figure_` are its matplotlib axes and figure."""

    def plot(self, ax: Any = None) -> Self:
        """Draw on `ax`, or on a new figure, and return the display."""
        if ax is None:
            pyplot = require("matplotlib.pyplot", "plot", "Plots")
            ax = pyplot.subplots(layout="constrained")[1]
        self.ax_, self.figure_ = ax, ax.figure
        self._draw(ax)
        return self

    def _draw(self, ax: Any) -> None:
        raise NotImplementedError


def as_plain_text(values: Iterable[Any]) -> list[str]:
    """Keep matplotlib from reading a label such as "$5-$10" as mathematics."""
    return [str(value).replace("$", r"\$") for value in values]


def draw_heatmap(
    ax: Any, values: np.ndarray, rows: Iterable[Any], columns: Iterable[Any], **style: Any
) -> Any:
    """Draw a labelled matrix, with its values written in if there is room, and return the image."""
    image = ax.imshow(values, cmap="Blues", aspect="auto", **style)
    for axis, names in ((ax.yaxis, as_plain_text(rows)), (ax.xaxis, as_plain_text(columns))):
        step = -(-len(names) // 30)
        axis.set_ticks(range(0, len(names), step), names[::step])
    if sum(len(label.get_text()) for label in ax.get_xticklabels()) > 40:
        ax.tick_params("x", labelrotation=90)
    if max(values.shape) <= _MAX_ANNOTATED:
        digits, size = (3, "medium") if values.shape[1] <= 6 else (2, "x-small")
        for (row, column), value in np.ndenumerate(values):
            ink = "white" if image.norm(value) > 0.6 else "black"
            text = f"{value:.{digits}f}"
            ax.text(column, row, text, ha="center", va="center", color=ink, fontsize=size)
    return image
