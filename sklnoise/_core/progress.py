"""Progress of a fit: scikit-learn's callbacks (experimental, so only here) and a terminal bar."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from sklearn.callback import CallbackSupportMixin, with_callbacks

from sklnoise._core.validation import check_choice

__all__ = ["Advance", "CallbackSupportMixin", "ProgressMixin", "no_progress", "with_callbacks"]

Advance = Callable[[], None]

_SECONDS_BEFORE_BAR = 2.0


def no_progress() -> None:
    """Stand in for `advance` where nobody is watching."""


class ProgressMixin(CallbackSupportMixin):
    """Report the steps of `fit`, which must be decorated with `with_callbacks`.

    `verbose` is True (draw a bar on standard error), False, or "auto" (draw it on a terminal, once
    the fit has run for two seconds).
    """

    verbose: bool | str

    def get_metadata_routing(self) -> Any:
        """Return the estimator's own requests. It passes no metadata on to its callbacks."""
        # From scikit-learn 1.10 the mixin's method would hide the one in `BaseCleaner`.
        return super(CallbackSupportMixin, self).get_metadata_routing()

    @contextmanager
    def _progress(self, n_steps: int) -> Iterator[Advance]:
        """Yield a function to call, on the calling thread, after each of at most `n_steps`."""
        check_choice("verbose", self.verbose, (True, False, "auto"))
        root = self._init_callback_context(max_subtasks=n_steps)
        root.call_on_fit_task_begin(estimator=self)
        watched = bool(getattr(self, "_skl_callbacks", ()))
        with _terminal_bar(type(self).__name__, n_steps, self.verbose) as draw:

            def advance() -> None:
                draw()
                if watched:
                    step = root.subcontext(task_name="step")
                    step.call_on_fit_task_begin(estimator=self)
                    step.call_on_fit_task_end(estimator=self)

            yield advance
        root.call_on_fit_task_end(estimator=self)


@contextmanager
def _terminal_bar(title: str, n_steps: int, verbose: bool | str) -> Iterator[Advance]:
    automatic = verbose == "auto"
    if not verbose or (automatic and not (sys.stderr and sys.stderr.isatty())):
        yield no_progress
        return

    from rich.console import Console
    from rich.progress import Progress

    bar: Any = Progress(console=Console(stderr=True), transient=automatic, redirect_stdout=False)
    task = bar.add_task(title, total=n_steps)
    show_at = time.monotonic() + _SECONDS_BEFORE_BAR * automatic
    with ExitStack() as stack:

        def draw() -> None:
            bar.advance(task)
            if not bar.live.is_started and time.monotonic() >= show_at:
                stack.enter_context(bar)

        yield draw
        bar.update(task, completed=n_steps)
